"""Checking and synthesizing cue designs, as whole processes."""

import json
from pathlib import Path

from timing import process, report

MANUALS = Path(__file__).resolve().parents[2] / "proofs" / "chapter3"
CHECKS = [
    ("gibson-wexler", "v2-first.toml", ""),
    ("dresher", "manual-as-printed.toml", "10"),
    ("dresher", "manual-repaired.toml", "10"),
]
SEARCHES = [
    ("gibson-wexler", "5"),
    ("gibson-wexler --positive --one-per-value", "5"),
    ("gibson-wexler --positive --one-per-value --family properties", "5"),
    ("six-parameter", ""),
    ("six-parameter:adverbs=verb-side", ""),
    ("clauses:n=6", ""),
    ("stress-one-level", ""),
    ("stress-one-level:syllables=9 --positive", ""),
    ("dresher", ""),
    ("dresher --independent", ""),
    ("stress-two-level", ""),
]


def checking(space, design, goal):
    seconds, megabytes, output = process("prove", space, "--design", MANUALS / design)
    return [space, design, output.partition(":")[0], f"{seconds:.1f}", goal, f"{megabytes:.0f}"]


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
    report(["Space", "Design", "Verdict", "Seconds", "Goal", "MB"], [checking(*row) for row in CHECKS])
    report(
        ["`synthesize cues`", "Verdict", "Cues", "Seconds", "Goal", "MB"],
        [searching(*row) for row in SEARCHES],
    )
