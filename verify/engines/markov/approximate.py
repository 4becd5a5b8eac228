"""Approximate solvers for (D − Q) x = b, from the cheapest to the most stable. None is trusted.

Q holds the rates between running states, and `exits` each state's rate into stopped ones. D is the sum
of both, never one minus the chance of staying.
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
SMALL_COMPONENT = 400  # sparse LU fills in a strongly connected component, so it suits only small ones
DENSE_STATES = 6000


def approximations(rates: csr_array[np.float64], exits: Floats) -> Iterator[Approximation]:
    """Each is set up only when the one before it has failed."""
    leave = rates.sum(axis=1) + exits
    with suppress(RuntimeError):  # singular in floating point
        yield _direct(rates, leave) if len(leave) <= SMALL_COMPONENT else _sparse(rates, leave)
    if len(leave) <= DENSE_STATES:
        yield partial(
            lu_solve, (gth_factor(rates.toarray(), exits), np.arange(len(leave))), check_finite=False
        )
    else:
        yield partial(_krylov, partial(gcrotmk, maxiter=100), _jumps(rates, leave), leave)


def _direct(rates: csr_array[np.float64], leave: Floats) -> Approximation:
    lu, pivots, _ = dgetrf(np.diag(leave) - rates.toarray())
    return partial(lu_solve, (lu, pivots), check_finite=False)


def _sparse(rates: csr_array[np.float64], leave: Floats) -> Approximation:
    jumps, component = _jumps(rates, leave), connected_components(rates, connection="strong")[1]
    if np.bincount(component).max() > SMALL_COMPONENT:
        return partial(_krylov, partial(bicgstab, maxiter=1000), jumps, leave)
    order = np.argsort(-component, kind="stable")  # block triangular, as SciPy numbers them
    factors = splu(jumps[order][:, order].tocsc(), "NATURAL", diag_pivot_thresh=0)
    return lambda b: factors.solve((b / leave)[order])[np.argsort(order)]


def _jumps(rates: csr_array[np.float64], leave: Floats) -> csr_array[np.float64]:
    return csr_array(eye_array(len(leave)) - diags_array(1 / leave) @ rates)


def _krylov(
    method: Callable[..., tuple[Floats, int]], jumps: csr_array[np.float64], leave: Floats, b: Floats
) -> Floats:
    scale = np.abs(b / leave).max()
    return np.asarray(method(jumps, b / leave / scale, rtol=1e-9)[0] * scale)


def gth_factor(rates: Floats, exits: Floats, block: int = 96) -> Floats:
    """The LU factors of D − Q by the method of Grassmann, Taksar and Heyman, in blocks.

    Each pivot is the sum of what leaves its row, so nothing cancels and every entry is accurate.
    """
    size, lu = len(exits), -np.column_stack([rates, exits])
    for low in range(0, size, block):
        here, rest = slice(low, high := min(low + block, size)), slice(high, None)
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
