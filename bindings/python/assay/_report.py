"""What a comparison found."""

import html
import json
from functools import cached_property
from typing import Any, Literal, NoReturn

from assay import _engine


class Report:
    """What `compare` and `diff` return. `str()` of it is the text that the command prints."""

    def __init__(self, report: _engine.Report, /) -> None:
        self._report = report

    @property
    def verdict(self) -> Literal["same", "different", "error"]:
        """It is "error" if anything could not be compared."""
        return self._report.verdict

    @property
    def same(self) -> bool:
        """Whether everything was compared and passed."""
        return self.verdict == "same"

    @cached_property
    def arrays(self) -> list[dict[str, Any]]:
        """The entries of the JSON report, with their statistics and findings."""
        entries: list[dict[str, Any]] = json.loads(self.to_json())["arrays"]
        return entries

    @cached_property
    def scopes(self) -> list[dict[str, Any]]:
        """The JSON report's entry for each scope, in the order in which they ran."""
        entries: list[dict[str, Any]] = json.loads(self.to_json()).get("scopes", [])
        return entries

    @cached_property
    def faulty(self) -> list[str]:
        """The scopes that a run under resync shows to be faulty. A module comes before its caller."""
        return self._report.faulty_scopes()

    @property
    def errors(self) -> list[str]:
        """What stopped the comparison as a whole. An unreadable array is an entry of `arrays`."""
        return self._report.errors

    @property
    def warnings(self) -> list[str]:
        """What deserves a look, but did not change the verdict."""
        return self._report.warnings

    def to_json(self) -> str:
        """What `--json` writes."""
        return self._report.json()

    def to_junit(self) -> str:
        """What `--junit` writes."""
        return self._report.junit()

    def to_html(self) -> str:
        """A page that needs no other file, with pictures of the failures."""
        return self._report.html()

    def __bool__(self) -> NoReturn:
        # Either meaning would let one of `assert compare(...)` and `assert not diff(...)` pass wrongly.
        raise TypeError("a report is neither true nor false; use its `same`")

    def __repr__(self) -> str:
        return self._report.text().rstrip("\n")

    def _repr_html_(self) -> str:
        text = f"<pre>{html.escape(repr(self))}</pre>"
        if self.verdict != "different":
            return text
        return (
            f"{text}<details><summary>Pictures</summary>"
            '<iframe sandbox="allow-scripts" style="width: 100%; height: 40em; border: 0" '
            f'srcdoc="{html.escape(self.to_html())}"></iframe></details>'
        )


def raise_unless_same(report: _engine.Report) -> None:
    """An error is no AssertionError, so that a test which expects a difference does not take it for one."""
    __tracebackhide__ = True
    if report.verdict != "same":
        raise (AssertionError if report.verdict == "different" else _engine.Error)(report.text().rstrip("\n"))
