"""Slips in users' code and claims that Python would let pass, and that must not become verdicts."""

import random
from collections import Counter, deque
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import count

import numpy as np
import pytest

from learnability import verify
from learnability.learners import StateLearner
from learnability.learners.designs.cues import CueFunction
from learnability.learners.enumeration import Enumeration
from learnability.learners.runs import Step
from learnability.learners.search import SearchLearner
from learnability.spaces import Space, load_space
from learnability.spaces.errors import InputError
from learnability.spaces.symbolic import SymbolicSpace, all_of
from learnability.verify.claims.figures.comparison import Comparer
from learnability.verify.claims.figures.tables import stated_rows
from learnability.verify.claims.figures.values import comparable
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


@dataclass(frozen=True)
class Fields:
    grammar: int
    errors: int = field(compare=False)


class Slots:
    __slots__ = ("errors", "grammar")

    def __init__(self, grammar, errors):
        self.grammar, self.errors = grammar, errors

    def __eq__(self, other):
        return self.grammar == other.grammar

    def __hash__(self):
        return self.grammar


class Plain:
    errors = 0
    __init__, __eq__, __hash__ = Slots.__init__, Slots.__eq__, Slots.__hash__


@pytest.mark.parametrize("kind", [Fields, Slots, Plain])
def test_states_may_not_differ_in_what_their_equality_leaves_out(kind):
    def step(space, state, heard):
        return {kind(state.grammar, 1): 1}

    learner = StateLearner("hidden", lambda space: [kind(0, 0)], step, lambda space, state: state.grammar)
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

    def copies(grammar):
        return [*appends(grammar), "V"]

    for rule, message in [(returns, "loses what it"), (appends, "other forms"), (copies, "other forms")]:
        with pytest.raises(InputError, match=message):
            Space.from_rule(DROP, rule)


def test_a_rule_may_draw_its_forms_or_use_up_a_list():
    left, hidden = [["V"], ["S V"]], {"rng": random.Random(0)}
    for rule in [lambda g: left.pop(), *[lambda g: [hidden["rng"].choice("ab")]] * 20]:
        assert len(Space.from_rule(DROP, rule)) == 2


def test_a_run_may_not_return_a_step():
    class Returns:
        name = "returns"

        def run(self, space, forms, *, rng, target=None):
            yield Step(None, [0])
            return Step(next(iter(forms)), [1])

    with pytest.raises(InputError, match="loses what it returns"):
        verify.simulate(GW, Returns(), runs=1, jobs=1)


def test_a_cue_may_keep_a_cache_but_not_the_forms_so_far():
    space, seen, cache, table, loaded = load_space(GW), set(), {}, set(), False

    def remembers(form):
        seen.add(form)
        return "Aux" in form and space.forms[0] in seen

    def caches(form):
        nonlocal loaded
        if not loaded:
            table.add("Aux")
            loaded = True
        return cache.setdefault(form, bool(table & set(form.split())))

    assert CueFunction(caches, "cue").mask(space).tolist() == ["Aux" in form for form in space.forms]
    with pytest.raises(InputError, match="two different answers"):
        CueFunction(remembers, "cue").mask(space)


def test_a_search_rule_may_not_keep_a_set():
    seen = set()

    def rule(parses, parsing, choices):
        seen.add((parses, parsing))
        return Fraction(1, choices) if parses and (False, 0) in seen else 0

    with pytest.raises(InputError, match="two different answers"):
        verify.prove(GW, SearchLearner("remembers", rule), jobs=1)


def test_an_order_may_follow_a_setting_but_not_earlier_spaces():
    seen, backwards = set(), []

    def order(space):
        seen.add(len(space))
        return sorted(range(len(space)), reverse=bool(backwards) or max(seen) > len(space))

    learner = Enumeration(order)
    assert learner.order(load_space(GW))[0] == 0
    backwards.append(True)
    assert learner.order(load_space(GW))[0] == 7
    backwards.clear()
    with pytest.raises(InputError, match="two different answers"):
        learner.order(Space.from_rule(DROP, lambda grammar: ["V"]))


def counting(limit):
    """A function that is true for so many calls."""
    calls = count()
    return lambda: next(calls) < limit


def seldom():
    return np.random.default_rng().random() < 0.01


@pytest.mark.parametrize("make", [lambda: counting(100), lambda: seldom])
def test_a_search_rule_may_not_count_or_make_a_generator(make):
    explores = make()
    learner = SearchLearner("child", lambda parses, _, choices: (explores() or parses) / choices)
    with pytest.raises(InputError, match="two different answers"):
        verify.prove(GW, learner, jobs=1)


