"""`assay h5diff` on values and types: where it agrees with h5diff, and each place where it is stricter."""

import h5py
import numpy as np
import pytest
from h5diff_cases import counts, referring, tree
from h5py import SoftLink, h5t
from numpy import array, inf, nan
from support import DIFFERENT, SAME, dataset, raw


def enum(names, values):
    return dataset(array(values, "i1"), dtype=h5py.enum_dtype(names, basetype="i1"))


def record(**members):
    return array([tuple(members.values())], [(name, array(value).dtype) for name, value in members.items()])


def ragged(*items):
    def write(file):
        target = file.create_dataset("x", (len(items),), h5py.vlen_dtype("i4"))
        for i, item in enumerate(items):
            target[i] = item

    return write


def padded(padding, text):
    string = h5t.C_S1.copy()
    string.set_size(len(text))
    string.set_strpad(padding)
    return raw(string, text)


f4 = np.float32
UNWRITTEN = dataset(shape=(3,), dtype="f8")

# The first side, the second, the flags, and the count. h5diff 1.10.8 gives the same status.
AS_H5DIFF = {
    "wider float": (array([1, 0.5], "f4"), array([1, 0.5], ">f8"), "", 0),
    "rounded float": (array([0.1], "f4"), [0.1], "", 1),
    "wider integer": (array([1], "i4"), array([1], "i8"), "", 0),
    "integer out of range": (array([127], "i1"), [383], "", 1),
    "sign of zero": ([0.0], [-0.0], "", 1),
    "sign of zero under a limit": ([0.0], [-0.0], "-d 0", 0),
    "any NaN": ([nan, inf, 0.0], [-nan, inf, 0.0], "", 0),
    "NaN beside a signed zero": ([nan, 0.0], [-nan, -0.0], "", 1),
    "NaN by bits": ([nan, nan], [-nan, nan], "-N", 1),
    "NaN of two widths": (array([nan], "f4"), [nan], "--nan", 0),
    "NaN against a number": ([nan, 1.0], [1.0, nan], "-d 5", 2),
    "delta": ([100, 100], [105, 106], "--delta=5", 1),
    "last delta": ([100], [105], "-d 1 -d200", 0),
    "relative to the first": ([100.0, 90.5], [90.5, 100.0], "-p 0.1", 1),
    "relative on integers": ([100], [105], "--relative 0.1", 0),
    "relative at its limit": ([100, 100], [129, 130], "-p 0.29", 1),
    "relative to zero": ([0, 0], [0, 1], "-p 100", 1),
    "epsilon": ([0.5, 1], [0.5 + 2**-53, 1 + 2**-52], "--use-system-epsilon", 1),
    "epsilon of the wider": (array([1e-8], "f4"), [2e-8], "--use-system-epsilon", 1),
    "epsilon by member": (record(a=f4(1e-8), b=1e-8, c=1), record(a=f4(2e-8), b=2e-8, c=2), "-e", 2),
    "complex parts": ([1 + 1j, 100 + 1j], [1.08 + 1.08j, 100 + 1j], "-d 0.1", 0),
    "small complex part": ([100 + 1j], [100 + 2j], "-p 0.1", 1),
    "count": (np.zeros(9), np.ones(9), "-n 2", 2),
    "characters": (array([b"abcd"]), array([b"axyd"]), "-d 99", 2),
    "longer string": (dataset(["ab"]), dataset(["abcd"]), "", 1),
    "string sizes": (array([b"ab"], "S3"), array([b"ab"], "S8"), "", 0),
    "fixed and variable strings": (array([b"ab"]), dataset(["ab"]), "", 0),
    "string padding": (padded(h5t.STR_SPACEPAD, b"ab  "), padded(h5t.STR_NULLPAD, b"ab\0\0"), "", 2),
    "opaque bytes": (array([b"abcd"], "V4"), array([b"axyd"], "V4"), "", 2),
    "booleans": ([True], [False], "-d 5", 1),
    "renumbered enum": (enum({"a": 0, "b": 1}, [0]), enum({"a": 1, "b": 0}, [1]), "", 1),
    "extended enum": (enum({"a": 0}, [0]), enum({"a": 0, "b": 1}, [0]), "", 0),
    "reordered members": (record(a=1, b=2), record(b=2, a=1), "", 2),
    "sequences": (ragged([1, 2], [3]), ragged([1, 5], [9]), "-d 4", 1),
    "unwritten": (UNWRITTEN, np.zeros(3), "", 0),
    "no elements": (np.zeros((0, 2)), np.zeros((0, 2)), "", 0),
    "no objects": ({}, {}, "", 0),
    "attribute": (dataset([1], {"a": 1.0}), dataset([1], {"a": 1.05}), "", 1),
    "delta on an attribute": (dataset([1], {"a": 1.0}), dataset([1], {"a": 1.05}), "-d 0.1", 0),
}

