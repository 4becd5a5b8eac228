"""The `fit` command, which finds the grammars that account for observed forms."""

from collections.abc import Iterator, Sequence
from functools import partial

from learnability.spaces.arguments import command
from learnability.spaces.catalog import BUILT_IN, SpaceLike, built_in, defaults, load_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.corpora.languages import Counts
from learnability.spaces.files.corpora.spelling import Spelling
from learnability.spaces.files.corpus import CorpusLike, load_corpus
from learnability.spaces.files.guard import guarding
from learnability.spaces.grammars import spelled
from learnability.spaces.regular.refinement import with_forms
from learnability.spaces.space import Space
from learnability.verify.core.text import count
from learnability.verify.fitting.coverage import fit_language
from learnability.verify.fitting.results import Fit, LanguageFit
from learnability.verify.parallel.executor import Executor


@guarding()
@command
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
    parameters: str | Sequence[str] | None = None,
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
    executor = Executor(jobs, scheduler)
    listed = load_space(space, encoding=encoding, format=format, parameters=parameters)
    corpus = load_corpus(observed, listed, encoding=encoding, any_stress=any_stress)
    if language:
        wanted = [language] if isinstance(language, str) else language
        names = [spelled("language", name, filter(None, corpus)) for name in wanted]
        corpus = {name: corpus[name] for name in names}
    listed = _long_enough(space, listed, corpus)
    listed = with_forms(listed, (form for counts in corpus.values() for form in counts))
    fits = executor.map(partial(fit_language, listed, budget), list(corpus.items()), label="languages")
    found = all(one.grammars for one in fits)
    limits = list(listed.scope)
    if any_stress:
        limits.append("secondary stress read as stress")
    scope = "; ".join(limits)
    return Fit("found" if found else "none", listed.name, scope, fits, list(_notes(listed, fits)))


def _long_enough(space: SpaceLike, listed: Space, corpus: dict[str, Counts]) -> Space:
    """The space, with words of any length if it is a built-in one whose usual length is too short."""
    if not (isinstance(space, str) and space in BUILT_IN and "syllables" in defaults(built_in(space))):
        return listed
    spelling, usual = Spelling(listed), defaults(built_in(space))["syllables"]
    words = (form for counts in corpus.values() for form in counts if spelling.resembles(form))
    longest = max((len(word.split()) for word in words), default=0)
    return load_space(f"{space}:syllables=any") if longest > usual else listed


def _notes(space: Space, fits: Sequence[LanguageFit]) -> Iterator[str]:
    """Reasons for a misfit that may lie in the spelling or the space's bounds, and not in its grammars."""
    foreign = [form.split() for one in fits for form in one.foreign]
    if not foreign:
        return
    spelling, longest = Spelling(space), len(space.forms[-1].split())
    if unknown := sorted({token for form in foreign for token in form} - spelling.tokens):
        listed = ", ".join(unknown if len(unknown) <= 10 else [*unknown[:10], "…"])
        if spelling.stress and all(token.endswith("2") for token in unknown):
            yield f"The space has no secondary stress ({listed}). --any-stress reads every stress as 1."
        else:
            yield f"The space never uses these tokens: {listed}. Letter case matters in a token."
    if space.complete and (length := max(map(len, foreign))) > longest:
        remedy = (
            f" Give the space the option syllables={length}, or syllables=any."
            if spelling.stress and space.scope
            else ""
        )
        yield f"Some observed forms have {length} tokens, and the space's longest has {longest}.{remedy}"
        missed = [one.best[0].missed for one in fits if one.best]
        if near := sum(all(len(form.split()) > longest for form in forms) for forms in missed):
            yield f"But for the forms that are too long, {count(near, 'more language')} would fit."
