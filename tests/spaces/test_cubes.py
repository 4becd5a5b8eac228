import numpy as np
import pytest

from learnability.spaces.cubes import Cubes, as_set


@pytest.mark.parametrize("sizes", [(2, 2, 3), (40,), (2, 30, 5)])
def test_cubes_and_hulls_agree_with_their_definitions(sizes):
    rng = np.random.default_rng(0)
    parameters = {f"p{p}": [f"v{v}" for v in range(size)] for p, size in enumerate(sizes)}
    settings = np.unique(rng.integers(sizes, size=(60, len(sizes))), axis=0)
    cubes = Cubes(parameters, settings)
    own = [{cubes.bit[f"p{p}", f"v{v}"] for p, v in enumerate(row)} for row in settings]
    for share in np.linspace(0, 1, 60):
        values = {value for value in cubes.bit.values() if rng.random() < share}
        assert cubes.mask(sum(values)).tolist() == [each <= values for each in own]
        chosen = rng.random(len(settings)) < share**3
        assert cubes.hull(as_set(chosen)) == sum(set().union(*(own[g] for g in np.flatnonzero(chosen))))
