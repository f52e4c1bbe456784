from collections.abc import Callable, Sequence
from typing import Literal

version: str

class Error(RuntimeError):
    """Assay could not compare. The message names the cause."""

class Limits: ...
class Type: ...

class Operand:
    """An array that the engine can read. It keeps the array's memory alive."""

class Report:
    @property
    def verdict(self) -> Literal["same", "different", "error"]: ...
    @property
    def errors(self) -> list[str]: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def bytes_compared(self) -> int: ...
    def warn(self, text: str, /) -> None: ...
    def text(self) -> str: ...
    def json(self) -> str: ...
    def junit(self) -> str: ...
    def html(self) -> str: ...

class Check:
    def __init__(
        self, name: str, file: str, line: int, values: Operand, kept: int, limits: Limits, /
    ) -> None:
        """`kept` is the address of dense booleans that are false where the values are masked, or 0."""

class Run:
    """Checks with a golden of their own, beside the process's."""

    def __init__(self, golden: bytes, recording: bool, as_fingerprint: bool, /) -> None: ...
    def check(self, check: Check, /) -> Report: ...
    def step(self, number: int, /) -> bool:
        """False if the run has failed; `finish` then says why."""
    def finish(self) -> Report: ...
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
) -> Limits: ...
def simple_type(code: str, /) -> Type:
    """From a NumPy code such as "<f8", or from "bfloat16"."""

def struct_type(members: Sequence[tuple[str, int, Type]], size_bytes: int, /) -> Type:
    """Each member is a name, an offset and a type."""

def array_type(element: Type, shape: Sequence[int], /) -> Type: ...
def from_buffer(exporter: object, type: Type, /) -> Operand: ...
def from_dlpack(capsule: object, /) -> Operand: ...
def masked(values: Operand, mask: Operand, /) -> Operand: ...
def streamed(
    fetch: Callable[[list[int], list[int]], Operand | None],
    type: Type,
    has_mask: bool,
    shape: Sequence[int],
    block: Sequence[int],
    /,
) -> Operand:
    """`fetch(start, extent)` returns a block, or None if it has failed."""

def compare(reference: Operand, candidate: Operand, limits: Limits, with_pictures: bool, /) -> Report: ...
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
    /,
) -> Report:
    """0 and empty text stand for the defaults."""

def checks_are_on() -> bool: ...
def check(check: Check, /) -> None: ...
def fail_run(cause: str, /) -> None: ...
def step(number: int, /) -> int:
    """Returns the status that the program must now exit with, or 0 if it may go on."""

def finish() -> int: ...
