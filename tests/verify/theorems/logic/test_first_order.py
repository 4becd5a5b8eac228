"""The first-order theory is true of every small space, means what the vocabulary does, and is sound."""

from functools import cache, partial
from itertools import combinations, permutations, product

import pytest
from reference.first_order import Meaning

from learnability.proofs.symbolic import splits
from learnability.proofs.theorems import olfo
from learnability.spaces.errors import InputError
from learnability.verify.smt.queries import Solver
from learnability.verify.strategies.cases import EDITS, Case, numbered
from learnability.verify.theorems import (
    Grammar,
    Module,
    Parameter,
    Subspace,
    all_of,
    any_of,
    check_theorem,
    provided,
    theorem,
)
from learnability.verify.theorems.all_sizes import BUDGETS, attempt
from learnability.verify.theorems.logic.bounded import BoundedEncoding, Shape
from learnability.verify.theorems.logic.concrete import concrete_model
from learnability.verify.theorems.logic.first_order import every_space
from learnability.verify.theorems.logic.truth import truth


def vocabulary(s, t, g):
    """Statements that between them use every word that has an axiom, but those that count forms or pick."""
    yield s.complete()
    yield s.maximum(t, g)
    yield s.every(lambda target: s.learns(target, True))
    yield s.some_barrier(lambda c: s.within(c, g) & s.learns_behind(t, c))
    yield s.remains(t, g)
    yield s.every(s.olfo_learns)
    yield s.remaining(t, lambda h: ~s.neighbours(g, h))(g)
    yield s.enumerates(t)
    yield s.some_parameter(lambda p: s.some_subspace(lambda c: c == s.without(s.whole(), g, p)))
    yield s.some_subspace(lambda c: ~s.within(c, g), where=s.descend(partial(s.olfo_moves, t)))


def counting_vocabulary(s, t, g):
    """Those, and the ones that only a known space can decide."""
    yield from vocabulary(s, t, g)
    yield s.enumerates(t, smaller_first=True)
    yield s.fewer(lambda f: ~s.generates(g, f), partial(s.generates, t))
    yield s.some(lambda h: s.within(s.hull(partial(s.subset, g)), h) & ~s.subset(g, h))
    s.witness(lambda h, k: s.moves(t, h, k) | (h == g))


def edit_vocabulary(s, t, g):
    yield s.after.maximum(t, g).iff(s.maximum(t, g))


@cache
def theory_of(statements, edit=None):
    """The theory, the names of its constants, the statements' text, and all that the prover may assume."""
    s = every_space(Solver().query("test", "UF"), edit)
    t, g = s.arbitrary(Grammar), s.arbitrary(Grammar)
    said = [truth(each).term for each in statements(s, t, g)]
    if not edit:  # each principle of induction, on a claim that is often false
        claim = partial(s.subset, g)
        s.induct_over(s.reach(partial(s.goal, t), partial(s.moves, t)), lambda h, k: s.subset(k, h))
        s.induct_over(s.descend(partial(s.olfo_moves, t)), lambda c: s.within(c, g))
        s.coinduct(s.remaining(t, lambda h: True), claim)
        s.lemma(claim, because=partial(s.subset, t))
    s.close_theory()
    lemmas = [*s.prover.hints.values(), *s.prover.inclusions()]
    assumed = [axiom.term for axiom in s.theory.axioms]
    assumed += [lemma.implication().term for lemma in lemmas]
    assumed += [each.unfolding().term for each in s.prover.inductives]
    return s.theory, [constant.name for constant in s.theory.constants], said, assumed


def faults(model, statements, edit=None):
    """For each axiom and each statement, its text, and whether it is false or mistranslated in the model."""
    theory, constants, said, assumed = theory_of(statements, edit)
    meaning = Meaning(theory, model)
    edited = [model.edited, model.form] if len(constants) == 4 else []
    for t, g in product(model.combinations, repeat=2):
        given = dict(zip(constants, [*edited, t, g], strict=True))
        legal = model.legal[t.number] & model.legal[g.number]
        for text in assumed:
            yield text, legal & ~meaning(text, given)
        for text, meant in zip(said, statements(model, t, g), strict=True):
            yield text, legal & (meaning(text, given) != meant)


