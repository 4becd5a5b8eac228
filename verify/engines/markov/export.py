"""Writing a chain as a model for the model checkers Storm and PRISM.

One state is added, from which the start is drawn without using an input. Success is then `P=? [F "goal"]`,
and inputs is `R=? [F "end"]`.

The probabilities that are written for a state add up to exactly 1, whether as fractions or as decimals. In a
slow chain, a row that fell short by one rounding could lose more runs than ever reach a goal.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from pathlib import Path
from typing import TypeAlias

import numpy as np

from learnability.spaces.bits import Mask
from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import write_text
from learnability.verify.engines.markov.chain import Chain

Row: TypeAlias = dict[int, Fraction]  # the probability of each next state
MAX_PRISM_INTEGER = 2**31 - 1


def write_chain(chain: Chain, path: Path, exact: bool = False) -> None:
    """Write Storm's explicit format (.drn) or the PRISM language (.prism, .pm), which both tools read.

    If `exact`, no probability is rounded.
    """
    write_text(path, "\n".join(writer(path)(chain, exact)) + "\n")


def writer(path: Path) -> Callable[[Chain, bool], Iterator[str]]:
    """The function that gives a chain's lines, in the format that a file's ending names."""
    lines = {".drn": _drn, ".prism": _prism, ".pm": _prism}.get(path.suffix.lower())
    if lines is None:
        raise InputError("a chain is written as .drn, .prism or .pm. Use one of those endings.", path)
    return lines


def _rows(chain: Chain) -> list[Row]:
    """The transition matrix with its self-loops, and then the row of the state that draws the start."""
    rows: list[Row] = [defaultdict(Fraction) for _ in range(len(chain))]
    for m in np.flatnonzero(chain.running).tolist():
        rows[chain.source[m]][int(chain.destination[m])] += Fraction(chain.probability[m])
    for state, row in enumerate(rows):
        row[state] = max(1 - sum(row.values(), Fraction(0)), Fraction(0))  # floats may add up to more than 1
    rows.append(dict(enumerate(map(Fraction, chain.start.tolist()))))
    return [_normalized(row) for row in rows]


def _normalized(row: Row) -> Row:
    """A row scaled to add up to 1, in order and without its zeros."""
    total = sum(row.values())
    return {state: weight / total for state, weight in sorted(row.items()) if weight}


def _decimals(row: Row) -> dict[int, str]:
    """A row rounded to 17 digits, but for its largest entry, which is exactly what the others leave."""
    with localcontext(prec=17):
        rounded = {state: Decimal(p.numerator) / p.denominator for state, p in row.items()}
    largest = max(row, key=row.__getitem__)
    with localcontext(prec=MAX_PREC):
        rounded[largest] += 1 - sum(rounded.values())
        return {state: f"{p.normalize():f}" for state, p in rounded.items()}


def _drn(chain: Chain, exact: bool) -> Iterator[str]:
    """The lines of Storm's explicit format. Each state has its reward in brackets, and then its labels."""
    rows, headings = _rows(chain), []
    for goal, stopped in zip(chain.goal, chain.stopped, strict=True):
        if goal:
            headings.append("[0] end goal")
        else:
            headings.append("[0] end" if stopped else "[1]")
    headings.append("[0] init")
    if not chain.goal.any():  # Storm knows a label only if a state has it, so add one that nothing reaches
        rows.append({len(rows): Fraction(1)})
        headings.append("[0] end goal")

    yield f"@type: DTMC\n@parameters\n\n@reward_models\ninputs\n@nr_states\n{len(rows)}"
    yield f"@nr_choices\n{len(rows)}\n@model"
    for state, (heading, row) in enumerate(zip(headings, rows, strict=True)):
        yield f"state {state} {heading}\n\taction 0"
        for destination, probability in (row if exact else _decimals(row)).items():
            yield f"\t\t{destination} : {probability}"


def _prism(chain: Chain, exact: bool) -> Iterator[str]:
    """The lines of a PRISM model, whose one variable `s` is the state."""
    goal, end = _prism_condition(chain.goal), _prism_condition(chain.stopped)
    yield f"dtmc\n\nmodule learner\n  s : [0..{len(chain)}] init {len(chain)};"
    for state, row in enumerate(_rows(chain)):
        if exact or all(p.denominator <= MAX_PRISM_INTEGER for p in row.values()):
            texts = {destination: _prism_fraction(p) for destination, p in row.items()}
        else:
            texts = _decimals(row)
        updates = (f"{text} : (s'={destination})" for destination, text in texts.items())
        yield f"  [] s={state} -> {' + '.join(updates)};"
    yield f'endmodule\n\nlabel "goal" = {goal};\nlabel "end" = {end};'
    yield f'\nrewards "inputs"\n  s<{len(chain)} & !({end}) : 1;\nendrewards'


def _prism_condition(states: Mask) -> str:
    """An expression that holds in just these states."""
    return " | ".join(f"s={state}" for state in np.flatnonzero(states)) or "false"


def _prism_fraction(probability: Fraction) -> str:
    """A fraction as a quotient of integers or, where those would overflow, of real numbers."""
    if probability.denominator <= MAX_PRISM_INTEGER:
        return str(probability)
    return f"{probability.numerator}.0/{probability.denominator}.0"
