import tomllib
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st
from support import ROOT, cvc5_status, run

from learnability.learners import search
from learnability.proofs.symbolic.olfo_products import olfo_learns_module_by_module
from learnability.proofs.symbolic.tla_products import tla_learns_module_by_module
from learnability.proofs.theorems import families, olfo, one_form, probabilistic
from learnability.spaces import Space, load_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.python import load_object
from learnability.spaces.space import Neighbours
from learnability.verify import check
from learnability.verify.smt.queries import Solver
from learnability.verify.strategies import spaces
from learnability.verify.strategies.cases import Case
from learnability.verify.theorems import all_of, check_theorem, provided, theorem
from learnability.verify.theorems.all_sizes import BUDGETS, attempt, prove_statement
from learnability.verify.theorems.logic import concrete
from learnability.verify.theorems.logic.truth import NotApplicable
from learnability.verify.theorems.random_tests import try_on_random_cases

FOLDER = ROOT / "proofs" / "theorems"
SHIPPED = [
    claim
    for path in sorted(FOLDER.glob("*.toml"))
    for claim in tomllib.loads(path.read_text(encoding="utf-8"))["claim"]
    if claim["kind"] == "theorem"
]


def drop_greed(monkeypatch):
    real = search.tla
    monkeypatch.setattr(concrete, "tla", lambda **options: real(epsilon=1))


def flip_two_parameters(monkeypatch):
    def neighbours(space):
        differ = space.settings[:, None] != space.settings
        source, other = np.nonzero(np.isin(differ.sum(axis=2), (1, 2)))
        first = np.searchsorted(source, np.arange(len(space) + 1))
        return Neighbours(source, other, differ[source, other].argmax(axis=1), first)

    monkeypatch.setattr(Space, "neighbours", property(neighbours))


def ignore_equivalents(monkeypatch):
    monkeypatch.setattr(Space, "goals", lambda space, t, supersets=False: np.arange(len(space)) == t)


def halve_epsilon(monkeypatch):
    real = search.probability
    monkeypatch.setattr(search, "probability", lambda value, name: real(value, name) * Fraction(1, 2))


