"""Short vectors of floats for Numba, so that one instruction works on several chains.

Numba does not vectorise across the rows of a sparse matrix by itself. Arithmetic here is plain IEEE,
lane by lane: nothing is fused or reordered. An array holds one vector in each row.
"""

import operator
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def empty_vectors(*shape: int) -> NDArray[np.float64]:
    """An unfilled array of vectors, none of which straddles two cache lines."""
    spare = np.empty((prod(shape) + 1) * LANES)
    return spare[-spare.ctypes.data % 64 // 8 :][: prod(shape) * LANES].reshape(*shape, LANES)


def _row(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(data.type.pointee, LANES)
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [index])


def _load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row(context, builder, array, *arguments), align=8)

    return _LANES(array, types.intp), generate


def _store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row(context, builder, array, *arguments[:2]), align=8)

    return types.void(array, types.intp, _LANES), generate


def _zero(_: Any) -> Any:
    return _LANES(), lambda *_: ir.Constant(_VECTOR, [0.0] * LANES)


def _positive(_: Any, vector: Any) -> Any:
    """The lanes that are above zero, as the bits of a byte."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        above = builder.fcmp_ordered(">", *arguments, ir.Constant(_VECTOR, [0.0] * LANES))
        return builder.bitcast(above, ir.IntType(LANES))

    return types.uint8(_LANES), generate


def _popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


def _beyond(_: Any, array: Any, one: Any, another: Any) -> Any:
    """In an array of 64-bit words, the number of bits that one row has and another lacks."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        has, lacks = (
            builder.load(_row(context, builder, array, arguments[0], i), align=8) for i in arguments[1:]
        )
        count = get_or_insert_function(
            builder.module, ir.FunctionType(has.type, [has.type]), f"llvm.ctpop.v{LANES}i64"
        )
        bits = builder.call(count, [builder.and_(has, builder.not_(lacks))])
        return builder.sitofp(builder.trunc(bits, ir.VectorType(ir.IntType(32), LANES)), _VECTOR)

    return _LANES(array, types.intp, types.intp), generate


def _define(symbol: Any, instruction: str) -> None:
    def typed(_: Any, left: Any, right: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda _, builder, __, pair: getattr(builder, instruction)(*pair)

    operation = intrinsic(typed)
    overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if a == b == _LANES else None)


load, store, zero, positive = map(intrinsic, (_load, _store, _zero, _positive))
popcount, difference_size = map(intrinsic, (_popcount, _beyond))
for _symbol, _instruction in [(operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")]:
    _define(_symbol, _instruction)
