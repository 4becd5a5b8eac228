"""How long `find` takes: on many formulas for up to two parameters, and on typical ones for three."""

from itertools import product
from random import Random

from timing import call, process, report

from learnability.verify import find
from learnability.verify.theorems.finding.properties import PROPERTIES
from learnability.verify.theorems.logic.concrete import concrete_model

NAMES = [name for name in PROPERTIES if name != "complete"]
TYPICAL = [
    "tla and not olfo and subset-free",
    "tla and distinct and not olfo",
    "tla and unique-forms",
    "maturational-tla and not tla and distinct and subset-free",
    "maturational-tla and not tla and unique-forms",
    "maxima-cycle and olfo and distinct",
    "maxima-cycle and maturational-tla and unique-forms",
    "tla and not maturational-tla",
]


def conjunction(signs):
    return " and ".join(name if holds else f"not {name}" for name, holds in zip(NAMES, signs, strict=True))


def every_profile():
    """Each way to assert or deny all the properties that two parameters allow, and some that they don't."""
    found = []
    while (
        result := find(" and ".join(["complete", *(f"not ({f})" for f in found)]), max_parameters=2)
    ).space:
        found.append(conjunction([bool(PROPERTIES[name](concrete_model(result.case))) for name in NAMES]))
    return found + Random(0).sample([conjunction(signs) for signs in product([0, 1], repeat=len(NAMES))], 30)


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["", "not "]) + rng.choice(NAMES)
    operator = rng.choice(["and", "and", "or", "implies", "iff"])
    return f"({random_formula(rng, depth - 1)} {operator} {random_formula(rng, depth - 1)})"


def row(label, *arguments):
    seconds, _, output = process("find", *arguments, repeat=1)
    return [label, output.splitlines()[0].partition(" satisfies")[0], f"{seconds:.2f}"]


if __name__ == "__main__":
    rng = Random(0)
    formulas = every_profile() + [random_formula(rng, depth) for depth in range(1, 7) for _ in range(8)]
    times = {formula: call(find, formula, max_parameters=2, repeat=1)[0] for formula in formulas}
    slowest = max(times, key=times.get)
    rows = [
        [f"up to 2 parameters: slowest of {len(formulas)} formulas, as a call", "", f"{times[slowest]:.2f}"]
    ]
    rows.append(row("the same formula, as a process", slowest, "--max-parameters", 2))
    rows += [row(f"3 parameters: {formula}", formula, "--min-parameters", 3) for formula in TYPICAL]
    report(["find", "Result", "Seconds"], rows)
