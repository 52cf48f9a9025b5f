"""Printing that every command shares."""

import argparse
import dataclasses
import json
import math
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np


def say(message: str) -> None:
    """Print a remark on standard error, which keeps standard output for the result."""
    print(message, file=sys.stderr)


def jsonable(value: Any) -> Any:
    """Plain data for strict JSON, which has no infinity or NaN: they become "inf", "-inf" and null.

    >>> jsonable({"C": math.inf, "w": np.array([1.0, math.nan])})
    {'C': 'inf', 'w': [1.0, None]}
    """
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value))
        return {name: jsonable(getattr(value, name)) for name in names if not name.startswith("_")}
    return str(value)


def print_json(payload: Any) -> None:
    """Print one strict JSON document in ASCII."""
    print(json.dumps(jsonable(payload), indent=2, allow_nan=False))


def emit(args: argparse.Namespace, text: object, payload: Any) -> None:
    """Print a report: `payload` under --json, and otherwise `text`."""
    if getattr(args, "json", False):
        print_json(payload)
    else:
        print(text)
