"""One contract over family × command × option: each cell agrees with the others, or is refused clearly.

The reference for every family is the learner's own `run`, driven one input at a time.
"""

import json
from dataclasses import replace
from functools import partial
from math import sqrt
from pathlib import Path

import numpy as np
import pytest
from support import run, run_json

from learnability import verify
from learnability.learners import LEARNERS, Step, load_learner
from learnability.learners.options import OPTIONS
from learnability.learners.search import SearchLearner, tla
from learnability.spaces import InputError, Speech, load_space, open_space
from learnability.spaces.patterns import parse
from learnability.verify.engines.acquisition.children import by_runs
from learnability.verify.engines.simulation.sampler import Batch, step_by_step
from learnability.verify.families.analysis import Analysis
from learnability.verify.families.registry import FAMILIES, analysis_of

FILES = {
    # Dropping subjects makes a superset, so `--accept-supersets` changes most verdicts.
    "small.py": """
from learnability.spaces.symbolic import SymbolicSpace, implies

def rule(grammar, form):
    order = (form["object"] == "none") | (form["object"] == grammar["comp"])
    return order & implies(form["subject"] == "no", grammar["drop"] == "yes")

space = SymbolicSpace(
    {"comp": ["first", "final"], "drop": ["no", "yes"]},
    {"object": ["none", "first", "final"], "subject": ["yes", "no"]},
    rule,
)
""",
    "cues.toml": """
[[step]]
name = "comp"
[[step.branch]]
seen = { features = { object = "first" } }
set = { comp = "first" }
[[step.branch]]
seen = { features = { object = "final" } }
set = { comp = "final" }
[[step]]
name = "drop"
wait = 20
[[step.branch]]
seen = { features = { subject = "no" } }
set = { drop = "yes" }
[[step.branch]]
otherwise = true
set = { drop = "no" }
""",
    "own.py": """
from learnability.learners import load_learner

class Plain:
    name = "plain"

    def run(self, space, forms, *, rng, target=None):
        return load_learner("tla").run(space, forms, rng=rng)

plain = Plain()
""",
    "patient.py": """
from learnability.learners import StateLearner

def step(space, state, heard):
    grammar, errors = state
    if heard.parsed_by(grammar) or not errors:
        return {(grammar, int(not heard.parsed_by(grammar))): 1}
    return {(other, 0): 1 / len(heard.parsers) for other in heard.parsers}

def initial(space):
    return [(grammar, 0) for grammar in range(len(space))]

patient = StateLearner("patient", initial, step, lambda space, state: state[0])
""",
}
SMALL, SMALL_TARGET = "small.py:space", "comp=first,drop=no"
PARSED, PARSED_TARGET = "gibson-wexler", "spec=first,comp=final,v2=no"
MEASURES = {
    "exact": True,
    "per_start": True,
    "sd": True,
    "conditional": True,
    "quantile": 0.5,
    "inputs": 20,
    "curve": True,
    "noise": 0.1,
    "maxima": True,
    "bias": True,
}
ABOUT_GRAMMARS = {"per_start", "maxima", "bias"}
# Each learner, with the measures that it refuses. None if it has no verdict and no chain.
CASES = {
    "tla": ({"learner": "tla"}, set()),
    "lapsing": ({"learner": "tla", "epsilon": 0.5, "propose": "parameter", "start": "drop=no"}, set()),
    "random-walk": ({"learner": "random-walk"}, set()),
    "yoked": ({"learner": "yoked"}, set()),
    "super-greedy": ({"learner": "super-greedy"}, set()),
    "barriers": (
        {"learner": "tla", "barrier": "drop=no@40"},
        ABOUT_GRAMMARS | {"sd", "conditional"},
    ),
    "enumerate": ({"learner": "enumerate"}, {"maxima", "bias"}),
    "olfo": ({"learner": "olfo"}, ABOUT_GRAMMARS),
    "threshold": ({"learner": "olfo", "threshold": 2}, ABOUT_GRAMMARS),
    "stalled": (
        {"learner": "olfo", "stalled": "walk", "wait": 20},
        ABOUT_GRAMMARS | {"sd", "conditional", "quantile"},
    ),
    "upfs": ({"learner": "upfs"}, ABOUT_GRAMMARS),
    "unique-parse": ({"learner": "unique-parse"}, ABOUT_GRAMMARS),
    "design": ({"design": "cues.toml"}, ABOUT_GRAMMARS),
    "states": ({"learner": "patient.py:patient"}, {"bias"}),
    "variational": ({"learner": "variational", "rate": 0.2, "tolerance": 0.2}, None),
    "expectation": ({"learner": "expectation-driven", "rate": 0.2, "tolerance": 0.2}, None),
    "only a run": ({"learner": "own.py:plain"}, None),
}
FINITE = [name for name, (_, refused) in CASES.items() if refused is not None]
WITH_WEIGHTS = ["variational", "expectation"]
INPUTS, RUNS = 100, 60
either_goals = pytest.mark.parametrize("supersets", [False, True], ids=["exact", "supersets"])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def question(name, supersets=False):
    """The arguments that every command takes for one case."""
    space, target = (PARSED, PARSED_TARGET) if name in ("upfs", "unique-parse") else (SMALL, SMALL_TARGET)
    return {"space": space, "target": target, "accept_supersets": supersets, **CASES[name][0]}


