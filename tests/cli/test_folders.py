"""Folders pair their files by name."""

import os
import tarfile

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, dataset, h5


@pytest.fixture
def runs(folders):
    for folder in folders:
        (folder / "sub").mkdir()
        h5(folder / "sub/a.h5", {"g/x": [1.0]})
        h5(folder / "no-suffix", {"x": [1.0]})
        np.save(folder / "b.npy", [1.0])
        (folder / "run.log").write_text("step 1\n")
    return folders


def test_names_and_formats(diff, runs):
    assert diff(*runs).verdicts == dict.fromkeys(
        ["b.npy:/", "no-suffix:/x", "run.log", "sub/a.h5:/g/x"], "same"
    )


@pytest.mark.parametrize(
    ("text", "words"), [("step\0 2", "first at byte 6"), ("step\0 ", "7 bytes in the reference, 6")]
)
def test_other_files_are_compared_as_bytes_under_no_limit(diff, runs, text, words):
    (runs[0] / "run.log").write_text("step\0 1")
    (runs[1] / "run.log").write_text(text)
    result = diff(*runs, rules="[[rule]]\nmatch = '*'\natol = 99")
    assert result.status == DIFFERENT
    assert words in result.text
    assert diff(*runs, "--ignore", "*.log").status == SAME


def test_files_and_folders_on_one_side_fail(diff, runs):
    (runs[1] / "sub/a.h5").unlink()
    (runs[1] / ".hidden").touch()
    (runs[1] / "empty").mkdir()
    failed = {entry["name"]: entry["reasons"] for entry in diff(*runs).report["arrays"] if entry["reasons"]}
    assert failed == {"sub/a.h5:/g/x": ["missing"], ".hidden": ["extra"], "empty": ["extra"]}


def test_rules_reach_inside_every_file(diff, runs):
    h5(runs[1] / "sub/a.h5", {"g/x": [1.5]})
    for glob in ("/g/x", "sub/a.h5:/g", "*.h5", "sub/"):
        assert diff(*runs, rules=f"[[rule]]\nmatch = '{glob}'\natol = 1").status == SAME
    assert diff(*runs, rules="[[rule]]\nmatch = 'no-suffix:/g'\natol = 1").status == DIFFERENT


@pytest.mark.parametrize("size", [0, 700])
def test_a_truncated_file_is_an_error_wherever_it_could_matter(diff, runs, size):
    os.truncate(runs[1] / "no-suffix", size)
    result = diff(*runs)
    assert (result.status, result["sub/a.h5:/g/x"]["verdict"]) == (ERROR, "same")
    assert diff(*runs, "--only", "x").status == ERROR
    assert diff(*runs, "--only", "sub").status == ERROR
    for flags in (["--only", "b.npy:/"], ["--only", "sub/a.h5:/g"], ["--ignore", "no-suffix"]):
        assert diff(*runs, *flags).status == SAME


def test_a_log_does_not_make_up_for_ignoring_every_array(diff, runs):
    assert diff(*runs, "--ignore", "x", "--ignore", "*.npy").status == ERROR
    assert diff(*runs, "--only", "run.log").status == SAME


def test_a_trailing_slash_matches_no_file(diff, runs):
    h5(runs[1] / "no-suffix", {"x": [2.0]})
    np.save(runs[1] / "b.npy", [2.0])
    assert list(diff(*runs, "--ignore", "*/").verdicts.values()).count("different") == 2


def test_symbolic_links_and_pipes(diff, runs):
    for folder in runs:
        (folder / "sub/up").symlink_to("..")
        (folder / "gone").symlink_to("nowhere")
    assert diff(*runs).status == SAME
    for folder in runs:
        os.mkfifo(folder / "pipe")
    assert diff(*runs)["pipe"]["verdict"] == "error"


def test_an_archive_is_not_taken_for_the_hdf5_file_inside_it(diff, runs):
    (runs[1] / "run.log").write_text("step 2\n")
    for folder in runs:
        with tarfile.open(folder / "all.tar", "w", format=tarfile.USTAR_FORMAT) as archive:
            archive.add(folder / "no-suffix", "first")
            archive.add(folder / "run.log", "second")
    assert diff(*runs)["all.tar"]["verdict"] == "different"


def test_many_small_arrays_share_the_threads(diff, folders):
    for side, folder in enumerate(folders):
        for i in range(150):
            h5(folder / f"{i}.h5", dataset(np.full(50, side * (i % 7 == 0)), compression="gzip"))
    verdicts = diff(*folders, "--threads", 4).verdicts
    assert list(verdicts.items()) == [(f"{i}.h5:/x", "same" if i % 7 else "different") for i in range(150)]


def test_empty_folders_and_a_folder_against_a_file_are_errors(diff, folders, tmp_path):
    assert diff(*folders).status == ERROR
    assert "is a folder" in diff(folders[0], h5(tmp_path / "a.h5", [1])).text
