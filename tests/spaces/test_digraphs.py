import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from learnability.spaces import bits
from learnability.spaces.digraphs import Bicliques, EdgeList

SIZE = 7
SETS = st.sets(st.integers(0, SIZE - 1), min_size=1, max_size=3).map(lambda s: np.isin(range(SIZE), list(s)))


@given(st.lists(st.tuples(SETS, SETS), max_size=5), SETS, arrays(np.intp, SIZE, elements=st.integers(-1, 3)))
def test_both_kinds_of_graph_agree_with_powers_of_the_adjacency_matrix(pairs, some, rank):
    sources, destinations = np.array(pairs, bool).reshape(-1, 2, SIZE).transpose(1, 0, 2)
    edges = sources.T @ destinations
    within = [np.linalg.matrix_power(edges | np.eye(SIZE, dtype=bool), n) for n in range(SIZE)]
    distances = [next((n for n in range(SIZE) if within[n][g, some].any()), -1) for g in range(SIZE)]
    for graph in (
        EdgeList(SIZE, *edges.nonzero()),
        Bicliques(SIZE, bits.pack(sources), bits.pack(destinations)),
    ):
        assert graph.distances_to(some).tolist() == distances
        assert (graph.reachable_from(some) == within[-1][some].any(axis=0)).all()
        assert (graph.recurrent() == (within[-1] <= within[-1].T).all(axis=1)).all()
        assert (graph.descends(rank) == (edges & (rank >= 0) & (rank < rank[:, None])).any(axis=1)).all()
        assert graph.is_closed(some) == (not edges[some][:, ~some].any())
