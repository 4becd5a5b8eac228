"""The search for designs, held against trying every design on small spaces."""

import heapq
from functools import cache
from itertools import combinations, count, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cvc5_status

from learnability.spaces import Space, bits
from learnability.spaces.catalog import load_space
from learnability.spaces.patterns import generating, literal, parse, tokens_of
from learnability.verify import prove, synthesize
from learnability.verify.smt.queries import Solver
from learnability.verify.strategies import spaces
from learnability.verify.synthesis.cues import slots
from learnability.verify.synthesis.cues.families import FAMILIES, list_cues
from learnability.verify.synthesis.cues.search import synthesize_cues


def family_patterns(space, family, symbols):
    """Every cue of a family, as the patterns that one form must match."""
    if family == "forms":
        return [(literal(form),) for form in space.forms]
    if family == "windows":
        windows = [" ".join(w) for n in (1, 2, 3) for w in product([".", *symbols], repeat=n)]
        return [(shape.format(w),) for w in windows for shape in ("{} .*", ".* {}", ".* {} .*")]
    one = [shape.format(x) for x in symbols for shape in ("{} .*", ". {} .*", ".* {}")]
    one += [s.format(x, y) for x, y in product(symbols, repeat=2) for s in (".* {} .* {} .*", ".* {} {} .*")]
    return [(p,) for p in one] + list(combinations(one, 2) if family == "conjunctions" else [])


def holders(space, cues):
    """For each cue, the grammars with a form that matches it."""
    masks = {pattern: parse(pattern).mask(space) for pattern in {p for cue in cues for p in cue}}
    found = (generating(space, np.logical_and.reduce([masks[p] for p in cue])) for cue in cues)
    return [frozenset(np.flatnonzero(grammars).tolist()) for grammars in found]


def subsets(values):
    return [frozenset(some) for n in range(1, len(values) + 1) for some in combinations(values, n)]


def partitions(values):
    firsts = [block for block in subsets(values) if min(values) in block]
    return [[first, *rest] for first in firsts for rest in partitions(values - first)] if values else [[]]


def fewest_cues(space, family, positive, one_per_value, independent, competition, accept_supersets):
    """By Dijkstra's algorithm over what each target knows, for every choice of goals. None if no design."""
    grammars = [tuple(row) for row in space.settings.tolist()]
    forms = [set(space.language(g)) for g in range(len(space))]
    targets = space.language_grammar.tolist()
    goals = {
        t: {g for g, f in enumerate(forms) if f == forms[t] or (accept_supersets and f > forms[t])}
        for t in targets
    }
    cues = {frozenset(targets)} | {
        h & set(targets) for h in holders(space, family_patterns(space, family, tokens_of(space)))
    }
    cues |= set() if positive else {frozenset(targets) - cue for cue in cues}
    everything = tuple(frozenset(range(len(values))) for values in space.parameters.values())

    def fits(values, region):
        return all(v in open_ for v, open_ in zip(values, region, strict=True))

    def ends_well(target, region):
        left = {g for g, values in enumerate(grammars) if fits(values, region)}
        if competition is None:
            return left <= goals[target]
        return len(left) <= competition and {g for g in left if forms[g] >= forms[target]} <= goals[target]

    @cache
    def cover(wanted, members):
        usable = {cue & members for cue in cues if cue & members <= wanted}
        sizes = range(1, 2 if one_per_value else len(wanted) + 1)
        return next(
            (n for n in sizes for some in combinations(usable, n) if set().union(*some) == wanted), None
        )

    def steps(chosen):
        for when in [everything] if independent else product(*map(subsets, everything)):
            members = frozenset(t for t in targets if fits(chosen[t], when))
            for p in range(len(when)) if members else ():
                for blocks in partitions({chosen[t][p] for t in members}):
                    costs = {
                        b: cover(frozenset(t for t in members if chosen[t][p] in b), members) for b in blocks
                    }
                    for default in [None] if positive or len(blocks) == 1 else blocks:
                        paid = [cost for block, cost in costs.items() if block != default]
                        if None not in paid and not (one_per_value and max(map(len, blocks)) > 1):
                            yield (
                                when,
                                p,
                                blocks,
                                sum(paid),
                                frozenset((p, b) for b in blocks if one_per_value),
                            )

    def narrowed(values, region, when, p, blocks):
        if not all(map(frozenset.issubset, region, when)):
            return region
        return (*region[:p], region[p] & next(b for b in blocks if values[p] in b), *region[p + 1 :])

    def cheapest(chosen):
        moves, order, done = list(steps(chosen)), count(), set()
        heap = [(0, next(order), (everything,) * len(targets), frozenset())]
        while heap:
            cost, _, known, used = heapq.heappop(heap)
            if (known, used) in done:
                continue
            done.add((known, used))
            if all(map(ends_well, targets, known)):
                return cost
            for *step, price, values in moves:
                after = tuple(narrowed(chosen[t], k, *step) for t, k in zip(targets, known, strict=True))
                if after != known and not used & values:
                    heapq.heappush(heap, (cost + price, next(order), after, used | values))
        return None

    choices = product(*([grammars[g] for g in goals[t]] for t in targets))
    costs = (cheapest(dict(zip(targets, choice, strict=True))) for choice in choices)
    return min((cost for cost in costs if cost is not None), default=None)


