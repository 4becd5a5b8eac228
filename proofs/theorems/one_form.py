"""Section 4.4: what adding or removing one form does to the TLA's moves and local maxima."""

from learnability.verify.theorems import Grammar, Model, Statement, Truth, provided, theorem


def keeps_moves(s: Model, other: Model, t: Grammar) -> Truth:
    """Every move in `s` is a move in the other space."""
    return s.every_link(lambda g, h: s.moves(t, g, h).implies(other.moves(t, g, h)))


def keeps_goals(s: Model, other: Model, t: Grammar) -> Truth:
    """Every goal in `s` is a goal in the other space."""
    return s.every(lambda g: s.goal(t, g).implies(other.goal(t, g)))


def no_new_maxima(s: Model, other: Model, t: Grammar) -> Truth:
    """Every local maximum in the other space is one in `s`."""
    return s.every(lambda g: other.maximum(t, g).implies(s.maximum(t, g)))


def _has_no_equivalent(s: Model, t: Grammar) -> Truth:
    return s.every(lambda g: s.equivalent(t, g).implies(g == t))


def _edit_is_local(s: Model, t: Grammar) -> Statement:
    """An edit to a grammar other than the target changes only the moves into and out of it."""

    def same(g: Grammar, h: Grammar) -> Truth:
        return (g == s.edited) | (h == s.edited) | s.moves(t, g, h).iff(s.after.moves(t, g, h))

    return provided(elsewhere=s.edited != t).then(s.every_link(same))


def _fewer_out_and_more_in(smaller: Model, larger: Model, t: Grammar, x: Grammar) -> Truth:
    """Where `x` has the larger language, it has no more moves out and no fewer moves in."""
    out = smaller.every(lambda h: larger.moves(t, x, h).implies(smaller.moves(t, x, h)))
    return out & smaller.every(lambda g: smaller.moves(t, g, x).implies(larger.moves(t, g, x)))


def _new_move(s: Model, t: Grammar, g: Grammar, h: Grammar) -> Truth:
    return s.after.moves(t, g, h) & ~s.moves(t, g, h)


def _freed(s: Model, t: Grammar, g: Grammar) -> Truth:
    return s.maximum(t, g) & ~s.after.maximum(t, g)


# Adding a form to the target


@theorem(edit="add-form")
def adding_to_target_keeps_moves(s: Model, t: Grammar) -> Statement:
    exactly = s.every_link(
        lambda g, h: s.after.moves(t, g, h).iff(
            s.moves(t, g, h) | (s.after.generates(h, s.form) & ~s.after.generates(g, s.form))
        )
    )
    return provided(at_target=s.edited == t).then(exactly)


@theorem(edit="add-form")
def adding_to_target_creates_no_maxima_as_printed(s: Model, t: Grammar) -> Statement:
    return provided(complete=s.complete(), at_target=s.edited == t).then(no_new_maxima(s, s.after, t))


@theorem(edit="add-form")
def adding_to_target_creates_no_maxima(s: Model, t: Grammar) -> Statement:
    return provided(at_target=s.edited == t, no_equivalent=_has_no_equivalent(s, t)).then(
        no_new_maxima(s, s.after, t)
    )


@theorem(edit="add-form")
def escape_needs_a_good_neighbour_as_printed(s: Model, t: Grammar) -> Statement:
    def as_printed(g: Grammar) -> Truth:
        linked = s.some(lambda h: _new_move(s, t, g, h))
        good = s.some(lambda h: _new_move(s, t, g, h) & ~s.after.maximum(t, h))
        return (_freed(s, t, g) & linked).implies(good)

    return provided(complete=s.complete(), at_target=s.edited == t).then(s.every(as_printed))


@theorem(edit="add-form")
def escape_needs_a_good_neighbour(s: Model, t: Grammar) -> Statement:
    way_out = s.some_link(lambda g, h: _freed(s, t, g) & _new_move(s, t, g, h) & ~s.maximum(t, h))
    freed = s.some(lambda g: _freed(s, t, g))
    return provided(maximum_freed=freed, no_new_goal=keeps_goals(s.after, s, t)).then(way_out)


# Adding a form to any grammar


@theorem(edit="add-form")
def adding_elsewhere_is_local(s: Model, t: Grammar) -> Statement:
    return _edit_is_local(s, t)


@theorem(edit="add-form")
def adding_shifts_moves_inward(s: Model, t: Grammar) -> Truth:
    return _fewer_out_and_more_in(s, s.after, t, s.edited)


@theorem(edit="add-form")
def adding_draws_neighbours_in(s: Model, t: Grammar) -> Statement:
    def drawn_in(g: Grammar) -> Truth:
        freed = s.after.maximum(t, g).implies(s.after.maximum(t, s.edited))
        lacks = s.neighbours(g, s.edited) & ~s.generates(g, s.form)
        return lacks.implies(s.after.moves(t, g, s.edited) & freed)

    return provided(form_of_target=s.generates(t, s.form)).then(s.every(drawn_in))


# Removing a form


@theorem(edit="remove-form")
def removing_from_target_adds_no_moves(s: Model, t: Grammar) -> Statement:
    return provided(at_target=s.edited == t).then(keeps_moves(s.after, s, t))


@theorem(edit="remove-form")
def removing_from_target_frees_no_maxima_as_printed(s: Model, t: Grammar) -> Statement:
    return provided(complete=s.complete(), at_target=s.edited == t).then(no_new_maxima(s.after, s, t))


@theorem(edit="remove-form")
def removing_from_target_frees_no_maxima(s: Model, t: Grammar) -> Statement:
    premises = provided(at_target=s.edited == t, no_equivalent_after=_has_no_equivalent(s.after, t))
    return premises.then(no_new_maxima(s.after, s, t))


@theorem(edit="remove-form")
def removing_elsewhere_is_local(s: Model, t: Grammar) -> Statement:
    return _edit_is_local(s, t)


@theorem(edit="remove-form")
def removing_shifts_moves_outward(s: Model, t: Grammar) -> Truth:
    return _fewer_out_and_more_in(s.after, s, t, s.edited)


# Properties for `find`: things that can happen to a target that is not edited, and keeps its goals.


def _elsewhere(s: Model, t: Grammar) -> Truth:
    return (t != s.edited) & keeps_goals(s, s.after, t) & keeps_goals(s.after, s, t)


def creates_a_maximum_elsewhere(s: Model) -> Truth:
    return s.some(lambda t: _elsewhere(s, t) & ~no_new_maxima(s, s.after, t))


def frees_a_maximum_elsewhere(s: Model) -> Truth:
    return s.some(lambda t: _elsewhere(s, t) & ~no_new_maxima(s.after, s, t))
