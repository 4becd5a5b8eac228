"""Each change in the repaired manual of section 3.6 is needed."""

from dataclasses import replace

import numpy as np
import pytest
from support import ROOT

from learnability.learners.designs import load_design
from learnability.spaces.catalog import load_space
from learnability.verify.families.designs.paths import explore

PRINTED, REPAIRED = (
    load_design(ROOT / f"proofs/chapter3/manual-{v}.toml") for v in ("as-printed", "repaired")
)


def paths(steps):
    space = load_space("dresher")
    return explore(space, replace(REPAIRED, steps=steps), np.arange(len(space)))


@pytest.mark.parametrize("name", ["F", "G", "H"])
def test_with_a_step_as_printed_it_fails_there(name):
    printed = next(step for step in PRINTED.steps if step.name == name)
    failures = paths([printed if step.name == name else step for step in REPAIRED.steps]).failures
    assert {failure.step for failure in failures.values()} == {name}


def test_without_the_new_cue_more_than_20_grammars_compete():
    found = paths([step for step in REPAIRED.steps if step.name != "F, monosyllables"])
    assert not found.failures
    assert max(len(node.known.remaining) for node in found.nodes if node.stage and node.stage.compete) == 30
