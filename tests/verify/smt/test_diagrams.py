"""Decision diagrams, against the table that they stand for."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from learnability.verify.smt.diagrams import decision_diagram


@given(st.lists(st.integers(1, 3), min_size=1, max_size=4), st.data())
def test_a_diagram_is_reduced_and_takes_each_combination_to_its_leaf(sizes, data):
    combinations = list(product(*map(range, sizes)))
    table = data.draw(st.dictionaries(st.sampled_from(combinations), st.sampled_from("ab-")))
    rows, made = sorted(table), []

    def branch(column, children):
        made.append((column, tuple(children)))
        return made[-1]

    array = np.array(rows, np.intp).reshape(len(rows), len(sizes))
    root = decision_diagram(array, sizes, [table[row] for row in rows], "-", branch)
    assert len(set(made)) == len(made) and all(len(set(children)) > 1 for _, children in made)
    for combination in combinations:
        node = root
        while isinstance(node, tuple):
            column, children = node
            node = children[combination[column]]
        assert node == table.get(combination, "-")
