"""The superparser against NLTK, superparsing against parsing with one grammar, and deductive verdicts."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from timing import call, process, report

from learnability.spaces.catalog import load_space
from learnability.spaces.supergrammars import Superparser, read_supergrammar

sys.path.append(str(Path(__file__).parents[1]))
from reference.supergrammars import nltk_parser


def against_nltk():
    """Both read the file, and build every tree. NLTK ignores labels, so inconsistent parses count."""
    space = load_space("six-parameter")
    sample = space.forms[::25]

    def ours(forms, trees):
        parser = Superparser(read_supergrammar(space.supergrammar), inconsistent=trees)
        return [
            len([p.tree() for p in parser.parses(form)]) if trees else parser.count(form) for form in forms
        ]

    reading, parser = call(nltk_parser, space.supergrammar)
    sampled, counts = call(lambda: [len(list(parser.parse(form.split()))) for form in sample], repeat=1)
    assert counts == ours(sample, True)
    theirs = reading + sampled * len(space.forms) / len(sample)
    rows = [(f"NLTK FeatureChartParser, from {len(sample)} forms", f"{theirs:.0f} s", "1")]
    for name, trees in [
        ("building every tree that NLTK does", True),
        ("packed, as the learners use it", False),
    ]:
        seconds, _ = call(ours, space.forms, trees)
        rows.append((f"superparser, {name}", f"{seconds:.2f} s", f"{theirs / seconds:,.0f}"))
    report([f"All {len(space.forms)} forms, grammar compiled", "Time", "Times as fast"], rows)


def heads(n):
    """Each of n heads has its own direction, and only every fourth is overt: the others are ambiguous."""
    rules = [f"X{n} -> 'w'"]
    for i in range(n):
        rules += [f"X{i}[SETS=[+p{i}]] -> H{i} X{i + 1}", f"X{i}[SETS=[-p{i}]] -> X{i + 1} H{i}"]
        rules.append(f"H{i} -> " + (f"'h{i}'" if i % 4 == 0 else ""))
    return ["% start X0", *rules], " ".join([*(f"h{i}" for i in range(0, n, 4)), "w"])


def echoes(n):
    """Each parameter is used twice, n words apart, and the labels keep the two uses consistent."""
    rules = [f"X{i}[SETS=[{sign}p{i}]] -> 'w'" for i in range(n) for sign in "+-"]
    return ["S -> Half Half", "Half -> " + " ".join(f"X{i}" for i in range(n)), *rules], "w " * 2 * n


def features(n):
    """The same, but kept consistent by a feature for each parameter, as the Appendix does (section 6.5)."""
    shared = ", ".join(f"f{i}=?v{i}" for i in range(n))
    rules = [f"X{i}[SETS=[{sign}p{i}], {sign}f] -> 'w'" for i in range(n) for sign in "+-"]
    half = f"Half[{shared}] -> " + " ".join(f"X{i}[f=?v{i}]" for i in range(n))
    return [f"S -> Half[{shared}] Half[{shared}]", half, *rules], "w " * 2 * n


def growth(folder):
    """Each time is for one form, from a cold parser."""
    rows = []
    for family, sizes in [
        (heads, [4, 8, 16, 32, 64, 128]),
        (echoes, [4, 8, 16, 32]),
        (features, [2, 4, 6, 8]),
    ]:
        for n in sizes:
            lines, form = family(n)
            (path := Path(folder) / "family.fcfg").write_text("\n".join(lines))
            full = read_supergrammar(path)
            one = replace(full, rules=tuple(r for r in full.rules if not r.label or r.label[1] == "yes"))
            (alone, single), (together, parses) = (
                call(lambda g=grammar, form=form: Superparser(g).count(form), repeat=5)
                for grammar in (one, full)
            )
            assert single == 1
            times = [f"{alone * 1000:.1f} ms", f"{together * 1000:.1f} ms", f"{together / alone:.1f}"]
            rows.append((family.__name__, n, f"2^{parses.bit_length() - 1}", *times))
    report(["Family", "Parameters", "Parses", "One grammar", "Supergrammar", "Ratio"], rows)


def verdicts():
    rows = []
    for command in [
        "prove gibson-wexler --learner olfo",
        "prove six-parameter --learner olfo",
        "prove six-parameter --learner upfs",
        "prove stress-two-level --learner olfo",
        "prove colag --learner olfo",
    ]:
        seconds, megabytes, _ = process(*command.split())
        rows.append((f"`{command}`", f"{seconds:.2f} s", f"{megabytes:.0f} MB"))
    report(["Whole process", "Time", "Memory"], rows)


if __name__ == "__main__":
    against_nltk()
    with tempfile.TemporaryDirectory() as folder:
        growth(folder)
    verdicts()
