"""Sets of small integers as rows of packed bits.

Member `i` is bit `i % 64` of word `i // 64`, and the bits past the last member are zero.
"""

from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Bits: TypeAlias = NDArray[np.uint64]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float64]

TILE_WORDS, TILE_WIDTH = 2**16, 64  # the words in a tile of `transpose`, and the most in one of its rows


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
    """For each of `size` members, the set of rows that hold it. It works in tiles that fit in a cache."""
    result, words = empty(size, len(bits)), -(-size // 64)
    width = max(1, min(words, TILE_WIDTH))
    height = 64 * (TILE_WORDS // (64 * width))
    for top, left in product(range(0, len(bits), height), range(0, words, width)):
        part = bits[top : top + height, left : min(left + width, words)]
        tile = np.zeros((-(-len(part) // 64), 64, part.shape[1]), np.uint64)
        tile.reshape(-1, part.shape[1])[: len(part)] = part
        _transpose_squares(tile)
        columns = tile.transpose(2, 1, 0).reshape(-1, len(tile))[: size - 64 * left]
        result[64 * left : 64 * left + len(columns), top // 64 : top // 64 + len(tile)] = columns
    return result


def _transpose_squares(tile: Bits) -> None:
    """Transpose in place each square of 64 × 64 bits, `tile[i, :, j]`, by swapping ever smaller quarters."""
    for half in (32, 16, 8, 4, 2, 1):
        low_bits = (2**64 - 1) // (2**half + 1)  # the lower half of each run of 2 × `half` bits
        pairs = tile.reshape(-1, 2, half * tile.shape[2])
        upper, lower = pairs[:, 0], pairs[:, 1]
        swapped = ((upper >> half) ^ lower) & low_bits
        lower ^= swapped
        upper ^= swapped << half


def distinct(rows: NDArray[np.generic]) -> tuple[Indices, Indices]:
    """Number the distinct rows in order of appearance: (the first row of each kind, each row's kind)."""
    seen: dict[bytes, int] = {}
    width = rows.itemsize * rows.shape[1]
    whole = np.ascontiguousarray(rows).view(f"V{width}").ravel().tolist() if width else [b""] * len(rows)
    kinds = np.array([seen.setdefault(row, len(seen)) for row in whole], np.intp)
    return np.unique(kinds, return_index=True)[1], kinds
