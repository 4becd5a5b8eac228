"""What do learners come to hold, from a mix of speakers or from a corpus, and their children after them?"""

import logging
from collections.abc import Mapping, Sequence
from fractions import Fraction
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TypeAlias, Unpack

import numpy as np

from learnability.learners.catalog import DesignLike, LearnerLike, load_learner
from learnability.learners.options import LearnerOptions
from learnability.spaces.arguments import command
from learnability.spaces.bits import Floats
from learnability.spaces.catalog import SpaceLike, load_space
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.files.corpora.languages import Counts
from learnability.spaces.files.corpus import CorpusLike, load_corpus
from learnability.spaces.files.guard import guarding
from learnability.spaces.grammars import Values, spelled
from learnability.spaces.limits import within
from learnability.spaces.space import Space
from learnability.spaces.speech import Speech
from learnability.verify.engines.acquisition.generations import speech_of
from learnability.verify.engines.acquisition.results import Acquisition
from learnability.verify.engines.simulation.results import Plan
from learnability.verify.families import acquiring
from learnability.verify.parallel.executor import Executor

Share: TypeAlias = float | Fraction | str
Speakers: TypeAlias = str | Mapping[str, Share] | Sequence[tuple[Values, Share]]

MAX_GENERATIONS, MAX_INPUTS = 10_000, 10**8


@guarding()
@command
def acquire(
    space: SpaceLike,
    learner: LearnerLike | None = None,
    *,
    design: DesignLike | None = None,
    inputs: int,
    speakers: Speakers | None = None,
    corpus: CorpusLike | None = None,
    language: str | None = None,
    generations: int = 1,
    certify: bool | None = None,
    runs: int = 1000,
    seed: int = 0,
    confidence: float = 0.95,
    jobs: int | None = None,
    scheduler: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    parameters: str | Sequence[str] | None = None,
    base: Path = Path(),
    **options: Unpack[LearnerOptions],
) -> Acquisition:
    """Find the share of learners that hold each grammar after some inputs, in each of some generations.

    The first learners hear `speakers`, given as `{values: share}`, or else a `corpus`: a file's path, some
    forms, or forms with their counts. `certify` says whether to bound the error that generations inherit,
    which by default is done in small spaces. `runs`, `seed` and `confidence` are for a simulated learner.

    >>> found = acquire("gibson-wexler", "tla", inputs=128, speakers={"spec=first,comp=first,v2=no": 1})
    >>> leader = found.generations[0][0]
    >>> leader.grammar, round(leader.share, 2)
    ({'spec': 'first', 'comp': 'first', 'v2': 'no'}, 0.69)
    """
    plan, executor = Plan(runs, inputs, seed, confidence), Executor(jobs, scheduler)
    _check_sizes(inputs, generations)
    no_speakers = speakers is None or (isinstance(speakers, tuple) and not speakers)
    if no_speakers == (corpus is None):
        raise InputError("say what is heard, with either --speakers VALUES SHARE or --corpus FILE.")
    if language is not None and corpus is None:
        raise InputError("--language chooses among the languages of a corpus. Give one with --corpus.")
    runner = load_learner(learner, design, base=base, encoding=encoding, **options)
    listed = load_space(space, base=base, encoding=encoding, format=format, parameters=parameters)
    listed.require_complete("acquire needs the chance of each form")
    within("rows in a report", generations * len(listed), "Ask for fewer generations.")
    if corpus is None:
        shares = population(listed, () if speakers is None else speakers)
        first = speech_of(listed, shares)
    else:
        source = base / corpus if isinstance(corpus, str | PathLike) else corpus
        shares, first = None, Speech.of_corpus(listed, _counts(listed, source, language, encoding))
    return acquiring.acquire(runner, first, shares, int(generations), plan, certify, executor)


def population(space: Space, speakers: Speakers) -> Floats:
    """Each grammar's share. The grammars that fit one entry split its share evenly."""
    if isinstance(speakers, str):
        speakers = {speakers: 1}
    entries = list(speakers.items()) if isinstance(speakers, Mapping) else speakers
    if not (
        isinstance(entries, Sequence) and all(isinstance(e, tuple | list) and len(e) == 2 for e in entries)
    ):
        raise InputError(
            f"{speakers!r} does not give speakers. Write them like {{'v2=no': 0.7, 'v2=yes': 0.3}}."
        )
    amounts = [_amount(share) for _, share in entries]
    if not (total := sum(amounts)):
        raise InputError("no speaker has a share. Give at least one a share above 0.")
    if abs(total - 1) > 1e-9:
        message = "the speakers' shares add up to %g, so each is taken as a part of that."
        logging.getLogger("learnability").info(message, total)
    shares = np.zeros(len(space))
    for (values, _), amount in zip(entries, amounts, strict=True):
        fitting = space.select([values])
        shares[fitting] += float(amount / total / int(fitting.sum()))
    return shares


def _amount(share: Share) -> Fraction:
    """The number that a user wrote as a share.

    >>> _amount("70%"), _amount("1/3"), _amount(0.1)
    (Fraction(7, 10), Fraction(1, 3), Fraction(1, 10))
    """
    text = str(share).strip()
    number = text.removesuffix("%")
    try:
        amount = Fraction(number if "/" in number else str(float(number)))  # a float has a bounded exponent
        if 0 <= amount < 1e300:
            return amount / 100 if text.endswith("%") else amount
    except (ArithmeticError, ValueError):
        pass
    raise InputError(f"a share is a number of 0 or more, written like 0.7, 70% or 1/3, and not {text!r}.")


def _counts(space: Space, corpus: CorpusLike, language: str | None, encoding: str | None) -> Counts:
    """The counts of the corpus's one language, or of the one that is named."""
    languages = load_corpus(corpus, space, encoding=encoding)
    if language is not None:
        return languages[spelled("language", language, filter(None, languages))]
    if len(languages) > 1:
        raise InputError(
            f"there are {len(languages):,} languages, such as {next(iter(languages))!r}. "
            "Choose one with --language.",
            corpus if isinstance(corpus, str | PathLike) else None,
        )
    return next(iter(languages.values()))


def _check_sizes(inputs: int, generations: int) -> None:
    if not isinstance(generations, Integral) or generations < 1:
        raise InputError(f"generations must be a whole number of at least 1, not {generations!r}.")
    for name, size, most in [("inputs", inputs, MAX_INPUTS), ("generations", generations, MAX_GENERATIONS)]:
        if size > most:
            raise LimitError(f"this asks for {size:,} {name}, and the limit is {most:,}. Use fewer.")
