"""Shows that changed scientific code still computes the same arrays."""

import importlib as _importlib
import types as _types

from assay import _engine
from assay._checks import check, finish, step
from assay._comparisons import assert_close, compare, diff
from assay._engine import Error
from assay._golden import Golden
from assay._layout import Layout
from assay._report import Report
from assay._scopes import input as input
from assay._scopes import output, recorded_shape, recorded_type, replay_next, scope

# `input` is left out, so that `from assay import *` does not hide Python's own.
__all__ = [
    "Error",
    "Golden",
    "Layout",
    "Report",
    "assert_close",
    "check",
    "compare",
    "diff",
    "finish",
    "output",
    "recorded_shape",
    "recorded_type",
    "replay_next",
    "scope",
    "step",
]
__version__: str = _engine.version


def __getattr__(name: str) -> _types.ModuleType:
    """`assay.torch` imports PyTorch, so it is loaded when it is first used."""
    if name == "torch":
        return _importlib.import_module("assay.torch")
    raise AttributeError(f"module 'assay' has no attribute {name!r}")
