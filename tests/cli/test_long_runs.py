"""Many blocks, steps and rules take shortcuts, which must change no result."""

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, run

SIDE, BLOCKS, STEPS = 130, 20_000, 2500


def recorded(runs, name):
    with h5py.File(runs.golden) as file:
        return file[name][...]


@pytest.mark.parametrize("ranks", [None, 3])
def test_tiles_are_joined_in_their_places(runs, ranks):
    runs.record(f"tiles={SIDE}:none", ranks=ranks)
    assert np.array_equal(recorded(runs, "tiles"), np.arange(6 * SIDE**2).reshape(2 * SIDE, 3 * SIDE))
    assert runs.verify(f"tiles={SIDE}:none", ranks=ranks).status == SAME
    entry = runs.verify(f"tiles={SIDE}:wrong", "--scaled", 1e-9, ranks=ranks)["/tiles"]
    assert (entry["mismatches"], entry["worst"]["index"]) == (1, [2 * SIDE - 2, 3 * SIDE - 6])


@pytest.mark.parametrize("ranks", [None, 3])
def test_small_blocks_of_rows_are_joined_by_their_ids(runs, ranks):
    runs.record(f"small_blocks={BLOCKS}:none", ranks=ranks)
    assert np.array_equal(recorded(runs, "rows"), np.arange(2 * BLOCKS))
    entry = runs.verify(f"small_blocks={BLOCKS}:wrong", ranks=ranks)["/rows"]
    assert (entry["mismatches"], entry["worst"]["index"]) == (1, [BLOCKS - 1])


@pytest.mark.parametrize(
    ("action", "flaw"),
    [(f"tiles={SIDE}", "absent"), (f"tiles={SIDE}", "twice"), (f"small_blocks={BLOCKS}", "twice")],
)
def test_one_gap_or_overlap_among_many_blocks_is_found(runs, action, flaw):
    assert (runs.assay("record", f"{action}:{flaw}").returncode, runs.files()) == (ERROR, [])
    runs.record(f"{action}:none")
    result = runs.verify(f"{action}:{flaw}")
    assert (result.status, "layout" in result.report["arrays"][0]["reasons"]) == (DIFFERENT, True)


def test_a_long_fingerprint_is_judged_in_every_step(runs):
    runs.record(f"steps={STEPS}")
    made = run("fingerprint", runs.golden, "-o", "-").stdout
    runs.golden.unlink()
    runs.record(f"steps={STEPS}", "--fingerprint")
    assert len(made) > 4 << 20
    assert runs.golden.read_text().splitlines() == made.splitlines()
    assert runs.verify(f"steps={STEPS}").status == SAME
    for actions, step in ((f"steps={STEPS}:1234", 1234), (f"steps={STEPS - 1}", STEPS)):
        verdicts = runs.verify(actions).verdicts
        assert [name for name, verdict in verdicts.items() if verdict != "same"] == [f"/step_{step}/x"]

    lines = made.splitlines(keepends=True)
    for damaged in (
        lines[:3000] + lines[3001:],
        lines[:-1],
        [*lines[:3000], "x" + lines[3000], *lines[3001:]],
    ):
        runs.golden.write_text("".join(damaged))
        done = runs.assay("verify", f"steps={STEPS}", "--steps", 1)
        assert (done.returncode, "damaged fingerprint" in done.stderr) == (ERROR, True)


@pytest.mark.parametrize("ranks", [None, 3])
def test_steps_that_are_left_out_hide_no_other(runs, ranks):
    runs.record("steps=40", ranks=ranks)
    assert runs.verify("steps=40:21", "--steps", "20,30", ranks=ranks).status == SAME
    for actions in ("steps=40:30", "steps=25", "steps=25 step=35"):
        verdicts = runs.verify(actions, "--steps", "20,30", ranks=ranks).verdicts
        assert verdicts == {"/step_20/x": "same", "/step_30/x": "different"}


def test_the_last_of_many_rules_that_match_decides(diff):
    reference = {f"group/f{n}": 1.0 for n in range(50)}
    rules = [(f"/group/f{n}", 1) for n in range(3000)] + [("f1*", 0), ("/g*/f12", 1), ("f7", 0)]
    text = "".join(f'[[rule]]\nmatch = "{glob}"\natol = {atol}\n' for glob, atol in rules)
    verdicts = diff(reference, dict.fromkeys(reference, 1.5), rules=text).verdicts
    failed = {int(name.removeprefix("/group/f")) for name, verdict in verdicts.items() if verdict != "same"}
    assert failed == {1, 7, *range(10, 20)} - {12}
