"""Shows that changed scientific code still computes the same arrays."""

from assay import _engine
from assay._checks import check, finish, step
from assay._comparisons import assert_close, compare, diff
from assay._engine import Error
from assay._golden import Golden
from assay._report import Report

__all__ = ["Error", "Golden", "Report", "assert_close", "check", "compare", "diff", "finish", "step"]
__version__: str = _engine.version