@st.composite
def options(draw):
    positive = draw(st.booleans())
    return {
        "family": draw(st.sampled_from(["forms", "properties", "forms"])),
        "positive": positive,
        "one_per_value": draw(st.booleans()),
        "independent": draw(st.sampled_from([False, False, True])),
        "competition": None if positive else draw(st.sampled_from([None, None, 2, 3])),
        "accept_supersets": draw(st.sampled_from([False, False, False, True])),
    }


@settings(max_examples=80)
@given(
    spaces(min_parameters=2, max_values=4, max_grammars=8, max_forms=5), options(), st.sampled_from([1, 8])
)
def test_none_and_smallest_agree_with_trying_every_design(space, chosen, first_targets):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slots, "FIRST_TARGETS", first_targets)  # with one, the query must gain the others
        result = synthesize("cues", space, minimize="cues", **chosen)
    fewest = fewest_cues(space, **chosen)
    assert (result.verdict, result.cues) == ("none" if fewest is None else "found", fewest)
    if fewest is None:
        assert synthesize("cues", space, minimize="cues", **chosen, target=result.witnesses).verdict == "none"
        return
    assert result.smallest and result.proof.verdict == "proved"
    steps = result.design.steps
    branches = [branch for step in steps for branch in step.branches]
    given = [str(item) for branch in branches for item in branch.set.items()]
    assert not chosen["positive"] or all(branch.seen for branch in branches)
    assert not chosen["one_per_value"] or len(given) == len(set(given))
    assert not chosen["independent"] or not any(step.when for step in steps)
    assert result.proof.report.costs.competition <= (chosen["competition"] or 0)


def assert_family_is_exact(space, family, classes, symbols):
    listed = list_cues(space, np.arange(len(space)), [family], classes, absence=False)
    found = [frozenset(np.flatnonzero(row).tolist()) for row in bits.unpack(listed.holds, len(space))]
    expected = set(holders(space, [(".+",), *family_patterns(space, family, symbols)])) - {frozenset()}
    assert set(found) == expected and len(found) == len(expected)
    spelled = {name: f"({' | '.join(tokens)})" for name, tokens in listed.classes.items()}
    written = [[" ".join(spelled.get(w, w) for w in p.split()) for p in cue.patterns] for cue in listed.cues]
    assert holders(space, written) == found


@settings(max_examples=6)
@given(
    st.lists(
        st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=6), min_size=1, max_size=3),
        min_size=2,
        max_size=12,
    )
)
def test_families_match_what_the_pattern_matcher_finds(languages):
    values = [str(n) for n in range(len(languages))]
    space = Space.from_rule({"p": values}, lambda g: map(" ".join, languages[int(g["p"])]))
    for family in FAMILIES:
        assert_family_is_exact(space, family, {}, tokens_of(space))


@pytest.mark.parametrize("family", ["properties", "conjunctions"])
def test_families_with_a_class_of_tokens(family):
    space = load_space("gibson-wexler")
    assert_family_is_exact(space, family, {"finite": ["V", "Aux"]}, [*tokens_of(space), "(V | Aux)"])


def test_windows_use_classes_of_syllables():
    space = load_space("stress-backward:syllables=4")
    classes = ["(L | H)", "(L1 | H1)", "(L | L1)", "(H | H1)"]
    assert_family_is_exact(space, "windows", {}, [*tokens_of(space), *classes])


@pytest.mark.parametrize(
    "restriction",
    [
        {"family": "properties", "positive": True, "one_per_value": True},
        {"family": "properties", "positive": True, "independent": True},
        {"family": "properties", "positive": True},
    ],
)
def test_cvc5_agrees_with_the_saved_queries(restriction):
    solver = Solver(saved=[])
    synthesize_cues(load_space("gibson-wexler"), solver, minimize="cues", **restriction)
    assert any(":status unsat" in script for _, script in solver.saved)
    for _, script in solver.saved:
        assert f":status {cvc5_status(script)})" in script


def test_a_small_budget_gives_the_best_so_far_and_a_smaller_one_gives_unknown():
    best = synthesize("cues", "six-parameter", minimize="cues", budget=0.5)
    assert best.verdict == "found" and best.proof.verdict == "proved"
    assert not best.smallest and best.at_least < best.cues and "best so far" in str(best)
    unknown = synthesize("cues", "six-parameter", budget=1e-6)
    assert (unknown.verdict, unknown.exit_code, unknown.toml) == ("unknown", 3, None)


def test_building_a_design_is_paid_for():
    assert synthesize("cues", "stress-backward:syllables=5", minimize="cues", budget=0.3).verdict == "unknown"


@pytest.mark.parametrize("token", ["!H", "H+", "|", "*"])
def test_a_written_design_reads_back_where_tokens_look_like_operators(token, tmp_path):
    languages = {"a": ["H L", "L L"], "b": ["H L", f"L {token} H", f"H {token} L"], "c": ["H H", "L H"]}
    space = Space.from_rule({"p": list(languages)}, lambda grammar: languages[grammar["p"]])
    synthesize("cues", space, output=tmp_path / "found.toml")
    prove(space, "olfo", as_design=tmp_path / "olfo.toml")
    for design in ("found.toml", "olfo.toml"):
        assert prove(space, design=tmp_path / design).verdict == "proved"