def test_a_cue_an_order_and_a_step_may_not_count():
    space, heard, forwards, moves = load_space(GW), Counter(), counting(50), counting(100)

    def cue(form):
        heard[form] += 1
        return heard[form] >= 10

    def step(space, grammar, heard):
        return {(grammar + 1) % 8 if not heard.parsed_by(grammar) and moves() else grammar: 1}

    with pytest.raises(InputError, match="in cue: it gave two different answers"):
        CueFunction(cue, "cue").mask(space)
    with pytest.raises(InputError, match="two different answers"):
        Enumeration(lambda space: sorted(range(8), reverse=not forwards())).order(space)
    with pytest.raises(InputError, match="two different answers"):
        verify.prove(GW, StateLearner("child", lambda space: range(8), step, lambda space, g: g), jobs=1)


def test_a_cue_may_log_its_calls_and_give_an_array_of_no_dimensions():
    space, calls = load_space(GW), Counter()

    def cue(form):
        calls[form] += 1
        return np.where("Aux" in form, True, False)

    assert CueFunction(cue, "cue").mask(space).tolist() == ["Aux" in form for form in space.forms]


def test_an_order_may_read_a_list_that_its_caller_extends():
    first = []
    learner = Enumeration(lambda space: first + [g for g in range(len(space)) if g not in first])
    for grammar in (3, 5, 6, 7):
        first.append(grammar)
        assert learner.order(load_space(GW)).tolist()[: len(first)] == first


@pytest.mark.parametrize("kind", [list, np.array, deque])
def test_a_step_keeps_its_grammars_as_they_were(kind):
    left = kind([0, 1])
    step = Step(None, left)
    left[1] = 2
    assert list(step.holds) == [0, 1]


def test_a_rule_may_not_give_a_data_frame():
    pandas = pytest.importorskip("pandas")
    with pytest.raises(InputError, match="whole table"):
        Space.from_rule(DROP, lambda grammar: pandas.DataFrame({"form": ["S V"]}))


@pytest.mark.parametrize(
    "rule", [lambda g, f: "subj=null" not in f, lambda g, f: "yes" in g, lambda g, f: "null" in str(f)]
)
def test_a_symbolic_form_is_not_text(rule):
    with pytest.raises(InputError, match=r"not given text|“str” cannot see"):
        SymbolicSpace(DROP, {"subj": ["overt", "null"]}, rule)


@pytest.mark.parametrize(
    "slip",
    [
        "len(f['subj']) > 4", "bool(f['subj'])", "f == 'subj=null'", "'null' in f.split()",
        "f['subj'].split() == ['null']", "sum(g[p] == 'yes' for p in g) > 0", "any(g.values())",
        "max(f['subj'], f['subj']) == 'yes'", "list(g.values()).count('yes') > 0", "g.get('drop') in ['yes']",
        "{'yes': True}.get(g['drop'], False)", "'yes' in g.values()", "('drop', 'yes') in g.items()",
        "f'{g}' == 'yes'", "'yes' in f'{g!r}'", "'yes' in str(dict(g))", "'yes' in repr(g['drop'])",
        "'%s' % g['drop'] == 'yes'", "g.values == ['yes']", "bool(g['drop'].among)",
        "'yes' in str(g.values())", "__import__('operator').is_(g['drop'] == 'yes', True)",
        "'subj=null' in list(f)", "any(token.endswith('=null') for token in f)",
        "any(token.partition('=')[2] == 'null' for token in f)", "any(t.endswith('null') for t in f)",
        "any('null' in t for t in f)", "hasattr(f['subj'], 'startswith') and f['subj'].startswith('n')",
        "any(g['drop'] == 'yes')",
    ],
)  # fmt: skip
def test_a_rule_that_takes_unknowns_for_values_is_refused(slip):
    with pytest.raises(InputError):
        SymbolicSpace(DROP, {"subj": ["overt", "null"]}, eval(f"lambda g, f: {slip}"))


def test_a_rule_may_loop_over_the_names_of_features():
    def rule(grammar, form):
        return all_of(form[name] == grammar[name] for name in form if name.startswith("d") and name != "x")

    assert SymbolicSpace(DROP, DROP, rule).tabulate().language(1) == ["drop=yes"]


