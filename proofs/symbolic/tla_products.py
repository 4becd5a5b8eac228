"""The product theorem for the TLA: a path in a split space shuffles one path from each module."""

from functools import partial

from learnability.proofs.symbolic.splits import SIDES, Grammars, Link, Split
from learnability.verify.theorems import Grammar, Hint, Model, Module, Statement, Truth, any_of, theorem


class SearchSide:
    """The TLA in one section, with the lemmas that relate its moves to those in the whole space."""

    def __init__(self, split: Split, side: bool) -> None:
        s = self.s = split.s
        self.split, self.side, self.moves = split, side, partial(s.moves, split.t)
        self.held, self.part = partial(split.held, side), partial(split.part, side)
        self.spliced = partial(split.spliced, side)
        self.escapes = self._reach(split.goal)  # what is no local maximum
        self.can_fail = self._reach(lambda g: ~self.escapes(g))
        linked = s.lemma(lambda g, h: self.moves(g, h).implies(s.neighbours(g, h)))
        near = s.lemma(partial(self._carries, s.neighbours))
        shifts = s.lemma(partial(self._carries, self.moves), using=[near])
        self.projects, self.lifts = [linked, self._projects(shifts)], [linked, self._lifts(shifts)]

    def _reach(self, ends: Grammars) -> Grammars:
        held = self.held
        return self.s.reach(lambda g: held(g) & ends(g), lambda g, h: held(g) & held(h) & self.moves(g, h))

    def _shifted(self, g: Grammar, h: Grammar, a: Grammar, b: Grammar) -> Truth:
        """The change from `a` to `b` is that from `g` to `h`, and is on this side."""
        here, there = (partial(self.split.alike, side) for side in (self.side, not self.side))
        return there(g, h) & there(a, b) & here(a, g) & here(b, h)

    def _carries(self, link: Link, g: Grammar, h: Grammar, a: Grammar, b: Grammar) -> Truth:
        """The link does not depend on the other side."""
        return (self._shifted(g, h, a, b) & link(g, h)).implies(link(a, b))

    def _projects(self, shifts: Hint) -> Hint:
        """The lemma that a move is a move of the part, or leaves the part alone."""
        s, alike, moves, part = self.s, self.split.alike, self.moves, self.part
        one_side = s.lemma(lambda g, h: moves(g, h).implies(alike(True, g, h) | alike(False, g, h)))
        stays = self.split.equal(lambda g, h: (part(g), part(h)), given=partial(alike, self.side))
        return s.lemma(
            lambda g, h: moves(g, h).implies((part(g) == part(h)) | moves(part(g), part(h))),
            using=[one_side, stays, shifts],
            because=lambda g, h: alike(not self.side, g, h).implies(self._shifted(g, h, part(g), part(h))),
        )

    def _lifts(self, shifts: Hint) -> Hint:
        """The lemma that a move in the section is a move, whatever the other side is."""
        held, moves, spliced = self.held, self.moves, self.spliced
        return self.s.lemma(
            lambda a, b, k: (held(a) & held(b) & moves(a, b)).implies(moves(spliced(a, k), spliced(b, k))),
            using=[shifts],
            because=lambda a, b, k: (held(a) & held(b)).implies(
                self._shifted(a, b, spliced(a, k), spliced(b, k))
            ),
        )


