"""Synthesizing cue designs, as whole processes."""

import json

from timing import process, report

SEARCHES = [
    ("gibson-wexler", "5"),
    ("gibson-wexler --positive --one-per-value", "5"),
    ("gibson-wexler --positive --one-per-value --family properties", ""),
    ("six-parameter", ""),
    ("stress-one-level", ""),
    ("dresher", ""),
    ("colag", ""),
]


def searching(arguments, goal):
    seconds, megabytes, output = process(
        "synthesize", "cues", *arguments.split(), "--json", repeat=3 if goal else 1
    )
    result = json.loads(output)
    size = (
        f"{result['cues']}, {'smallest' if result['smallest'] else 'best so far'}" if result["toml"] else ""
    )
    return [f"`{arguments}`", result["verdict"], size, f"{seconds:.1f}", goal, f"{megabytes:.0f}"]


if __name__ == "__main__":
    report(
        ["`synthesize cues`", "Verdict", "Cues", "Seconds", "Goal", "MB"],
        [searching(*row) for row in SEARCHES],
    )
