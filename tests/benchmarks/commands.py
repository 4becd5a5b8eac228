"""Every command, as a whole process and as a Python call, on a small and a large input.

The large table is drawn at random here, so nothing was tuned to it.
"""

import os
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
from timing import call, process, report

from learnability import verify
from learnability.spaces import Space, catalog


def write_inputs():
    """1,296 grammars. Each of 6,000 forms needs two or three values, drawn at random."""
    rng = np.random.default_rng(1996)
    parameters = {f"p{i}": ["a", "b", "c"][: 2 + i % 2] for i in range(8)}
    subsets = [*combinations(parameters, 2), *combinations(parameters, 3)]
    needs = [
        {(p, rng.choice(parameters[p])) for p in subsets[rng.integers(len(subsets))]} for _ in range(6000)
    ]
    forms = [" ".join([*(p + v for p, v in sorted(need)), f"w{n}"]) for n, need in enumerate(needs)]
    space = Space.from_rule(
        parameters, lambda g: [f for f, need in zip(forms, needs, strict=True) if need <= g.items()]
    )
    verify.export(space, "large.csv")
    Path("large.txt").write_text("\n".join(space.language(7) + space.language(900)))
    Path("small.txt").write_text("S V O\nAdv S V")
    branch = '[[step.branch]]\nseen = ".* {0}{1} .*"\nset = {{ {0} = "{1}" }}\n'
    steps = [
        f'[[step]]\nname = "{p}"\n' + "".join(branch.format(p, v) for v in vs) for p, vs in parameters.items()
    ]
    Path("large.toml").write_text("".join(steps))
    verify.init("small")
    return ",".join(f"{p}=a" for p in parameters)


def timed(command, *arguments, **options):
    flags = [part for key, value in options.items() for part in (f"--{key}", value)]
    whole, megabytes, _ = process(command, *arguments, *flags, repeat=1 if "large.csv" in arguments else 3)

    def afresh():
        catalog._generated.cache_clear()
        return getattr(verify, command)(*arguments, **options)

    inside = min(call(afresh, repeat=1)[0] for _ in range(1 if whole > 3 else 2))
    return [f"{whole:.2f} s", f"{inside:.3f} s", f"{megabytes:.0f} MB"]


def main():
    target, english = write_inputs(), "spec=first,comp=final,v2=no"
    rows = []

    def row(label, small, large):
        rows.append([label, *timed(*small[0], **small[1])[:2], *timed(*large[0], **large[1])])

    def both(label, *command, **options):
        row(label, ([*command, "gibson-wexler"], options), ([*command, "large.csv"], options))

    both("`describe`", "describe")
    both("`triggers`", "triggers")
    both("`export`", "export", output="out.csv")
    for learner in ("tla", "enumerate", "olfo"):
        both(f"`prove`, {learner}", "prove", learner=learner)
    designs = {"design": "small/cues.toml"}, {"design": "large.toml"}
    row("`prove`, a design", (["prove", "small/space.csv"], designs[0]), (["prove", "large.csv"], designs[1]))
    for name, space in [("few", "gibson-wexler"), ("many", "large.csv")]:
        verify.prove(space, "tla", evidence=name)
    row("`replay`, tla", (["replay", "few"], {}), (["replay", "many"], {}))
    runs = ({"learner": "tla", "target": named} for named in (english, target))
    row("`trace`", (["trace", "gibson-wexler"], next(runs)), (["trace", "large.csv"], next(runs)))
    for learner in ("tla", "olfo"):
        both(f"`markov`, {learner}", "markov", learner=learner)
    row(
        "`markov`, a design",
        (["markov", "small/space.csv"], designs[0]),
        (["markov", "large.csv"], designs[1]),
    )
    both("`simulate`, tla", "simulate", learner="tla", runs=100)
    both("`synthesize cues`", "synthesize", "cues")
    both("`synthesize barriers`", "synthesize", "barriers")
    row("`fit`", (["fit", "gibson-wexler", "small.txt"], {}), (["fit", "large.csv", "large.txt"], {}))
    row(
        "`parse`",
        (["parse", "gibson-wexler", "S V"], {}),
        (["parse", "six-parameter", "Adjunct Subj Aux Adv Verb Obj1 Obj2"], {}),
    )
    row("`find`", (["find", "not tla"], {}), (["find", "maxima-cycle and distinct and subset-free"], {}))
    report(["", "Small: process", "Python", "Large: process", "Python", "Memory"], rows)
    goals = [("--help", "0.3 s"), ("prove stress-two-level --learner tla", "5 s"), ("check", "60 s")]
    times = [process(*command.split(), repeat=1 if command == "check" else 3)[0] for command, _ in goals]
    report(
        ["Command", "Time", "Goal"],
        [[f"`{c}`", f"{t:.2f} s", goal] for (c, goal), t in zip(goals, times, strict=True)],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