def small_spaces(values, most_forms):
    """Every space with these values and up to so many forms, but for renamings of the values."""
    grammars = list(product(*map(range, values)))
    sets = [members for n in range(len(grammars)) for members in combinations(grammars, n + 1)]
    renamings = list(product(*(permutations(range(n)) for n in values)))
    seen = set()
    for forms in (chosen for n in range(most_forms) for chosen in combinations(sets, n + 1)):
        legal = sorted(set().union(*forms))
        if frozenset(map(frozenset, forms)) in seen or [*map(len, map(set, zip(*legal, strict=True)))] != [
            *values
        ]:
            continue
        for names in renamings:
            renamed = {g: tuple(name[v] for name, v in zip(names, g, strict=True)) for g in grammars}
            seen.add(frozenset(frozenset(map(renamed.get, members)) for members in forms))
        yield numbered({g: [f"f{f}" for f, by in enumerate(forms) if g in by] for g in legal}, "small")


@pytest.mark.parametrize(("values", "most_forms"), [((2,), 3), ((2, 1), 3), ((3,), 7), ((2, 2), 2)])
def test_the_axioms_and_the_translation_hold_of_the_real_learners(values, most_forms):
    for space in small_spaces(values, most_forms):
        model = concrete_model(Case(space))
        assert not [text for text, fault in faults(model, counting_vocabulary) if fault], Case(space)


@pytest.mark.parametrize(
    ("values", "edit"),
    [((2,), None), ((3,), None), ((2, 2), None), *(((3,), e) for e in EDITS)],
)
def test_the_axioms_and_the_translation_hold_with_any_number_of_forms(values, edit):
    encoding = BoundedEncoding(Solver().query("test"), Shape(values, illegal=True, edit=edit))
    assert encoding.check() == "sat"
    found = faults(encoding.model, edit_vocabulary if edit else vocabulary, edit)
    assert encoding.check(any_of(fault for _, fault in found)) == "unsat"


def test_the_check_of_the_axioms_catches_a_false_one():
    def wishful(s, t, g):
        if hasattr(s, "theory"):
            s.theory.assume(s.every(lambda h: s.remains(t, h).implies(s.subset(t, h))))
        return []

    spaces = small_spaces((2, 2), 2)
    assert any(fault for space in spaces for _, fault in faults(concrete_model(Case(space)), wishful))


def derivable(statement):
    return attempt(theorem(statement), Solver(BUDGETS[0]))


def only_itself(s, t):
    return s.every(lambda g: s.remains(t, g).implies(g == t))


def condition(s, t, exactly=False):
    return olfo._natural_class_condition(s, t, lambda g: g != t, exactly)


def narrows_the_whole_space(s, t):
    return olfo._narrows(s, t, s.whole(), exactly=False).implies(only_itself(s, t))


def the_condition_with_the_wrong_goal(s, t):
    return s.olfo_learns(t).iff(condition(s, t))


def unsound_cues_end_well(s, t):
    return olfo._ends_as_the_olfo(s, t, s.descend(lambda c, d: s.within(d, t)))


def a_class_less_a_value_is_a_class(s, g, p: Parameter, c: Subspace):
    return s.some_subspace(lambda d: d == s.without(c, g, p))


def the_hull_adds_nothing(s, g, h, k):
    s.lemma(lambda: s.within(s.hull(lambda x: (x == g) | (x == h)), k).implies((k == g) | (k == h)))
    return s.some_subspace(lambda c: s.within(c, g) & s.within(c, h) & ~s.within(c, k)) | (k == g) | (k == h)


def fewer_forms_make_a_subset(s, g, h):
    return s.fewer(partial(s.generates, g), partial(s.generates, h)).implies(s.subset(g, h))


def one_module_is_enough(s, m: Module, t):
    split = splits.Split(s, m, t, supersets=False)
    remains = s.remaining(t, partial(split.held, True))
    return split.premises.then(s.olfo_learns(t).iff(s.every(lambda g: remains(g).implies(s.goal(t, g)))))


def one_target_speaks_for_all(s, t):
    s.lemma(lambda other: s.learns(t).implies(s.learns(other)))
    return s.learns(t).implies(s.every(s.learns))


