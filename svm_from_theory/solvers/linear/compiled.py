"""`coordinates.sweep` for numba. Importing this imports numba, so only large problems do."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, overload

from svm_from_theory.solvers.linear import coordinates

# Sums may be reordered, which lets them run as vector code. Unsigned indices spare a test of their sign.
_OPTIONS = {"fastmath": {"reassoc", "contract"}, "forceinline": True}


@overload(coordinates.dot, jit_options=_OPTIONS, strict=False)
def _dot(columns: Any, *others: Any) -> Any:
    is_dense = isinstance(columns, types.NoneType)

    def dense(columns: Any, values: Any, start: int, stop: int, w: Any) -> float:
        total, row = 0.0, values[start:stop]
        for j in range(len(row)):
            total += row[j] * w[j]
        return total

    def sparse(columns: Any, values: Any, start: int, stop: int, w: Any) -> float:
        total = 0.0
        for k in range(np.uintp(start), np.uintp(stop)):
            total += values[k] * w[np.uintp(columns[k])]
        return total

    return dense if is_dense else sparse


@overload(coordinates.add, jit_options=_OPTIONS, strict=False)
def _add(columns: Any, *others: Any) -> Any:
    def dense(columns: Any, values: Any, start: int, stop: int, w: Any, factor: float) -> None:
        row = values[start:stop]
        for j in range(len(row)):
            w[j] += factor * row[j]

    def sparse(columns: Any, values: Any, start: int, stop: int, w: Any, factor: float) -> None:
        for k in range(np.uintp(start), np.uintp(stop)):
            w[np.uintp(columns[k])] += factor * values[k]

    return dense if isinstance(columns, types.NoneType) else sparse


@intrinsic
def _prefetch(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(prefetch, [builder.inttoptr(arguments[0], pointer), number(0), number(3), number(1)])

    return types.void(types.intp), generate


@overload(coordinates.announce, jit_options=_OPTIONS, strict=False)
def _announce(array: Any, *others: Any) -> Any:
    def hint(array: Any, start: int, lines: int) -> None:
        for line in range(lines):  # It is harmless past the array's end.
            _prefetch(np.intp(array.ctypes.data) + array.strides[0] * np.intp(start) + 64 * line)

    return (lambda array, start, lines: None) if isinstance(array, types.NoneType) else hint


@njit(cache=True, nogil=True)
def without_own_features(starts: Any, columns: Any, values: Any, width: int) -> Any:
    """The rows with only the features that they share, renumbered, and the ‖x‖² of each row's others.

    A feature that one point has to itself adds to that point's diagonal entry of K and to no other, as a
    ridge does. Most features of a text are such, and without them w fits in the processor's cache.
    """
    seen, number, shared = np.zeros(width, np.uint8), np.empty(width, columns.dtype), 0
    for j in columns:
        seen[np.uintp(j)] = min(seen[np.uintp(j)] + 1, 2)
    for j in range(width):
        number[j] = shared if seen[j] > 1 else -1
        shared += seen[j] > 1
    new_starts, new_columns, new_values = np.zeros_like(starts), np.empty_like(columns), np.empty_like(values)
    own, kept = np.zeros(len(starts) - 1), np.uintp(0)
    for i in range(len(own)):
        total = 0.0
        for k in range(np.uintp(starts[i]), np.uintp(starts[i + 1])):  # No branch: it would be a coin toss.
            j, value = number[np.uintp(columns[k])], values[k]
            new_columns[kept], new_values[kept] = j, value
            kept += np.uintp(j >= 0)
            total += value * value * (j < 0)
        new_starts[i + 1], own[i] = kept, total
    return new_starts, new_columns[:kept], new_values[:kept], max(shared, 1), own


sweep = njit(cache=True, nogil=True, error_model="numpy")(coordinates.sweep)
