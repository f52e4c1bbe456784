"""Makes checks of arrays and containers, in the process's run or in a run with a golden of its own."""

from __future__ import annotations

import hashlib
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from types import FrameType
from typing import Any, NamedTuple, Protocol

import numpy as np

from assay import _arrays, _containers, _engine, _labelled, _sparse
from assay._layout import WHOLE_ARRAY, Layout, engine_layout
from assay._limits import engine_limits
from assay._streams import Stream
from assay._writable import target_for

_FIRST_PROCESS = os.getpid()
IN_WORKER = "a forked or spawned worker cannot make checks; return its arrays to the main process"


class Run(Protocol):
    def guard(self) -> AbstractContextManager[object]:
        """Goes round every use. What is raised inside fails the run, so catching it cannot hide an array."""

    def overwrites(self) -> bool: ...
    def scope_begin(self, name: str, file: str, line: int, caller: str, resumes: str, /) -> str: ...
    def scope_end(self) -> None: ...
    def check(self, check: _engine.Check, /) -> object: ...


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def source_of(caller: FrameType | None) -> tuple[str, int]:
    return ("", 0) if caller is None else (_storable(caller.f_code.co_filename), caller.f_lineno)


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"the name of a scope or an array is a str, and this is a {_arrays.type_name(name)}")
    return name


def _is_worker() -> bool:
    """A spawned worker would start a run of its own, and a pool never looks at its exit status."""
    multiprocessing = sys.modules.get("multiprocessing")
    return os.getpid() != _FIRST_PROCESS or bool(multiprocessing and multiprocessing.parent_process())


class ProcessRun:
    """The run that `assay record` or `assay verify` has started."""

    overwrites = staticmethod(_engine.overwrites)
    scope_begin = staticmethod(_engine.scope_begin)
    scope_end = staticmethod(_engine.scope_end)
    check = staticmethod(_engine.check)

    @contextmanager
    def guard(self) -> Iterator[None]:
        try:
            if _is_worker():
                raise _engine.Error(IN_WORKER)
            yield
        except BaseException as error:
            _engine.fail_run(_storable(f"{type(error).__name__}: {error}"))
            raise


PROCESS = ProcessRun()


def _as_booleans(text: str) -> object:
    """A golden holds no strings. Flags and rules can loosen integers, but never booleans."""
    encoded = f"<{text}>".encode(errors="backslashreplace")
    return np.unpackbits(np.frombuffer(encoded, np.uint8)).view(bool)


class Call(NamedTuple):
    """What a call of `check`, `input` or `output` says, apart from its name and its values."""

    role: _engine.Role
    source: tuple[str, int]
    limits: Mapping[str, object]
    layout: Layout | None = None
    misplaced: tuple[object, ...] = ()

    def make(self, run: Run, name: str, values: Any) -> Any:
        """Returns the values to go on with. The run must be guarded."""
        __tracebackhide__ = True
        if not isinstance(name, str):
            raise TypeError(
                f"a check takes a name and then the values, but its name is a {_arrays.type_name(name)}"
            )
        if self.misplaced:
            raise TypeError("a check takes its layout and its tolerance by name, as in rtol=1e-12")
        if not _containers.is_container(values):
            return self._leaf(run, name, values)
        if not _containers.leaves_of(values):
            raise TypeError(
                f"the check {name!r} has nothing to compare: its {_arrays.type_name(values)} is empty"
            )
        return _containers.mapped(values, lambda path, leaf: self.make_item(run, path, leaf), name)

    def make_item(self, run: Run, path: str, value: object) -> Any:
        """As `make`, for one item of a container, which may also be text or a setting."""
        text = _containers.text_of(value)
        if text is None:
            return self._leaf(run, path, value)
        self._exactly(run, path, _as_booleans(text))
        return value

    def _exactly(self, run: Run, name: str, values: object) -> None:
        Call(_engine.Role.CHECK, self.source, {})._array(run, name, values)

    def _leaf(self, run: Run, name: str, value: Any) -> Any:
        __tracebackhide__ = True
        is_check = self.role is _engine.Role.CHECK
        if not (_labelled.is_table(value) or _sparse.is_sparse(value)):
            target = target_for(value, not is_check and run.overwrites())
            self._array(run, name, target.memory)
            return target.result()
        if not is_check:
            raise TypeError(f"Assay cannot overwrite a {_arrays.type_name(value)} like {name!r}; use check()")
        if _labelled.is_table(value):
            self._table(run, name, _labelled.table_of(value))
        elif _sparse.is_large(value):
            entries = _sparse.entries_of(value)
            self._exactly(run, f"{name}/shape", np.array(value.shape))
            # As integers, a run's --atol would let entries move.
            digest = hashlib.sha256(np.append(entries.positions, value.shape).astype("<i8").data).hexdigest()
            self._exactly(run, f"{name}/positions", _as_booleans(digest))
            self._array(run, f"{name}/values", entries.values)
        else:
            self._array(run, name, _sparse.dense(value))
        return value

    def _table(self, run: Run, name: str, table: _labelled.Table) -> None:
        variables = table.variables | table.coordinates
        self._exactly(
            run,
            f"{name}/(dimensions)",
            _as_booleans(repr(sorted((key, item.dimensions) for key, item in variables.items()))),
        )
        for key, variable in variables.items():
            path, values, kind = f"{name}/{key}", variable.values, variable.values.dtype.kind
            if kind in "USMm":
                self._exactly(run, path, _as_booleans(repr(np.asarray(values).astype(str).tolist())))
            elif key in table.coordinates:
                self._exactly(run, path, values)
            else:
                self._array(run, path, values)

    def _array(self, run: Run, name: str, values: object) -> None:
        __tracebackhide__ = True
        layout, kept = self.layout, None
        limits = engine_limits(self.limits)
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
                warnings.warn_explicit(
                    f"the check {name!r} has no value to compare: it is empty", UserWarning, *self.source
                )
        placed = engine_layout(WHOLE_ARRAY if layout is None else layout, tuple(engine_array.shape), kept)
        run.check(_engine.Check(name, *self.source, engine_array, placed, layout is None, limits, self.role))
