"""Array types, and the one place where users' input becomes checked, read-only float64 arrays."""

import numbers
from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from svm_from_theory._limits import require_dense
from svm_from_theory.errors import InvalidInputError

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
# Points are a float64 matrix with one row each, or a 1-D array of anything else (strings, sets).
Points: TypeAlias = NDArray[Any]

EPS = float(np.finfo(np.float64).eps)
_LARGEST = float(np.finfo(np.float64).max)
# A computed sum is trusted to this share of the sum of its terms' sizes.
ROUNDING = 8 * EPS


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Lock an array that the caller owns. Sparse points cannot be written to in any case."""
    if isinstance(array, np.ndarray):
        array.flags.writeable = False
    return array


def as_floats(values: Any, name: str) -> NDArray[np.float64]:
    """A float64 copy of any shape. Integers are converted first, so they cannot overflow later."""
    if hasattr(values, "toarray"):
        require_dense(values.shape[0], values.shape[-1], f"{name} as a dense array", "Use fewer features.")
        values = values.toarray()
    if np.ma.is_masked(values):
        raise InvalidInputError(f"{name} has masked (missing) entries. Remove those rows or fill them in.")
    try:
        array = np.asarray(values)
    except ValueError:
        lengths = sorted({len(row) if hasattr(row, "__len__") else 1 for row in values})
        raise InvalidInputError(
            f"{name} is ragged: its rows have lengths {lengths[:5]}. Give every row the same length."
        ) from None
    if array.dtype.kind == "c":
        raise InvalidInputError(f"{name} holds complex numbers. Pass real and imaginary parts as features.")
    if array.dtype.kind not in "biuf":
        for item in array.flat:
            if not hasattr(item, "__float__") or isinstance(item, str | bytes | np.datetime64):
                shown = ascii(item.item() if isinstance(item, np.generic) else item)[:40]
                raise InvalidInputError(
                    f"{name} must hold numbers, but it contains {shown}. Convert it to numbers; "
                    "strings and sets as points need a kernel made for them."
                )
    try:
        return np.array(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidInputError(f"{name} cannot be read as float64 ({error}). Pass plain numbers.") from None


def require_finite(array: NDArray[np.float64], name: str) -> None:
    """Refuse NaN and infinity, naming the first one's position."""
    if np.isfinite(array).all():
        return
    where = tuple(int(i) for i in np.argwhere(~np.isfinite(array))[0])
    place = f"{name}[{', '.join(map(str, where))}]" if where else name
    if np.isnan(array[where]):
        raise InvalidInputError(f"{place} is NaN (a missing value). Remove it or fill it in.")
    raise InvalidInputError(f"{place} is infinite. Only finite values have a geometry: remove or clip it.")


def as_matrix(values: Any, name: str = "X") -> Matrix:
    """A finite, non-empty, read-only matrix with one row per point."""
    array = as_floats(values, name)
    if array.size == 0:
        raise InvalidInputError(
            f"{name} is empty (shape {array.shape}). Give at least one point and feature."
        )
    if array.ndim != 2:
        raise InvalidInputError(
            f"{name} must be 2-D, with one row per point, but its shape is {array.shape}. "
            "Write one point as [[x1, x2]] and points on a line as [[x1], [x2]]."
        )
    require_finite(array, name)
    return read_only(array)


def as_vector(values: Any, name: str, length: int | None = None) -> Vector:
    """A finite, read-only vector. A single row or column counts as one."""
    array = as_floats(values, name)
    if array.ndim == 2 and 1 in array.shape:
        array = array.ravel()
    if array.ndim != 1:
        raise InvalidInputError(f"{name} must be a flat list of numbers, but its shape is {array.shape}.")
    if length is not None and len(array) != length:
        raise InvalidInputError(f"{name} has {len(array)} entries, but {length} are needed. Check its shape.")
    require_finite(array, name)
    return read_only(array)


def as_number(value: Any, name: str, *, above: float | None = None, least: float | None = None) -> float:
    """One finite real number, optionally > `above` or ≥ `least`."""
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not _is_finite(value):
        raise InvalidInputError(f"{name} must be a finite number, but it is {ascii(value)[:40]}.")
    number = float(value)
    if above is not None and number <= above:
        raise InvalidInputError(f"{name} must be greater than {above:g}, but it is {number:g}.")
    if least is not None and number < least:
        raise InvalidInputError(f"{name} must be at least {least:g}, but it is {number:g}.")
    return number


def _is_finite(value: Any) -> bool:
    return bool(abs(value) <= _LARGEST)  # Unlike math.isfinite, this takes integers of any size.


def as_count(value: Any, name: str, least: int = 1) -> int:
    """One whole number, at least `least`."""
    number = as_number(value, name, least=least)
    if not number.is_integer():
        raise InvalidInputError(f"{name} must be a whole number, but it is {number:g}.")
    return int(value)


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """One of the `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InvalidInputError(f"{name} must be one of {', '.join(choices)}, but it is {ascii(value)[:40]}.")
    return value


def as_signed_labels(y: Any, length: int) -> Vector:
    """One label yᵢ ∈ {−1, +1} per point."""
    remedy = (
        "The constraint y * f(x) >= 1 uses the label as a sign. "
        "Convert with np.where(y == positive_class, 1, -1)."
    )
    try:
        numeric = as_floats(y, "y")
    except InvalidInputError:
        raise InvalidInputError(f"Labels must be -1 or +1, but y does not hold numbers. {remedy}") from None
    labels = as_vector(numeric, "y")
    if len(labels) != length:
        raise InvalidInputError(f"X has {length} points but y has {len(labels)} labels. Give one per point.")
    found = np.unique(labels).tolist()
    if not set(found) <= {-1, 1}:
        raise InvalidInputError(f"Labels must be -1 or +1, but y contains {found[:5]}. {remedy}")
    return labels


def sign(values: Vector) -> NDArray[np.int64]:
    """The classifier's sign, with sign 0 = +1."""
    return np.where(values >= 0, 1, -1)
