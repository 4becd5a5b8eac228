"""What the encodings assume of z3 and of the terms that they write."""

import os
import signal
import sys
from itertools import product
from threading import Timer

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cvc5_status

from learnability.verify.smt import terms
from learnability.verify.smt.cardinality import exactly_one
from learnability.verify.smt.queries import BOOLEAN, Solver, solve_again

NAMES = ["a", "b", "c"]
WORLDS = list(product([False, True], repeat=3))
# A formula is its text, and its truth in each world.
ATOMS = [(name, [world[n] for world in WORLDS]) for n, name in enumerate(NAMES)]
ATOMS += [(terms.TRUE, [True] * 8), (terms.FALSE, [False] * 8)]
JOINS = [(terms.all_of, all), (terms.any_of, any), (exactly_one, lambda values: sum(values) == 1)]
JOINS += [(lambda texts: terms.implies(terms.all_of(texts), terms.FALSE), lambda values: not all(values))]


def joined(join, parts):
    return join[0]([text for text, _ in parts]), [join[1]([t[w] for _, t in parts]) for w in range(8)]


formulas = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.builds(joined, st.sampled_from(JOINS), st.lists(inner, max_size=3)),
    max_leaves=8,
)


@given(formulas, st.lists(formulas, min_size=1, max_size=3))
def test_assumptions_last_one_check_and_models_are_models(asserted, assumed):
    query = Solver(saved=[]).query("q")
    query.declare(*NAMES)
    query.require(asserted[0])
    for text, truth in assumed:
        models = [world for world, a, b in zip(WORLDS, asserted[1], truth, strict=True) if a and b]
        status = query.check(text)
        assert status == ("sat" if models else "unsat") == cvc5_status(query.solver.saved[-1][1])
        assert not models or tuple(map(query.value, NAMES)) in models


def pigeons(budget, logic=BOOLEAN, size=7):
    query = Solver(budget).query("pigeons", logic)
    holes = [[f"p{p}h{h}" for p in range(size + 1)] for h in range(size)]
    query.declare(*(name for hole in holes for name in hole))
    query.require(*map(exactly_one, [*holes, *zip(*holes, strict=True)]))
    return query


def test_a_budget_runs_out_at_the_same_place_each_time():
    first, second = pigeons(1e-4), pigeons(1e-4)
    assert first.check() == second.check() == "unknown" and first.spent == second.spent > 0
    assert pigeons(60).check() == "unsat"


def test_a_saved_script_is_only_solved(tmp_path):
    script = pigeons(60).script(status="unsat")
    assert solve_again(script, 60) and not solve_again(script.replace("unsat", "sat"), 60)
    writes = f'(set-option :regular-output-channel "{tmp_path / "out"}")(check-sat)'
    assert not solve_again(script.replace("(check-sat)", writes), 60) and not list(tmp_path.iterdir())
    for command in ["(reset)", "(check-sat)", "( exit)", "(get-model)", "(assert true))(echo"]:
        assert solve_again(script.replace("(check-sat)", f"{command}(check-sat)"), 60) is False
    assert solve_again(script, 1e-9) is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("logic", [BOOLEAN, "UF"])
@pytest.mark.parametrize("assumed", [[], ["(not p0h0)"]])
def test_ctrl_c_is_not_taken_for_running_out_of_budget(logic, assumed):
    query = pigeons(1e-3, logic, 13)
    assert [query.check(*assumed) for _ in range(3)] == ["unknown"] * 3
    query.solver.budget = 60
    Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        query.check(*assumed)
