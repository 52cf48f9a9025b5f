"""Points that are not rows of numbers: strings, sets and sequences, as immutable values."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from svm_from_theory._arrays import Points, as_matrix, read_only
from svm_from_theory.errors import InvalidInputError, TooLargeError

# How deep the sets or lists within one point may be nested.
MAX_POINT_DEPTH = 20


def object_array(items: Sequence[Any]) -> Points:
    """A read-only 1-D array of the items, which numpy does not look into."""
    return read_only(np.fromiter(items, dtype=object, count=len(items)))


def require_shallow_point(depth: int) -> None:
    """Refuse a point that is nested past the limit."""
    if depth > MAX_POINT_DEPTH:
        raise TooLargeError(f"A point holds lists or sets nested over {MAX_POINT_DEPTH} deep. Flatten it.")


def frozen(item: Any, name: str, depth: int = 0) -> Any:
    """The same value with tuples for lists and arrays, frozensets for sets, and Python's own numbers."""
    require_shallow_point(depth)
    if isinstance(item, np.ndarray | np.generic):
        item = item.tolist()
    if isinstance(item, Set | list | tuple | range):
        members = [frozen(member, name, depth + 1) for member in item]
        return frozenset(members) if isinstance(item, Set) else tuple(members)
    if item is None or (isinstance(item, float) and not math.isfinite(item)):
        raise InvalidInputError(f"{name} holds {item}, a missing or infinite value. Remove it or fill it in.")
    return item


def listed(X: Any, name: str) -> list[Any]:
    """The points of X, one by one. A lone string or set is one point."""
    if isinstance(X, str | Set):
        return [X]
    if hasattr(X, "to_numpy"):  # Iterating over a DataFrame would give its column names.
        X = X.to_numpy()
    if isinstance(X, Mapping | bytes) or not np.iterable(X):
        raise InvalidInputError(f"{name} must be a list of points, but it is {ascii(X)[:40]}.")
    items = list(X)
    if not items:
        raise InvalidInputError(f"{name} is empty. Give at least one point.")
    # A table with one column of strings or sets has one point in each row.
    is_column = isinstance(X, np.ndarray) and X.shape[1:] == (1,) and isinstance(X[0, 0], str | Set)
    return [row[0] for row in items] if is_column else items


def as_any_points(X: Any, name: str) -> Points:
    """Numbers become a float64 matrix (a flat list is points on a line). Other points stay as they are."""
    if hasattr(X, "toarray") or (isinstance(X, np.ndarray) and X.dtype.kind in "biufc" and X.ndim == 2):
        return as_matrix(X, name)
    items = [frozen(item, f"{name}[{i}]") for i, item in enumerate(listed(X, name))]
    # Sequences that were found to be ragged stay sequences, even when a few of equal length are picked out.
    is_prepared = isinstance(X, np.ndarray) and X.dtype == object and X.ndim == 1 and type(X[0]) is tuple
    if _are_numbers(items):
        return as_matrix([[item] for item in items], name)
    is_table = all(isinstance(item, tuple) and len(item) == len(items[0]) > 0 for item in items)
    if is_table and not is_prepared and all(map(_are_numbers, items)):
        return as_matrix(items, name)
    return object_array(items)


def _are_numbers(items: Iterable[Any]) -> bool:
    return all(hasattr(item, "__float__") for item in items)
