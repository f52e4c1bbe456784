"""The `golden` fixture and its flags."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from _assay_entry import golden_files

if TYPE_CHECKING:
    from assay import Golden


def _stem_of(item: pytest.Item) -> Path:
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return golden_files.stem_of(item.path, ".".join([*classes, item.name]))


@dataclass
class _Suite:
    """What this process has collected and run. With pytest-xdist, workers send the last three members."""

    items: list[pytest.Item] = field(default_factory=list)
    is_collected_whole: bool = True
    unclaimed: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)
    recorded: int = 0

    @cached_property
    def tests_by_stem(self) -> Counter[Path]:
        return Counter(map(_stem_of, self.items))


@dataclass
class _Test:
    golden: Golden
    has_run: bool = False
    is_sound: bool = True


_SUITE = pytest.StashKey[_Suite]()
_TEST = pytest.StashKey[_Test]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("assay")
    group.addoption("--assay-record", action="store_true", help="write the goldens of the tests that pass")
    group.addoption(
        "--assay-fingerprint",
        action="store_true",
        help="with --assay-record, keep about 2 KiB for each array, and not its values",
    )
    group.addoption(
        "--assay-resync",
        action="store_true",
        help="overwrite inputs and outputs with the golden's values, to test each kernel on its own",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("assay_fingerprint") and not config.getoption("assay_record"):
        raise pytest.UsageError("--assay-fingerprint needs --assay-record")
    if config.getoption("assay_resync") and config.getoption("assay_record"):
        raise pytest.UsageError("--assay-resync verifies, so it cannot go with --assay-record")
    config.stash[_SUITE] = _Suite()


def pytest_itemcollected(item: pytest.Item) -> None:
    item.config.stash[_SUITE].items.append(item)


def pytest_collection_finish(session: pytest.Session) -> None:
    # --last-failed hides tests as they are collected, and so does an error.
    session.config.stash[_SUITE].is_collected_whole = not (
        session.testsfailed or session.config.getoption("lf", default=False)
    )


@pytest.fixture
def golden(request: pytest.FixtureRequest) -> Golden:
    """Compares arrays with this test's golden, which `pytest --assay-record` writes."""
    __tracebackhide__ = True
    from assay import Error, Golden

    config = request.config
    suite = config.stash[_SUITE]
    stem = _stem_of(request.node)
    suite.used.add(str(stem))
    if suite.tests_by_stem[stem] > 1:
        raise Error(f"several tests would share the golden {stem}; give them different names or ids")
    made = Golden(
        *golden_files.paths_of(stem),
        config.getoption("assay_record"),
        config.getoption("assay_fingerprint"),
        config.getoption("assay_resync"),
    )
    request.node.stash[_TEST] = _Test(made)
    return made


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Runs once the test has returned, so that what is still wrong fails the test and not its teardown."""
    __tracebackhide__ = True
    if (test := item.stash.get(_TEST, None)) is not None:
        test.golden._conclude()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """A golden is replaced only when all of its test has passed, teardown included."""
    outcome = yield
    test = item.stash.get(_TEST, None)
    if outcome.excinfo is not None:
        return
    report = outcome.get_result()
    if test is None:
        # Only now is it certain that the test does not ask for the fixture as it runs.
        if report.when == "call" and report.passed:
            item.config.stash[_SUITE].unclaimed.update(map(str, golden_files.existing(_stem_of(item))))
        return
    # While recording, a test that is known to compute wrong values passes.
    test.is_sound = test.is_sound and report.passed and not hasattr(report, "wasxfail")
    test.has_run = test.has_run or report.when == "call"
    if report.when != "teardown":
        return
    from assay import Error

    del item.stash[_TEST]
    try:
        item.config.stash[_SUITE].recorded += test.golden._close(test.has_run and test.is_sound)
    except Error as error:
        report.outcome, report.longrepr = "failed", f"assay.Error: {error}"


def _whole_modules(config: pytest.Config, suite: _Suite) -> set[Path]:
    """Those with goldens beside them, of which every test was collected."""
    start = config.invocation_params.dir
    picked = [argument.partition("::")[0] for argument in config.args if "::" in argument]
    if not suite.is_collected_whole or (picked and config.getoption("pyargs")):
        return set()
    in_part = {(start / path).resolve() for path in picked}
    return {
        module
        for module in {item.path for item in suite.items}
        if (module.parent / golden_files.FOLDER).is_dir() and module.resolve() not in in_part
    }


@pytest.hookimpl(tryfirst=True)
def pytest_sessionfinish(session: pytest.Session) -> None:
    suite = session.config.stash[_SUITE]
    for item in suite.items:
        # A test that was interrupted has no teardown to report.
        if (test := item.stash.get(_TEST, None)) is not None:
            test.golden._close(test_passed=False)
    if modules := _whole_modules(session.config, suite):
        suite.unclaimed.update(map(str, golden_files.unclaimed(modules, suite.tests_by_stem)))
    if (output := getattr(session.config, "workeroutput", None)) is not None:
        output["assay"] = (list(suite.unclaimed), list(suite.used), suite.recorded)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    suite = node.config.stash[_SUITE]
    unclaimed, used, recorded = getattr(node, "workeroutput", {}).get("assay", ((), (), 0))
    suite.unclaimed.update(unclaimed)
    suite.used.update(used)
    suite.recorded += recorded


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    suite = config.stash[_SUITE]
    if config.getoption("assay_record"):
        terminalreporter.write_line(f"assay: recorded {suite.recorded} golden{'s' * (suite.recorded != 1)}")
    if stale := sorted(path for path in suite.unclaimed if os.path.splitext(path)[0] not in suite.used):
        terminalreporter.write_sep("-", "stale goldens, which no test uses", yellow=True)
        for path in stale:
            terminalreporter.write_line(os.path.relpath(path, config.invocation_params.dir))