@pytest.mark.parametrize(
    ("plant", "statement"),
    [
        (drop_greed, families.clark_moves_only_forward),
        (flip_two_parameters, families.disjoint_languages_trap),
        (ignore_equivalents, probabilistic.converges),
        (halve_epsilon, probabilistic.epsilon_one_is_the_random_walk),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_theorem_catches_each_planted_fault(plant, statement, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        plant(patch)
        report = check_theorem(statement, tmp_path / "failure.csv")
    assert report.verdict == "refuted" and not report.earned
    saved = load_space(tmp_path / "failure.csv")
    assert len(saved) <= 4 and not statement.ground(concrete.concrete_model(Case(saved))).fails()


def derivable(statement, without=None):
    try:
        return attempt(statement, Solver(BUDGETS[0]), without)
    except NotApplicable:
        return False


@pytest.mark.parametrize("claim", [c for c in SHIPPED if c["expect"] == "refuted"], ids=lambda c: c["name"])
def test_the_first_order_theory_proves_no_false_statement(claim):
    assert not derivable(load_object(claim["theorem"], FOLDER))


# cvc5 runs out of steps on a query or two of each of these, so it is asked only not to refute them.
HARD_FOR_CVC5 = ("natural-class", "olfo-matches-sound", "olfo-ends-on", "no-clause")


def cvc5_finds(script, method, steps):
    return cvc5_status(f"(set-option :{method} true)(set-option :rlimit-per {steps}){script}")


def assert_proved_with_room_to_spare(statement, hard=False):
    solver = Solver(BUDGETS[-1] / 4, saved=[])
    assert prove_statement(statement, solver)
    for _, script in solver.saved:
        if cvc5_finds(script, "enum-inst", 20_000) != "unsat":
            status = cvc5_finds(script, "finite-model-find", 20_000 if hard else 2_000_000)
            assert status != "sat" if hard else status == "unsat"


@pytest.mark.parametrize(
    "claim", [c for c in SHIPPED if "all-sizes" in c.get("earns", [])], ids=lambda c: c["name"]
)
def test_a_proof_for_all_sizes_uses_each_premise_and_convinces_cvc5(claim):
    statement = load_object(claim["theorem"], FOLDER)
    assert_proved_with_room_to_spare(statement, any(name in claim["name"] for name in HARD_FOR_CVC5))
    premises = try_on_random_cases(statement, 1, 0).needed
    assert not any(derivable(statement, without=name) for name in premises)


@pytest.mark.parametrize("statement", [tla_learns_module_by_module, olfo_learns_module_by_module])
def test_a_product_theorem_convinces_cvc5(statement):
    assert_proved_with_room_to_spare(statement)


def test_a_proof_for_all_sizes_asks_the_same_questions_every_time():
    solvers = [Solver(saved=[]), Solver(saved=[])]
    assert all(prove_statement(olfo.natural_classes, solver) for solver in solvers)
    assert solvers[0].saved == solvers[1].saved


def test_random_tests_alone_never_prove():
    report = check_theorem(theorem(lambda s: len(s.space) > 1))
    assert (report.verdict, report.earned, report.scope) == ("tested", ["tested"], "30 random spaces")


def test_a_bounded_proof_states_its_bound():
    def at_most_three_parameters(s):
        return ~parameters_at_least(s, 4)

    report = check_theorem(theorem(at_most_three_parameters))
    assert (report.verdict, report.earned) == ("bounded", ["tested", "bounded"]) and "2×2×2" in report.scope
    assert report.exit_code == 0 and str(report).startswith("bounded: ")
    larger = theorem(spaces=spaces(min_parameters=4, max_parameters=4))(at_most_three_parameters)
    assert check_theorem(larger).verdict == "refuted"


def test_running_out_of_budget_is_not_a_pass():
    assert check_theorem(olfo.natural_classes, budget=1e-6, examples=2).verdict == "unknown"


def test_an_order_on_the_grammars_is_not_mistaken_for_a_symmetry():
    report = check_theorem(theorem(lambda s, t: ~s.some(lambda g: s.earlier(g, t))))
    assert report.verdict == "refuted" and report.minimal


def test_a_statement_that_names_a_grammar_is_not_proved_by_symmetry():
    assert check_theorem(theorem(lambda s, t: int(t) != 99), examples=2).verdict == "tested"


def test_a_step_that_is_false_earns_nothing():
    report = check_theorem(
        theorem(steps=[lambda s: s.some(s.any_set())])(lambda s: len(s.space) > 0), examples=2
    )
    assert report.earned == ["tested"] and "proved 0 of 1 induction step" in str(report)


def test_a_hint_that_is_false_is_not_used():
    @theorem
    def wishful(s, t):
        s.lemma(s.learns(t))
        s.induct(lambda g: ~s.maximum(t, g), lambda g, h: True)
        return s.learns(t)

    assert not derivable(wishful)


def test_premises_that_nothing_meets_are_an_error():
    with pytest.raises(InputError, match="meets the premises"):
        check_theorem(theorem(lambda s, t: provided(absurd=s.proper_subset(t, t)).then(False)), examples=2)


def test_runs_are_seeded_and_thorough_runs_are_longer(monkeypatch):
    seen = []
    statement = theorem(lambda s: not seen.append(s.space))
    for seed in (0, 0, 1):
        check_theorem(statement, seed=seed, examples=10)
    assert seen[:10] == seen[10:20] != seen[20:]
    monkeypatch.setattr("learnability.verify.theorems.checking.THOROUGH_EXAMPLES", 40)
    report = check_theorem(one_form.adding_shifts_moves_inward, thorough=True)
    assert report.tried == 40 and "3×3" in str(report)


def test_what_is_drawn_shrinks_and_is_reported():
    statement = theorem(draws={"n": lambda space: st.integers(0, 50)})(lambda s, n: n < 7)
    assert "n is 7" in str(check_theorem(statement))


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda s, t: provided(a=s.learns(t)), "no conclusion"),
        (lambda s, t: None, "must give a truth value"),
        (lambda s, t: not s.learns(t), "Use &"),
        (lambda s, t, g: s.learns(t, g), "must be True or False, but has the type Grammar"),
        (lambda s, t, g: s.learns(t) if g else True, "a grammar stands for true or false"),
        (lambda s: s.after.complete(), "needs an edit"),
        (lambda s, t: s.some_parameter(lambda p: p == t), "compared with another"),
    ],
)
def test_a_misstated_theorem_gets_a_message(function, words):
    with pytest.raises(InputError, match=words):
        check_theorem(theorem(function))


MINE = """
from learnability.verify.theorems import provided, theorem

@theorem
def learned(s, t):
    return s.learns(t)

@theorem
def trapped(s, t, g):
    return provided(superset=s.proper_subset(t, g), binary=s.binary()).then(s.maximum(t, g))
"""


