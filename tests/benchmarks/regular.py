"""Spaces with infinite languages, as whole processes: the stress spaces, and a table of random patterns."""

import csv
import os
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from timing import process, report

from learnability.verify.claims.files import shipped

GOAL = "prove stress-two-level:syllables=any --learner tla"
MAX_SECONDS, MAX_MEGABYTES = 15, 1024


def write_tables():
    """256 grammars. Each of 200 patterns over 20 tokens needs two values, drawn at random."""
    rng, names = np.random.default_rng(1996), [f"p{i}" for i in range(1, 9)]

    def pattern():
        tokens, repeats = rng.integers(20, size=5), rng.choice(["", "", "?", "*", "+"], 5)
        return " ".join(f"T{token}{repeat}" for token, repeat in zip(tokens, repeats, strict=True))

    needs = [(pattern(), rng.choice(8, 2, replace=False), rng.integers(2, size=2)) for _ in range(200)]
    with open("patterns.csv", "w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow([*names, "pattern"])
        for grammar in map(np.array, product([0, 1], repeat=8)):
            rows.writerows(
                [*grammar, text] for text, which, values in needs if (grammar[which] == values).all()
            )
    Path("too-many.csv").write_text("p,pattern\nno,.* A .{30}\nyes,B\n")


def main():
    write_tables()
    Path("manual.toml").write_bytes((shipped() / "chapter3/manual-repaired.toml").read_bytes())
    commands = [
        GOAL,
        "prove stress-conflating:syllables=any --learner tla",
        "describe stress-two-level:syllables=any",
        "prove dresher:syllables=any --design manual.toml",
        "synthesize cues stress-backward:syllables=any",
        "prove patterns.csv --learner tla",
        "describe too-many.csv",
    ]
    figures = {command: process(*command.split(), codes=(0, 1, 2, 3))[:2] for command in commands}
    report(
        ["Command", "Time", "Memory"],
        [[f"`{c}`", f"{s:.1f} s", f"{m:.0f} MB"] for c, (s, m) in figures.items()],
    )
    assert figures[GOAL][0] < MAX_SECONDS and figures[GOAL][1] < MAX_MEGABYTES


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
