"""Section 4.4: many forms at once, more moves, and more parameters."""

from learnability.proofs.theorems.one_form import keeps_goals, keeps_moves, no_new_maxima
from learnability.verify.theorems import Form, Grammar, Model, Parameter, Statement, Truth, provided, theorem


@theorem(edit="add-fresh")
def fresh_forms_keep_moves(s: Model, t: Grammar) -> Truth:
    return keeps_moves(s, s.after, t)


@theorem(edit="add-fresh")
def fresh_forms_preserve_learnability_as_printed(s: Model) -> Statement:
    return provided(complete=s.complete(), learned=s.every(s.learns)).then(s.every(s.after.learns))


@theorem(edit="add-fresh")
def fresh_forms_create_no_maxima(s: Model, t: Grammar) -> Statement:
    return provided(goals_kept=keeps_goals(s, s.after, t)).then(no_new_maxima(s, s.after, t))


def _unshared(s: Model) -> Truth:
    """Bertolo's condition: no new form goes to two grammars."""

    def shared(f: Form) -> Truth:
        has = s.after.generates
        return s.some(lambda g: has(g, f) & ~s.generates(g, f) & s.some(lambda h: (h != g) & has(h, f)))

    return ~s.after.some_form(shared)


@theorem(edit="add-fresh")
def unshared_forms_are_inert_as_printed(s: Model, t: Grammar) -> Statement:
    return provided(complete=s.complete(), unshared=_unshared(s)).then(keeps_moves(s.after, s, t))


@theorem(edit="add-fresh")
def unshared_forms_are_inert(s: Model, t: Grammar) -> Statement:
    uncovered = s.every(lambda g: s.subset(t, g).implies(g == t))
    same_maxima = no_new_maxima(s, s.after, t) & no_new_maxima(s.after, s, t)
    premises = provided(unshared=_unshared(s), no_superset_or_equivalent=uncovered)
    return premises.then(keeps_moves(s.after, s, t) & same_maxima)


@theorem(edit="any")
def more_moves_preserve_learnability_as_printed(s: Model) -> Statement:
    more = s.every(lambda t: keeps_moves(s, s.after, t))
    premises = provided(complete=s.complete(), moves_kept=more, learned=s.every(s.learns))
    return premises.then(s.every(s.after.learns))


@theorem(edit="any")
def more_moves_preserve_learnability(s: Model, t: Grammar) -> Statement:
    premises = provided(moves_kept=keeps_moves(s, s.after, t), goals_kept=keeps_goals(s, s.after, t))
    return premises.then(no_new_maxima(s, s.after, t))


# The section of the target: the grammars that share its value of one parameter.


def _learned_in_section(s: Model, t: Grammar, p: Parameter) -> Truth:
    succeeds = s.reach(
        lambda g: s.agree(g, t, p) & s.goal(t, g),
        lambda g, h: s.agree(g, t, p) & s.agree(h, t, p) & s.moves(t, g, h),
    )
    return s.every(lambda g: s.agree(g, t, p).implies(succeeds(g)))


@theorem
def sections_as_printed(s: Model, p: Parameter) -> Statement:
    def reaches_section(t: Grammar) -> Truth:
        return s.every(s.reach(lambda g: s.agree(g, t, p), lambda g, h: s.moves(t, g, h)))

    premises = provided(
        complete=s.complete(), sections_learned=s.every(lambda t: _learned_in_section(s, t, p))
    )
    return premises.then(s.every(s.learns).iff(s.every(reaches_section)))


@theorem
def sections(s: Model, t: Grammar, p: Parameter) -> Statement:
    arrives = s.reach(lambda g: s.agree(g, t, p) | s.goal(t, g), lambda g, h: s.moves(t, g, h))
    return provided(section_learned=_learned_in_section(s, t, p)).then(s.learns(t).iff(s.every(arrives)))
