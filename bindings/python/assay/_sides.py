"""Describes the reference and the candidate to the engine, as two arrays or as two trees."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from assay import _arrays, _containers, _engine, _file_arrays, _labelled, _sparse
from assay._streams import Stream

# Stands for the side that lacks a key.
_ABSENT = object()
# However loose `rtol` is, a coordinate may move only by this share of the gaps between its values.
_SHARE_OF_GAP = 1e-3
# A lone value has no gaps, and may move only by the rounding of an f32.
_LONE_RTOL = 2.0**-22
_TIME_UNITS = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}


@dataclass
class Node:
    """As `_engine.Node`."""

    array: _engine.Array | None = None
    axes: Sequence[tuple[str, _engine.Array | None, str, str]] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    children: dict[str, Node] = field(default_factory=dict)
    label_rtol: float | None = None

    def for_engine(self) -> _engine.Node:
        children = {name: child.for_engine() for name, child in self.children.items()}
        return _engine.Node(self.array, list(self.axes), self.attributes, children, self.label_rtol)

    def has_arrays(self) -> bool:
        return self.array is not None or any(child.has_arrays() for child in self.children.values())


def is_group(value: object) -> bool:
    return (
        _containers.is_container(value)
        or _labelled.is_table(value)
        or _arrays.is_instance(value, "xarray", "DataTree")
    )


def _largest_rtol(coordinates: object, is_axis: bool) -> float:
    """Off an axis, as on a curved grid, two values may be close by chance, so the mean gap counts."""
    values = np.asarray(coordinates)
    values = np.unique(values[np.isfinite(values)]).astype(float) if values.dtype.kind == "f" else np.zeros(0)
    if len(values) < 2:
        return _LONE_RTOL
    gaps = np.diff(values)
    return _SHARE_OF_GAP * float((gaps.min() if is_axis else gaps.mean()) / abs(values).max())


def _keyed(value: Any) -> dict[str, tuple[object, object]]:
    """Each child's key and value, by its name."""
    if _arrays.is_instance(value, "xarray", "DataTree"):
        items = [("(dataset)", value.to_dataset()), *value.children.items()]
    else:
        items = _containers.items_of(value) if _containers.is_container(value) else []
    return {str(key) or "''": (key, item) for key, item in items}


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        raise TypeError(f"{path}: {error}") if path else error from None


