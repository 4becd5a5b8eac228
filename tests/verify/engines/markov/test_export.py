"""Exported chains, read back and solved in fractions by plain elimination, and by Storm."""

import re
from fractions import Fraction

import numpy as np
import pytest

from learnability.verify import markov
from learnability.verify.engines.markov.chain import Chain
from learnability.verify.engines.markov.export import write_chain

TARGET = "spec=first,comp=final,v2=no"
ENDINGS = [".drn", ".prism"]


def number(text):
    numerator, _, denominator = text.partition("/")
    return Fraction(numerator) / Fraction(denominator or 1)


def read(path):
    """Each state's row exactly as it is written, the initial state, and the states of each label."""
    text = path.read_text()
    if path.suffix == ".drn":
        blocks = re.split(r"^state ", text, flags=re.M)[1:]
        rows = [{int(to): number(p) for to, p in re.findall(r"(\d+) : (\S+)", block)} for block in blocks]
        goal, end, init = ({s for s, b in enumerate(blocks) if word in b} for word in ("goal", "end", "init"))
        return rows, init.pop(), goal, end
    commands = re.findall(r"-> (.*);", text)
    rows = [{int(to): number(p) for p, to in re.findall(r"(\S+) : \(s'=(\d+)\)", line)} for line in commands]
    goal, end = (set(map(int, re.findall(r"\d+", line))) for line in re.findall(r"label .*", text))
    return rows, len(rows) - 1, goal, end


def solved(path):
    """Success and inputs, by eliminating one state after another."""
    rows, initial, goal, end = read(path)
    for state in range(len(rows)):
        rows[state]["inputs"] = Fraction(state != initial)
    for state in set(range(len(rows))) - end - {initial}:
        leaving = 1 - rows[state].pop(state, 0)
        for row in rows:
            if chance := row.pop(state, 0):
                for key, value in rows[state].items():
                    row[key] = row.get(key, 0) + chance * value / leaving
    return sum(rows[initial].get(state, 0) for state in goal), rows[initial]["inputs"]


def storm(path):
    """Storm's answers to the manual's two queries, in exact arithmetic."""
    stormpy = pytest.importorskip("stormpy")
    if path.suffix == ".drn":
        model = stormpy.build_model_from_drn[stormpy.Rational](path)
    else:
        model = stormpy.build_model[stormpy.Rational](stormpy.parse_prism_program(str(path)))
    answers = []
    for query in ['P=? [F "goal"]', 'R=? [F "end"]']:
        values = stormpy.model_checking(model, stormpy.parse_property(query)).get_finite_value_vector()
        answers.append(Fraction(str(values[model.initial_states[0]])))
    return tuple(answers)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("epsilon", [0, "1e-15", "1e-60"])
def test_an_exact_export_gives_the_exact_results(tmp_path, ending, epsilon):
    path = tmp_path / f"chain{ending}"
    (found,) = markov("gibson-wexler", "tla", epsilon=epsilon, target=TARGET, exact=True, export=path).targets
    assert solved(path) == (found.success, found.inputs)
    assert storm(path) == (found.success, found.inputs)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("epsilon", [0, 0.1, "1e-15", "1e-60"])
def test_rounded_rows_add_up_to_one(tmp_path, ending, epsilon):
    path = tmp_path / f"chain{ending}"
    (found,) = markov("gibson-wexler", "tla", epsilon=epsilon, target=TARGET, export=path).targets
    assert all(sum(row.values()) == 1 and min(row.values()) > 0 for row in read(path)[0])
    assert solved(path) == pytest.approx((found.success, found.inputs), rel=1e-9)
    assert storm(path) == solved(path)


@pytest.mark.parametrize("ending", ENDINGS)
def test_floats_that_add_up_to_more_than_one_are_scaled(tmp_path, ending):
    chain = Chain(np.zeros(10, int), np.arange(1, 11), np.full(10, 0.1), np.ones(11), np.arange(11) > 0)
    write_chain(chain, path := tmp_path / f"chain{ending}")
    assert all(sum(row.values()) == 1 and min(row.values()) > 0 for row in read(path)[0])


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_chain_without_a_goal_answers_both_queries(tmp_path, ending):
    no_goal, end = np.array([False, False]), np.array([False, True])
    chain = Chain(np.array([0]), np.array([1]), np.array([0.25]), np.array([1, 0]), no_goal, end)
    write_chain(chain, path := tmp_path / f"chain{ending}")
    assert solved(path) == (0, 4)
    assert storm(path) == (0, 4)
