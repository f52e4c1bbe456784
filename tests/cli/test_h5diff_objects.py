"""What `assay h5diff` picks and follows: objects, links, references and subsets."""

import struct

import h5py
import numpy as np
import pytest
from h5diff_cases import counts, referring, rows, tree
from h5py import ExternalLink, SoftLink
from numpy import array
from support import DIFFERENT, ERROR, SAME, dataset, h5, run


@pytest.mark.parametrize(
    ("flags", "objects", "status"),
    [
        ("", "", DIFFERENT),
        ("", "g/same", SAME),
        ("", "/g/same g/h/d", DIFFERENT),
        ("", "g/nothing", ERROR),
        ("--exclude-path /g/h --exclude-path=/only", "", SAME),
        ("--exclude-path /g/h", "", DIFFERENT),
        ("--exclude-path /h", "g", SAME),
        ("--exclude-path /g/h", "g", DIFFERENT),
        ("--exclude-path /h/d", "g", DIFFERENT),
        ("--exclude-path /h/d --exclude-attribute /g/h", "g", SAME),
        ("--exclude-path /h/d --exclude-attribute /g", "g", SAME),
        ("--exclude-path /h/d --exclude-attribute /h", "g", DIFFERENT),
        ("--exclude-attribute /g/h", "g", DIFFERENT),
        ("--exclude-path /g/h/d --exclude-path /only --exclude-attribute /", "", DIFFERENT),
    ],
)
def test_objects_and_exclusions(h5diff, flags, objects, status):
    first = tree({"g/same": [1], "g/h/d": [1], "only": [1]}, attrs={"g/h": {"a": 1}})
    second = tree({"g/same": [1], "g/h/d": [2]}, attrs={"g/h": {"a": 2}})
    assert h5diff(first, second, flags, objects).returncode == status


def test_named_datatypes_differ_by_storage_too(h5diff):
    assert h5diff(np.dtype("<i4"), np.dtype("<i4")).returncode == SAME
    assert h5diff(np.dtype("<i4"), np.dtype(">i4")).returncode == DIFFERENT


@pytest.mark.parametrize(
    ("first", "second", "statuses"),
    [
        (SoftLink("/a"), SoftLink("a"), (DIFFERENT, SAME, SAME)),
        (SoftLink("/b"), SoftLink("/b"), (SAME, DIFFERENT, DIFFERENT)),
        (ExternalLink("1.h5", "/a"), ExternalLink("2.h5", "/a"), (DIFFERENT, SAME, SAME)),
        (SoftLink("/no"), SoftLink("/none"), (DIFFERENT, SAME, ERROR)),
        (SoftLink("/no"), SoftLink("/a"), (DIFFERENT, DIFFERENT, ERROR)),
        (ExternalLink("no.h5", "/a"), ExternalLink("no.h5", "/a"), (SAME, SAME, ERROR)),
    ],
)
def test_links_by_text_followed_and_required(h5diff, first, second, statuses):
    sides = {"a": [1], "b": [1], "x": first}, {"a": [1], "b": [2], "x": second}
    modes = "", "--follow-symlinks", "--follow-symlinks --no-dangling-links"
    assert tuple(h5diff(*sides, mode, "x").returncode for mode in modes) == statuses


def test_a_link_differs_from_a_copy_where_it_does_for_h5diff(h5diff):
    assert h5diff(tree({"a/d": [1]}, {"b": "a"}), {"a/d": [1], "b/d": [1]}).returncode == DIFFERENT
    once = {"a": [1], "k": SoftLink("/a"), "l": [1]}
    copies = {"a": [1], "k": [1], "l": [1]}
    assert h5diff(once, copies, "--follow-symlinks").returncode == SAME
    assert h5diff(once | {"l": SoftLink("/a")}, copies, "--follow-symlinks").returncode == DIFFERENT


def test_cycles_end(h5diff):
    def cyclic(value):
        return tree({"a/d": [value], "a/soft": SoftLink("/a")}, {"a/hard": "a"})

    assert h5diff(cyclic(1), cyclic(1), "--follow-symlinks").returncode == SAME
    assert counts(h5diff(cyclic(1), cyclic(2))) == [1]


def test_a_linked_file_in_the_working_directory_is_not_taken_for_missing(tmp_path):
    (tmp_path / "in").mkdir()
    for side in (1, 2):
        h5(tmp_path / f"data{side}.h5", [side])
        h5(tmp_path / f"in/{side}.h5", ExternalLink(f"data{side}.h5", "/x"))
    done = run("h5diff", "--follow-symlinks", "in/1.h5", "in/2.h5", cwd=tmp_path)
    assert (done.returncode, "working directory" in done.stderr) == (ERROR, True)


