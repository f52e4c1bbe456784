"""Scopes, inputs, outputs and replay, which test a program one kernel at a time."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from assay import _engine
from assay._layout import Layout
from assay._limits import Limits
from assay._runs import PROCESS, Call, checked_name, source_of

if TYPE_CHECKING:
    from typing_extensions import Never, Unpack

Values = TypeVar("Values")

# In the order of assay::ElementType.
_DTYPES = "bool i1 i2 i4 i8 u1 u2 u4 u8 f2 bfloat16 f4 f8 longdouble c8 c16 clongdouble"


class scope:
    """`with assay.scope(name):` names one call of a kernel. Checks inside it take its name in their paths."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        if _engine.checks_are_on():
            with PROCESS.guard():
                _engine.scope_begin(checked_name(self._name), *source_of(sys._getframe().f_back), "", "")

    def __exit__(self, *exception: object) -> None:
        if _engine.checks_are_on():
            _engine.scope_end()


def _checked(call: Call, name: str, values: Values) -> Values:
    with PROCESS.guard():
        result: Values = call.make(PROCESS, name, values)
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
    return _checked(
        Call(_engine.Role.INPUT, source_of(sys._getframe().f_back), limits, layout, misplaced), name, values
    )


def output(
    name: str, values: Values, *misplaced: Never, layout: Layout | None = None, **limits: Unpack[Limits]
) -> Values:
    """Checks what a kernel has written, and returns the values to go on with, as `input` does."""
    if not _engine.checks_are_on():
        return values
    return _checked(
        Call(_engine.Role.OUTPUT, source_of(sys._getframe().f_back), limits, layout, misplaced), name, values
    )


def replay_next(path: str) -> bool:
    """Moves to the next recorded call of the scope and sets the step, or returns False after the last call.

    Outside `assay replay` it returns False and fails the run.
    """
    with PROCESS.guard():
        return _engine.replay_next(checked_name(path))


def _not_described(path: str) -> _engine.Error:
    return _engine.Error(f"the recorded array {path!r} cannot be described; the run's report says why")


def recorded_shape(path: str) -> tuple[int, ...]:
    """The global shape of an array of the current call, or of the first call before `replay_next`."""
    with PROCESS.guard():
        shape = _engine.recorded_shape(checked_name(path))
    if shape is None:
        raise _not_described(path)
    return tuple(shape)


def recorded_type(path: str) -> np.dtype[Any]:
    """The dtype of such an array. For bfloat16, the program must have imported ml_dtypes."""
    with PROCESS.guard():
        number = _engine.recorded_type(checked_name(path))
        if number is not None:
            return np.dtype(_DTYPES.split()[number])
    raise _not_described(path)
