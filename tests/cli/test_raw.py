"""Raw binary files and Fortran records."""

import os
import struct

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, h5, needs_mpi, run
from writers import fortran

GRID = np.arange(1.0, 25.0, dtype="f4").reshape(4, 6)


def raw(path, *parts):
    path.write_bytes(b"".join(part if isinstance(part, bytes) else part.tobytes() for part in parts))
    return path


def test_a_lone_file_needs_a_type(diff, tmp_path):
    pair = raw(tmp_path / "a", GRID), raw(tmp_path / "b", changed(GRID, (2, 3), 16.5))
    assert "give their --type" in diff(*pair).text
    assert diff(*pair, "--type", "f32", "--atol", 1).status == SAME
    assert diff(*pair, "--type", "f32", "--shape", "-1,6")["/"]["worst"]["index"] == [2, 3]
    assert diff(*pair, "--type", "bytes", "--atol", 99).status == DIFFERENT


def test_shape_order_byte_order_and_offset(diff, tmp_path):
    path = raw(tmp_path / "a", b"header", GRID.T.astype(">f4"))
    flags = "--type", "f32", "--shape", "4,6", "--order", "F", "--byte-order", "big", "--offset", 6
    assert diff(path, f"{h5(tmp_path / 'b', GRID)}:/x", *flags).status == SAME


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--type", "f32", "--shape", "4,5"), "has 96 bytes, and f32[4,5] needs 80"),
        (("--type", "f32", "--shape", "-1,5"), "needs a multiple of 20"),
        (("--type", "f64", "--offset", 4), "has 92 bytes after the offset"),
        (("--type", "f32", "--offset", 96), "leaves nothing after the offset"),
        (("--type", "f32", "--records", "each"), "is not a file of Fortran records"),
    ],
)
def test_every_byte_must_be_used(diff, tmp_path, flags, words):
    result = diff(raw(tmp_path / "a", GRID), raw(tmp_path / "b", GRID), *flags)
    assert (result.status, words in result.text) == (ERROR, True), result.text


@pytest.mark.parametrize(
    "flags",
    [("--type", "float"), ("--type", "f32[0]"), ("--shape", "2,x"), ("--shape", "-1,-1"), ("--order", "c")],
)
def test_bad_flags_are_named(flags):
    done = run("diff", "a", "b", *flags)
    assert (done.returncode, f"{flags[0]}: " in done.stderr) == (ERROR, True)


def test_a_folder_of_dumps_takes_types_from_rules(diff, folders):
    for folder, shift in zip(folders, (0, 1), strict=True):
        raw(folder / "lud.c:17", GRID + np.float32(shift * 1e-3))
        raw(folder / "lud.c:30", np.int32([1, 2 + shift]))
        raw(folder / "zeros.c:1", np.float32([0] * 63 + [shift * 1e-9]))
        (folder / "log").write_text("odd")
    rules = '[default]\ntype = "f32"\natol = 0.01\n[[rule]]\nmatch = "*:30"\ntype = "i32"\n'
    result = diff(*folders, rules=rules + '[[rule]]\nmatch = "log"\ntype = "bytes"\n')
    assert result.verdicts == {
        "log:/": "same",
        "lud.c:17:/": "same",
        "lud.c:30:/": "different",
        "zeros.c:1:/": "same",
    }
    assert "say which with --type" in diff(*folders, "--atol", 1).text


def test_each_side_can_have_its_own_format(diff, tmp_path):
    pair = raw(tmp_path / "a", GRID.astype(">f8")), fortran(tmp_path / "b", list(GRID))
    rules = """[default]
        allow_type_change = true
        type = "f32"
        reference = {type = "f64", byte_order = "big"}
        candidate.records = "joined"
    """
    assert diff(*pair, rules=rules).status == SAME