def test_a_rule_may_test_a_name_for_what_is_also_a_value():
    bits = {"p0": ["0", "1"], "p1": ["0", "1"]}
    space = SymbolicSpace(bits, bits, lambda g, f: all_of(f[p] == g[p] for p in f if p.endswith("1")))
    assert space.tabulate().language(0) == ["p0=0 p1=0", "p0=1 p1=0"]


def test_a_rule_may_apply_a_function_to_a_data_frame():
    table = pytest.importorskip("pandas").DataFrame({"p": ["drop"], "v": ["yes"]})

    def by_rows(g, f):
        return all_of(table.apply(lambda row: (g[row.p] == row.v) == (f[row.p] == row.v), axis=1))

    for rule in (by_rows, lambda g, f: all_of(table.p.apply(lambda p: g[p] == f[p]))):
        assert SymbolicSpace(DROP, DROP, rule).tabulate().language(1) == ["drop=yes"]
    for slip in ("terms.all()", "terms.sum() > 0", "(terms == True).any()", "terms.astype(str)[0] == 'True'"):
        test = eval(f"lambda terms: bool({slip})")
        with pytest.raises(InputError):
            SymbolicSpace(DROP, DROP, lambda g, f, test=test: test(table.p.apply(lambda p: g[p] == f[p])))


@pytest.mark.parametrize(
    "slip",
    [
        lambda s: not s.complete,
        lambda s: s.binary and s.complete(),
        lambda s: all([s.complete, s.binary]),
        lambda s: s.complete == s.binary,
        lambda s: s.complete != s.binary,
        lambda s: bool(s.complete().implies),
    ],
)
def test_an_uncalled_method_is_no_truth_value(slip):
    with pytest.raises(InputError, match="Add its brackets"):
        verify.find("slip", properties={"slip": slip})


def test_a_helper_is_watched_however_late_it_is_first_called():
    def helper(value):
        return value is True

    def late(s):
        for _ in range(10_000):
            s.binary()
        return len(s.parameters) > 1 and helper(s.complete())

    with pytest.raises(InputError, match="cannot see into"):
        verify.find("late", properties={"late": late})


def agrees(stated, computed, within=None):
    (comparison,) = Comparer(within, None, partial=False).compare({"x": stated}, comparable({"x": computed}))
    assert str(comparison).startswith("x ")
    return comparison.agrees


def test_a_difference_in_a_late_digit_is_shown():
    (comparison,) = Comparer(0, None, partial=False).compare({"x": 1}, {"x": 0.9999999})
    assert str(comparison) == "x is 0.9999999, not 1"


def test_figures_agree_however_they_are_written():
    assert agrees([[2, 1], [3]], {frozenset({1, 2}), frozenset({3})})
    assert agrees([0.15, 0.05], {0.1, 0.2}, 0.06) and not agrees([0.05, 0.05], {0.1, 0.2}, 0.06)
    assert agrees(0.5, Decimal("0.5")) and agrees("12,5", 12.5) and not agrees(3000, 3072)


@pytest.mark.parametrize(
    ("stated", "computed"),
    [
        *[("3.072", 3072), ("3,072", 3072), (3.5e7, 34612345.6), ("3.5e7", 34612345)],
        *[("1/3", 1 / 3 + 1e-11), ("v2=no, spec=first", "spec=first,v2=no"), ("N’ V", "N' V")],
    ],
)
def test_a_doubtful_figure_is_no_refutation(stated, computed):
    with pytest.raises(InputError):
        agrees(stated, computed)


@pytest.mark.parametrize(
    ("stated", "computed", "verdict"),
    [("1.200", 1200, None), ("[1.200, 3]", [1200, 3], None), ("1.200", 1.2, "proved")]
    + [(stated, 1200, "refuted") for stated in ("1.2", "1.2000")],
)
def test_an_unquoted_point_may_mark_thousands(tmp_path, stated, computed, verdict):
    (tmp_path / "f.py").write_text(f"def f(): return {{'n': {computed}}}")
    claim = f'name="a"\nkind="figure"\ncompute="f.py:f"\nexpect="{verdict or "refuted"}"\n'
    (tmp_path / "claims.toml").write_text(f"[[claim]]\n{claim}figures={{n={stated}}}")
    if verdict:
        assert verify.check(tmp_path, jobs=1).exit_code == 0
    else:
        with pytest.raises(InputError, match=r"the point in 1\.200"):
            verify.check(tmp_path, jobs=1)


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