# h5diff 1.10.8 exits 0 on each of these.
STRICTER = {
    "shape": (np.zeros((2, 3)), np.zeros((3, 2)), ""),
    "rank": (1.0, [1.0], ""),
    "null shape": (h5py.Empty("f8"), 1.0, ""),
    "empty shapes": (np.zeros((0, 2)), np.zeros((0, 3)), ""),
    "sign": (array([1], "i4"), array([1], "u4"), ""),
    "sign of a member": (record(a=np.int32(-1)), record(a=np.uint32(2**32 - 1)), ""),
    "class": ([1], [1.0], ""),
    "class of a member": (record(a=1), record(a=1.0), ""),
    "attribute's shape": (dataset([1], {"a": [1]}), dataset([1], {"a": [1, 2]}), ""),
    "group and dataset": (lambda file: file.create_group("x"), [1], ""),
    "link and dataset": ({"a": [1], "x": SoftLink("/a")}, {"a": [1], "x": [1]}, ""),
    "datatype and dataset": (np.dtype("i4"), h5py.Empty("i4"), ""),
    "unwritten": (UNWRITTEN, np.ones(3), ""),
    "fixed and variable strings": (array([b"ab"]), dataset(["cd"]), ""),
    "tiny values": ([1e-20], [2e-20], "-p 0.1"),
    "infinity": ([inf], [1.0], "-p 0.1"),
    "overflow": ([2**63 - 1], [-(2**63)], "-d 5"),
    "NaN": ([nan], [1.0], "-N -d 0.1"),
    "longer sequence": (ragged([1, 2]), ragged([1, 2, 3]), ""),
    "renamed member": (record(a=1), record(b=1), ""),
    "swapped members": (record(a=1, b=2), record(b=1, a=2), ""),
    "enum's meaning": (enum({"a": 0, "b": 1}, [0]), enum({"a": 1, "b": 0}, [0]), ""),
    "bitfield": (raw(h5t.STD_B16LE, b"\1\0"), raw(h5t.STD_B16LE, b"\2\0"), "-d 5"),
    "reference to a group": (referring("g"), referring("h"), ""),
    "second hard link": (
        tree({"a/d": [1], "b/d": [2]}, {"c": "a"}),
        tree({"a/d": [1], "b/d": [2]}, {"c": "b"}),
        "",
    ),
    "hard link and empty group": (
        tree({"a/d": [1]}, {"b": "a"}),
        lambda file: (file.create_group("b"), file.create_dataset("a/d", data=[1])),
        "",
    ),
    "other path to an excluded object": (
        tree({"a/d": [1]}, {"b": "a"}),
        tree({"a/d": [2]}, {"b": "a"}),
        "--exclude-path /a/d",
    ),
    "second soft link": (
        {"a": [1], "b": [2], "k": SoftLink("/a"), "l": SoftLink("/b"), "m": SoftLink("/a")},
        {"a": [1], "b": [2], "k": SoftLink("/a"), "l": SoftLink("/b"), "m": SoftLink("/b")},
        "--follow-symlinks",
    ),
}


@pytest.mark.parametrize("name", AS_H5DIFF)
def test_counts_differences_alike_whether_or_not_it_lists_them(h5diff, name):
    first, second, flags, count = AS_H5DIFF[name]
    for mode in ("", " -r"):
        done = h5diff(first, second, flags + mode)
        assert (done.returncode, sum(counts(done))) == (DIFFERENT if count else SAME, count), done.stderr
    assert ("position" in done.stdout) == (count > 0)


@pytest.mark.parametrize("name", STRICTER)
def test_fails_what_h5diff_passes_wrongly(h5diff, name):
    assert h5diff(*STRICTER[name]).returncode == DIFFERENT
