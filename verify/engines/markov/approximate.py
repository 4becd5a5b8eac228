"""Approximate solvers for (D − Q) x = b, from the cheapest to the most stable. None is trusted.

Q, or `rates`, holds the probabilities of moving between two transient states, and `exits` each state's
probability of moving to a stopped one. The diagonal D, or `leaving`, is the sum of both. It is never one
minus the chance of staying, which would cancel. `linear_system` checks and refines what these solvers give.

The most stable is GTH elimination (Grassmann, Taksar and Heyman 1985).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy.linalg import lu_solve, solve_triangular
from scipy.linalg.lapack import dgetrf
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import bicgstab, gcrotmk, splu

from learnability.spaces.bits import Floats

Approximation: TypeAlias = Callable[[Floats], Floats]
MAX_LU_STATES = 400  # in a chain, or in a strongly connected component, which sparse LU fills in
MAX_GTH_STATES = 6000


def approximations(rates: csr_array[np.float64], exits: Floats) -> Iterator[Approximation]:
    """The solvers to try in turn. Each is set up only when the one before it has failed."""
    leaving = rates.sum(axis=1) + exits
    with suppress(RuntimeError):  # singular in floating point
        yield _dense_lu(rates, leaving) if len(leaving) <= MAX_LU_STATES else _sparse_solver(rates, leaving)
    if len(leaving) <= MAX_GTH_STATES:
        yield partial(gth_solve, gth_factor(rates.toarray(), exits))
    else:
        yield partial(_krylov, partial(gcrotmk, maxiter=100), _unit_diagonal(rates, leaving), leaving)


def _dense_lu(rates: csr_array[np.float64], leaving: Floats) -> Approximation:
    """A solver by dense LU factors, with partial pivoting."""
    lu, pivots, _ = dgetrf(np.diag(leaving) - rates.toarray())
    return partial(lu_solve, (lu, pivots), check_finite=False)


def _sparse_solver(rates: csr_array[np.float64], leaving: Floats) -> Approximation:
    """A solver by sparse LU factors if every strongly connected component is small, or else by BiCGSTAB."""
    matrix = _unit_diagonal(rates, leaving)
    _, component = connected_components(rates, connection="strong")
    if np.bincount(component).max() > MAX_LU_STATES:
        return partial(_krylov, partial(bicgstab, maxiter=1000), matrix, leaving)
    order = np.argsort(-component, kind="stable")  # block triangular, as SciPy numbers them
    factors = splu(matrix[order][:, order].tocsc(), "NATURAL", diag_pivot_thresh=0)
    return lambda b: factors.solve((b / leaving)[order])[np.argsort(order)]


def _unit_diagonal(rates: csr_array[np.float64], leaving: Floats) -> csr_array[np.float64]:
    """The matrix I − D⁻¹Q, which is the system with each row divided by its diagonal."""
    return csr_array(eye_array(len(leaving)) - diags_array(1 / leaving) @ rates)


def _krylov(
    method: Callable[..., tuple[Floats, int]], matrix: csr_array[np.float64], leaving: Floats, b: Floats
) -> Floats:
    """Solve by one of SciPy's Krylov methods, with the right side scaled so that it cannot underflow."""
    scale = np.abs(b / leaving).max()
    x, _ = method(matrix, b / leaving / scale, rtol=1e-9)
    return np.asarray(x * scale)


def gth_solve(factors: Floats, b: Floats) -> Floats:
    """Solve (D − Q) x = b with the factors from `gth_factor`."""
    no_pivoting = np.arange(len(b))
    return np.asarray(lu_solve((factors, no_pivoting), b, check_finite=False))


def gth_factor(rates: Floats, exits: Floats, block: int = 96) -> Floats:
    """The LU factors of D − Q by the method of Grassmann, Taksar and Heyman, in blocks.

    Each pivot is the sum of what leaves its row, so nothing cancels and every entry is accurate.
    """
    size, lu = len(exits), -np.column_stack([rates, exits])
    for low in range(0, size, block):
        high = min(low + block, size)
        here, rest = slice(low, high), slice(high, None)
        panel = np.column_stack([lu[here, here], lu[here, rest].sum(axis=1)])
        for k in range(high - low):
            panel[k, k] = -panel[k, k + 1 :].sum()
            panel[k + 1 :, k] /= panel[k, k]
            panel[k + 1 :, k + 1 :] -= np.outer(panel[k + 1 :, k], panel[k, k + 1 :])
        lu[here, here] = factors = panel[:, :-1]
        solve = partial(solve_triangular, factors, check_finite=False)
        lu[here, rest] = solve(lu[here, rest], lower=True, unit_diagonal=True)
        lu[rest, here] = solve(lu[rest, here].T, trans="T").T
        lu[rest, rest] -= lu[rest, here] @ lu[here, rest]
    return np.asfortranarray(lu[:, :-1])