class Sides:
    """Each method takes the reference and then the candidate, and returns them in that order."""

    def __init__(self) -> None:
        self._streams: list[Stream] = []

    def raise_what_reading_raised(self) -> None:
        for stream in self._streams:
            if stream.failure is not None:
                raise stream.failure

    def arrays(self, *values: Any) -> list[_engine.Array]:
        _file_arrays.refuse_unlike_enums(*values)
        if any(map(_sparse.is_large, values)):
            values = self._without_needless_zeros(*values)
        return [value if isinstance(value, _engine.Array) else self._array(value) for value in values]

    def nodes(self, *values: Any, path: str = "", depth: int = 0) -> list[Node]:
        _containers.check_depth(depth)
        are_labelled = all(_labelled.is_one_array(value) for value in values)
        with _naming(path):
            if are_labelled or all(map(_labelled.is_table, values)):
                return self._tables(*map(_labelled.table_of, values))
            if not any(is_group(value) or value is _ABSENT or _containers.text_of(value) for value in values):
                return [Node(array) for array in self.arrays(*values)]
            nodes = [self._lone_node(value) for value in values]
            children = [_keyed(value) for value in values]
        if all(isinstance(value, tuple) and hasattr(value, "_fields") for value in values):
            for node, value in zip(nodes, values, strict=True):
                node.attributes["fields"] = ", ".join(value._fields)
        for name in children[0] | children[1]:
            keys, items = zip(*(side.get(name, ("", _ABSENT)) for side in children), strict=True)
            pair = self.nodes(*items, path=f"{path}/{name}", depth=depth + 1)
            for node, value, key, item, child in zip(nodes, values, keys, items, pair, strict=True):
                if isinstance(value, Mapping) and not isinstance(key, str):
                    child.attributes["type of key"] = (
                        "int" if isinstance(key, np.integer) else type(key).__name__
                    )
                if item is not _ABSENT:
                    node.children[name] = child
        return nodes

    def _lone_node(self, value: Any) -> Node:
        """Without the children of a container."""
        if text := _containers.text_of(value):
            return Node(self._array(np.array(value if isinstance(value, str) else f"<{text}>")))
        if _labelled.is_table(value):
            return self._table(_labelled.table_of(value), _labelled.table_of(value))
        if value is _ABSENT or is_group(value):
            return Node(attributes={"container": "sequence" if isinstance(value, Sequence) else "mapping"})
        if _labelled.is_one_array(value):
            value = _labelled.table_of(value).variables[_labelled.VALUES].values
        return Node(self._array(_sparse.zeros_like(value) if _sparse.is_sparse(value) else value))

    def _array(self, value: Any) -> _engine.Array:
        if _sparse.is_sparse(value):
            value = _sparse.dense(value)
        array = _arrays.numpy_array(value)
        if array is not None:
            return _arrays.from_masked(array) if _arrays.hides_cells(array) else _arrays.from_numpy(array)
        if _arrays.has_dlpack(value):
            return _arrays.from_dlpack(value)
        self._streams.append(Stream(value))
        return self._streams[-1].engine_array()

    def _without_needless_zeros(self, *values: Any) -> tuple[Any, ...]:
        if len({tuple(getattr(value, "shape", ())) for value in values}) > 1:  # Then no value is read.
            return tuple(_sparse.zeros_like(value) if _sparse.is_sparse(value) else value for value in values)
        if not all(map(_sparse.is_sparse, values)):
            return values
        first, second = map(_sparse.entries_of, values)
        if first.shape != second.shape:
            return values
        positions = np.union1d(np.union1d(first.positions, second.positions), [0])
        spread = (self._array(_sparse.spread_over(entries, positions)) for entries in (first, second))
        return tuple(_engine.sparse(array, positions, first.shape) for array in spread)

    def _axis(self, name: str, coordinate: _labelled.Variable) -> tuple[str, _engine.Array, str, str]:
        values, meaning = np.asarray(coordinate.values), coordinate.meaning
        if values.dtype.kind == "M":
            unit = np.datetime_data(values.dtype)[0]
            unit = unit if unit in _TIME_UNITS else "s"
            values = values.astype(f"M8[{unit}]").view("i8")
            meaning = {"units": f"{_TIME_UNITS[unit]} since 1970-01-01", "calendar": "proleptic_gregorian"}
        elif values.dtype.kind in "mb":
            values = values.astype("m8[ns]" if values.dtype.kind == "m" else "i8").view("i8")
        return name, self._array(values), meaning.get("units", ""), meaning.get("calendar", "")

    def _tables(self, first: _labelled.Table, second: _labelled.Table) -> list[Node]:
        return [self._table(first, second), self._table(second, first)]

    def _table(self, table: _labelled.Table, other: _labelled.Table) -> Node:
        axes = {
            name: self._axis(name, item)
            for name, item in table.coordinates.items()
            if item.dimensions == (name,)
        }

        def node_of(name: str, variable: _labelled.Variable, is_coordinate: bool) -> Node:
            partner = (other.variables | other.coordinates).get(name, variable)
            # Many programs drop attributes, so one counts only if both sides have it.
            attributes = {key: text for key, text in variable.meaning.items() if key in partner.meaning}
            attributes["dimensions"] = ", ".join(sorted(variable.dimensions)) or "none"
            rtol = _largest_rtol(variable.values, name in axes) if is_coordinate else None
            named = [axes.get(dimension, (dimension, None, "", "")) for dimension in variable.dimensions]
            return Node(self._array(variable.values), named, attributes, label_rtol=rtol)

        variables = {name: node_of(name, item, False) for name, item in table.variables.items()}
        coordinates = {name: node_of(name, item, True) for name, item in table.coordinates.items()}
        if not table.is_one_array:
            return Node(children=variables | coordinates)
        if not (table.coordinates or other.coordinates):
            return variables[_labelled.VALUES]
        return Node(children=variables | {"coords": Node(children=coordinates)})
