"""xarray's and pandas's objects, as variables with named dimensions and coordinates."""

from __future__ import annotations

import datetime
import decimal
from dataclasses import dataclass, field
from numbers import Number
from typing import Any

import numpy as np

from assay import _arrays

# What the values of a DataArray or a Series, and the rows of a DataFrame, are called in reports.
VALUES, INDEX = "array", "(index)"
_LABELS = (type(None), Number, decimal.Decimal, np.generic, datetime.date, datetime.time, datetime.timedelta)


@dataclass(frozen=True)
class Variable:
    dimensions: tuple[str, ...]
    values: Any
    meaning: dict[str, str] = field(default_factory=dict)
    """Its units, calendar or time zone."""


@dataclass(frozen=True)
class Table:
    variables: dict[str, Variable]
    coordinates: dict[str, Variable]
    is_one_array: bool


def is_one_array(value: object) -> bool:
    return _arrays.is_instance(value, "xarray", "DataArray", "Variable") or _arrays.is_instance(
        value, "pandas", "Series"
    )


def is_table(value: object) -> bool:
    return _arrays.is_instance(value, "xarray", "Dataset") or _arrays.is_instance(
        value, "pandas", "DataFrame"
    )


def _label(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return repr(tuple(map(_label, value)))
    if _arrays.is_instance(value, "pandas.api.typing", "NAType") or (
        isinstance(value, float) and value != value
    ):
        value = None
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    is_known = _arrays.is_instance(value, "pandas", "Period", "Interval") or _arrays.is_instance(
        value, "cftime", "datetime"
    )
    if not (is_known or isinstance(value, _LABELS)):
        raise TypeError(f"a {_arrays.type_name(value)} is no number, date or label")
    return f"<{value!r}>"


def _plain(values: Any) -> Any:
    """Python objects become text, which is compared exactly."""
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind not in "OT":
        return values
    if hasattr(dtype, "units"):
        raise _arrays.hidden_meaning(values)
    if getattr(dtype, "tz", None) is not None:
        return np.asarray(values, f"M8[{dtype.unit}]")
    numbers = getattr(dtype, "numpy_dtype", None)
    if numbers is not None and numbers.kind in "iuf" and hasattr(values, "isna"):
        return np.ma.MaskedArray(values.to_numpy(numbers, na_value=0), np.asarray(values.isna()))
    array = np.asarray(values)
    if array.dtype.kind not in "OT":
        return array
    return np.array([_label(item) for item in array.ravel()], str).reshape(array.shape)


def _from_xarray(variable: Any) -> Variable:
    meaning = {name: str(variable.attrs[name]) for name in ("units", "calendar") if name in variable.attrs}
    return Variable(tuple(map(str, variable.dims)), _plain(variable), meaning)


def _from_pandas(column: Any) -> Variable:
    zone = getattr(column.dtype, "tz", None)
    values = column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
    return Variable((INDEX,), _plain(values), {"time zone": str(zone)} if column.dtype.kind == "M" else {})


def table_of(value: Any) -> Table:
    if _arrays.is_instance(value, "pandas", "Series", "DataFrame"):
        columns = [(VALUES, value)] if is_one_array(value) else list(value.items())
        variables = [(name, _from_pandas(column)) for name, column in columns]
        coordinates = [(INDEX, _from_pandas(value.index))]
    else:
        arrays = {VALUES: value} if is_one_array(value) else value.data_vars
        variables = [
            (name, _from_xarray(getattr(array, "variable", array))) for name, array in arrays.items()
        ]
        coordinates = [
            (name, _from_xarray(array.variable)) for name, array in getattr(value, "coords", {}).items()
        ]
    names = [str(name) for name, _ in coordinates + ([] if is_one_array(value) else variables)]
    if len(set(names)) < len(names):
        raise TypeError(f"this {_arrays.type_name(value)} has two columns or variables of one name")
    return Table(
        {str(name): item for name, item in variables},
        {str(name): item for name, item in coordinates},
        is_one_array(value),
    )
