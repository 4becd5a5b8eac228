"""Faults in users' code, wherever it is called, give an error that names their place and never a verdict."""

import random
import re
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import strategies as st
from support import run

from learnability.learners import StateLearner
from learnability.learners.checked import checked_run
from learnability.learners.designs import Branch, Design, Step
from learnability.learners.designs.cues import CueFunction
from learnability.learners.enumeration import Enumeration
from learnability.learners.runs import Step as RunStep
from learnability.learners.search import SearchLearner
from learnability.spaces import Space, load_space
from learnability.spaces.errors import Disagreement, InputError
from learnability.spaces.symbolic import SymbolicSpace
from learnability.spaces.user_code import call
from learnability.verify import find, prove, simulate
from learnability.verify.parallel import batches
from learnability.verify.parallel.shipping import ReceivedJob, SentJob, confirmed
from learnability.verify.theorems import check_theorem, memoized, theorem

SPACE = load_space("gibson-wexler")
BIT = {"a": ["0", "1"]}
BITS = {f"p{k}": ["0", "1"] for k in range(12)}  # too many to list

CUES = """\
import sys
from pathlib import Path

Path("ran").touch()


def exits(form):
    sys.exit()


def forgets_to_return(form):
    form.split()[1] not in ("V", "Aux")


def verb_not_second(form):
    return form.split()[1] not in ("V", "Aux")
"""
DESIGN = """\
[[step]]
[[step.branch]]
seen = %s
set = { v2 = "no" }
[[step.branch]]
otherwise = true
set = { v2 = "yes" }
[[step]]
compete = true
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def design(cue):
    branches = [Branch(seen=cue, set={"v2": "no"}), Branch(otherwise=True, set={"v2": "yes"})]
    return Design([Step("v2", branches), Step(compete=True)])


def copying(**functions):
    """A symbolic space in which each grammar has one form."""
    return SymbolicSpace(BITS, BITS, lambda g, f: g["p0"] == f["p0"], **functions)


def run_learner(function):
    return list(checked_run(SimpleNamespace(run=function), SPACE, ["Subj V"], rng=None))


PLACES = {
    "cue": lambda f: prove(SPACE, design=design(f)),
    "cue in a run": lambda f: list(design(f).run(SPACE, SPACE.language(0), rng=np.random.default_rng(0))),
    "reading": lambda f: prove(SPACE, design=design({"same": f})),
    "relation": lambda f: prove(SPACE, design=design({"pair": f})),
    "learner": run_learner,
    "search rule": lambda f: prove(SPACE, SearchLearner("mine", f)),
    "symbolic search rule": lambda f: prove(copying(), SearchLearner("mine", f)),
    "order": lambda f: prove(SPACE, Enumeration(f)),
    "rule": lambda f: Space.from_rule(BIT, f),
    "legal": lambda f: Space.from_rule(BIT, lambda g: ["x"], legal=f),
    "symbolic rule": lambda f: SymbolicSpace(BIT, BIT, f),
    "symbolic legal": lambda f: copying(legal=f),
    "sampler": lambda f: copying(sampler=f).sample(dict.fromkeys(BITS, "0"), 3, None),
    "hints": lambda f: prove(copying(hints=f), "olfo"),
    "measure": lambda f: prove(copying(measure=f), "tla"),
    "property": lambda f: find("mine", properties={"mine": f}),
    "theorem": lambda f: check_theorem(theorem(f)),
    "induction step": lambda f: check_theorem(theorem(steps=[f])(lambda s: True), examples=1),
    "draw": lambda f: check_theorem(theorem(draws={"n": f})(lambda s, n: True), examples=1),
}
FAULTS = ["1 / 0", "sys.exit(0)", "raise BaseException", "pass", "return 'no'", "yield object()"]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("place", PLACES)
def test_a_fault_names_its_function_and_line(place, fault):
    if (place, fault) == ("reading", "return 'no'"):
        fault = "return (float('nan'),)"  # text is a good reading
    Path("mine.py").write_text(f"import sys\ndef faulty(*arguments, **options):\n    {fault}\n")
    with pytest.raises(InputError) as caught:
        PLACES[place](run_path("mine.py")["faulty"])
    lines = [3] if fault in FAULTS[:3] else [2]
    assert (caught.value.file, caught.value.function, [caught.value.line]) == ("mine.py", "faulty", lines)


@pytest.mark.parametrize("command", ["prove", "markov", "simulate", "trace"])
@pytest.mark.parametrize(
    ("cue", "message"),
    [("exits", "line 8, in exits: it called sys.exit"), ("forgets_to_return", "line 11, .*: it gave None")],
)
def test_a_faulty_cue_in_a_file_gives_exit_code_2(command, cue, message):
    Path("cues.py").write_text(CUES)
    Path("design.toml").write_text(DESIGN % f'{{ python = "cues.py:{cue}" }}')
    result = run(
        command, "gibson-wexler", "--design", "design.toml", "--target", "spec=first,comp=final,v2=no"
    )
    assert (result.exit_code, result.stdout) == (2, "") and re.search(f"cues.py, {message}", result.stderr)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("import sys\nsys.exit(0)", "line 2: it called sys.exit"),
        ("\n\ndef space(:", "line 3: SyntaxError"),
        ("def space():\n    raise SystemExit(1)", "line 2, in space: it called sys.exit"),
        ("def space():\n    pass", "line 1, in space: space is not a space"),
    ],
)
def test_a_faulty_file_or_factory_gives_exit_code_2(text, message):
    Path("mine.py").write_text(text)
    result = run("prove", "mine.py:space", "--learner", "tla")
    assert result.exit_code == 2 and f"mine.py, {message}" in result.stderr


@pytest.mark.parametrize("holds", [0, [8], [-1], [0.0], [True], [[0]], "0", None, np.eye(8, dtype=int)[3]])
def test_a_step_must_hold_numbers_of_grammars(holds):
    with pytest.raises(InputError, match=r"from 0 to 7|0 or 1 for each grammar"):
        run_learner(lambda space, forms, rng: [RunStep(None, holds)])


def test_a_learner_must_start_and_its_steps_are_copied():
    def reusing(space, forms, rng):
        holds = np.array([0])
        yield RunStep(None, holds)
        holds[0] = 1
        yield RunStep(next(forms), holds)

    assert [step.holds.tolist() for step in run_learner(reusing)] == [[0], [1]]
    with pytest.raises(InputError, match="it gave no step"):
        run_learner(lambda space, forms, rng: [])


class Cycling:
    """A learner that takes the next grammar on each error, written with or without a mistake."""

    name, grammar = "cycling", 0

    def __init__(self, mistake=None):
        self.mistake = mistake

    def run(self, space, forms, *, rng, target=None):
        if self.mistake != "keeps its grammar":
            self.grammar = random.randrange(2)
        if self.mistake != "no start":
            yield RunStep(None, [self.grammar])
        for form in list(forms) if self.mistake == "reads ahead" else forms:
            errs = not space.parsers(form)[self.grammar]
            self.grammar = (self.grammar + errs) % len(space)
            if errs or self.mistake != "only changes":
                yield RunStep(None if self.mistake == "no form" else form, [self.grammar])
            if errs and self.mistake in ("twice", None):
                yield RunStep(form if self.mistake else None, [self.grammar], "moves")


@pytest.mark.parametrize("mistake", ["keeps its grammar", "no start", "only changes", "no form", "twice"])
def test_a_learner_whose_inputs_would_be_miscounted_is_refused(mistake):
    with pytest.raises(InputError, match=r"in Cycling\.run"):
        simulate(SPACE, Cycling(mistake), runs=5, inputs=50, jobs=1)


@pytest.mark.parametrize("habit", [None, "reads ahead"])
def test_a_learner_may_read_ahead_add_steps_and_use_pythons_generator(habit):
    assert simulate(SPACE, Cycling(habit), runs=2, inputs=200, jobs=1).targets[-1].success == 1


@pytest.mark.parametrize("option", ["design", "learner"])
def test_a_cue_is_asked_again_after_what_it_reads_has_changed(option):
    finite = {"V", "Aux"}
    given = {option: design(lambda form: form.split()[1] not in finite)}
    assert prove(SPACE, **given).verdict == "proved"
    finite.clear()
    assert prove(SPACE, **given).verdict == "refuted"


def test_a_reading_must_call_its_method():
    with pytest.raises(InputError, match="Return a string"):
        prove(SPACE, design=design({"same": lambda form: form.split}))


@pytest.mark.parametrize("kind", [set, Counter, lambda words: {word: [len(word)] for word in words}])
def test_a_reading_may_be_a_set_or_a_mapping(kind):
    numbers = CueFunction(lambda form: kind(form.split()), "cue").readings(SPACE).tolist()
    values = [kind(form.split()) for form in SPACE.forms]
    assert [numbers.index(number) for number in numbers] == [values.index(value) for value in values]


def test_partials_and_callable_objects_are_named():
    class Cue:
        def __call__(self, form, more=0):
            return 1 / more

    for cue in (Cue(), partial(Cue(), more=0)):
        with pytest.raises(InputError, match=r"test_users_code.py, line \d+, in Cue: ZeroDivisionError"):
            prove(SPACE, design=design(cue))
    with pytest.raises(InputError, match=r"^in exit: it called sys\.exit"):
        prove(SPACE, design=design(sys.exit))


def test_a_fault_in_a_worker_keeps_its_place():
    job = CueFunction(lambda form: sys.exit(), "cue").matches, ["V"]
    sent = SentJob(job)
    outcome = sent.result(ReceivedJob(sent.parcel._replace(packages=frozenset())).run(range(1)))
    with pytest.raises(InputError, match=r"test_users_code.py, line \d+, in <lambda>: it called sys.exit"):
        confirmed(outcome, job, range(1)).deliver()


def test_interrupts_and_the_products_own_faults_are_not_blamed_on_the_user():
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        call(interrupted)
    with pytest.raises(AttributeError):
        call(Enumeration().order, None)


# Signals


def swallowing(compute, fallback=True):
    try:
        return compute()
    except:  # noqa: E722
        return fallback


def test_a_swallowed_signal_proves_no_theorem():
    @theorem
    def under_forty_forms(s, t):
        return swallowing(lambda: ~s.at_least(40, lambda f: s.generates(t, f)))

    @theorem
    def inside_a_quantifier(s):
        return s.every(lambda g: swallowing(lambda: len(s.space.forms) < 40))

    @theorem
    def branches(s, t):
        with suppress(BaseException):
            return bool(s.learns(t))
        return True

    for false in (under_forty_forms, inside_a_quantifier):
        assert check_theorem(false, examples=3).earned == ["tested"]
    with pytest.raises(InputError, match="in branches: this depends on an unknown space"):
        check_theorem(branches)


def test_a_swallowed_signal_is_not_memoized():
    @memoized
    def two_forms(s):
        return swallowing(lambda: len(s.space.forms) == 2, fallback=False)

    properties = {"one": lambda s: two_forms(s), "other": lambda s: two_forms(s)}
    assert find("one and other", properties=properties, max_parameters=1).forms == 2


@pytest.mark.parametrize("place", ["symbolic rule", "symbolic legal", "hints", "measure"])
def test_a_swallowed_branch_on_an_unknown_is_an_error(place):
    def branches(grammar, *_):
        return swallowing(lambda: bool(next(iter(grammar.values())) == "0"), [] if " " not in place else True)

    with pytest.raises(InputError, match="in branches: a rule runs once"):
        PLACES[place](branches)


def test_a_swallowed_disagreement_is_raised_again():
    def disagree(_=None):
        raise Disagreement("two methods")

    from_worker = batches.BatchResult(error=Disagreement("two methods"))
    for inner in (disagree, partial(call, disagree), from_worker.deliver):
        with pytest.raises(Disagreement):
            call(swallowing, inner)


def test_users_code_may_call_what_handles_signals_itself():
    counting = theorem(draws={"n": lambda space: st.just(0)})(lambda s, n: s.at_least(n, lambda f: True))
    assert call(lambda: check_theorem(counting, examples=1)).verdict == "tested"


# Replay


CUE = '{ python = "cues.py:verb_not_second" }'
SAVED = """\
from pathlib import Path
from learnability.learners.search import tla
from learnability.learners.designs import load_design
from learnability.spaces import load_space

