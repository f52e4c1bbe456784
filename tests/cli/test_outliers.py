"""--outliers."""

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, needs_mpi, run

VALUES = np.linspace(1, 2, 1000)
THREE = changed(VALUES, [5, 70, 900], 9)


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--outliers 3", SAME),
        ("--outliers 2", DIFFERENT),
        ("--outliers 0.3%", SAME),
        ("--outliers 0.29%", DIFFERENT),
        ("--outliers 3 --scaled 1e-9", SAME),
        ("--outliers 3 --rtol 1e-9 --rel-l2 1e-3", DIFFERENT),
        ("--outliers 3 --rel-l2 1e-3", DIFFERENT),
    ],
)
def test_so_many_may_exceed_the_limit(diff, flags, status):
    result = diff(VALUES, THREE, *flags.split())
    assert result.status == status
    if status == SAME:
        assert (result.x["outliers"], result.x["mismatches"]) == (3, 0)
        assert "3 outliers excused in 1 array" in result.text


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        (VALUES, changed(VALUES, 5, np.nan)),
        (VALUES, changed(VALUES, 5, np.inf)),
        (np.arange(100), changed(np.arange(100), 5, 0)),
        (1.0, 2.0),
        ([1.0, 2.0], [1.0, 3.0]),
        (changed(VALUES, np.s_[6:], np.nan), changed(changed(VALUES, np.s_[6:], np.nan), np.s_[:3], 9)),
    ],
)
def test_only_a_minority_of_the_finite_floats_are_outliers(diff, reference, candidate):
    assert diff(reference, candidate, "--outliers", "5").status == DIFFERENT


def test_members_share_the_allowance(diff):
    reference, candidate = (np.rec.fromarrays([values, values], names="a,b") for values in (VALUES, THREE))
    assert [diff(reference, candidate, "--outliers", count).status for count in (5, 6)] == [DIFFERENT, SAME]


def test_it_replaces_no_inherited_limit_and_is_inherited_itself(diff):
    noisy = THREE * (1 + 1e-9)
    assert diff(VALUES, noisy, "--rtol", "1e-8", rules='[[rule]]\nmatch = "x"\noutliers = 3').status == SAME
    assert diff(VALUES, noisy, "--outliers", "3", rules='[[rule]]\nmatch = "x"\nrtol = 1e-8').status == SAME
    assert (
        diff(VALUES, THREE, "--outliers", "3", rules='[[rule]]\nmatch = "x"\noutliers = "0%"').status
        == DIFFERENT
    )


@pytest.mark.parametrize("value", ["-1", "1.5", "50%", "nan%", "x", "%"])
def test_a_bad_allowance_is_refused(value):
    done = run("diff", "a", "b", f"--outliers={value}")
    assert (done.returncode, "outliers must be" in done.stderr) == (ERROR, True)


@needs_mpi
def test_the_allowance_is_for_the_whole_array_on_any_ranks(diff):
    values = np.ones(1 << 20)
    wrong = changed(values, [1, 1 << 19, -1], 2)
    assert [diff(values, wrong, "--outliers", count, ranks=3).status for count in (2, 3)] == [DIFFERENT, SAME]
