"""Cue designs: whole processes on the shipped designs, and calls on larger inputs."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import call, process, report

from learnability.learners.designs import Branch, Design, Step, load_design
from learnability.spaces import Space, load_space
from learnability.spaces.patterns import matching
from learnability.verify import markov, prove, synthesize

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


def competitions():
    """Few legal grammars among 2^20 combinations, each with 30 forms drawn from a pool."""
    for pool in ("10 for each grammar", "100"):
        for n in (30, 300, 1000):
            rng = np.random.default_rng(0)
            settings = np.unique(rng.integers(2, size=(n, 20)), axis=0)
            size = 100 if pool == "100" else 10 * n
            drawn = np.concatenate([rng.choice(size, 30, replace=False) for _ in settings])
            used, form = np.unique(drawn, return_inverse=True)
            parameters = {f"p{i}": ("0", "1") for i in range(20)}
            grammar = np.repeat(np.arange(len(settings)), 30)
            space = Space.from_pairs(parameters, settings, [f"f{k}" for k in used], grammar, form)
            seconds, proof = call(prove, space, design=Design([Step("all", compete=True)]), repeat=1)
            assert proof.verdict == "proved"
            yield pool, f"{len(space):,}", f"{seconds + call(str, proof, repeat=1)[0]:.2f}"


def noise():
    with TemporaryDirectory() as folder:
        synthesize("cues", "colag", output=(path := Path(folder) / "colag.toml"))
        colag = load_design(path)
    for space, design in [("gibson-wexler", load_design(DESIGNS / "v2-first.toml")), ("colag", colag)]:
        seconds, found = call(markov, space, design=design, noise=0.01, repeat=1)
        best = found.waiting.best
        yield f"`{space}`", len(design.steps), f"{seconds:.1f}", f"{best.success:.4f}, {best.optimum}"


if __name__ == "__main__":
    report(["command", "seconds", "MB", "goal"], commands())
    report(["pattern, on 361,736 forms", "seconds", "Python's re"], patterns())
    report(["grammars, with one step for each parameter", "verdict, seconds", "report, seconds"], growth())
    report(["forms in the pool", "grammars in a competition", "verdict and report, seconds"], competitions())
    report(
        ["space, at a noise of 0.01", "steps", "seconds", "lowest success with the best settings"], noise()
    )
