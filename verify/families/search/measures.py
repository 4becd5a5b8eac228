"""What `markov` says about the grammars that a search learner holds: its local maxima, and its bias."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from learnability.learners.moves import Jumps, MoveTable
from learnability.spaces.bits import Indices, Mask
from learnability.spaces.class_distribution import ClassDistribution, Numbers
from learnability.spaces.speech import Speech
from learnability.verify.engines.markov.factored import product
from learnability.verify.engines.markov.statistics import Bias, Maximum
from learnability.verify.families.search.transitions import chain_for


def maxima(moves: MoveTable, target: int, accept_supersets: bool, exact: bool) -> list[Maximum]:
    """Each local maximum, with whether it draws learners in and how often it errs (sections 5.1 and 5.3)."""
    space, graph = moves.space, moves.graph(target, accept_supersets)
    trapped = graph.distances_to(space.goals(target, accept_supersets)) < 0
    attracting, absorbing = graph.reachable_from(~trapped), graph.sinks()
    inputs = Speech.of(space, target).by_class(exact)
    error_rates = inputs.mass(~inputs.generates(space)[trapped])
    if not exact:
        error_rates = np.minimum(error_rates, 1.0)  # rounding may have taken one past 1
    return [
        Maximum(space.grammar(g), bool(attracting[g]), bool(absorbing[g]), error_rate)
        for g, error_rate in zip(np.flatnonzero(trapped), error_rates.tolist(), strict=True)
    ]


def biases(
    moves: MoveTable, targets: Sequence[int], accept_supersets: bool = False, exact: bool = False
) -> Iterator[list[Bias]]:
    """For each target, the mean chance of each direction of move, by distance from it (Table 5.4.2).

    The targets must give the same inputs. They then share their chain, and differ only in the distances.
    """
    space = moves.space
    distances = ((space.settings != space.settings[target]).sum(axis=1) for target in targets)
    if isinstance(moves, Jumps):
        inputs = Speech.of(space, targets[0]).by_class(exact)
        stops = moves.stops(targets[0], accept_supersets)
        for distance in distances:
            yield _directions(_jumps_by_distance(moves, inputs, stops, distance), distance)
        return
    chain = chain_for(moves, targets[0], space.select(None), accept_supersets, exact)
    for distance in distances:
        flow: Numbers = np.full((distance.max() + 1,) * 2, Fraction(0) if exact else 0.0)
        np.add.at(flow, (distance[chain.source], distance[chain.destination]), chain.probability)
        yield _directions(flow, distance)


def _jumps_by_distance(jumps: Jumps, inputs: ClassDistribution, stops: Mask, distance: Indices) -> Numbers:
    """The expected moves from each distance to each distance, with one learner on each grammar."""
    generates = jumps.space.generators(inputs.classes)

    def count(grammars: Mask) -> Indices:
        rows = [np.bincount(distance[row], minlength=distance.max() + 1) for row in grammars & jumps.allowed]
        return np.array(rows)

    table, erring = jumps.table if inputs.exact else jumps.chances, count(~generates)
    if_unparsed, if_parsed = table[jumps.row[inputs.classes]].T[:, :, None]
    errors, to_parsers = inputs.chances()[:, None] * count(~generates & ~stops), if_parsed * count(generates)
    flow = product(errors.T, to_parsers + if_unparsed * erring)
    sideways = to_parsers + if_unparsed * np.maximum(erring - 1, 0)  # no grammar proposes itself
    np.fill_diagonal(flow, (errors * sideways).sum(axis=0))
    return flow


def _directions(flow: Numbers, distance: Indices) -> list[Bias]:
    """The bias at each distance that some grammar has, from the expected moves between distances."""
    found = []
    for d, (size, row) in enumerate(zip(np.bincount(distance).tolist(), flow.tolist(), strict=True)):
        if d > 0 and size > 0:
            zero = type(row[d])(0)
            forward, sideways, backward = sum(row[:d], zero), row[d], sum(row[d + 1 :], zero)
            stay = 1 - (forward + sideways + backward) / size
            found.append(Bias(d, size, stay, sideways / size, forward / size, backward / size))
    return found
