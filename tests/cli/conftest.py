import json
from pathlib import Path

import pytest
from pages import Page
from runs import Runs
from support import Result, h5, run


@pytest.fixture
def diff(tmp_path):
    """`assay diff` on two sides: each a path, an operand, or content for `h5`."""

    def compare(reference, candidate, *flags, rules=None, **options):
        operands = []
        for name, side in (("reference", reference), ("candidate", candidate)):
            if not isinstance(side, Path | str):
                (tmp_path / name).mkdir(exist_ok=True)
                side = h5(tmp_path / name / "data.h5", side)
            operands.append(side)
        if rules is not None:
            (tmp_path / "rules.toml").write_text(rules)
            flags = (*flags, "--rules", tmp_path / "rules.toml")
        done = run("diff", *operands, *flags, "--json", tmp_path / "report.json", **options)
        report = json.loads((tmp_path / "report.json").read_text(), parse_constant=pytest.fail)
        assert report["verdict"] == ("same", "different", "error")[done.returncode]
        assert "HDF5-DIAG" not in done.stderr
        return Result(done.returncode, done.stdout + done.stderr, report)

    return compare


@pytest.fixture
def folders(tmp_path):
    pair = tmp_path / "reference", tmp_path / "candidate"
    for folder in pair:
        folder.mkdir()
    return pair


@pytest.fixture
def runs(tmp_path):
    return Runs(tmp_path)


@pytest.fixture
def page(diff, tmp_path):
    """As `diff`, with --html. The page has the rest as its `result`."""

    def compare(*arguments, **options):
        result = diff(*arguments, "--html", tmp_path / "report.html", **options)
        return Page(tmp_path / "report.html", result)

    return compare