def test_references_go_by_what_they_lead_to(h5diff):
    assert counts(h5diff(referring("a", a=[1, 2]), referring("a", a=[3, 4]), "", "x")) == [2]
    assert h5diff(referring("a", a=[1]), referring("b", b=[1]), "", "x").returncode == SAME
    assert h5diff(referring("a", a=[1]), referring(None), "", "x").returncode == DIFFERENT
    regions = referring("a", np.s_[:2], a=[1, 1, 1]), referring("a", np.s_[1:], a=[1, 1, 1])
    assert h5diff(*regions).returncode == DIFFERENT
    assert h5diff(regions[0], regions[0]).returncode == SAME


def test_a_cycle_of_references_hides_no_difference(h5diff):
    def ring(value):
        def write(file):
            kind = [("to", h5py.ref_dtype), ("value", "i4")]
            a, b = (file.create_dataset(name, (1,), kind) for name in "ab")
            a[0], b[0] = (b.ref, value), (a.ref, 0)
            file["g/x"], file["g/y"] = array([a.ref], h5py.ref_dtype), array([b.ref], h5py.ref_dtype)

        return write

    assert h5diff(ring(1), ring(1)).returncode == SAME
    assert counts(h5diff(ring(1), ring(2), "", "g")) == [1, 1]


def attribute_reference(path, value, keep=None):
    """/x refers to an attribute in HDF5 1.12's way, which h5py cannot write. `keep` cuts it short."""
    with h5py.File(path, "w") as file:
        file.attrs["a"] = value
        body = struct.pack("<BQH", 8, h5py.h5o.get_info(file["/"].id).addr, 1) + b"a"
        heap = file.create_dataset("heap", (1,), h5py.vlen_dtype("u1"))
        heap[0] = np.frombuffer(body[:keep], "u1")
        file["x"] = np.zeros(1, "V18")
        heap_id, element = heap.id.get_offset(), file["x"].id.get_offset()
    content = bytearray(path.read_bytes())
    content[element : element + 18] = b"\4\0" + content[heap_id : heap_id + 16]
    opaque, reference = b"\x15\0\0\0\x12\0\0\0", b"\x17\x12\0\0\x12\0\0\0"
    assert content.count(opaque) == 1
    path.write_bytes(content.replace(opaque, reference))
    return path


def test_references_to_attributes(tmp_path):
    one, same, other = (attribute_reference(tmp_path / f"{i}.h5", value) for i, value in enumerate((1, 1, 2)))
    assert run("h5diff", one, same, "x").returncode == SAME
    assert run("h5diff", one, other, "x").returncode == DIFFERENT
    # From HDF5 1.12 on, libhdf5 decodes the reference, and may take a cut one for another.
    assert run("h5diff", one, attribute_reference(tmp_path / "cut.h5", 1, keep=5), "x").returncode != SAME


@pytest.mark.parametrize("chunks", [None, (50, 70)])
@pytest.mark.parametrize(
    ("subset", "picked"),
    [
        ("[1,2]", ([1], [2])),
        ("[1,2;;2,3]", ([1, 2], [2, 3, 4])),
        ("[;;;2,2]", ([0, 1], [0, 1])),
        ("[1,0;290,3;2,2;2,2]", ([1, 2, 291, 292], [0, 1, 3, 4])),
        ("[0,599;299,1;2,1;]", ([0, 299], [599])),
    ],
)
def test_subsets_pick_hyperslabs(h5diff, subset, picked, chunks):
    values = np.arange(1, 180_001).reshape(300, 600)
    done = h5diff(dataset(values, chunks=chunks), 0 * values, "-r", "x" + subset)
    assert rows(done) == [
        f"[ {i} {j} ] {values[i, j]} 0 {values[i, j]}" for i in picked[0] for j in picked[1]
    ]


def test_each_side_has_its_own_subset(h5diff):
    words = [str(i) for i in range(300_000)]
    assert h5diff(dataset(words), dataset(["1", "299999"]), "", "x[1;299998;2] x").returncode == SAME
    assert h5diff([1, 2, 3], [2, 3], "", "x[1;;2] x[0;;2]").returncode == SAME
    assert h5diff([1, 2, 3], [2, 3], "", "x[0;;2] x[0;;2]").returncode == DIFFERENT


def test_two_subsets_of_one_dataset_are_compared(tmp_path):
    path = h5(tmp_path / "one.h5", [1, 2, 3])
    assert counts(run("h5diff", path, path, "x[0;;2]", "x[1;;2]")) == [2]


@pytest.mark.parametrize(
    ("operand", "cause"),
    [
        ("x[2;;2]", "past the end"),
        ("x[1;18446744073709551615;2]", "past the end"),
        ("x[0;;0]", "of 0"),
        ("x[0;1;2;2]", "overlap"),
        ("x[0,0]", "each of 1 axes"),
        ("x[-1]", "whole numbers"),
        ("x[0;1;1;1;1]", "four parts"),
        ("/[0]", "not a dataset"),
    ],
)
def test_bad_subsets_are_errors(h5diff, operand, cause):
    done = h5diff([1, 2, 3], [1, 2, 3], "", operand)
    assert (done.returncode, cause in done.stderr) == (ERROR, True)
