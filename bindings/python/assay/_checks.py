"""Recording and verifying a running program, as ASSAY_MODE says."""

from __future__ import annotations

import operator
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import FrameType
from typing import TYPE_CHECKING

import numpy as np

from assay import _arrays, _engine
from assay._layout import WHOLE_ARRAY, Layout, engine_layout
from assay._limits import Limits, engine_limits
from assay._streams import Stream

if TYPE_CHECKING:
    from typing_extensions import Never, Unpack

_FIRST_PROCESS = os.getpid()
IN_WORKER = "a forked or spawned worker cannot make checks; return its arrays to the main process"


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def source_of(caller: FrameType | None) -> tuple[str, int]:
    return ("", 0) if caller is None else (_storable(caller.f_code.co_filename), caller.f_lineno)


@contextmanager
def engine_check(
    name: str,
    values: object,
    misplaced: tuple[object, ...],
    limits: Mapping[str, object],
    caller: FrameType | None,
    layout: Layout | None = None,
    role: _engine.Role = _engine.Role.CHECK,
) -> Iterator[_engine.Check]:
    """The check points into memory that lasts as long as the context."""
    if not isinstance(name, str):
        raise TypeError(
            f"a check takes a name and then the values, but its name is a {_arrays.type_name(name)}"
        )
    if misplaced:
        raise TypeError("a check takes its layout and its limits by name, as in rtol=1e-12")
    checked_limits = engine_limits(limits)
    kept = None
    array = _arrays.numpy_array(values)
    if array is None and _arrays.has_dlpack(values):
        engine_array = _arrays.from_dlpack(values)
    else:
        array = Stream(values).spooled() if array is None else array
        if array.dtype.kind not in "biufc" and array.dtype.name != "bfloat16":
            raise TypeError(f"a check takes numbers or booleans, and these are {array.dtype}")
        if layout is not None and not array.dtype.isnative:
            array = array.astype(array.dtype.newbyteorder())
        engine_array = _arrays.from_numpy(array)
        if _arrays.hides_cells(array):
            kept = np.logical_not(_arrays.mask_of(array), out=np.empty(array.shape, bool))
        if array.size == 0 and layout is None:
            warnings.warn(
                f"the check {name!r} has no value to compare: it is empty",
                stacklevel=4 if role is _engine.Role.CHECK else 5,
            )
    placed = engine_layout(WHOLE_ARRAY if layout is None else layout, tuple(engine_array.shape), kept)
    yield _engine.Check(name, *source_of(caller), engine_array, placed, layout is None, checked_limits, role)


def step_number(number: int) -> int:
    number = operator.index(number)
    if not -(2**63) <= number < 2**63:
        raise ValueError(f"step {number} does not fit 64 bits")
    return number


def _is_worker() -> bool:
    """A spawned worker would start a run of its own, and a pool never looks at its exit status."""
    multiprocessing = sys.modules.get("multiprocessing")
    return os.getpid() != _FIRST_PROCESS or bool(multiprocessing and multiprocessing.parent_process())


@contextmanager
def failing_the_run() -> Iterator[None]:
    """What is raised also fails the run, so that catching it cannot hide an array that was not checked."""
    try:
        if _is_worker():
            raise _engine.Error(IN_WORKER)
        yield
    except BaseException as error:
        _engine.fail_run(_storable(f"{type(error).__name__}: {error}"))
        raise


def check(
    name: str, values: object, *misplaced: Never, layout: Layout | None = None, **limits: Unpack[Limits]
) -> None:
    """Records or verifies an array or a number under `assay record` or `assay verify`. Else does nothing.

    A difference raises nothing: it is reported when the run ends. Flags and rules override the limits.
    """
    if _engine.checks_are_on():
        with (
            failing_the_run(),
            engine_check(name, values, misplaced, limits, sys._getframe().f_back, layout) as made,
        ):
            _engine.check(made)


def step(number: int) -> None:
    """Ends the previous step and starts this one. Numbers must increase.

    Under `--fail-fast`, raises SystemExit after a step that failed.
    """
    if _engine.checks_are_on():
        with failing_the_run():
            status = _engine.step(step_number(number))
        if status != 0:
            raise SystemExit(status)


def finish() -> int:
    """Ends the last step and writes the reports. Returns 0, 1 if arrays differ, or 2 on an error.

    If the program does not call it, exiting does.
    """
    return _engine.finish()
