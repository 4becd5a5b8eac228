"""Slips in a user's learner give an error, and what it prints stays out of the result."""

import json
import random
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from itertools import count
from traceback import walk_stack

import numpy as np
import pytest
from support import run

from learnability.learners import StateLearner, load_learner
from learnability.learners.runs import Step
from learnability.learners.search import SearchLearner
from learnability.spaces import Space, load_space
from learnability.spaces.errors import InputError
from learnability.verify import markov, prove, simulate, trace

SPACE = load_space("gibson-wexler")
TARGET = "spec=first,comp=final,v2=no"


@dataclass
class Guessing:
    """A learner that guesses on an error, with the generator that `generator(rng)` gives."""

    generator: object
    name: str = "guessing"

    def run(self, space, forms, *, rng, target=None):
        source = self.generator(rng)
        grammar = int(source.random() * len(space))
        yield Step(None, [grammar])
        for form in forms:
            if not space.parsers(form)[grammar]:
                grammar = int(source.random() * len(space))
            yield Step(form, [grammar])


SEEDINGS = [
    lambda seed: random.seed(seed) or random,
    lambda seed: np.random.seed(seed) or np.random,
    random.Random,
    np.random.RandomState,
    np.random.default_rng,
]


@pytest.mark.parametrize("seeded", SEEDINGS)
def test_a_run_may_take_a_seed_only_from_rng(seeded):
    options = {"target": TARGET, "runs": 20, "inputs": 500}
    with pytest.raises(InputError, match=r"in .*run: .*the same seed in every run"):
        simulate(SPACE, Guessing(lambda rng: seeded(1)), **options)
    simulate(SPACE, Guessing(lambda rng: seeded(int(rng.integers(2**32)))), **options)


def staying(holds):
    return StateLearner("mine", lambda space: [(0, 0)], lambda space, state, heard: {state: 1}, holds)


@pytest.mark.parametrize(
    ("holds", "message"),
    [(lambda space, state: list(state), "the whole state"), (lambda space, state: None, r"\[\] for none")],
)
def test_holds_must_give_grammars(holds, message):
    with pytest.raises(InputError, match=message):
        prove(SPACE, staying(holds))


def test_holds_may_give_the_set_of_a_states_grammars():
    assert prove(SPACE, staying(lambda space, state: set(state)), target=SPACE.grammar(0)).verdict == "proved"


COMMANDS = {
    "prove": lambda learner: prove(SPACE, learner, target=TARGET),
    "markov": lambda learner: markov(SPACE, learner, target=TARGET),
    "trace": lambda learner: trace(SPACE, learner, target=TARGET, inputs=3),
    "simulate": lambda learner: simulate(SPACE, learner, target=TARGET, runs=2, inputs=3),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_state_that_fails_in_any_comparison_gives_an_input_error(command):
    class State:
        def __init__(self, number):
            self.number = number

        def __repr__(self):
            return f"State({self.number})"

        def __hash__(self):
            return 0

        def __eq__(self, other):
            stack = tuple((frame.f_code, line) for frame, line in walk_stack(sys._getframe()))
            if stack not in failed:  # fail once for each way in which it is reached
                failed.add(stack)
                raise ValueError("cannot compare")
            return self.number == other.number

    def step(space, state, heard):
        return {State(1): 1}

    failed = set()
    for errors in count():
        learner = StateLearner("mine", lambda space: [State(0)], step, lambda space, state: 7)
        try:
            COMMANDS[command](learner).to_json()
        except InputError as error:
            assert "cannot compare" in str(error)
        else:
            assert errors == len(failed) > 0
            break


def test_a_flag_that_is_off_reaches_an_ordinary_argument():
    def factory(penalty=True):
        return Guessing(None, f"penalty {penalty}")

    assert load_learner(factory, penalty=False).name == "penalty False"
    assert load_learner(factory).name == "penalty True"


PRINTING = """\
import os, time
from pathlib import Path
from learnability.learners.runs import Step
from learnability.learners.search import SearchLearner

print("loading")
PARENT = os.environ.setdefault("PARENT", str(os.getpid()))


class Learner:
    name = "printing"

    def run(self, space, forms, *, rng, target=None):
        print("in the parent" if str(os.getpid()) == PARENT else "in a worker", flush=True)
        if str(os.getpid()) != PARENT:
            Path("worked").touch()
        elif os.environ.get("AWAIT_WORKER") and not Path("worked").exists():
            time.sleep(0.05)
        yield Step(None, [0])


learner = Learner()
"""
SIMULATE = ["simulate", "gibson-wexler", "--learner", "mine.py:learner", "--inputs", "1", "--json"]


def test_what_a_users_code_prints_goes_to_stderr(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PARENT", "")
    (tmp_path / "mine.py").write_text(PRINTING)
    result = run(*SIMULATE, "--runs", "2", "--jobs", "1")
    assert json.loads(result.stdout)["targets"] and "loading" in result.stderr


def test_what_a_worker_prints_goes_to_stderr(tmp_path, monkeypatch):
    monkeypatch.setenv("AWAIT_WORKER", "1")
    (tmp_path / "mine.py").write_text(PRINTING)
    program = [sys.executable, "-c", "from learnability.verify.cli import main; main()"]
    arguments = [*SIMULATE, "--runs", "100", "--jobs", "2"]
    result = subprocess.run(program + arguments, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert json.loads(result.stdout)["targets"] and "in a worker" in result.stderr


def test_a_generator_that_is_kept_on_the_learner_may_not_have_a_fixed_seed():
    class Keeping:
        name = "keeping"

        def run(self, space, forms, *, rng, target=None):
            self.source = random.Random(1)
            yield Step(None, [self.source.randrange(len(space))])

    with pytest.raises(InputError, match="the same seed in every run"):
        simulate("gibson-wexler", Keeping(), target=TARGET, runs=20, inputs=50)


def test_a_run_may_go_through_its_forms_twice_only_as_a_list():
    @dataclass
    class Counting:
        keep: object
        name: str = "counting"

        def run(self, space, forms, *, rng, target=None):
            forms = self.keep(forms)
            parsers = np.all([space.parsers(form) for form in set(forms)], axis=0)
            yield Step(None, [])
            for form in forms:
                yield Step(form, np.flatnonzero(parsers))

    options = {"target": TARGET, "runs": 5, "inputs": 200}
    with pytest.raises(InputError, match="read only once"):
        simulate("gibson-wexler", Counting(iter), **options)
    assert simulate("gibson-wexler", Counting(list), **options).targets[0].success == 1


def test_an_option_of_a_search_learner_is_no_class_attribute():
    class Anywhere(SearchLearner):
        propose = "any"

    with pytest.raises(InputError, match="propose has no effect"):
        Anywhere("anywhere", lambda parses, parsing, choices: parses / choices)


def test_a_cache_keeps_apart_equal_spaces_that_number_their_grammars_differently():
    size = cache(lambda space, grammar: len(space.language(grammar)))

    def smallest(space, grammars):
        return min(grammars, key=lambda grammar: size(space, grammar))

    subset = StateLearner(
        "subset",
        lambda space: [smallest(space, range(len(space)))],
        lambda space, g, heard: {g if heard.parsed_by(g) else smallest(space, heard.parsers): 1},
        lambda space, g: g,
    )
    for values in (["no", "yes"], ["yes", "no"]):
        space = Space.from_rule({"drop": values}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])
        assert prove(space, subset).verdict == "proved"
