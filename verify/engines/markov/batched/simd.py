"""SIMD vectors of floats for Numba, so that one instruction works on several chains.

Numba does not vectorise across the rows of a sparse matrix by itself. Arithmetic here is plain IEEE,
lane by lane: nothing is fused or reordered. An array holds one vector in each row.

Each operation is a Numba intrinsic: a function that takes the types of its arguments, and returns its
signature and a function that generates its LLVM code.
"""

import operator
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

LANES = 8
CACHE_LINE = 64  # bytes
_LLVM_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _VectorType(types.Type):  # type: ignore[misc]
    """Numba's type for a vector of `LANES` floats."""


_VECTOR = _VectorType("simd_vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _LLVM_VECTOR))

# Each batch makes and frees arrays of a few megabytes. glibc hands such memory back to the system, and faults
# it in again, until a larger block has been freed: see M_MMAP_THRESHOLD in mallopt(3). This is such a block.
np.empty(30 * 2**20, np.uint8)


def empty_vectors(*shape: int) -> NDArray[np.float64]:
    """An unfilled array of vectors, none of which straddles two cache lines."""
    spare = np.empty((prod(shape) + 1) * LANES)
    first = -spare.__array_interface__["data"][0] % CACHE_LINE // spare.itemsize
    return spare[first : first + prod(shape) * LANES].reshape(*shape, LANES)


def _row(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """Generate a pointer to one row of an array, as a vector."""
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(data.type.pointee, LANES)
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [index])


def _load(_: Any, array: Any, index: Any) -> Any:
    """`load(array, index)` is the vector in one row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row(context, builder, array, *arguments), align=8)

    return _VECTOR(array, types.intp), generate


def _store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """`store(array, index, vector)` sets one row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row(context, builder, array, *arguments[:2]), align=8)

    return types.void(array, types.intp, _VECTOR), generate


def _zero(_: Any) -> Any:
    """`zero()` has 0 in every lane."""
    return _VECTOR(), lambda *_: ir.Constant(_LLVM_VECTOR, [0.0] * LANES)


def _positive(_: Any, vector: Any) -> Any:
    """`positive(vector)` gives the lanes that are above zero, as the bits of a byte."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        above = builder.fcmp_ordered(">", *arguments, ir.Constant(_LLVM_VECTOR, [0.0] * LANES))
        return builder.bitcast(above, ir.IntType(LANES))

    return types.uint8(_VECTOR), generate


def _masked(_: Any, lanes: Any, vector: Any) -> Any:
    """`masked(lanes, vector)` keeps the lanes whose bits are set in a byte, and has 0 in the others."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.bitcast(arguments[0], ir.VectorType(ir.IntType(1), LANES))
        return builder.select(chosen, arguments[1], ir.Constant(_LLVM_VECTOR, [0.0] * LANES))

    return _VECTOR(types.uint8, _VECTOR), generate


def _splat(_: Any, number: Any) -> Any:
    """`splat(number)` has that number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.Constant(_LLVM_VECTOR, ir.Undefined)
        for lane in range(LANES):
            vector = builder.insert_element(vector, arguments[0], ir.IntType(32)(lane))
        return vector

    return _VECTOR(types.float64), generate


def _larger(_: Any, one: Any, another: Any) -> Any:
    """`larger(one, another)` is the maximum in each lane. It is NaN if either is."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first, second = arguments
        is_nan = builder.fcmp_unordered("!=", first, first)
        return builder.select(builder.or_(is_nan, builder.fcmp_ordered(">", first, second)), first, second)

    return _VECTOR(_VECTOR, _VECTOR), generate


def _absolute(_: Any, vector: Any) -> Any:
    """`absolute(vector)` is the absolute value in each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR])
        return builder.call(get_or_insert_function(builder.module, kind, f"llvm.fabs.v{LANES}f64"), arguments)

    return _VECTOR(_VECTOR), generate


def _popcount(_: Any, word: Any) -> Any:
    """`popcount(word)` is the number of bits that are set in one 64-bit word."""
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


def _lowest_bit(_: Any, word: Any) -> Any:
    """`lowest_bit(word)` is the position of the lowest bit that is set in one 64-bit word, or else 64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(types.uint64), generate


def _difference_size(_: Any, array: Any, one: Any, another: Any) -> Any:
    """`difference_size(words, one, another)` counts, in each lane, the bits of one row that another lacks."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        has, lacks = (
            builder.load(_row(context, builder, array, arguments[0], i), align=8) for i in arguments[1:]
        )
        count = get_or_insert_function(
            builder.module, ir.FunctionType(has.type, [has.type]), f"llvm.ctpop.v{LANES}i64"
        )
        bits = builder.call(count, [builder.and_(has, builder.not_(lacks))])
        return builder.sitofp(builder.trunc(bits, ir.VectorType(ir.IntType(32), LANES)), _LLVM_VECTOR)

    return _VECTOR(array, types.intp, types.intp), generate


def _define_operator(symbol: Any, instruction: str) -> None:
    """Make an arithmetic operator on two vectors compile to one LLVM instruction."""
    # Numba asks for the result's type, given those of the operands.
    type_callable(symbol)(lambda _: lambda a, b: _VECTOR if a == b == _VECTOR else None)
    lower_builtin(symbol, _VectorType, _VectorType)(
        lambda _, builder, __, pair: getattr(builder, instruction)(*pair)
    )


load, store, zero, positive = map(intrinsic, (_load, _store, _zero, _positive))
masked, splat, larger, absolute = map(intrinsic, (_masked, _splat, _larger, _absolute))
popcount, lowest_bit, difference_size = map(intrinsic, (_popcount, _lowest_bit, _difference_size))
_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
