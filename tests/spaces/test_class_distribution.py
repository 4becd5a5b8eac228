import numpy as np
import pytest

from learnability.spaces import Space, bits, class_distribution
from learnability.spaces.speech import Speech


@pytest.mark.parametrize("strip", [7, 300, 2**16])
def test_masses_do_not_depend_on_the_strips(monkeypatch, strip):
    monkeypatch.setattr(class_distribution, "STRIP", strip)
    members = np.random.default_rng(0).random((200, 70)) < 0.5
    forms, parameters = [f"w{f}" for f in range(200)], {"p": [f"v{g}" for g in range(70)]}
    space = Space.from_members(parameters, np.arange(70)[:, None], forms, bits.pack(members))
    inputs, heard = Speech.of(space, 3).by_class(exact=True), members[members[:, 3]]
    assert (inputs.mass(inputs.generates(space)) * len(heard)).tolist() == heard.sum(axis=0).tolist()