Path("ran").touch()
space, learner = load_space("gibson-wexler"), tla()
design = load_design("plain.toml")
"""


@pytest.mark.parametrize(
    ("cue", "arguments"),
    [
        (CUE, ["gibson-wexler", "--design", "design.toml"]),
        (f'[".*", {{ not = {CUE} }}]', ["gibson-wexler", "--design", "design.toml"]),
        (f"{{ same = {CUE} }}", ["gibson-wexler", "--design", "design.toml"]),
        (CUE, ["gibson-wexler", "--design", "saved.py:design"]),
        (CUE, ["gibson-wexler", "--learner", "saved.py:learner"]),
        (CUE, ["saved.py:space", "--learner", "tla"]),
        (CUE, ["clark:n=1 x saved.py:space", "--learner", "tla"]),
    ],
)
def test_replay_runs_no_code_unasked(cue, arguments):
    files = {"cues.py": CUES, "saved.py": SAVED}
    for name, text in (files | {"design.toml": DESIGN % cue, "plain.toml": DESIGN % '". V .*"'}).items():
        Path(name).write_text(text)
    assert run("prove", *arguments, "--evidence", "saved").exit_code in (0, 1)
    Path("ran").unlink()
    for name, text in files.items():  # an unchanged file would not be run again in this process
        Path(name).write_text(text + "\n")
    other = ["--learner", "tla"] if ".py" in arguments[0] else ["--space", "gibson-wexler"]
    for options in ([], other):
        refused = run("replay", "saved", *options)
        assert refused.exit_code == 2 and "--run-code" in refused.stderr and not Path("ran").exists()
    assert run("replay", "saved", "--run-code").exit_code == 0 and Path("ran").exists()


def test_a_rule_that_fails_in_replay_is_an_error_and_no_rejection():
    text = "from learnability.learners import search\nmine = search.SearchLearner('m', lambda *case: %s)"
    Path("mine.py").write_text(text % "case[0] / case[2]")
    assert run("prove", "gibson-wexler", "--learner", "mine.py:mine", "--evidence", "saved").exit_code == 1
    Path("mine.py").write_text(text % "1 / 0")
    result = run("replay", "saved", "--run-code")
    assert result.exit_code == 2 and "line 2, in <lambda>: ZeroDivisionError" in result.stderr


@pytest.mark.parametrize("listing", [sys.exit, lambda: None, lambda: 1 / 0])
@pytest.mark.parametrize("listable", [True, False])
def test_a_users_own_unlisted_space(listing, listable):
    class Mine:
        def __init__(self, listing):
            self.listable, self.listing = listable, listing

        def tabulate(self):
            return self.listing()

    with pytest.raises(InputError, match=r"test_users_code.py, line \d+, in Mine.tabulate"):
        prove(Mine(listing), "tla")
    assert prove(Mine(lambda: SPACE), "tla").verdict == "refuted"


# Inspecting symbols


HELPERS = """\
class Judge:
    def __init__(self, s, t):
        self.s, self.t = s, t

    def learned(self):
        return %s