@pytest.mark.parametrize("marker", ["<i", ">i", "<q", ">q"])
def test_records_are_recognised_and_typed(diff, tmp_path, marker):
    def write(name, grid):
        return fortran(
            tmp_path / name, [np.array([24], f"{marker[0]}i4"), b"", grid.astype(f"{marker[0]}f4")], marker
        )

    pair = write("a", GRID), write("b", changed(GRID, (1, 1), 8.5))
    assert diff(*pair, "--atol", 999).verdicts == {"/1": "same", "/2": "same", "/3": "different"}
    rules = '[[rule]]\nmatch = "/3"\ntype = "f32"\nshape = [6, 4]\norder = "F"\n'
    assert diff(*pair, rules=rules)["/3"]["worst"] == {"index": [1, 1], "reference": 8, "candidate": 8.5}
    assert diff(*pair, "--atol", 1, rules=rules).status == SAME
    assert diff(f"{pair[0]}:/3", f"{h5(tmp_path / 'c', GRID.ravel())}:/x", "--type", "f32").status == SAME


def test_equal_bytes_in_opposite_byte_orders_differ(diff, tmp_path):
    assert diff(fortran(tmp_path / "a", [GRID]), fortran(tmp_path / "b", [GRID], ">i")).status == DIFFERENT


def test_a_record_of_mixed_types(diff, tmp_path):
    pair = [fortran(tmp_path / str(n), [struct.pack("<i2d", n, 1.0, 2 + n * 1e-9)]) for n in (7, 8)]
    result = diff(*pair, "--type", "i32, f64[2]", "--rtol", 0.5)
    assert [member["name"] for member in result["/1"]["members"]] == ["1"]


def test_a_long_record_comes_in_parts(diff, tmp_path):
    data = GRID.tobytes()
    parts = [(-10, data[:10], 10), (-50, data[10:60], -50), (36, data[60:], -36)]
    split = raw(
        tmp_path / "a",
        *(struct.pack("<i", head) + body + struct.pack("<i", tail) for head, body, tail in parts),
    )
    assert diff(split, fortran(tmp_path / "b", [GRID]), "--type", "f32")["/1"]["compared"] == 24


def test_records_cut_elsewhere_differ(diff, tmp_path):
    flat = GRID.ravel()
    pair = fortran(tmp_path / "a", [flat[:4], flat[4:]]), fortran(tmp_path / "b", [flat[:5], flat[5:]])
    assert diff(*pair, "--type", "f32").status == DIFFERENT
    assert diff(*pair, "--type", "f32", "--records", "joined").status == SAME


@pytest.mark.parametrize("flags", [(), ("--type", "f32", "--atol", 1e9)])
def test_a_file_of_records_that_was_cut_short_is_an_error(diff, folders, flags):
    for folder in folders:
        path = fortran(folder / "proc000000_rho.bin", [GRID, GRID])
    os.truncate(path, 200)
    result = diff(*folders, *flags)
    assert (result.status, "record 2 at byte 104 is cut short" in result.text) == (ERROR, True), result.text


def test_very_many_records_must_be_joined(diff, tmp_path):
    values = np.arange(70_000.0)
    pair = fortran(tmp_path / "a", values), fortran(tmp_path / "b", changed(values, 69_999, 0))
    assert "--records joined" in diff(*pair, "--type", "f64").text
    assert diff(*pair, "--type", "f64", "--records", "joined")["/"]["worst"]["index"] == [69_999]


@needs_mpi
def test_three_ranks_read_the_types_of_rules(diff, folders):
    large = np.arange(1e6, dtype="f4")
    for folder, values in zip(folders, (large, changed(large, 999_000, 0)), strict=True):
        fortran(folder / "a.bin", [values])
        raw(folder / "b.bin", values)
    result = diff(*folders, rules='[[rule]]\nmatch = "*.bin"\ntype = "f32"\n', ranks=3)
    assert [entry["worst"]["index"] for entry in result.report["arrays"]] == [[999_000]] * 2
