"""Where the deductive learners stall, and what can be done about it (sections 6.1, 6.2 and 6.4)."""

from collections import Counter
from fractions import Fraction

import numpy as np

from learnability.learners.deductive import olfo
from learnability.proofs.chapter6.groups import GROUPS, generating_groups
from learnability.spaces.catalog import load_space
from learnability.spaces.grammars import show
from learnability.verify.commands.prove import prove
from learnability.verify.core.problem import pose
from learnability.verify.engines.markov.statistics import MarkovOptions
from learnability.verify.families.deduction.as_design import as_design
from learnability.verify.families.deduction.chain import statistics
from learnability.verify.families.deduction.counterexamples import Stalls


def stall(groups: list[int]) -> dict[str, object]:
    """Where the OLFO stalls on some groups of six-parameter."""
    report = prove("six-parameter", "olfo", target=[GROUPS[number] for number in groups]).report
    assert isinstance(report, Stalls)
    [found] = report.stalls
    return {"subspace": show(found.subspace), "grammars": found.grammars, "causes": found.causes}


def without_unique_forms() -> dict[str, object]:
    """Footnote 46: the groups that the OLFO learns though it never hears a form that is unique to them."""
    space, learned = load_space("six-parameter"), []
    shared = {form for form, numbers in generating_groups(space).items() if len(numbers) > 1}
    for number, values in GROUPS.items():
        target = int(space.having(values).argmax())
        forms = [form for form in space.language(target) if form in shared]
        # A round that drops no value is the last, and there are only so many values to drop.
        *_, last = olfo().run(space, forms * len(space.parameters), rng=np.random.default_rng(0))
        if space.goals(target)[last.holds].all():
            learned.append(number)
    return {"groups": learned}


def votes() -> dict[str, object]:
    """How the four settings of v_to_agr and v_fronting vote on each form of groups 2 and 3."""
    space = load_space("six-parameter")
    residue = space.having("spec_final=yes,comp_final=yes,c_final=no,v2=no")
    forms = space.language(space.having(GROUPS[2]).argmax())
    values = ["v_to_agr=yes", "v_to_agr=no", "v_fronting=yes", "v_fronting=no"]

    def tally(form: str) -> tuple[int, ...]:
        voters = space.parsers(form) & residue
        return tuple(int((voters & space.having(value)).sum()) for value in values)

    ratios = Counter(map(tally, forms))
    return {"forms": len(forms), "two_to_one": ratios[2, 1, 2, 1], "tied": ratios[2, 2, 2, 2]}


def arbitrary_choice(space: str) -> dict[str, object]:
    """For each target, the exact chance of success of an OLFO that picks a grammar when it stalls."""
    problem = pose(load_space(space), olfo(stalled="arbitrary"))
    return {"success": [target.success for target in statistics(problem, MarkovOptions(exact=True))]}


def under_noise(thresholds: list[int]) -> dict[str, object]:
    """The chance of having learned one target after 1,000 inputs, a tenth of them noise."""
    space, wanted = load_space("gibson-wexler"), MarkovOptions(inputs=1000, noise=Fraction(1, 10))
    problems = [pose(space, olfo(threshold=k), "spec=first,comp=final,v2=no") for k in thresholds]
    return {"learned": [statistics(problem, wanted)[0].on_goal for problem in problems]}


def written_as_design(space: str) -> dict[str, object]:
    """Compare the OLFO's verdicts with those of the cue design that it implicitly follows."""
    listed = load_space(space)
    own, cued = prove(listed, "olfo"), prove(listed, design=as_design(pose(listed, olfo())))
    pairs = zip(own.targets, cued.targets, strict=True)
    return {
        "verdict": cued.verdict,
        "learns": len(listed) - len(cued.failing),
        "targets_that_differ": sum(a.learnable != b.learnable for a, b in pairs),
    }
