"""Cue designs: whole processes on the shipped designs, and calls on larger inputs."""

import re
from pathlib import Path

from timing import call, process, report

from learnability.learners.designs import Branch, Design, Step
from learnability.spaces import Space, load_space
from learnability.spaces.patterns import matching
from learnability.verify import prove

DESIGNS = Path(__file__).resolve().parents[2] / "proofs" / "chapter3"
COMMANDS = [
    ("prove", "gibson-wexler", "v2-first.toml", "under 1 s"),
    ("prove", "dresher", "manual-as-printed.toml", "under 10 s"),
    ("prove", "dresher", "manual-repaired.toml", "under 10 s"),
    ("markov", "dresher", "manual-repaired.toml", ""),
    ("simulate", "dresher", "manual-repaired.toml", ""),
]
# The same patterns for Python's `re`, one form at a time.
PATTERNS = {
    ".* (L1 | L2) .{3}": r"(\S+ )*(L1|L2)( \S+){3}",
    "(!H1)* H1 (L | C)+": r"((?!H1 )\S+ )*H1( (L|C))+",
}


def commands():
    for command, space, design, goal in COMMANDS:
        more = ["--runs", 100, "--inputs", 10**6, "--seed", 1] * (command == "simulate")
        seconds, megabytes, _ = process(command, space, "--design", DESIGNS / design, *more)
        words = " ".join(map(str, [command, space, "--design", design, *more]))
        yield f"`{words}`", f"{seconds:.2f}", f"{megabytes:.0f}", goal


def patterns():
    space = load_space("dresher")
    first, _ = call(matching, space, ".*", repeat=1)
    yield "numbering the tokens, once for a space", f"{first:.3f}", ""
    for pattern, expression in PATTERNS.items():
        ours, mask = call(matching, space, pattern)
        theirs, found = call(
            lambda match: [bool(match(f)) for f in space.forms], re.compile(expression).fullmatch
        )
        assert mask.tolist() == found
        yield f"`{pattern}`".replace("|", "\\|"), f"{ours:.3f}", f"{theirs:.3f}"


def growth():
    for n in (8, 11, 14):
        names = [f"p{i}" for i in range(n)]
        space = Space.from_rule(
            dict.fromkeys(names, ("no", "yes")), lambda g: ["x", *(p for p in g if g[p] == "yes")]
        )
        steps = [
            Step(p, [Branch(seen=p, set={p: "yes"}), Branch(otherwise=True, set={p: "no"})]) for p in names
        ]
        seconds, proof = call(prove, space, design=Design(steps), repeat=1)
        assert proof.verdict == "proved"
        yield f"{len(space):,}", f"{seconds:.2f}", f"{call(str, proof, repeat=1)[0]:.2f}"


if __name__ == "__main__":
    report(["command", "seconds", "MB", "goal"], commands())
    report(["pattern, on 361,736 forms", "seconds", "Python's re"], patterns())
    report(["grammars, with one step for each parameter", "verdict, seconds", "report, seconds"], growth())
