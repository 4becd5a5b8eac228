"""The changes that may put one step right, given the situations in which learners reach it.

A *conclusion* is what a branch sets or rules out, and is written as an `otherwise` branch. It is *safe* for a
target in a situation if it leaves a goal. A step is right if each enabled branch is safe, and no run ends at
it with a wrong grammar left.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learnability.learners.designs import Branch, Step
from learnability.learners.designs.checking import listed
from learnability.learners.designs.cues import FormCue, PairCue
from learnability.learners.designs.stages import Region, show_region
from learnability.learners.designs.syntax import Settings
from learnability.spaces.bits import Floats, Mask
from learnability.spaces.grammars import Parameters
from learnability.verify.synthesis.cues.budget import WORDS_PER_UNIT
from learnability.verify.synthesis.cues.covering import BREVITY, FoundCue, PatternFinder, Separator
from learnability.verify.synthesis.cues.frequencies import Frequencies
from learnability.verify.synthesis.cues.repair.situations import Follower, Situation

NOTHING = Branch(otherwise=True)
MAX_NEW_CUES = 12  # in one step
MAX_GUARDS = 3  # settings, any one of which lets a step be taken
MAX_DEFAULTS = 8  # conclusions that are tried for `otherwise`
PATTERN_SIZE = 0.1  # what each new pattern adds to the size of a change, in lines


class Edited(NamedTuple):
    """A step of a repair, where it and its branches stood in the author's design, and how it changed."""

    step: Step
    origin: int | None  # None for a new step, and likewise in `sources` for a new branch
    sources: tuple[int | None, ...]
    size: float  # about the lines that differ

    @staticmethod
    def kept(step: Step, origin: int | None) -> "Edited":
        """A step as it stands."""
        return Edited(step, origin, tuple(range(len(step.branches))), 0)

    def as_new(self) -> "Edited":
        """The same step as an addition to the design."""
        return Edited(self.step, None, (None,) * len(self.sources), 1 + len(self.sources) + self.size / 10)


@dataclass(frozen=True)
class Tools:
    """What mending any step of one design needs."""

    follower: Follower
    frequencies: Frequencies
    finder: PatternFinder


def as_written(region: Region, parameters: Parameters) -> Settings:
    """A region as a design's file gives it."""
    ordered = {p: [value for value in parameters[p] if value in values] for p, values in region.items()}
    return {p: values[0] if len(values) == 1 else values for p, values in ordered.items()}


def changes(tools: Tools, situations: Sequence[Situation], step: Step, origin: int) -> Iterator[list[Edited]]:
    """Steps that may replace one that goes wrong: itself with other branches, or with a narrower `when`."""
    whole = Mender(tools, situations, step)
    for edited in whole.mended():
        yield [edited._replace(origin=origin)]
    parameters = tools.follower.goals.space.parameters
    guards: list[Region] = []
    for guard in whole.guards():
        guards.append(guard)
        when = [{**own, **as_written(each, parameters)} for own in listed(step.when) for each in guards]
        guarded = Edited.kept(replace(step, when=when if len(when) > 1 else when[0]), origin)
        guarded = guarded._replace(size=1 + (len(guards) - 1) / 2)
        yield [guarded]
        rest = {p: frozenset(parameters[p]) for each in guards for p in each}
        for each in guards:
            rest |= {p: rest[p] - values for p, values in each.items()}
        if all(rest.values()):  # a copy of the step, with other branches, serves the rest
            when = [{**own, **as_written(rest, parameters)} for own in listed(step.when)]
            name = f"{step.name or f'step {origin + 1}'}, with {show_region(rest)}"
            copy = replace(step, name=name, when=when if len(when) > 1 else when[0])
            for edited in Mender(tools, situations, copy).mended():
                yield [guarded, edited.as_new()]