def learned(s, t):
    return Judge(s, t).learned()
"""


@pytest.mark.parametrize(
    "test",
    [
        "self.s.learns(self.t) is not False",
        "False is not self.s.learns(self.t)",
        "self.s.every(lambda g: (g is not self.t) | self.s.learns(g))",
        "type(self.s.learns(self.t)) != bool",
        "not isinstance(self.s.learns(self.t), bool)",
    ],
)
@pytest.mark.parametrize("place", ["theorem", "property", "induction step"])
def test_a_helper_in_another_file_may_not_inspect_a_symbol(place, test):
    Path("helpers.py").write_text(HELPERS % test)
    learned, tracer = run_path("helpers.py")["learned"], sys.gettrace()
    with pytest.raises(InputError, match=r"^helpers.py, line 6, in (learned|<lambda>): .* cannot see into"):
        PLACES[place](lambda s: s.every(partial(learned, s)))
    assert sys.gettrace() is tracer


@pytest.mark.parametrize(
    "test",
    [
        lambda value: (value == "0") is True,
        lambda value: value is BIT["a"][0],
        lambda value: isinstance(value, str),
    ],
)
@pytest.mark.parametrize("place", ["symbolic rule", "symbolic legal"])
def test_a_rule_may_not_inspect_a_symbol(place, test):
    with pytest.raises(InputError, match="cannot see into"):
        PLACES[place](lambda grammar, *_: test(next(iter(grammar.values()))))


def test_code_may_inspect_what_is_no_symbol():
    def is_on(flag):
        return flag is True

    def rule(grammar, form, names="a", other=None):
        listed = [names] if isinstance(names, str) else names
        return (grammar[listed[0]] == form["a"]) & is_on(other is None)

    assert SymbolicSpace(BIT, BIT, rule).tabulate().language(0) == ["a=0"]


def test_a_rule_may_test_an_option_with_is():
    options = SimpleNamespace(inner=SimpleNamespace(strict=True), kind=Path)

    def rule(grammar, form, strict=True):
        loose = not strict
        if strict is True and loose is False and options.inner.strict is not False and options.kind is Path:
            return grammar["a"] == form["a"]
        return True

    assert SymbolicSpace(BIT, BIT, rule).tabulate().language(0) == ["a=0"]


class Box:
    kept = False
    shown = property(lambda self: self.kept)


@pytest.mark.parametrize(
    "body",
    [
        "flag = term; return flag is True",
        "box.kept = term; return box.kept is True",
        "box.kept = term; return box.shown is True",
        "return (term if flag else flag) is True",
        "return (flag if not flag else term) is True",
        "return True is (term if flag else flag)",
        "return any(each is True for each in (term, False))",
        "return [each is True for each in (False, term)][1]",
        "return (same := term) is True",
        "return [term][0] is True",
    ],
)
def test_a_symbol_is_seen_wherever_it_is_kept(body):
    namespace = {"box": Box()}
    exec(f"def rule(g, f, flag=True):\n    term = g['a'] == f['a']\n    {body}", namespace)
    with pytest.raises(InputError, match="cannot see into"):
        SymbolicSpace(BIT, BIT, namespace["rule"])


def test_a_statement_may_print_its_values(capsys):
    def talks(s, t):
        print("target", t, f"{t}", [t], sep="|")  # noqa: T201
        return s.learns(t) | ~s.learns(t)

    def tests_text(s, t):
        print(t)  # noqa: T201
        return "0" in str(t)

    assert check_theorem(theorem(talks), examples=1).verdict == "proved"
    assert "target|<Grammar g0>|<Grammar g0>|[<Grammar g0>]" in capsys.readouterr().out
    assert len(SymbolicSpace(BIT, BIT, lambda g, f: print(g, f) or True).tabulate()) == 2  # noqa: T201
    with pytest.raises(InputError, match="cannot see into"):
        check_theorem(theorem(tests_text), examples=1)


@pytest.mark.parametrize(
    ("test", "is_sound"),
    [
        ("space.parsers(form)[g] is False", False),
        ("row[g] is not True", False),
        ("parses is False", False),
        ("bool(parses) is False", True),
        ("~parses", True),
    ],
)
def test_a_learner_may_not_ask_if_a_numpy_boolean_is_false(test, is_sound):
    Path("mine.py").write_text(
        "def following(space, form, g):\n"
        "    row = space.parsers(form)\n"
        "    parses = row[g]\n"
        f"    return (g + 1) % 8 if {test} else g\n"
        "def step(space, g, heard):\n"
        "    return {following(space, heard.form, g): 1}\n"
        "def run(space, forms, *, rng, target=None):\n"
        "    yield Step(None, [g := 0])\n"
        "    for form in forms:\n"
        "        yield Step(form, [g := following(space, form, g)])\n"
    )
    mine = run_path("mine.py", {"Step": RunStep})
    states = StateLearner("mine", lambda _: [0], mine["step"], lambda _, g: g, reads_forms=True)
    for learner in (states, SimpleNamespace(name="mine", run=mine["run"])):
        if is_sound:
            assert simulate(SPACE, learner, runs=2, inputs=200, jobs=1).targets[-1].success == 1
        else:
            with pytest.raises(InputError, match="line 4, in following: “is” never matches a NumPy"):
                simulate(SPACE, learner, runs=2, inputs=200, jobs=1)


# Functions that do not give the same value again


def remembering(kind):
    """A cue that depends on earlier calls."""
    earlier = []

    def cue(*forms):
        earlier.append(forms)
        return {
            "new": forms not in earlier[:-1],
            "after Aux": len(earlier) > 1 and "Aux" in earlier[-2][0],
            "Aux so far": any("Aux" in each[0] for each in earlier),
        }[kind]

    return cue


@pytest.mark.parametrize("kind", ["new", "after Aux", "Aux so far"])
@pytest.mark.parametrize("place", ["cue", "reading"])
def test_a_cue_that_remembers_is_refused(place, kind):
    with pytest.raises(InputError, match="in cue: it gave two different answers"):
        PLACES[place](remembering(kind))


@pytest.mark.parametrize("draw", [random.random, np.random.rand])
@pytest.mark.parametrize(
    ("place", "value"),
    [("cue", True), ("reading", "x"), ("relation", False), ("search rule", 0), ("order", list(range(8)))],
)
def test_a_draw_is_refused_though_it_seldom_matters(place, value, draw):
    with pytest.raises(InputError, match="it draws random numbers"):
        PLACES[place](lambda *_: None if draw() < 1e-12 else value)


def test_a_rule_whose_arguments_are_out_of_order_is_refused():
    with pytest.raises(InputError, match="takes choices in the place of parsing"):
        SearchLearner("swapped", lambda parses, choices, parsing: parses / choices)
