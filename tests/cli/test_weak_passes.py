"""Comparisons that would pass although they show nothing."""

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, dataset, h5, needs_mpi, run

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 123456\n"
RAMP = np.arange(1.0, 9.0)


def only_warning(result):
    assert result.status == SAME
    (warning,) = result.report["warnings"]
    return warning


def test_a_file_or_folder_against_itself(diff, tmp_path, folders):
    path = h5(folders[0] / "a.h5", {"x": RAMP, "y": RAMP})
    (tmp_path / "link").symlink_to(path)
    assert "are the same file" in only_warning(diff(path, tmp_path / "link"))
    assert "are the same folder" in only_warning(diff(folders[0], folders[0]))
    assert "same file" in only_warning(diff(f"{path}:/x", f"{path}:/x"))
    assert diff(f"{path}:/x", f"{path}:/y").report["warnings"] == []


@pytest.mark.parametrize("ranks", [None, pytest.param(2, marks=needs_mpi)])
def test_files_that_two_folders_share(folders, ranks):
    for name in "ab":
        (folders[1] / name).symlink_to(h5(folders[0] / name, RAMP))
    for folder in folders:
        h5(folder / "c", RAMP)
    assert "compared with itself, for a:/ and 1 other file\n" in run("diff", *folders, ranks=ranks).stderr
    assert run("diff", *folders, "--only", "/c", ranks=ranks).stderr == ""


@pytest.mark.parametrize("flags", [[], ["--type", "f32"]])
def test_empty_files(diff, folders, flags):
    for folder in folders:
        (folder / "out").touch()
        h5(folder / "full.h5", RAMP)
    assert "both sides are empty, so nothing was compared in out" in only_warning(diff(*folders, *flags))


def test_only_empty_arrays(diff):
    empty = {"x": np.zeros((0, 3)), "y": np.zeros(0)}
    assert "every array is empty" in only_warning(diff(empty, empty))
    assert diff(empty | {"z": 1}, empty | {"z": 1}).report["warnings"] == []


@pytest.mark.parametrize("name", ["units", "calendar"])
@pytest.mark.parametrize("glob", ["*", "[uc]*"])
def test_ignored_units_that_differ(diff, name, glob):
    first, second = (dataset(RAMP, {name: text}) for text in "ab")
    assert only_warning(diff(first, second, "--ignore-attr", glob)).endswith(f"{name} of /x")
    assert diff(first, first, "--ignore-attr", glob).report["warnings"] == []


@pytest.mark.parametrize(
    ("filler", "flags", "warning"), [(np.nan, [], "only NaN"), (1e-9, ["--atol", 1e-6], "so loose")]
)
def test_equal_compressed_chunks(diff, filler, flags, warning):
    def compare(values):
        content = dataset(values, chunks=(10,), compression="gzip")
        return diff(content, content, *flags)

    values = np.full(1000, filler)
    assert warning in only_warning(compare(values))
    for index in (0, 45, 500):
        assert compare(changed(values, index, 1)).report["warnings"] == []


@pytest.mark.parametrize("flags", [[], ["--type", "u8"]])
def test_git_lfs_pointers_are_errors(diff, folders, flags):
    for folder in folders:
        (folder / "out.h5").write_text(POINTER)
        h5(folder / "full.h5", RAMP)
    for sides in (folders, [folder / "out.h5" for folder in folders]):
        result = diff(*sides, *flags)
        assert (result.status, "git lfs pull" in result.text) == (ERROR, True)
    assert diff(*folders, "--ignore", "out.h5").status == SAME
    assert run("fingerprint", folders[0], "-o", "-").returncode == ERROR


@pytest.mark.parametrize("text", ["dt = 0.{}000\n", "dt=0.{}00", "! \u0394t\r\ndt = 0.{}\r\n"])
def test_a_folders_type_leaves_its_text_alone(diff, fingerprint, folders, text):
    for folder, digit in zip(folders, "15", strict=True):
        np.full(9, 0.9 + int(digit) * 1e-7, "f4").tofile(folder / "u.bin")
        (folder / "in.nml").write_bytes(text.format(digit).encode())
    expected = {"in.nml": "different", "u.bin:/": "same"}
    assert diff(*folders, "--type", "f32", "--atol", 1e-3).verdicts == expected
    for table in ("[default]", '[[rule]]\nmatch = "*"'):
        assert diff(*folders, rules=table + '\ntype = "f32"\natol = 1e-3').verdicts == expected
    assert (
        diff(*folders, "--only", "in.nml", rules='[[rule]]\nmatch = "*.nml"\ntype = "u8"\natol = 4').status
        == SAME
    )
    taken = fingerprint(folders[0], "--type", "f32")
    assert diff(taken, folders[0], "--type", "f32").status == SAME
    assert diff(taken, folders[1], "--type", "f32", "--only", "in.nml").status == DIFFERENT


def test_a_golden_that_was_not_fetched_is_not_one_to_record_again(runs):
    runs.golden.write_text(POINTER)
    done = runs.assay("verify", "scalar=a:1")
    assert (done.returncode, "`git lfs pull`" in done.stderr) == (ERROR, True)
