import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from learnability.learners.enumeration import Enumeration
from learnability.verify import prove
from learnability.verify.strategies import spaces


class Tail(Enumeration):
    """A learner that starts part of the way down a list."""

    def order(self, space):
        return self.ordering(space)


@given(spaces(), st.booleans(), st.data())
def test_the_verdict_on_any_list_is_that_of_the_running_learner(space, supersets, data):
    order = np.array(data.draw(st.permutations(range(len(space)))))
    proof = prove(space, Enumeration(lambda _: order), accept_supersets=supersets)
    for t, verdict in enumerate(proof.targets):
        target, failing = set(space.language(t)), []
        for place in range(len(space)):
            learner = Tail(lambda _, place=place: order[place:])
            *_, last = learner.run(space, space.language(t) * len(space), rng=None)
            ends = set(space.language(last.holds[0]))
            failing.append(not (target <= ends if supersets else target == ends))
        assert (verdict.learnable, verdict.local_maxima) == (not failing[0], sum(failing))
    assert (proof.counterexample is None) == (proof.verdict == "proved")


@given(spaces())
def test_subsets_first_learns_every_space(space):
    assert prove(space, "enumerate").verdict == "proved"
