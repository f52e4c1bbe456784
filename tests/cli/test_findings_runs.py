"""Findings for arrays that programs check, on one rank or several."""

import re

import numpy as np
import pytest
from support import DIFFERENT, changed, example, launch, launcher, needs_mpi

ROWS, COLUMNS = np.indices((120, 200))
NOISE = np.random.default_rng(7).uniform(0.5, 1, ROWS.shape)
FIELD = 5 + np.sin(ROWS / 9) * np.cos(COLUMNS / 14) + 1e-3 * NOISE[::-1]
RANKS = [None, pytest.param(3, marks=needs_mpi)]


@pytest.fixture
def findings(runs):
    """Those of a program that checks `candidate`, against a golden of FIELD."""

    def action(values, by_ids):
        np.ascontiguousarray(values).tofile(runs.folder / "values")
        return f"file=values:{values.shape[0]}:{values.shape[1]}:{by_ids:d}"

    def verify(candidate, *flags, ranks=None, by_ids=False):
        result = runs.verify(action(candidate, by_ids), *flags, ranks=ranks)
        assert result.status == DIFFERENT
        return result.x["findings"]

    runs.record(action(FIELD, False))
    return verify


def summary(findings):
    return [(each["kind"], each["count"], each["remaining"]) for each in findings]


@pytest.mark.parametrize("by_ids", [False, True])
@pytest.mark.parametrize("ranks", RANKS)
def test_pieces_give_the_findings_of_the_whole(findings, ranks, by_ids):
    for candidate, expected in (
        (FIELD + 0.01 * NOISE * (COLUMNS % 32 == 31), [("grid", 720, 0)]),
        (FIELD * 3, [("scaled", 24_000, 0)]),
        (changed(FIELD, np.s_[30:90, 50:70], np.nan), [("nonfinite", 1200, 0), ("region", 1200, 0)]),
    ):
        assert summary(findings(candidate, ranks=ranks, by_ids=by_ids)) == expected


@pytest.mark.parametrize("ranks", RANKS)
def test_values_that_moved_are_found_across_pieces(findings, ranks):
    assert summary(findings(np.roll(FIELD, 2, 1), ranks=ranks)) == [("shifted", 24_000, 0)]
    assert summary(findings(FIELD.T, ranks=ranks)) == [("transposed", 24_000, 0)]
    assert summary(findings(np.roll(FIELD, 50, 0), ranks=ranks)) == [("permuted", 24_000, 0)]


@needs_mpi
def test_seams_are_those_of_the_run(findings):
    candidate = FIELD + 0.01 * NOISE * np.isin(ROWS, [39, 40, 79, 80])
    (seams,) = findings(candidate, ranks=3)
    assert seams["text"].startswith(
        "all within 1 cell of the seams between ranks, at 40, 80 of axis 0; all too high"
    )
    assert "seams" not in [each["kind"] for each in findings(candidate, ranks=2)]


@needs_mpi
def test_a_rank_that_alone_is_wrong_is_named(findings):
    doubled = findings(FIELD * np.where(ROWS // 40 == 1, 2, 1), ranks=3)
    assert summary(doubled) == [("scaled", 8000, 0), ("region", 8000, 0)]
    assert (doubled[0]["rule"], doubled[1]["details"]["rank"]) == (None, [1])


def test_no_explain_leaves_them_out(findings):
    assert findings(-FIELD, "--no-explain") == []


@needs_mpi
@pytest.mark.parametrize(("solver", "ranks"), [("heat", 2), ("heat", 3), ("heat", 4), ("heat_fortran", 4)])
def test_the_halo_bug_of_the_heat_example_is_at_the_seams(runs, solver, ranks):
    if not example(solver).exists():
        pytest.skip("this build has no MPI for Fortran")
    runs.record([*launcher(1), example("heat")])
    result = runs.verify([*launcher(ranks), example(solver), 10])
    entry = result["/step_10/temperature"]
    assert summary(entry["findings"]) == [("seams", entry["mismatches"], 0)]
    assert "where: all within 1 cell of the seams between ranks" in result.text


def test_the_two_bugs_of_the_blur_example_are_two_groups(runs):
    blur = [example("blur"), "--width", 1024, "--height", 768, "--backing", "file"]
    bugs = ["--bug-flat-bounds", "--bug-halo-corners"]
    runs.record(blur)
    result = runs.verify([*blur, *bugs])
    assert summary(result["/z_order"]["findings"]) == [("edges", 4 * 768, 0)]
    assert result["/tiles"]["findings"][0]["details"]["period"] == [128, 128]

    edges, grid = re.findall("where: (.*)", launch(*blur, *bugs, cwd=runs.folder).stdout)
    assert edges.startswith("3,072 within 2 cells of both ends of axis 1")
    assert "within 2 cells of the corners of a 128 x 128 grid" in grid
