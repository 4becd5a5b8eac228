"""Slips in users' code and claims that Python would let pass, and that must not become verdicts."""

from dataclasses import dataclass, field
from decimal import Decimal

import pytest

from learnability import verify
from learnability.learners import StateLearner
from learnability.learners.search import SearchLearner
from learnability.spaces import Space
from learnability.spaces.errors import InputError
from learnability.spaces.symbolic import SymbolicSpace
from learnability.verify.claims.figures.comparison import Comparer
from learnability.verify.claims.figures.tables import stated_rows
from learnability.verify.claims.files import collect
from learnability.verify.core.results import to_jsonable

GW, DROP = "gibson-wexler", {"drop": ["no", "yes"]}


@pytest.mark.parametrize("command", [verify.prove, verify.markov, verify.simulate])
def test_a_state_learner_may_not_keep_a_set_of_forms(command):
    seen = set()

    def step(space, grammar, heard):
        seen.add(heard.form)
        return {next((g for g in range(len(space)) if seen <= set(space.language(g))), grammar): 1}

    learner = StateLearner("remember", lambda space: [0], step, lambda space, g: g, reads_forms=True)
    with pytest.raises(InputError, match="two different answers"):
        command(GW, learner, jobs=1)


def test_a_state_learner_may_keep_a_cache():
    cache = {}

    def step(space, left, heard):
        return {cache.setdefault((left, heard.form), left & heard.parsers): 1}

    def initial(space):
        return [frozenset(range(len(space)))]

    learner = StateLearner("cached", initial, step, lambda space, left: left, reads_forms=True)
    assert verify.prove(GW, learner, jobs=1).verdict == "proved"


def test_states_may_not_differ_in_what_their_equality_leaves_out():
    @dataclass(frozen=True)
    class State:
        grammar: int
        errors: int = field(compare=False)

    def step(space, state, heard):
        return {State(state.grammar, 1): 1}

    learner = StateLearner("hidden", lambda space: [State(0, 0)], step, lambda space, state: state.grammar)
    with pytest.raises(InputError, match="takes as equal"):
        verify.prove(GW, learner, jobs=1)


def test_a_learners_own_simulation_may_not_keep_what_it_learned():
    class Practised:
        name, left = "practised", 5

        def run(self, space, forms, *, rng, target=None):
            raise NotImplementedError

        def simulate(self, space, target, goals, *, runs, inputs, rng):
            self.left = max(0, self.left - 1)
            return [self.left] * runs

    with pytest.raises(InputError, match="two different results"):
        verify.simulate(GW, Practised(), runs=5, jobs=1)


def test_rounding_residue_is_no_move():
    learner = SearchLearner("residue", lambda parses, _, choices: (1 if parses else 1 - 0.7 - 0.3) / choices)
    with pytest.raises(InputError, match="rounding error"):
        verify.prove(GW, learner, jobs=1)


def test_a_rule_may_not_lose_or_share_forms():
    shared = ["S V"]

    def returns(grammar):
        yield "S V"
        return ["V"]

    def appends(grammar):
        shared.append(grammar["drop"])
        return shared

    for rule, message in [(returns, "loses what it returns"), (appends, "added to the forms")]:
        with pytest.raises(InputError, match=message):
            Space.from_rule(DROP, rule)


def test_a_rule_may_not_give_a_data_frame():
    pandas = pytest.importorskip("pandas")
    with pytest.raises(InputError, match="whole table"):
        Space.from_rule(DROP, lambda grammar: pandas.DataFrame({"form": ["S V"]}))


@pytest.mark.parametrize(
    "rule", [lambda g, f: "subj=null" not in f, lambda g, f: "yes" in g, lambda g, f: "null" in str(f)]
)
def test_a_symbolic_form_is_not_text(rule):
    with pytest.raises(InputError, match="not given text"):
        SymbolicSpace(DROP, {"subj": ["overt", "null"]}, rule)


@pytest.mark.parametrize("slip", [lambda s: not s.complete, lambda s: s.binary and s.complete()])
def test_an_uncalled_method_is_no_truth_value(slip):
    with pytest.raises(InputError, match="Add its brackets"):
        verify.find("slip", properties={"slip": slip})


def agrees(stated, computed, within=None):
    (comparison,) = Comparer(within, None, partial=False).compare({"x": stated}, {"x": computed})
    assert str(comparison).startswith("x ")
    return comparison.agrees


def test_figures_agree_however_they_are_written():
    assert agrees([[2, 1], [3]], {frozenset({1, 2}), frozenset({3})})
    assert agrees([0.15, 0.05], {0.1, 0.2}, 0.06) and not agrees([0.05, 0.05], {0.1, 0.2}, 0.06)
    assert agrees(0.5, Decimal("0.5")) and agrees("12,5", 12.5) and not agrees(3000, 3072)


@pytest.mark.parametrize(
    ("stated", "computed"), [("3.072", 3072), ("3,072", 3072), (3.5e7, 34612345.6), ("3.5e7", 34612345)]
)
def test_a_doubtful_figure_is_no_refutation(stated, computed):
    with pytest.raises(InputError):
        agrees(stated, computed)


def test_figures_may_have_a_title(tmp_path):
    (tmp_path / "figures.csv").write_text("Table 1\nspace;inputs\ngw;9\n")
    assert stated_rows(tmp_path / "figures.csv", ["space"], None, None) == {"gw": {"inputs": "9"}}


def test_keys_that_are_written_alike_do_not_merge():
    with pytest.raises(InputError, match="written alike"):
        to_jsonable({1: 2, "1": 3})


def test_a_value_of_the_wrong_type_is_named_by_its_key(tmp_path):
    claim = f'[[claim]]\nname="a"\nspace="{GW}"\nlearner="tla"\nexpect="proved"\ntarget={{v2=true}}\n'
    (tmp_path / "claims.toml").write_text(claim)
    with pytest.raises(InputError, match="target: "):
        collect([tmp_path / "claims.toml"])