def reference_success(name, supersets):
    """The share of plain runs that succeed."""
    asked = question(name, supersets)
    space, analysis = load_space(asked["space"]), analysis_of(load_learner(**CASES[name][0]))
    target = space.index(asked["target"])

    def until_near_a_goal(*arguments, **options):
        for step in analysis.run(*arguments, **options):
            yield step
            if space.goals(target, supersets)[step.holds].all():
                return

    runner = until_near_a_goal if name in WITH_WEIGHTS else analysis.run
    batch = Batch(space, target, supersets, RUNS, INPUTS, np.random.default_rng(0))
    return np.mean(step_by_step(runner, batch) >= 0)


def assert_sampled(share, chance, runs):
    assert abs(share - chance) <= 4 * sqrt(chance * (1 - chance) / runs) + 1e-3


def test_every_family_and_learner_has_a_case():
    learners = [load_learner(**options) for options, _ in CASES.values()]
    assert {type(analysis_of(learner)).__name__ for learner in learners} == {
        "Analysis",
        *(reference.partition(":")[2] for reference in FAMILIES.values()),
    }
    assert LEARNERS.keys() <= {options.get("learner") for options, _ in CASES.values()}


@either_goals
@pytest.mark.parametrize("name", CASES)
def test_simulate_agrees_with_plain_runs(name, supersets):
    runs = 200 if name == "only a run" else 2000
    (simulated,) = verify.simulate(**question(name, supersets), runs=runs, inputs=INPUTS, jobs=1).targets
    assert_sampled(reference_success(name, supersets), simulated.success, RUNS)


@either_goals
@pytest.mark.parametrize("name", FINITE)
def test_prove_markov_simulate_and_trace_agree(name, supersets):
    asked = question(name, supersets)
    learned = verify.prove(**asked, jobs=1).verdict == "proved"
    (computed,) = verify.markov(**asked, jobs=1).targets
    (simulated,) = verify.simulate(**asked, runs=2000, inputs=2000, jobs=1).targets
    assert learned == (computed.success > 0.999)
    assert_sampled(simulated.success, computed.success, 2000)
    if learned and name == "design":  # markov counts to the last step, even if only goals are left sooner
        assert simulated.inputs <= computed.inputs * 1.15
    elif learned:
        assert simulated.inputs == pytest.approx(computed.inputs, rel=0.15)
    traced = [verify.trace(**asked, seed=seed, inputs=300).steps[-1].on_goal for seed in range(12)]
    assert_sampled(np.mean(traced), computed.success, 12)


