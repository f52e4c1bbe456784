"""A golden and a rules file from release 0.4, which every later one must read. They are never rewritten."""

import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import DIFFERENT, SAME, h5

GOLDEN = Path(__file__).with_name("version_1.h5")
RULES = Path(__file__).with_name("version_1.toml")
# What the probe was told, to record it.
ACTIONS = (
    "scalar=dt:0.25 step=1 scalar=energy:1.5 scalar=energy:2.5 mask=1:0:1 ids=2:0:3:1 "
    "step=10 block=0:3 block=3:5 forms"
)


@pytest.fixture
def verify(runs):
    shutil.copy(GOLDEN, runs.golden)
    # The format of a long double depends on the machine.
    return lambda actions: runs.verify(actions, "--ignore", "wide")


def test_the_golden_verifies_the_run_that_made_it(verify):
    result = verify(ACTIONS)
    assert result.status == SAME, result.text
    names = {"/dt", "/step_1/energy#2", "/step_1/masked", "/step_1/rows", "/step_10/deep/half"}
    assert names <= set(result.verdicts)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("dt:0.25", "dt:0.5", "/dt"),
        ("energy:2.5", "energy:1.5", "/step_1/energy#2"),
        ("mask=1:0:1", "mask=1:1:1", "/step_1/masked"),
        ("block=0:3 block=3:5", "", "/step_10/block"),
    ],
)
def test_the_golden_fails_another_run_and_says_what_made_it(verify, old, new, name):
    result = verify(ACTIONS.replace(old, new))
    assert result.status == DIFFERENT
    assert [entry for entry, verdict in result.verdicts.items() if verdict != "same"] == [name]
    assert "on 1 rank by `./probe scalar=dt:0.25" in result.text


def test_a_new_recording_is_the_same_as_the_golden(runs, diff):
    runs.record(ACTIONS)
    assert diff(GOLDEN, runs.golden, "--ignore", "wide").status == SAME


@pytest.fixture
def sides(folders):
    """Two runs, in which each key of the rules decides some array's verdict."""
    grid = np.arange(6.0).reshape(2, 3)
    pairs = {
        "near": (1.0, 1.4),
        "far": (1.0, 2.5),
        "relative": (1000.0, 1005.0),
        "scaled": ([1000.0, 0], [1000.0, 5]),
        "neighbours": (2.0**60, 2.0**60 + 512),
        "norm": ([1000.0, 0], [1000.0, 5]),
        "zero": (0.0, -0.0),
        "nan": (np.nan, np.nan),
        "narrow": (1.0, np.float32(1)),
        "timer": (1, 2),
        "particles/id": ([7, 8], [8, 7]),
        "particles/mass": ([10.0, 20], [20.0, 10]),
        "z.r": ([10.0, 20], [0.0, -30]),
        "z.i": ([0.0, 30], [10.0, 20]),
        "u": ([10.0, 20], [10.0, 20]),
        "v": ([1.0, 2], [-1.0, -2]),
    }
    own = {"rho": grid}, {"density": np.pad(grid, [(1, 1), (0, 2)]).T}
    dumps = bytes(8) + grid.tobytes(), grid.astype(">f8").tobytes("F")
    for side, folder in enumerate(folders):
        path = h5(folder / "run.h5", {name: pair[side] for name, pair in pairs.items()} | own[side])
        with h5py.File(path, "a") as file:
            file["near"].attrs["history"] = side
        (folder / "dump.bin").write_bytes(dumps[side])
    return folders


def failures(result):
    return {name.removeprefix("run.h5:/") for name, verdict in result.verdicts.items() if verdict != "same"}


def test_the_rules_mean_what_they_did(diff, sides):
    result = diff(*sides, "--rules", RULES)
    assert (result.status, failures(result)) == (DIFFERENT, {"far", "zero", "nan", "v"})
    assert failures(diff(*sides, "--rules", RULES, "--profile", "gpu")) == {"nan", "v"}


def test_each_key_of_the_rules_counts(diff, sides):
    text = RULES.read_text().partition("[profile")[0]
    verdicts = diff(*sides, rules=text).verdicts
    # These files have no record markers to overlook.
    for line in re.finditer(r"^(?!match|records)\S+ = .*", text, re.MULTILINE):
        assert diff(*sides, rules=text[: line.start()] + text[line.end() :]).verdicts != verdicts, line[0]