@pytest.mark.parametrize(
    ("keys", "mismatch"),
    [
        ('theorem = "mine.py:trapped"\nexpect = "proved"\nspare = ["binary"]', ""),
        ('theorem = "mine.py:trapped"\nexpect = "proved"', "binary was not shown to be needed"),
        ('theorem = "mine.py:trapped"\nexpect = "proved"\nearns = ["steps"]', "has not earned steps"),
        ('theorem = "mine.py:learned"\nexpect = "refuted"\ncounterexample = "least.csv"', ""),
        (
            'theorem = "mine.py:learned"\nexpect = "refuted"\ncounterexample = "larger.csv"',
            "not the smallest",
        ),
        ('theorem = "mine.py:learned"\nexpect = "refuted"\ncounterexample = "fine.csv"', "does not refute"),
    ],
)
def test_a_claim_holds_a_theorem_to_its_particulars(keys, mismatch, tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    for name, rows in {"least": "0,a 1,a 1,b", "larger": "0,a 1,a 1,b 1,c", "fine": "0,a 1,b"}.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(["p,form", *rows.split()]))
    (tmp_path / "c.toml").write_text(f'[[claim]]\nname = "x"\nkind = "theorem"\nexamples = 10\n{keys}\n')
    (claim,) = check([tmp_path / "c.toml"], jobs=1).claims
    assert claim.as_expected == (not mismatch) and mismatch in claim.mismatch


SMALL = """
from learnability.verify.theorems import theorem

@theorem
def under_four_parameters(s):
    some = s.some_parameter
    return ~some(lambda a: some(lambda b: some(lambda c: some(
        lambda d: (a != b) & (a != c) & (a != d) & (b != c) & (b != d) & (c != d)))))

@theorem
def the_whole_holds_all(s, g):
    return s.within(s.whole(), g)

@theorem
def under_forty_forms(s, t):
    try:
        return ~s.at_least(40, lambda f: s.generates(t, f))
    except Exception:
        return True
"""


@pytest.mark.parametrize(
    ("name", "expect", "code", "shown"),
    [
        ("under_four_parameters", "proved", 1, 'write expect = "bounded"'),
        ("under_four_parameters", "bounded", 0, "ok bounded"),
        ("the_whole_holds_all", "bounded", 1, 'write expect = "proved"'),
        ("under_forty_forms", "proved", 1, "expected proved, but it is tested"),
        ("under_forty_forms", "bounded", 1, "expected bounded, but it is tested"),
    ],
)
def test_a_claim_expects_its_verdict_by_name(name, expect, code, shown, tmp_path):
    (tmp_path / "mine.py").write_text(SMALL)
    keys = f'theorem = "mine.py:{name}"\nexpect = "{expect}"\nexamples = 3'
    (tmp_path / "c.toml").write_text(f'[[claim]]\nname = "x"\nkind = "theorem"\n{keys}\n')
    result = run("check", tmp_path / "c.toml", "--jobs", 1)
    assert result.exit_code == code and shown in " ".join(result.stdout.split())


def test_an_unexpected_failure_is_saved_as_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)
    claim = '[[claim]]\nname = "../x"\nkind = "theorem"\ntheorem = "mine.py:learned"\nexpect = "proved"\n'
    (tmp_path / "c.toml").write_text(claim)
    assert run("check", "c.toml", "--jobs", 1).exit_code == 1
    (saved,) = (tmp_path / "counterexamples").iterdir()
    assert run("prove", saved, "--learner", "tla").exit_code == 1


def parameters_at_least(s, number, chosen=()):
    return len(chosen) == number or s.some_parameter(
        lambda p: all_of(p != q for q in chosen) & parameters_at_least(s, number, (*chosen, p))
    )


def test_premises_that_no_small_space_meets_earn_no_bounded_proof():
    @theorem(spaces=spaces(min_parameters=4, max_parameters=4))
    def just_four(s):
        return provided(four=parameters_at_least(s, 4)).then(~parameters_at_least(s, 5))

    report = check_theorem(just_four, examples=2)
    assert (report.verdict, report.earned) == ("tested", ["tested"]) and "no space so small" in str(report)


def test_a_thorough_run_tries_spaces_beyond_the_bound():
    report = check_theorem(theorem(lambda s: ~parameters_at_least(s, 4)), thorough=True)
    assert report.verdict == "refuted" and len(report.counterexample.space.parameters) == 4


def test_a_chain_keeps_the_ends_that_it_was_made_with():
    @theorem
    def false_from_four_parameters(s, a, b):
        chains = [s.reach(lambda g: g == end, lambda g, h: False) for end in (a, b)]  # noqa: B023
        return (chains[0](a) & parameters_at_least(s, 4)).implies(a == b)

    assert not derivable(false_from_four_parameters)


def test_an_argument_with_a_default_keeps_it():
    @theorem
    def converges(s, t, probabilistic=False):
        uncovered = s.every(lambda g: ~s.proper_subset(t, g))
        return provided(complete=s.complete(), uncovered=uncovered).then(s.learns(t, probabilistic))

    assert check_theorem(converges).verdict == "refuted"


def test_a_statement_that_branches_on_grammars_is_proved_up_to_a_size():
    report = check_theorem(theorem(lambda s, g, h: s.equivalent(g, h) if g == h else True), examples=2)
    assert report.earned == ["tested", "bounded"] and "branches in Python" in str(report)
