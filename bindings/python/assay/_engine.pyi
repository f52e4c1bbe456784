from collections.abc import Callable, Sequence
from enum import Enum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

version: str

class Error(RuntimeError):
    """Assay could not compare. The message names the cause."""

class Limits: ...
class Type: ...

class Array:
    """An array that the engine can read. It keeps the array's memory alive."""

    @property
    def shape(self) -> list[int]:
        """Only for one from `from_buffer` or `from_dlpack`."""
    @property
    def is_writable(self) -> bool: ...

class Report:
    @property
    def verdict(self) -> Literal["same", "different", "error"]: ...
    @property
    def errors(self) -> list[str]: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def bytes_compared(self) -> int: ...
    def faulty_scopes(self) -> list[str]: ...
    def warn(self, text: str, /) -> None: ...
    def text(self) -> str: ...
    def json(self) -> str: ...
    def junit(self) -> str: ...
    def html(self) -> str: ...

class Node:
    """An array, or else a group. Each axis is a name, any coordinates, and their units and calendar.

    With `label_rtol`, the array holds labels, which take only `rtol`, and no more than that much.
    """

    def __init__(
        self,
        array: Array | None,
        axes: Sequence[tuple[str, Array | None, str, str]],
        attributes: dict[str, str],
        children: dict[str, Node],
        label_rtol: float | None,
        /,
    ) -> None: ...

class Role(Enum):
    CHECK = 0
    INPUT = 1
    OUTPUT = 2

class Layout:
    def __init__(
        self,
        global_shape: Sequence[int],
        offset: Sequence[int],
        extent: Sequence[int],
        ghosts_low: Sequence[int],
        ghosts_high: Sequence[int],
        shared_high: Sequence[int],
        halo: int,
        halo_corners: bool,
        periodic: Sequence[int],
        partial: bool,
        mask: NDArray[np.bool_] | None,
        ids: NDArray[np.int64] | None,
        owned: NDArray[np.bool_] | None,
        /,
    ) -> None: ...

class Check:
    def __init__(
        self,
        name: str,
        file: str,
        line: int,
        values: Array,
        layout: Layout,
        is_whole: bool,
        limits: Limits,
        role: Role,
        /,
    ) -> None: ...

class Run:
    """Checks with a golden of their own, beside the process's."""

    def __init__(self, golden: bytes, mode: Literal["record", "verify"], options: str, /) -> None:
        """As ASSAY_GOLDEN, ASSAY_MODE and ASSAY_OPTIONS."""
    def scope_begin(self, name: str, file: str, line: int, caller: str, resumes: str, /) -> str: ...
    def scope_end(self) -> None: ...
    def overwrites(self) -> bool: ...
    def check(self, check: Check, /) -> Report: ...
    def step(self, number: int, /) -> bool:
        """False if the run has failed; `finish` then says why."""
    def finish(self, excused_scopes: set[str], reference_name: str, /) -> Report:
        """It is no failure that those scopes never ran. A name that is not empty stands for the golden."""
    def close(self, keep_recording: bool, /) -> None:
        """Only this can replace the golden."""

def limits(
    atol: float | None = None,
    rtol: float | None = None,
    scaled: float | None = None,
    ulp: int | None = None,
    rel_l2: float | None = None,
    bits: bool = False,
    forbid_nan: bool = False,
    allow_type_change: bool = False,
    outliers: str | None = None,
    by_type: bool = False,
) -> Limits: ...
def simple_type(code: str, /) -> Type:
    """From a NumPy code such as "<f8", or from "bfloat16" or the name of a float8."""

def struct_type(members: Sequence[tuple[str, int, Type]], size_bytes: int, /) -> Type:
    """Each member is a name, an offset and a type."""

def array_type(element: Type, shape: Sequence[int], /) -> Type: ...
def from_buffer(exporter: object, type: Type, /) -> Array: ...
def from_dlpack(capsule: object, type: Type | None, /) -> Array:
    """A type, if there is one, says what the tensor's bytes mean."""

def sparse(values: Array, positions: NDArray[np.int64], shape: Sequence[int], /) -> Array:
    """Row i of the values lies at the flat index `positions[i]` of an array of that shape."""

def masked(values: Array, mask: Array, /) -> Array: ...
def streamed(
    fetch: Callable[[list[int], list[int]], Array | None],
    type: Type,
    has_mask: bool,
    shape: Sequence[int],
    block: Sequence[int],
    /,
) -> Array:
    """`fetch(start, extent)` returns a block, or None if it has failed."""

def compare(
    reference: Array, candidate: Array, limits: Limits, name: str, with_pictures: bool, /
) -> Report: ...
def compare_nodes(
    reference: Node, candidate: Node, limits: Limits, align: bool, with_pictures: bool, /
) -> Report: ...
def diff(
    reference: bytes,
    candidate: bytes,
    limits: Limits,
    only: Sequence[bytes],
    ignore: Sequence[bytes],
    ignore_attr: Sequence[bytes],
    rules: bytes,
    profile: bytes,
    threads: int,
    memory_bytes: int,
    explain: bool,
    align: bool,
    overlap: bool,
    merge: bool,
    attrs: bytes,
    ignore_lines: Sequence[bytes],
    mesh: bool,
    mesh_tolerance: list[float],
    /,
) -> Report:
    """0 and empty text stand for the defaults."""

def checks_are_on() -> bool: ...
def check(check: Check, /) -> None: ...
def fail_run(cause: str, /) -> None: ...
def step(number: int, /) -> int:
    """Returns the status that the program must now exit with, or 0 if it may go on."""

def finish() -> int: ...
def scope_begin(name: str, file: str, line: int, caller: str, resumes: str, /) -> str:
    """Returns the call's path. The last two are such paths, or empty: the scope that made this call, and an
    earlier call to go on with.
    """

def scope_end() -> None: ...
def overwrites() -> bool:
    """Whether this run may write to inputs and outputs."""

def replay_next(path: str, /) -> bool: ...
def recorded_shape(path: str, /) -> list[int] | None:
    """None if the run has been failed with a message."""

def recorded_type(path: str, /) -> int | None:
    """The number of an assay::ElementType, or None likewise."""
