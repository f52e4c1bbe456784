"""`assay h5diff`: the statuses and lines that scripts rely on, and each place where it is stricter."""

import re
import struct

import h5py
import numpy as np
import pytest
from h5py import ExternalLink, SoftLink, h5t
from numpy import array, inf, nan
from support import ASSAY, DIFFERENT, ERROR, SAME, changed, dataset, h5, launch, raw, run


@pytest.fixture
def h5diff(tmp_path):
    """Runs it on two contents. "1.h5" and "2.h5" go between the flags and the objects."""

    def compare(first, second, flags="", objects=""):
        h5(tmp_path / "1.h5", first)
        h5(tmp_path / "2.h5", second)
        return run("h5diff", *flags.split(), "1.h5", "2.h5", *objects.split(), cwd=tmp_path)

    return compare


def counts(done):
    return [int(count) for count in re.findall(r"^(\d+) differences found$", done.stdout, re.MULTILINE)]


def rows(done):
    return [" ".join(line.split()) for line in done.stdout.splitlines() if line.startswith("[")]


def tree(objects=None, hard_links=None, attrs=None):
    def write(file):
        file.update(objects or {})
        for name, target in (hard_links or {}).items():
            file[name] = file[target]
        for name, values in (attrs or {}).items():
            file[name].attrs.update(values)

    return write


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


def referring(target, region=None, **objects):
    def write(file):
        file.update(objects)
        file.create_group("g")
        file.create_group("h")
        if region is None:
            file["x"] = array([file[target].ref if target else h5py.Reference()], h5py.ref_dtype)
        else:
            file["x"] = array([file[target].regionref[region]], h5py.regionref_dtype)

    return write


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
