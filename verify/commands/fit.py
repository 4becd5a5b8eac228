"""Which grammars account for observed forms?"""

from collections.abc import Iterator, Sequence
from functools import partial

from learnability.spaces.catalog import SpaceLike, load_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.corpus import CorpusLike, load_corpus
from learnability.spaces.files.guard import guarding
from learnability.spaces.files.spelling import Spelling
from learnability.spaces.grammars import spelled
from learnability.spaces.space import Space
from learnability.verify.fitting.coverage import fit_language
from learnability.verify.fitting.results import Fit, LanguageFit
from learnability.verify.results import count
from learnability.verify.running.executor import Executor


@guarding()
def fit(
    space: SpaceLike,
    observed: CorpusLike,
    *,
    language: str | Sequence[str] = (),
    any_stress: bool = False,
    budget: float = 10.0,
    jobs: int | None = None,
    scheduler: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
) -> Fit:
    """Find the grammars that generate all the observed forms, or else the best ones and a conflict.

    `observed` is a file's path, some forms, or forms with their counts. `language` keeps some of a
    file's languages. `budget` is the seconds for showing that a language's conflict is a smallest one.

    >>> fit("gibson-wexler", ["S V O", "Adv S V"]).languages[0].grammars
    [{'spec': 'first', 'comp': 'final', 'v2': 'no'}]
    >>> fit("gibson-wexler", ["S V", "S V O", "S O V"]).languages[0].conflict
    ['S O V', 'S V O']
    """
    if not budget > 0:
        raise InputError(f"the budget must be a positive number of seconds, not {budget!r}.")
    executor, listed = Executor(jobs, scheduler), load_space(space, encoding=encoding, format=format)
    corpus = load_corpus(observed, listed, encoding=encoding, any_stress=any_stress)
    if language:
        wanted = [language] if isinstance(language, str) else language
        corpus = {
            name: corpus[name] for name in (spelled("language", w, filter(None, corpus)) for w in wanted)
        }
    fits = executor.map(partial(fit_language, listed, budget), list(corpus.items()), label="languages")
    found = all(one.grammars for one in fits)
    scope = "; ".join([*listed.scope, *["secondary stress read as stress"] * any_stress])
    return Fit("found" if found else "none", listed.name, scope, fits, list(_notes(listed, fits)))


def _notes(space: Space, fits: Sequence[LanguageFit]) -> Iterator[str]:
    """Reasons for a misfit that may lie in the spelling or the space's bounds, and not in its grammars."""
    foreign = [form.split() for one in fits for form in one.foreign]
    if not foreign:
        return
    spelling, longest = Spelling(space), len(space.forms[-1].split())
    if unknown := sorted({token for form in foreign for token in form} - spelling.tokens):
        listed = ", ".join(unknown[:10]) + ", …" * (len(unknown) > 10)
        if spelling.stress and all(token.endswith("2") for token in unknown):
            yield f"The space has no secondary stress ({listed}). --any-stress reads every stress as 1."
        else:
            yield f"The space never uses these tokens: {listed}. Letter case matters in a token."
    if (length := max(map(len, foreign))) > longest:
        remedy = f" Give the space the option syllables={length}." * (spelling.stress and bool(space.scope))
        yield f"Some observed forms have {length} tokens, and the space's longest has {longest}.{remedy}"
        missed = [one.best[0].missed for one in fits if one.best]
        if near := sum(all(len(form.split()) > longest for form in forms) for forms in missed):
            yield f"But for the forms that are too long, {count(near, 'more language')} would fit."
