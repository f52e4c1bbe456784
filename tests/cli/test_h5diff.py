"""`assay h5diff` as a command: the statuses and lines that scripts rely on."""

import h5py
import numpy as np
import pytest
from h5diff_cases import counts, rows
from support import ASSAY, DIFFERENT, ERROR, SAME, changed, dataset, h5, launch, run


def test_says_why_objects_are_not_comparable(h5diff):
    assert "Some objects are not comparable" in h5diff([1], [1, 2]).stdout
    done = h5diff([1], [1, 2], "-c")
    assert (
        "Not comparable: </x> has rank 1, dimensions [1] and </x> has rank 1, dimensions [2]" in done.stdout
    )
    assert counts(done) == [1]


def test_output_modes(h5diff):
    sides = {"x": [[1.0, 2], [3, 4]], "y": [1]}, {"x": [[1.0, 2.5], [3, 4]]}
    assert h5diff(*sides, "-q").stdout == ""
    assert h5diff(*sides).stdout == "dataset: </x> and </x>\n1 differences found\n"
    assert [line.rstrip() for line in h5diff(*sides, "-v -p 0.1").stdout.splitlines()] == [
        "",
        "file1     file2",
        "-" * 39,
        "    x      x    /",
        "    x      x    /x",
        "    x           /y",
        "",
        "group  : </> and </>",
        "0 differences found",
        "dataset: </x> and </x>",
        "size:           [2x2]           [2x2]",
        "position        x               x               difference      relative",
        "-" * 72,
        "[ 0 1 ]          2               2.5             0.5             0.25",
        "1 differences found",
    ]


def test_attributes_on_one_side_fail_and_are_listed(h5diff):
    sides = dataset([1], {"a": 1, "b": 1}), dataset([1], {"a": 1})
    assert h5diff(*sides).returncode == DIFFERENT
    assert "Attributes status:  1 common, 1 only in obj1, 0 only in obj2" in h5diff(*sides, "-v1").stdout
    assert "    x           b" in h5diff(*sides, "--verbose=2").stdout
    assert h5diff(*sides, "-v3").stdout.startswith("file1: 1.h5\nfile2: 2.h5\n")


def test_lists_differences_in_order_across_chunks(h5diff):
    values = np.zeros((300, 400))
    other = changed(values, ([299, 0, 1], [0, 399, 3]), [1, 2, 3])
    sides = dataset(values, chunks=(64, 64), compression="gzip"), other
    assert rows(h5diff(*sides, "-r")) == ["[ 0 399 ] 0 2 2", "[ 1 3 ] 0 3 3", "[ 299 0 ] 0 1 1"]
    assert rows(h5diff(*sides, "-r --count=1")) == ["[ 0 399 ] 0 2 2"]


def test_names_cannot_steer_a_terminal(h5diff):
    done = h5diff({"a\x1b[2J\nb": [1]}, {"a\x1b[2J\nb": [2]}, "-v")
    assert (done.returncode, "\x1b" in done.stdout, "\nb" in done.stdout) == (DIFFERENT, False, False)


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("-d -4", 1, "<-d -4> is not a valid option"),
        ("-d nan", 1, "not a valid option"),
        ("-d 1d-9", 1, "not a valid option"),
        ("-p 0x1", 1, "not a valid option"),
        ("-n 0", 1, "<-n 0> is not a valid option"),
        ("-d 1 -p 1", 1, "only one of"),
        ("-p 1 --use-system-epsilon", 1, "only one of"),
        ("--bogus", 1, "unknown option"),
        ("--report=1", 1, "takes no value"),
        ("-q -v", 2, "-q cannot"),
        ("--no-dangling-links", 2, "needs --follow-symlinks"),
        ("-d u", 0, "is read as 0"),
        ("--enable-error-stack -rcd 1 --", 0, ""),
    ],
)
def test_usage(h5diff, flags, status, cause):
    done = h5diff([1], [1], flags)
    assert (done.returncode, cause in done.stderr) == (status, True)


def test_help_version_and_missing_files(tmp_path):
    assert run("h5diff", "--help").stdout.startswith("usage: h5diff")
    assert run("h5diff", "-V").stdout.startswith("h5diff: Version ")
    assert run("h5diff", "one.h5").returncode == 1
    (tmp_path / "text").write_text("no arrays")
    for name in ("missing", "text"):
        done = run("h5diff", tmp_path / name, tmp_path / name)
        assert (done.returncode, "unable to open file" in done.stderr) == (ERROR, True)


def test_unreadable_values_are_an_error_and_the_rest_is_compared(h5diff):
    def content(value):
        def write(file):
            layout = h5py.VirtualLayout((3,), "f8")
            layout[:] = h5py.VirtualSource("gone.h5", "x", (3,))
            file.create_virtual_dataset("a", layout)
            file["b"] = [value]

        return write

    done = h5diff(content(1), content(2))
    assert (done.returncode, counts(done), "gone.h5" in done.stderr) == (ERROR, [1], True)


def test_a_link_named_h5diff_runs_it(tmp_path):
    (tmp_path / "h5diff").symlink_to(ASSAY)
    h5(tmp_path / "diff", [1])
    h5(tmp_path / "ls", [3])
    done = launch(tmp_path / "h5diff", "diff", "ls", cwd=tmp_path)
    assert (done.returncode, counts(done)) == (DIFFERENT, [1])
    assert launch(tmp_path / "h5diff", "-d", "2", "diff", "ls", cwd=tmp_path).returncode == SAME
