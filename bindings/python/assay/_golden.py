"""One test's checks and its golden."""

from __future__ import annotations

import mmap
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from assay import _engine
from assay._checks import step_number
from assay._layout import Layout
from assay._limits import Limits
from assay._report import raise_unless_same
from assay._runs import IN_WORKER, Call, checked_name, source_of
from assay._scopes import Values

if TYPE_CHECKING:
    from typing_extensions import Never, Unpack


class Golden:
    """The type of pytest's `golden` fixture."""

    def __init__(
        self, golden: Path, fingerprint: Path, recording: bool, as_fingerprint: bool, resync: bool = False, /
    ) -> None:
        self._paths = golden, fingerprint
        self._recording = recording
        self._as_fingerprint = as_fingerprint
        self._resync = resync
        self._lock = threading.Lock()
        self._process = os.getpid()
        # Forked processes share this byte, since nobody may see what they raise.
        self._is_used_in_fork = mmap.mmap(-1, 1)
        self._run: _engine.Run | None = None
        self._failure: BaseException | None = None
        self._is_over = False
        self._is_used_late = False
        self._has_passed = False

    def check(
        self,
        name: str,
        values: object,
        *misplaced: Never,
        layout: Layout | None = None,
        **limits: Unpack[Limits],
    ) -> None:
        """Raises AssertionError if they differ from the golden's. Catching it does not save the test.

        Under `--assay-resync`, a difference is raised only when the test ends.
        """
        __tracebackhide__ = True
        self._checked(
            Call(_engine.Role.CHECK, source_of(sys._getframe().f_back), limits, layout, misplaced),
            name,
            values,
        )

    def scope(self, name: str) -> AbstractContextManager[None]:
        """As `assay.scope`."""
        return self._scope(name, source_of(sys._getframe().f_back))

    def input(
        self,
        name: str,
        values: Values,
        *misplaced: Never,
        layout: Layout | None = None,
        **limits: Unpack[Limits],
    ) -> Values:
        """As `check`. Under `--assay-resync` it returns the golden's values, as `assay.input` does."""
        __tracebackhide__ = True
        return self._checked(
            Call(_engine.Role.INPUT, source_of(sys._getframe().f_back), limits, layout, misplaced),
            name,
            values,
        )

    def output(
        self,
        name: str,
        values: Values,
        *misplaced: Never,
        layout: Layout | None = None,
        **limits: Unpack[Limits],
    ) -> Values:
        """As `input`, for what a kernel has written."""
        __tracebackhide__ = True
        return self._checked(
            Call(_engine.Role.OUTPUT, source_of(sys._getframe().f_back), limits, layout, misplaced),
            name,
            values,
        )

    def step(self, number: int) -> None:
        """Ends the previous step and starts this one. Numbers must increase."""
        __tracebackhide__ = True
        with self._locked_run() as run:
            if not run.step(step_number(number)):
                raise_unless_same(run.finish(set(), ""))

    @contextmanager
    def _scope(self, name: str, source: tuple[str, int]) -> Iterator[None]:
        __tracebackhide__ = True
        with self._locked_run() as run:
            run.scope_begin(checked_name(name), *source, "", "")
        try:
            yield
        finally:
            with self._locked_run() as run:
                run.scope_end()

    def _checked(self, call: Call, name: str, values: Values) -> Values:
        __tracebackhide__ = True
        run = FixtureRun(self)
        with run.guard():
            result: Values = call.make(run, name, values)
            return result

    @contextmanager
    def _locked_run(self) -> Iterator[_engine.Run]:
        __tracebackhide__ = True
        if os.getpid() != self._process:
            self._is_used_in_fork[0] = 1
            raise _engine.Error(IN_WORKER)
        with self._lock:
            if self._is_over:
                self._is_used_late = True
                raise _engine.Error("the test is over, so its golden takes no more checks")
            try:
                self._run = self._run or self._start()
                yield self._run
            except BaseException as error:
                self._failure = self._failure or error
                raise

    def _start(self) -> _engine.Run:
        __tracebackhide__ = True
        golden, fingerprint = self._paths
        as_fingerprint = self._as_fingerprint or fingerprint.exists()
        if as_fingerprint and golden.exists():
            raise _engine.Error(f"a test cannot have both a golden and a fingerprint; remove {golden} first")
        path = fingerprint if as_fingerprint else golden
        if self._recording:
            path.parent.mkdir(parents=True, exist_ok=True)
            return _engine.Run(os.fsencode(path), "record", "--fingerprint" if as_fingerprint else "")
        if not path.exists():
            raise _engine.Error(f"there is no golden {path}; `pytest --assay-record` writes it")
        # With a fingerprint, the flag fails only a test that has something to overwrite.
        options = "--resync" if self._resync and not as_fingerprint else ""
        return _engine.Run(os.fsencode(path), "verify", options)

    def _conclude(self) -> None:
        """For a test whose own code has raised nothing."""
        __tracebackhide__ = True
        with self._lock:
            self._is_over = True
        if self._failure is not None:
            raise self._failure
        if self._is_used_in_fork[0]:
            raise _engine.Error(IN_WORKER)
        if self._run is None:
            raise _engine.Error("the test asks for `golden`, but made no check")
        report = self._run.finish(set(), "")
        raise_unless_same(report)
        for warning in report.warnings:
            warnings.warn(warning, stacklevel=1)
        self._has_passed = True

    def _close(self, test_passed: bool) -> bool:
        """Returns whether a golden was written."""
        with self._lock:
            self._is_over = True
        keep = self._recording and test_passed and self._has_passed and not self._is_used_late
        if self._run is not None:
            self._run.close(keep)
        if test_passed and (self._is_used_late or not self._has_passed):
            raise _engine.Error("`golden` was used after the test was over, so not all was compared")
        return keep


class FixtureRun:
    """A `Golden` as a `Run`."""

    def __init__(self, golden: Golden) -> None:
        self._golden = golden

    @contextmanager
    def guard(self) -> Iterator[None]:
        __tracebackhide__ = True
        with self._golden._locked_run() as self._run:
            yield

    def overwrites(self) -> bool:
        if self._golden._resync and not self._run.overwrites():
            raise _engine.Error(
                f"a fingerprint cannot resync, since it holds no values: {self._golden._paths[1]}"
            )
        return self._golden._resync

    def scope_begin(self, name: str, file: str, line: int, caller: str, resumes: str, /) -> str:
        return self._run.scope_begin(name, file, line, caller, resumes)

    def scope_end(self) -> None:
        self._run.scope_end()

    def check(self, check: _engine.Check, /) -> None:
        __tracebackhide__ = True
        report = self._run.check(check)
        # Going on after a difference lets one run name every faulty kernel.
        if not (self._golden._resync and report.verdict == "different"):
            raise_unless_same(report)
