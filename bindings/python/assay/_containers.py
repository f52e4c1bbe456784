"""Mappings, sequences and dataclasses, and the values beside their arrays."""

from __future__ import annotations

import copy
import dataclasses
import datetime
import enum
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from assay import _arrays, _sparse

MAX_DEPTH = 200
_SETTINGS = (type(None), enum.Enum, os.PathLike, datetime.date, datetime.timedelta)


def is_container(value: object) -> bool:
    if isinstance(value, np.ndarray | str | bytes | bytearray | memoryview):
        return False
    if isinstance(value, Mapping):
        return not (_sparse.is_sparse(value) or _arrays.is_instance(value, "xarray", "Dataset", "DataTree"))
    if isinstance(value, Sequence):
        return _arrays.numpy_array(value) is None
    # A class of arrays may be a dataclass too.
    is_array = _arrays.has_dlpack(value) or all(
        hasattr(value, name) for name in ("shape", "dtype", "__getitem__")
    )
    return dataclasses.is_dataclass(value) and not isinstance(value, type) and not is_array


def items_of(container: Any) -> list[tuple[Any, Any]]:
    if isinstance(container, Mapping):
        items = list(container.items())
        if len({str(key) for key, _ in items}) < len(items):
            raise TypeError(
                f"two keys of this {_arrays.type_name(container)} are spelt alike, and so have one path"
            )
        return items
    if isinstance(container, Sequence):
        return list(enumerate(container))
    return [(field.name, getattr(container, field.name)) for field in dataclasses.fields(container)]


def text_of(value: object) -> str | None:
    """For what a checkpoint holds beside its arrays, and is compared exactly. None for anything else."""
    if isinstance(value, str):
        return repr(str(value))
    is_huge = isinstance(value, int) and not -(2**63) <= value < 2**64
    if is_huge or isinstance(value, _SETTINGS) or _arrays.is_instance(value, "torch", "dtype", "device"):
        return repr(os.fspath(value) if isinstance(value, os.PathLike) else value)
    return None


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(f"the container holds itself, or is nested deeper than the limit of {MAX_DEPTH}")


def _rebuilt(container: Any, items: list[tuple[Any, Any]], in_place: bool) -> Any:
    if isinstance(container, tuple):
        values = [value for _, value in items]
        return container._make(values) if hasattr(container, "_make") else type(container)(values)
    if not hasattr(container, "__setitem__") and isinstance(container, Mapping | Sequence):
        return dict(items) if isinstance(container, Mapping) else [value for _, value in items]
    result = container if in_place else copy.copy(container)
    for key, value in items:
        if isinstance(container, Mapping | Sequence):
            result[key] = value
        else:
            object.__setattr__(result, key, value)  # The dataclass may be frozen.
    return result


def mapped(
    value: Any, function: Callable[[str, Any], Any], path: str = "", in_place: bool = False, depth: int = 0
) -> Any:
    """Replaces each leaf with `function(path, leaf)`. A container stays as it is if its leaves do."""
    if not is_container(value):
        return function(path, value)
    check_depth(depth)
    items = items_of(value)
    new = [
        (key, mapped(item, function, f"{path}/{key}" if path else str(key), in_place, depth + 1))
        for key, item in items
    ]
    if all(after is before for (_, after), (_, before) in zip(new, items, strict=True)):
        return value
    return _rebuilt(value, new, in_place)


def leaves_of(value: object, path: str = "") -> list[tuple[str, Any]]:
    leaves = []

    def note(name: str, leaf: object) -> object:
        leaves.append((name, leaf))
        return leaf

    mapped(value, note, path)
    return leaves
