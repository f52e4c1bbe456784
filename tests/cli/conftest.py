import json
from pathlib import Path

import pytest
from pages import Page
from runs import Runs
from support import SAME, Result, h5, run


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
def diff_texts(diff, tmp_path):
    """As `diff`, on two files with these contents."""

    def compare(reference, candidate, *flags, **options):
        paths = tmp_path / "reference.txt", tmp_path / "candidate.txt"
        for path, text in zip(paths, (reference, candidate), strict=True):
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        return diff(*paths, *flags, **options)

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
def kernel_runs(tmp_path):
    return Runs(tmp_path, "kernel_probe")


@pytest.fixture
def page(diff, tmp_path):
    """As `diff`, with --html. The page has the rest as its `result`."""

    def compare(*arguments, **options):
        result = diff(*arguments, "--html", tmp_path / "report.html", **options)
        return Page(tmp_path / "report.html", result)

    return compare


@pytest.fixture
def h5diff(tmp_path):
    """`assay h5diff` on two contents. "1.h5" and "2.h5" go between the flags and the objects."""

    def compare(first, second, flags="", objects=""):
        h5(tmp_path / "1.h5", first)
        h5(tmp_path / "2.h5", second)
        return run("h5diff", *flags.split(), "1.h5", "2.h5", *objects.split(), cwd=tmp_path)

    return compare


@pytest.fixture
def fingerprint(tmp_path):
    """Of a path, or of content for `h5`."""

    def take(content, *flags):
        output = tmp_path / f"{len(list(tmp_path.glob('*.fp')))}.fp"
        source = content if isinstance(content, Path | str) else h5(tmp_path / "source.h5", content)
        done = run("fingerprint", source, "-o", output, *flags)
        assert done.returncode == SAME, done.stderr
        return output

    return take