@either_goals
@pytest.mark.parametrize("name", FINITE)
def test_symbolic_methods_evidence_and_claims_agree_with_prove(name, supersets):
    asked = question(name, supersets)
    verdict = verify.prove(**asked, evidence="saved", jobs=1).verdict
    assert run("replay", "saved", "--run-code").exit_code == 0
    keys = {"name": "cell", "kind": "learnability", "expect": verdict, **asked}
    Path("claims.toml").write_text(
        "[[claim]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    )
    assert run("check", "claims.toml", "--jobs", 1).exit_code == 0
    if asked["space"] == SMALL:
        has_method = name in ("tla", "lapsing", "random-walk", "super-greedy", "olfo", "design")
        assert verify.prove(**asked, symbolic=True).verdict == (verdict if has_method else "unknown")


def with_gaps(name):
    """The question for a target that is a superset, whose telling forms are never heard."""
    if name in ("upfs", "unique-parse"):
        return question(name) | {"unheard": ".* Adv .* | Adv .* | .* O .* | .* O1 .* | .* Aux .*"}
    return question(name) | {"target": "comp=first,drop=yes", "unheard": ". 'subject=no'"}


@pytest.mark.parametrize("name", CASES)
def test_every_command_and_claims_and_evidence_take_gaps(name):
    asked = with_gaps(name)
    (simulated,) = verify.simulate(**asked, runs=200, inputs=300, jobs=1).targets
    unheard = parse(asked["unheard"])
    assert not any(
        step.form and unheard.matches(step.form) for step in verify.trace(**asked, inputs=50).steps
    )
    assert simulated.success < 0.9
    if name not in FINITE:
        return
    proof = verify.prove(**asked, evidence="saved", jobs=1)
    assert proof.verdict == "refuted" and "never heard" in proof.scope
    assert proof.counterexample.freed_by and all(map(unheard.matches, proof.counterexample.freed_by))
    assert_sampled(simulated.success, verify.markov(**asked, jobs=1).targets[0].success, 200)
    assert run("replay", "saved", "--run-code").exit_code == 0
    keys = {
        "name": "cell",
        "kind": "learnability",
        "expect": "refuted",
        "reason": "would have freed",
        **asked,
    }
    Path("claims.toml").write_text(
        "[[claim]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())
    )
    assert run("check", "claims.toml", "--jobs", 1).exit_code == 0


@pytest.mark.parametrize("name", CASES)
def test_under_noise_simulate_and_markov_agree_with_plain_runs(name):
    asked, runs = question(name, supersets=True), 200 if name == "only a run" else 2000
    space, analysis = load_space(asked["space"]), analysis_of(load_learner(**CASES[name][0]))
    target = space.index(asked["target"])
    batch = Batch(space, target, True, RUNS, 50, np.random.default_rng(0), Speech.of(space, target, 0.2))
    (simulated,) = verify.simulate(**asked, noise=0.2, runs=runs, inputs=50, jobs=1).targets
    assert_sampled(np.mean(step_by_step(analysis.run, batch) >= 0), simulated.success, RUNS)
    if name in FINITE and "noise" not in CASES[name][1]:
        (computed,) = verify.markov(**asked, noise=0.2, inputs=50, jobs=1).targets
        assert_sampled(simulated.success, computed.on_goal, runs)


@pytest.mark.parametrize("name", FINITE)
def test_each_measure_leaves_the_means_alone_or_is_refused(name):
    markov = partial(verify.markov, **question(name), jobs=1)
    (plain,) = markov().targets
    for measure, value in MEASURES.items():
        if measure in CASES[name][1]:
            with pytest.raises(InputError, match="does not apply to"):
                markov(**{measure: value})
        elif (name, measure) == ("design", "noise"):  # its runs end, so noise changes the means
            assert markov(noise=value).targets[0].success < plain.success
        else:
            (found,) = markov(**{measure: value}).targets
            assert float(found.success) == pytest.approx(plain.success)
            assert float(found.inputs) == pytest.approx(plain.inputs)
            assert not found.unknown


@pytest.mark.parametrize("name", CASES)
def test_acquire_agrees_with_plain_runs_or_is_refused(name):
    space, options = load_space(question(name)["space"]), CASES[name][0]
    speakers = [(space.grammar(0), 3), (space.grammar(3), 1)]
    acquire = partial(verify.acquire, space, **options, inputs=25, speakers=speakers, runs=250, jobs=1)
    if name == "yoked":
        with pytest.raises(InputError, match="acquire has no target"):
            acquire()
        return
    first, second = acquire(), acquire(generations=2)
    assert second.verdict == ("certified" if name in FINITE else "simulated")
    assert second.generations[0] == first.generations[0]
    assert sum(each.share for each in second.generations[1]) + second.none[1] == pytest.approx(1)
    if name not in WITH_WEIGHTS:  # whose steps do not show its weights
        speech = Speech.of_population(space, np.bincount([0, 0, 0, 3], minlength=len(space)) / 4)
        plain = by_runs(load_learner(**options).run, speech, 25, RUNS, np.random.default_rng(0))
        for grammar, share, _ in first.generations[0]:
            assert_sampled(plain.grammars[space.index(grammar)] / RUNS, share, RUNS)


@pytest.mark.parametrize("name", sorted(CASES.keys() - FINITE))
@pytest.mark.parametrize("command", [verify.prove, partial(verify.prove, symbolic=True), verify.markov])
def test_a_learner_without_states_is_refused_and_can_be_traced(name, command):
    with pytest.raises(InputError, match="can only be simulated"):
        command(**question(name))
    assert verify.trace(**question(name), inputs=5).steps[-1].input == 5


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_option_changes_the_learner_or_is_refused(learner):
    samples = {bool: True, int: 3, float: 0.25, str: "v2=no"}
    for name, option in OPTIONS.items():
        value = option.choices[-1] if option.choices else samples.get(option.kind, 0.25)
        value = "v2=no@0.9" if name == "initial" else value
        try:
            changed = load_learner(learner, **{name: value})
        except InputError as error:
            assert name in str(error) or learner in str(error)
        else:
            assert changed.name != load_learner(learner).name


class Frozen(SearchLearner):
    def run(self, space, forms, *, rng, target=None):
        holds = rng.integers(len(space), size=1)
        yield Step(None, holds)
        yield from (Step(form, holds) for form in forms)


def test_a_subclass_that_overrides_run_is_only_run():
    frozen = Frozen("frozen", tla(epsilon=1).chance)
    assert type(analysis_of(frozen)) is Analysis
    for options in [{}, {"barrier": "v2=no"}]:
        with pytest.raises(InputError, match="frozen"):
            verify.prove(PARSED, frozen, **options)
    (found,) = verify.simulate(PARSED, frozen, target=PARSED_TARGET, runs=800, inputs=5, jobs=1).targets
    assert_sampled(found.success, 1 / 8, 800)


def test_a_subclass_that_overrides_nothing_keeps_its_family():
    class Documented(SearchLearner):
        source = "Gibson and Wexler 1994"

    assert len(verify.prove(PARSED, Documented("documented", tla().chance)).failing) == 3


def test_a_learner_cannot_claim_a_family():
    class Boastful:
        name, family, run = "boastful", "search", staticmethod(tla().run)

    with pytest.raises(InputError, match="can only be simulated"):
        verify.prove(PARSED, Boastful())


@pytest.mark.parametrize(
    "body, words",
    [
        ("def run(self, space, forms, **_): yield 1 / 0", "ZeroDivisionError"),
        ("def run(self, space, forms, **_): raise SystemExit", "sys.exit"),
        ("def run(self, space, forms, **_): pass", "None"),
        ("def __init__(self): raise SystemExit\n    run = print", "sys.exit"),
        ("def simulate(self, *_, **__): return [0]\n    run = print", "whole numbers"),
    ],
)
def test_a_fault_in_a_users_learner_names_its_line(body, words):
    Path("bad.py").write_text(f"class Bad:\n    name = 'bad'\n    {body}\n")
    done = run("simulate", PARSED, "--learner", "bad.py:Bad", "--jobs", 1)
    assert done.exit_code == 2 and "bad.py, line 3" in done.stderr and words in done.stderr


@pytest.mark.parametrize("listable", [True, False])
def test_any_unlisted_space_can_be_proved_and_simulated(listable):
    class Lazy:
        def tabulate(self):
            return replace(load_space(PARSED), name="lazy")

    Lazy.listable = listable
    assert len(verify.prove(open_space(Lazy()), "tla").failing) == 3
    assert verify.simulate(Lazy(), "olfo", runs=5, jobs=1).targets[0].success == 1
    with pytest.raises(InputError, match="not a symbolic one"):
        verify.prove(Lazy(), "tla", symbolic=True)


def test_a_comparison_has_each_combination_that_applies():
    options = [
        "--learner",
        "tla,olfo",
        "--epsilon",
        "0,1",
        "--propose",
        "neighbour",
        "--propose",
        "parameter",
    ]
    compared = run_json("markov", PARSED, *options, "--target", PARSED_TARGET)["comparison"]
    assert [each["learner"] for each in compared] == [
        "tla",
        "tla (propose parameter)",
        "tla (epsilon 1)",
        "tla (epsilon 1; propose parameter)",
        "olfo",
    ]
