"""Scopes, inputs, outputs and replay, which test a program one kernel at a time."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from assay import _arrays, _engine
from assay._checks import engine_check, failing_the_run, source_of
from assay._layout import Layout
from assay._limits import Limits
from assay._writable import target_for

if TYPE_CHECKING:
    from typing_extensions import Never, Unpack

Values = TypeVar("Values")

# In the order of assay::ElementType.
_DTYPES = "bool i1 i2 i4 i8 u1 u2 u4 u8 f2 bfloat16 f4 f8 longdouble c8 c16 clongdouble"


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"the name of a scope or an array is a str, and this is a {_arrays.type_name(name)}")
    return name


class scope:
    """`with assay.scope(name):` names one call of a kernel. Checks inside it take its name in their paths."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        if _engine.checks_are_on():
            with failing_the_run():
                _engine.scope_begin(checked_name(self._name), *source_of(sys._getframe().f_back))

    def __exit__(self, *exception: object) -> None:
        if _engine.checks_are_on():
            _engine.scope_end()


def _checked(
    role: _engine.Role,
    name: str,
    values: Values,
    misplaced: tuple[object, ...],
    layout: Layout | None,
    limits: Mapping[str, object],
    caller: FrameType | None,
) -> Values:
    with failing_the_run():
        target = target_for(values, _engine.overwrites())
        with engine_check(name, target.memory, misplaced, limits, caller, layout, role) as made:
            _engine.check(made)
        result: Values = target.result()
        return result


def input(
    name: str, values: Values, *misplaced: Never, layout: Layout | None = None, **limits: Unpack[Limits]
) -> Values:
    """Checks what a kernel is about to read, and returns the values to go on with.

    Under `assay verify --resync` and `assay replay` those are the golden's: a writable array is overwritten
    in place, and for any other a new one is made. Otherwise `values` is returned untouched.
    """
    if not _engine.checks_are_on():
        return values
    return _checked(_engine.Role.INPUT, name, values, misplaced, layout, limits, sys._getframe().f_back)


def output(
    name: str, values: Values, *misplaced: Never, layout: Layout | None = None, **limits: Unpack[Limits]
) -> Values:
    """Checks what a kernel has written, and returns the values to go on with, as `input` does."""
    if not _engine.checks_are_on():
        return values
    return _checked(_engine.Role.OUTPUT, name, values, misplaced, layout, limits, sys._getframe().f_back)


def replay_next(path: str) -> bool:
    """Moves to the next recorded call of the scope and sets the step, or returns False after the last call.

    Outside `assay replay` it returns False and fails the run.
    """
    with failing_the_run():
        return _engine.replay_next(checked_name(path))


def _not_described(path: str) -> _engine.Error:
    return _engine.Error(f"the recorded array {path!r} cannot be described; the run's report says why")


def recorded_shape(path: str) -> tuple[int, ...]:
    """The global shape of an array of the current call, or of the first call before `replay_next`."""
    with failing_the_run():
        shape = _engine.recorded_shape(checked_name(path))
    if shape is None:
        raise _not_described(path)
    return tuple(shape)


def recorded_type(path: str) -> np.dtype[Any]:
    """The dtype of such an array. For bfloat16, the program must have imported ml_dtypes."""
    with failing_the_run():
        number = _engine.recorded_type(checked_name(path))
        if number is not None:
            return np.dtype(_DTYPES.split()[number])
    raise _not_described(path)
