"""The keywords that say how far values may differ."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, Literal, TypedDict

import numpy as np

from assay import _engine


class Limits(TypedDict, total=False):
    atol: float | None
    rtol: float | None
    scaled: float | None
    ulp: int | None
    rel_l2: float | None
    bits: bool
    forbid_nan: bool
    allow_type_change: bool
    outliers: int | str | None
    tolerance: Literal["dtype"] | None


_SWITCHES = ("bits", "forbid_nan", "allow_type_change")
_NO_LIMITS = _engine.limits()


def _checked(name: str, value: Any) -> Any:
    if name not in Limits.__optional_keys__:
        raise TypeError(f"{name} is no tolerance; the keywords are {', '.join(Limits.__annotations__)}")
    if name in _SWITCHES:
        if not isinstance(value, bool | np.bool_):
            raise TypeError(f"{name} must be True or False, but is {value!r}")
        return bool(value)
    if value is None:
        return None
    if name == "tolerance":
        if not isinstance(value, str) or value != "dtype":
            raise ValueError(
                f'tolerance takes only "dtype", and not {value!r}; for a number, use rtol or atol'
            )
        return value
    if name == "outliers":
        return str(value)
    if name == "ulp":
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise TypeError(f"ulp must be an integer, but is {value!r}")
        if not 0 <= int(value) < 2**63:
            raise ValueError(f"ulp must be from 0 to 2**63 - 1, but is {value}")
        return int(value)
    if isinstance(value, bool) or not isinstance(value, float | Real):
        raise TypeError(f"{name} must be one real number, but is {value!r}")
    return float(value)


def engine_limits(given: Mapping[str, object]) -> _engine.Limits:
    if not given:
        return _NO_LIMITS
    checked = {name: _checked(name, value) for name, value in given.items()}
    try:
        return _engine.limits(by_type=checked.pop("tolerance", None) is not None, **checked)
    except _engine.Error as error:
        raise ValueError(str(error)) from None
