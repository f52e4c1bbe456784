"""Globs that reach the members of a compound."""

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, h5, run

TYPE = np.dtype([("id", "i8"), ("energy", "f8"), ("cost", [("seconds", "f8"), ("bytes", "f8")])])
ROWS = np.array([(n, 1e6 + n, (3, 5)) for n in range(50)], TYPE)
SLOWER = np.array([(n, 1e6 + n, (4, 5)) for n in range(50)], TYPE)


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--ignore x/cost.seconds", SAME),
        ("--ignore /x/cost", SAME),
        ("--ignore **/x/c*", SAME),
        ("--only x/energy", SAME),
        ("--only x/cost.bytes", SAME),
        ("--only x/cost.seconds", DIFFERENT),
        ("--ignore x/cost.bytes", DIFFERENT),
        ("--ignore cost", DIFFERENT),
        ("--ignore **/cost", DIFFERENT),
        ("--ignore */*", DIFFERENT),
        ("--ignore x/*", ERROR),
        ("--only x/absent", ERROR),
    ],
)
def test_a_member_is_selected_only_through_its_array(diff, fingerprint, flags, status):
    assert diff(ROWS, SLOWER, *flags.split()).status == status
    assert diff(fingerprint(ROWS), SLOWER, *flags.split()).status == status


def test_an_ignored_member_need_not_be_on_both_sides(diff):
    fewer = ROWS[["id", "energy"]]
    assert [diff(ROWS, fewer, *flags).status for flags in ((), ("--ignore", "x/cost"))] == [DIFFERENT, SAME]


def test_a_members_limit_loosens_no_other(diff):
    rules = '[[rule]]\nmatch = "x/cost.seconds"\natol = 2'
    assert diff(ROWS, SLOWER, rules=rules).status == SAME
    wrong = SLOWER.copy()
    wrong["id"][3] += 1
    assert [member["name"] for member in diff(ROWS, wrong, rules=rules).x["members"]] == ["id"]


def test_calibration_gives_each_member_its_own_limit(diff, tmp_path):
    noisy, wrong = ROWS.copy(), ROWS.copy()
    noisy["energy"] += 1
    noisy["cost"]["seconds"] += 1e-9
    wrong["cost"]["seconds"] += 1e-7
    rules = run("calibrate", h5(tmp_path / "a.h5", ROWS), h5(tmp_path / "b.h5", noisy)).stdout
    assert [line for line in rules.splitlines() if line.startswith("match")] == [
        'match = "/x/cost.seconds"',
        'match = "/x/energy"',
    ]
    assert (diff(ROWS, noisy, rules=rules).status, diff(ROWS, wrong, rules=rules).status) == (SAME, DIFFERENT)
