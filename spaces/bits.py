"""Sets of small integers as rows of packed bits.

Member `i` is bit `i % 64` of word `i // 64`, and the bits past the last member are zero.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Bits: TypeAlias = NDArray[np.uint64]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float64]


def empty(rows: int, size: int) -> Bits:
    """An array of `rows` empty sets, with room for `size` members each."""
    return np.zeros((rows, -(-size // 64)), np.uint64)


def pack(mask: Mask) -> Bits:
    """Pack the last axis of a Boolean array into 64-bit words.

    >>> unpack(pack(np.array([True, False, True])), 3).tolist()
    [True, False, True]
    """
    packed = np.packbits(mask, axis=-1, bitorder="little")
    words = np.zeros((*mask.shape[:-1], -(-mask.shape[-1] // 64) * 8), np.uint8)
    words[..., : packed.shape[-1]] = packed
    return words.view(np.uint64)


def unpack(bits: Bits, size: int) -> Mask:
    """Unpack the last axis to `size` Booleans."""
    octets = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little").view(np.bool_)


def transpose(bits: Bits, size: int) -> Bits:
    """For each of `size` members, the set of rows that hold it. Works in strips to stay small."""
    result = empty(size, len(bits))
    strip = 64 * max(1, 2**16 // size)
    for first in range(0, len(bits), strip):
        block = pack(np.ascontiguousarray(unpack(bits[first : first + strip], size).T))
        result[:, first // 64 : first // 64 + block.shape[1]] = block
    return result


def distinct(rows: NDArray[np.generic]) -> tuple[Indices, Indices]:
    """Number the distinct rows in order of appearance: (the first row of each kind, each row's kind)."""
    seen: dict[bytes, int] = {}
    width = rows.itemsize * rows.shape[1]
    whole = np.ascontiguousarray(rows).view(f"V{width}").ravel().tolist() if width else [b""] * len(rows)
    kinds = np.array([seen.setdefault(row, len(seen)) for row in whole], np.intp)
    return np.unique(kinds, return_index=True)[1], kinds
