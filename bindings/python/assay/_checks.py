"""Recording and verifying a running program, as ASSAY_MODE says."""

from __future__ import annotations

import operator
import sys
from typing import TYPE_CHECKING

from assay import _engine
from assay._layout import Layout
from assay._limits import Limits
from assay._runs import PROCESS, Call, source_of

if TYPE_CHECKING:
    from typing_extensions import Never, Unpack


def step_number(number: int) -> int:
    number = operator.index(number)
    if not -(2**63) <= number < 2**63:
        raise ValueError(f"step {number} does not fit 64 bits")
    return number


def check(
    name: str, values: object, *misplaced: Never, layout: Layout | None = None, **limits: Unpack[Limits]
) -> None:
    """Records or verifies an array, a number or a container of those, under `assay record` or `assay verify`.

    Otherwise it does nothing. A difference raises nothing, and is reported when the run ends.
    Flags and rules override the limits.
    """
    if _engine.checks_are_on():
        with PROCESS.guard():
            Call(_engine.Role.CHECK, source_of(sys._getframe().f_back), limits, layout, misplaced).make(
                PROCESS, name, values
            )


def step(number: int) -> None:
    """Ends the previous step and starts this one. Numbers must increase.

    Under `--fail-fast`, raises SystemExit after a step that failed.
    """
    if _engine.checks_are_on():
        with PROCESS.guard():
            status = _engine.step(step_number(number))
        if status != 0:
            raise SystemExit(status)


def finish() -> int:
    """Ends the last step and writes the reports. Returns 0, 1 if arrays differ, or 2 on an error.

    If the program does not call it, exiting does.
    """
    return _engine.finish()