class Mender:
    """Finds other branches for one step. Its masks have an entry for each target of each situation."""

    def __init__(
        self, tools: Tools, situations: Sequence[Situation], step: Step, pool: Sequence[Branch] = ()
    ):
        self.tools, self.follower, self.step = tools, tools.follower, step
        self.stage = self.follower.compiled(step if step.branches else replace(step, branches=[NOTHING]))
        self.situations = [each for each in situations if each.known.takes(self.stage)]
        self.targets = np.concatenate([np.empty(0, np.intp), *(each.targets for each in self.situations)])
        self.rows = tools.frequencies.targets.searchsorted(self.targets)
        self.pool = list(pool) or self._conclusions()
        self._safe: dict[str, Mask] = {}
        self._unwanted: dict[str, Mask] = {}

    def _conclusions(self) -> list[Branch]:
        """The step's own conclusions and, if they are all about one parameter, the values that they omit."""
        own = {repr(each): each for each in map(_conclusion, self.step.branches) if each != NOTHING}
        rules = [rule for case in self.stage.cases[:1] for rule in case.rules if rule.keeps]
        parameters = self.follower.goals.space.parameters
        if len(named := {p for rule in rules for p in rule.keeps}) == 1:
            p = named.pop()
            if rest := frozenset(parameters[p]).difference(*(rule.keeps[p] for rule in rules)):
                return [*own.values(), replace(NOTHING, set=as_written({p: rest}, parameters))]
        return list(own.values())

    def safe(self, conclusion: Branch) -> Mask:
        """Where a conclusion is safe."""
        if (key := repr(conclusion)) not in self._safe:
            rule = self.follower.compiled(Step(branches=[conclusion])).cases[0].rules[0]
            self._safe[key] = np.concatenate([self.follower.safe(each, rule) for each in self.situations])
        return self._safe[key]

    def unwanted(self, conclusion: Branch) -> Mask:
        """The forms that a cue for this conclusion must not match."""
        if (key := repr(conclusion)) not in self._unwanted:
            self._unwanted[key] = self._chances(~self.safe(conclusion)) > 0
        return self._unwanted[key]

    def _chances(self, entries: Mask) -> Floats:
        """For each form, its chances summed over the targets of these entries."""
        forms = self.tools.frequencies.forms
        self.follower.budget.spend(0.000_05 + (forms.nnz / 4 + forms.shape[1]) / WORDS_PER_UNIT)
        return np.asarray((np.bincount(self.rows[entries], minlength=forms.shape[0]) > 0) @ forms)

    def _hears(self, forms: Mask) -> Mask:
        """The entries whose targets have one of these forms."""
        chances = self.tools.frequencies.forms
        self.follower.budget.spend(0.000_05 + (chances.nnz / 4 + len(forms)) / WORDS_PER_UNIT)
        return np.asarray((chances @ forms.astype(float))[self.rows] > 0)

    @cached_property
    def enabled(self) -> Mask | None:
        """For each of the step's branches, where it is enabled. None if some situation has no meta-cue."""
        parts = []
        for known, targets in self.situations:
            if (case := known.case(self.stage)) is None:
                return None
            parts.append([mask[targets] for mask in self.follower.occurrence.enabled(case).values()])
        return np.hstack(parts)

    def guards(self) -> Iterator[Region]:
        """Settings under which the step is right as it is, each for most of what earlier ones leave."""
        right = np.array([self.follower.after([each], self.stage) is not None for each in self.situations])
        sizes = np.array([len(each.targets) for each in self.situations])
        fixed = {p for region in self.stage.when for p in region}
        made = dict.fromkeys(item for each in self.situations for item in each.known.settings.items())
        options = [{p: values} for p, values in made if p not in fixed]
        knowing = [np.array([each.known.knows(option) for each in self.situations]) for option in options]
        for _ in range(MAX_GUARDS):
            gains = [sizes[knows].sum() if right[knows].all() else 0 for knows in knowing]
            if not any(gains):
                return
            yield options[best := int(np.argmax(gains))]
            sizes[knowing[best]] = 0

    def mended(self) -> Iterator[Edited]:
        """Right versions of the step: one for each `otherwise`, with wrong cues narrowed or else replaced."""
        if not self.situations:
            return
        own = next((branch for branch in self.step.branches if branch.otherwise), None)
        defaults = {repr(each): each for each in [own, None, *self.pool[:MAX_DEFAULTS], NOTHING]}
        replaced, narrowed = self._safe_branches(narrow=False), self._safe_branches(narrow=True)
        for branches, covered in [replaced] if replaced[0] == narrowed[0] else [narrowed, replaced]:
            for default in defaults.values():
                needy = ~covered if default is None else ~covered & ~self.safe(default)
                if (added := self._covering(needy, branches)) is not None:
                    yield self._assembled(branches, added, default)

    def _safe_branches(self, narrow: bool) -> tuple[dict[int, Branch], Mask]:
        """The cued branches that can be kept, changed if need be, by position; and where one is enabled."""
        branches, covered = dict[int, Branch](), np.zeros(len(self.targets), np.bool_)
        if not self.step.branches or self.enabled is None:
            return branches, covered
        for position, (branch, enabled) in enumerate(zip(self.step.branches, self.enabled, strict=True)):
            if branch.otherwise:
                continue
            own, cue = _conclusion(branch), self.stage.cases[0].rules[position].cue
            if fitting := [each for each in [own, *self.pool] if self.safe(each)[enabled].all()]:
                branches[position] = replace(branch, set=fitting[0].set, rule_out=fitting[0].rule_out)
                covered |= enabled
            elif narrow and branch.seen and isinstance(cue, FormCue) and len(self.stage.cases) == 1:
                found = self._best_cue(own, enabled, self.follower.occurrence.forms(cue))
                if found:
                    branches[position] = replace(branch, seen=[*listed(branch.seen), *found[1].patterns])
                    covered |= found[2]
        return branches, covered

    def _best_cue(
        self, conclusion: Branch, needy: Mask, within: Mask | bool = True
    ) -> tuple[tuple[int, float], FoundCue, Mask] | None:
        """The cue for a conclusion that serves most of the needy, with its score and where it is enabled."""
        unwanted = self.unwanted(conclusion)
        wanted = self._chances(needy & self.safe(conclusion)) * (~unwanted & within)
        if not len(forms := np.flatnonzero(wanted)):
            return None
        options = []
        for cue in Separator(self.tools.finder, unwanted & within).candidates(forms, wanted[forms]):
            enabled = self._hears(cue.forms & within)
            frequency = float(wanted[cue.forms].sum()) * BREVITY ** len(cue.patterns)
            options.append(((int(np.count_nonzero(enabled & needy)), frequency), cue, enabled))
        return max(options, key=lambda option: option[0], default=None)

    def _covering(self, needy: Mask, branches: dict[int, Branch]) -> list[Branch] | None:
        """New `seen` branches, one of which is enabled for each of the needy. None if none are found."""
        if not needy.any():
            return []
        cues = [case.rules[position].cue for case in self.stage.cases for position in branches]
        if any(isinstance(cue, PairCue) for cue in cues):  # its step can watch no other cue
            return None
        triggers = np.any(
            [np.zeros(len(self.tools.finder.space.forms), bool), *(~self.unwanted(c) for c in self.pool)],
            axis=0,
        )
        if not self._hears(triggers)[needy].all():
            return None
        added: list[Branch] = []
        for conclusion in self.pool:
            while needy.any() and (found := self._best_cue(conclusion, needy)):
                if len(added) == MAX_NEW_CUES:
                    return None
                added.append(replace(conclusion, otherwise=False, seen=found[1].written))
                needy = needy & ~found[2]
        return None if needy.any() else added

    def _assembled(self, kept: dict[int, Branch], added: list[Branch], default: Branch | None) -> Edited:
        """The step with these branches. A new one takes the place of a dropped one, if there is any."""
        old, branches = self.step.branches, dict(kept)
        last = next((position for position, branch in enumerate(old) if branch.otherwise), None)
        vacant = [position for position in range(len(old)) if position not in kept and position != last]
        extra = []
        for branch in added:
            if vacant:
                alike = [each for each in vacant if _conclusion(old[each]) == _conclusion(branch)]
                vacant.remove(position := (alike or vacant)[0])
                branches[position] = branch
            else:
                extra.append(branch)
        if default and last is not None:
            branches[last] = default
        pairs: list[tuple[int | None, Branch]] = [(each, branches[each]) for each in sorted(branches)]
        place = len(pairs) - 1 if pairs and pairs[-1][1].otherwise else len(pairs)
        pairs[place:place] = [(None, branch) for branch in extra]
        if default and last is None:
            pairs.append((None, default))
        size = (
            len(old) - len(branches) + sum(_size(None if at is None else old[at], new) for at, new in pairs)
        )
        sources, written = zip(*pairs, strict=True)
        return Edited(replace(self.step, branches=list(written)), None, sources, size)


def _conclusion(branch: Branch) -> Branch:
    return Branch(otherwise=True, set=branch.set, rule_out=branch.rule_out)


def _size(old: Branch | None, new: Branch) -> float:
    """The size of the change from one branch, or from none, to another."""
    patterns = 0
    if new.seen and (old is None or old.seen != new.seen):
        patterns = sum(old is None or each not in listed(old.seen) for each in listed(new.seen))
    if old is None:
        return 1 + (patterns > 0) / 2 + PATTERN_SIZE * patterns
    return (_conclusion(old) != _conclusion(new)) + (patterns > 0) + PATTERN_SIZE * patterns
