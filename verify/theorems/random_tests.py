"""Property-based testing of a theorem on random spaces, with the real learners."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import hypothesis
from hypothesis import configuration
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from learnability.spaces.space import Space
from learnability.spaces.user_code import running, wrong_value
from learnability.verify.strategies import edits, spaces
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems.logic.concrete import concrete_model
from learnability.verify.theorems.statement import Theorem

Example = tuple[Case, dict[str, Any]]  # a case, and the value of each drawn argument


@dataclass
class RandomTests:
    """What the random tests of one theorem showed."""

    tried: int = 0
    met: int = 0  # cases in which the premises hold
    needed: dict[str, bool] = field(
        default_factory=dict
    )  # for each premise, whether a case failed without it
    failure: Example | None = None  # a shrunk counterexample


def try_on_random_cases(theorem: Theorem, examples: int, seed: int, thorough: bool = False) -> RandomTests:
    """Look for a case in which the theorem fails. A thorough search goes beyond z3's sizes."""
    tests = RandomTests()

    def fails(example: Example) -> bool:
        case, drawn = example
        grounding = theorem.ground(concrete_model(case), drawn)
        tests.tried += 1
        if grounding.premises_hold():
            tests.met += 1
        for name in grounding.premises:
            tests.needed[name] = tests.needed.get(name) or bool(grounding.fails(name))
        return bool(grounding.fails())

    settings = hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        verbosity=hypothesis.Verbosity.quiet,
    )
    # Hypothesis calls the user's strategies.
    with running(theorem.function), _leaving_no_files(), suppress(NoSuchExample):
        cases = _examples(theorem, thorough)
        tests.failure = hypothesis.find(cases, fails, settings=settings, random=Random(seed))
    return tests


def _examples(theorem: Theorem, thorough: bool) -> st.SearchStrategy[Example]:
    usual = spaces(max_parameters=4, max_grammars=16) if thorough else spaces(max_grammars=9, max_forms=6)
    first = usual if theorem.spaces is None else theorem.spaces
    cases = edits(first, theorem.edit) if theorem.edit else first.map(Case)

    @st.composite
    def example(draw: st.DrawFn) -> Example:
        case = draw(cases)
        return case, {name: draw(_strategy(given, case.space)) for name, given in theorem.draws.items()}

    return example()


def _strategy(given: Callable[[Space], object], space: Space) -> st.SearchStrategy[Any]:
    with running(given):
        strategy = given(space)
        if not isinstance(strategy, st.SearchStrategy):
            raise wrong_value(strategy, "Return a Hypothesis strategy")
    return strategy


@contextmanager
def _leaving_no_files() -> Iterator[None]:
    """Have Hypothesis keep its caches in a temporary folder, and not in the user's working folder."""
    with TemporaryDirectory() as scratch:
        configuration.set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(None)
