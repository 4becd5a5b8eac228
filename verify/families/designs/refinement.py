"""Refines a regular space by a design's cues, so that its witnesses show the cues that its languages do."""

from collections.abc import Iterator

from learnability.learners.designs import Design
from learnability.learners.designs.cues import CueFunction, FormCue
from learnability.spaces.patterns import Pattern
from learnability.spaces.regular.refinement import refined, with_pairs
from learnability.spaces.space import Space


def refined_by_cues(space: Space, design: Design) -> Space:
    """The space with a witness for each class and each combination of a step's cues, and for each pair cue.

    A cue in Python is refused, since no automaton says what it does with the forms that are not listed.
    """
    if space.complete:
        return space
    for case in [case for stage in design.on(space) for case in stage.cases]:
        patterns: list[Pattern] = []
        for cue in case.cues:
            if isinstance(cue, FormCue):
                patterns += _patterns(space, cue)
                continue
            both = list(_patterns(space, cue.both))
            for reading in (cue.same, cue.different):
                if isinstance(reading, CueFunction):
                    reading.require_complete(space)
            space = with_pairs(space, cue.same.read, cue.different.read, cue.both.matches, both, cue)
            patterns += both
        space = refined(space, list(dict.fromkeys(patterns)))
    return space


def _patterns(space: Space, cue: FormCue) -> Iterator[Pattern]:
    """The patterns of which a cue is a Boolean combination."""
    for part in cue.wanted:
        if isinstance(part, FormCue):
            yield from _patterns(space, part)
        elif isinstance(part, CueFunction):
            part.require_complete(space)
        elif isinstance(part, Pattern):
            yield part
        else:
            yield from part.patterns