def a_failed_hint_is_cited(s, t, g):
    wish = s.lemma(s.learns(t))
    exit_of = s.witness(lambda h, k: s.moves(t, h, k) & s.goal(t, k))
    s.lemma(lambda h: ~s.maximum(t, h), using=[wish], because=lambda h: s.goal(t, exit_of(h)))
    s.coinduct(s.remaining(t, lambda h: True), lambda h: True)
    return ~s.maximum(t, g) | s.remains(t, g)


@pytest.mark.parametrize(
    "mutant",
    [
        narrows_the_whole_space,
        the_condition_with_the_wrong_goal,
        unsound_cues_end_well,
        a_class_less_a_value_is_a_class,
        the_hull_adds_nothing,
        fewer_forms_make_a_subset,
        one_module_is_enough,
        one_target_speaks_for_all,
        a_failed_hint_is_cited,
    ],
    ids=lambda mutant: mutant.__name__,
)
def test_a_false_theorem_is_refuted_and_has_no_proof(mutant):
    assert check_theorem(theorem(mutant)).verdict == "refuted"
    assert not derivable(mutant)


def what_remains_is_a_natural_class(s, t):
    return s.some_subspace(lambda c: s.every(lambda g: s.within(c, g).iff(s.remains(t, g))))


def a_stalled_class_is_never_left(s, t, g, c: Subspace):
    premises = provided(inside=s.within(c, g), stalled=s.stalled(t, partial(s.within, c)))
    return premises.then(s.remains(t, g))


def every_target_remains(s):
    return s.every(lambda t: s.some_subspace(lambda c: s.within(c, t) & s.remains(t, t)))


def a_class_is_closed_under_mixing(s, g, h, k, c: Subspace):
    mixed = s.every_parameter(lambda p: s.agree(k, g, p) | s.agree(k, h, p))
    return all_of([s.within(c, g), s.within(c, h), mixed]).implies(s.within(c, k))


def equivalents_of_the_target_remain(s, t, g):
    s.coinduct(s.remaining(t, lambda h: True), partial(s.subset, t))
    return provided(covers=s.subset(t, g)).then(s.remains(t, g))


@pytest.mark.parametrize(
    "statement",
    [
        what_remains_is_a_natural_class,
        a_stalled_class_is_never_left,
        every_target_remains,
        a_class_is_closed_under_mixing,
        equivalents_of_the_target_remain,
    ],
    ids=lambda statement: statement.__name__,
)
def test_a_users_theorem_about_natural_classes_is_proved_for_every_space(statement):
    report = check_theorem(theorem(statement), examples=3)
    assert (report.verdict, report.scope) == ("proved", "every finite space")


def test_a_statement_that_reads_the_values_of_a_class_is_not_proved_of_none():
    report = check_theorem(theorem(lambda s: s.every_subspace(lambda c: len(c.values) < 4)), examples=2)
    assert report.verdict == "bounded" and "reads the values of a natural class" in str(report)


def test_a_refutation_names_its_module_and_its_class():
    @theorem
    def nothing_is_inside(s, m: Module, c: Subspace, g, p: Parameter):
        return ~(s.in_module(m, p) & s.within(c, g))

    assert "m is {p1} and c is p1=0 and g is p1=0 and p is p1" in str(check_theorem(nothing_is_inside))


@pytest.mark.parametrize(
    ("hint", "words"),
    [
        (lambda s, t: s.induct_over(lambda g: s.goal(t, g), lambda g: True), "`reach` or `descend`"),
        (lambda s, t: s.coinduct(lambda g: s.remains(t, g), lambda g: True), "`remaining`"),
        (lambda s, t: s.lemma(s.goal(t, t), using=[s.goal(t, t)]), "earlier hints"),
        (lambda s, t: s.witness(lambda g, h: g == h)(t), "only in a hint"),
    ],
)
def test_a_misused_hint_gets_a_message(hint, words):
    @theorem
    def hinted(s, t):
        hint(s, t)
        return s.goal(t, t)

    with pytest.raises(InputError, match=words):
        check_theorem(hinted, examples=1)
