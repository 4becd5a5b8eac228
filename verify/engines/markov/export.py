"""A chain as a model for Storm or PRISM.

One state is added, from which the start is drawn without using an input. Success is then
`P=? [F "goal"]`, and inputs is `R=? [F "end"]`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np

from learnability.spaces.errors import InputError
from learnability.spaces.files.guard import write_text
from learnability.verify.engines.markov.chain import Chain

Rows = list[dict[int, Fraction]]


def write_chain(chain: Chain, path: Path) -> None:
    """Write Storm's explicit format (.drn) or the PRISM language (.prism, .pm), which both tools read."""
    write_text(path, "\n".join(writer(path)(chain, _rows(chain))) + "\n")


def writer(path: Path) -> Callable[[Chain, Rows], Iterator[str]]:
    """The format that a file's ending names."""
    lines = {".drn": _drn, ".prism": _prism, ".pm": _prism}.get(path.suffix.lower())
    if lines is None:
        raise InputError("a chain is written as .drn, .prism or .pm. Use one of those endings.", path)
    return lines


def _rows(chain: Chain) -> Rows:
    """Each state's successors with their chances, which add up to exactly 1."""
    rows: Rows = [defaultdict(Fraction) for _ in range(len(chain) + 1)]
    for m in np.flatnonzero(chain.running).tolist():
        rows[chain.source[m]][int(chain.destination[m])] += Fraction(chain.probability[m])
    rows[-1].update(enumerate(map(Fraction, chain.start.tolist())))
    for state, row in enumerate(rows):
        total = sum(row.values(), Fraction(0))
        if total < 1 and state < len(chain):
            row[state], total = 1 - total, Fraction(1)
        rows[state] = {other: chance / total for other, chance in sorted(row.items()) if chance}
    return rows


def _drn(chain: Chain, rows: Rows) -> Iterator[str]:
    yield f"@type: DTMC\n@parameters\n\n@reward_models\ninputs\n@nr_states\n{len(rows)}"
    yield f"@nr_choices\n{len(rows)}\n@model"
    for state, row in enumerate(rows):
        if state == len(chain):
            yield f"state {state} [0] init"
        else:
            yield f"state {state} " + (
                f"[0] end{' goal' * int(chain.goal[state])}" if chain.stopped[state] else "[1]"
            )
        yield "\taction 0"
        yield from (f"\t\t{other} : {float(chance)!r}" for other, chance in row.items())


def _prism(chain: Chain, rows: Rows) -> Iterator[str]:
    goal, end = (
        " | ".join(f"s={s}" for s in np.flatnonzero(m)) or "false" for m in (chain.goal, chain.stopped)
    )
    yield f"dtmc\n\nmodule learner\n  s : [0..{len(chain)}] init {len(chain)};"
    for state, row in enumerate(rows):
        updates = (f"{_number(chance)} : (s'={other})" for other, chance in row.items())
        yield f"  [] s={state} -> {' + '.join(updates)};"
    yield f'endmodule\n\nlabel "goal" = {goal};\nlabel "end" = {end};'
    yield f'\nrewards "inputs"\n  s<{len(chain)} & !({end}) : 1;\nendrewards'


def _number(chance: Fraction) -> str:
    """A fraction where PRISM's 32-bit integers can hold it."""
    return str(chance) if chance.denominator < 2**31 else repr(float(chance))