def _escapes_with_its_parts(split: Split, escapes: Grammars, one: SearchSide, other: SearchSide) -> Hint:
    """The lemma that a goal is in reach if one is for each part: take one part's path, then the other's."""
    s, goal = split.s, split.goal

    def both_goals(a: Grammar, b: Grammar) -> Truth:
        return one.held(a) & other.held(b) & goal(a) & goal(b)

    def are_the_parts(a: Grammar, b: Grammar) -> Truth:
        return split.alike(True, a, one.spliced(a, b)) & split.alike(False, b, one.spliced(a, b))

    ends = s.lemma(
        lambda a, b: both_goals(a, b).implies(goal(one.spliced(a, b))), split.goal_lemmas, are_the_parts
    )
    last = s.induct_over(
        other.escapes,
        lambda b, a: (one.held(a) & goal(a)).implies(escapes(one.spliced(a, b))),
        using=[ends, *other.lifts],
    )
    first = s.induct_over(
        one.escapes,
        lambda a, b: other.escapes(b).implies(escapes(one.spliced(a, b))),
        using=[last, *one.lifts],
    )
    rejoined = split.equal(lambda g, _: (one.spliced(one.part(g), other.part(g)), g))
    return s.lemma(
        lambda g: (one.escapes(one.part(g)) & other.escapes(other.part(g))).implies(escapes(g)),
        using=[first, rejoined],
        because=lambda g: one.spliced(one.part(g), other.part(g)) == g,
    )


def _fails_with_its_part(split: Split, escapes: Grammars, can_fail: Grammars, own: SearchSide) -> None:
    """Give the lemmas that a grammar fails if its part does: by being a local maximum, or by reaching one."""
    s, held, part, spliced = split.s, own.held, own.part, own.spliced
    parted = s.induct_over(escapes, lambda g: own.escapes(part(g)), using=[*own.projects, *split.goal_lemmas])
    itself = split.equal(lambda g, _: (part(g), g), given=lambda g, _: held(g))
    s.lemma(lambda g: (held(g) & escapes(g)).implies(own.escapes(g)), using=[parted, itself])
    undone = split.equal(lambda a, k: (part(spliced(a, k)), a), given=lambda a, _: held(a))
    lifted = s.induct_over(
        own.can_fail, lambda a, k: can_fail(spliced(a, k)), using=[*own.lifts, parted, undone]
    )
    whole = split.equal(lambda a, g: (spliced(a, g), g), given=partial(split.alike, own.side))
    s.lemma(
        lambda a, g: (split.alike(own.side, a, g) & own.can_fail(a)).implies(can_fail(g)),
        using=[lifted, whole],
        because=lambda a, g: own.can_fail(a).implies(can_fail(spliced(a, g))),
    )


def _tla_by_modules(s: Model, m: Module, t: Grammar, supersets: bool) -> Statement:
    """The TLA learns the target, from every start or from any one, just when it does in both sections."""
    split = Split(s, m, t, supersets)
    one, other = sides = [SearchSide(split, side) for side in SIDES]
    escapes = s.reach(split.goal, one.moves)
    can_fail = s.reach(lambda g: ~escapes(g), one.moves)

    def learns_in(own: SearchSide) -> Truth:
        return s.every(lambda g: own.held(g).implies(own.escapes(g)))

    def part_can_fail(g: Grammar, own: SearchSide) -> Truth:
        return s.some(lambda a: split.is_part(own.side, a, g) & own.can_fail(a))

    def a_part_can_fail(g: Grammar) -> Truth:
        return part_can_fail(g, one) | part_can_fail(g, other)

    joined = _escapes_with_its_parts(split, escapes, one, other)
    parted = s.induct_over(
        can_fail,
        lambda g: any_of(own.can_fail(own.part(g)) for own in sides),
        using=[joined, *one.projects, *other.projects],
    )
    s.lemma(lambda g: can_fail(g).implies(a_part_can_fail(g)), using=[parted])
    both = learns_in(one) & learns_in(other)
    s.lemma(both.implies(s.every(escapes)), using=[joined])
    for own in sides:
        _fails_with_its_part(split, escapes, can_fail, own)
    learns = s.every(escapes) if supersets else s.learns(t)
    return split.premises.then(learns.iff(both) & s.every(lambda g: can_fail(g).iff(a_part_can_fail(g))))


@theorem
def tla_learns_module_by_module(s: Model, m: Module, t: Grammar) -> Statement:
    return _tla_by_modules(s, m, t, supersets=False)


@theorem
def tla_learns_supersets_module_by_module(s: Model, m: Module, t: Grammar) -> Statement:
    return _tla_by_modules(s, m, t, supersets=True)
