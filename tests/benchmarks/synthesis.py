"""Synthesizing and repairing cue designs, as whole processes."""

import json
import tempfile
from pathlib import Path

from timing import process, report

from learnability.verify.claims.files import shipped

# The search's constants were not chosen with the last in view.
SPACES = ["gibson-wexler", "six-parameter", "dresher", "colag", "word-order:n=8"]


def searching(*arguments):
    seconds, megabytes, output = process(
        "synthesize", "cues", *arguments, "--json", repeat=1, codes=(0, 1, 3)
    )
    return json.loads(output), f"{seconds:.1f} s", f"{megabytes:.0f} MB"


def figure(number):
    return "–" if number is None else f"{number:,.1f}"


def comparing(space):
    fast, *cost = searching(space)
    small, time, _ = searching(space, "--minimize", "cues")
    inputs = [figure(fast["inputs"]), figure(fast["inputs_at_least"]), fast["cues"], *cost]
    ratio = f"{small['inputs'] / fast['inputs']:,.1f}×"
    return [f"`{space}`", *inputs, figure(small["inputs"]), small["cues"], time, ratio]


def other(name, *arguments):
    result, *cost = searching(*arguments)
    return [name, result["verdict"], *cost]


if __name__ == "__main__":
    headers = ["Space", "Inputs", "Bound", "Cues", "Time", "Memory", "Inputs with `--minimize cues`"]
    report([*headers, "Cues", "Time", "Ratio"], [comparing(space) for space in SPACES])
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "values.csv")
        table.write_text("p,form\n" + "".join(f"v{n},t{n}\n" for n in range(500)))
        manual = shipped() / "chapter3" / "manual-as-printed.toml"
        rows = [
            other("repair the printed manual", "dresher", "--from", manual),
            other("500 values, `--budget 1`", table, "--parameters", "p", "--budget", "1"),
        ]
    report(["Job", "Verdict", "Time", "Memory"], rows)
