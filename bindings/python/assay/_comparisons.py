"""Comparing two arrays or containers, or two files."""

from __future__ import annotations

import operator
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from assay import _engine, _labelled
from assay._limits import Limits, engine_limits
from assay._report import Report, raise_unless_same
from assay._runs import checked_name
from assay._sides import Node, Sides, is_group

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _compared(
    reference: object,
    candidate: object,
    name: str | None,
    align: bool,
    limits: Mapping[str, object],
    with_pictures: bool,
) -> _engine.Report:
    name = "" if name is None else checked_name(name)
    checked, sides, values = engine_limits(limits), Sides(), (reference, candidate)
    if all(map(is_group, values)) or all(map(_labelled.is_one_array, values)):
        nodes = sides.nodes(*values, path=name)
        if not any(node.has_arrays() for node in nodes):
            raise _engine.Error("nothing to compare: the reference and the candidate hold no arrays")
        first, second = ((Node(children={name: node}) if name else node).for_engine() for node in nodes)
        report = _engine.compare_nodes(first, second, checked, bool(align), with_pictures)
    elif align:
        raise TypeError("align=True needs labels on both sides, as a DataArray or a DataFrame has")
    else:
        first_array, second_array = sides.arrays(*values)
        report = _engine.compare(first_array, second_array, checked, name, with_pictures)
    sides.raise_what_reading_raised()
    if report.verdict == "same" and report.bytes_compared == 0:
        report.warn("both arrays are empty, so no value was compared")
    return report


def assert_close(
    candidate: object,
    reference: object,
    *,
    name: str | None = None,
    align: bool = False,
    **limits: Unpack[Limits],
) -> None:
    """Raises AssertionError, with the report's text, unless the two are the same within the tolerance.

    They are arrays, labelled arrays, or mappings, sequences and dataclasses of those. The order is NumPy's:
    the reference comes second. With no tolerance, values must be equal. Shapes and dtypes must be equal too:
    nothing broadcasts. `name` is what the report calls them, and `align` matches cells by their labels.
    """
    __tracebackhide__ = True
    report = _compared(reference, candidate, name, align, limits, with_pictures=False)
    raise_unless_same(report)
    for warning in report.warnings:
        warnings.warn(warning, stacklevel=2)


def compare(
    reference: object,
    candidate: object,
    *,
    name: str | None = None,
    align: bool = False,
    **limits: Unpack[Limits],
) -> Report:
    """As `assert_close`, but returns the report. As on the command line, the reference comes first."""
    return Report(_compared(reference, candidate, name, align, limits, with_pictures=True))


def _word(text: str | os.PathLike[str]) -> bytes:
    word = os.fsencode(text)
    if not word or b"\0" in word:
        raise ValueError(f"a path, glob or profile cannot be empty or hold a null character: {text!r}")
    return word


def _globs(globs: str | Iterable[str]) -> list[bytes]:
    return [_word(glob) for glob in ([globs] if isinstance(globs, str) else globs)]


def _count(name: str, value: int | None, least: int, most: int) -> int:
    if value is not None and not least <= operator.index(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, but is {value}")
    return 0 if value is None else operator.index(value)


def diff(
    reference: str | os.PathLike[str],
    candidate: str | os.PathLike[str],
    *,
    only: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    ignore_attr: str | Iterable[str] = (),
    rules: str | os.PathLike[str] | None = None,
    profile: str | None = None,
    threads: int | None = None,
    memory: int | None = None,
    explain: bool = True,
    align: bool = False,
    overlap: bool = False,
    merge: bool = False,
    attrs: Literal["all", "units", "none"] | None = None,
    ignore_lines: str | Iterable[str] = (),
    mesh: bool = False,
    mesh_tolerance: float | None = None,
    **limits: Unpack[Limits],
) -> Report:
    """Compares two files or folders as `assay diff` does; "FILE:/path" picks one array or group.

    `memory` is in bytes. Input that cannot be read gives a report whose verdict is "error".
    """
    return Report(
        _engine.diff(
            _word(reference),
            _word(candidate),
            engine_limits(limits),
            _globs(only),
            _globs(ignore),
            _globs(ignore_attr),
            b"" if rules is None else _word(rules),
            b"" if profile is None else _word(profile),
            _count("threads", threads, 1, 1024),
            _count("memory", memory, 1 << 20, 1 << 62),
            explain,
            align,
            overlap,
            merge,
            b"" if attrs is None else _word(attrs),
            _globs(ignore_lines),
            mesh,
            [] if mesh_tolerance is None else [mesh_tolerance],
        )
    )
