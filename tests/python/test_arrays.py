"""assert_close and compare on arrays in memory."""

import array
import ctypes
import json
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import assay

GRID = np.arange(1.0, 25).reshape(2, 3, 4)
LAYOUTS = {
    "c": np.ascontiguousarray,
    "fortran": np.asfortranarray,
    "reversed": lambda values: values[::-1, :, ::-1].copy()[::-1, :, ::-1],
    "sliced": lambda values: np.repeat(values, 3, axis=1)[:, ::3],
    "swapped": lambda values: values.astype(values.dtype.newbyteorder()),
    "unaligned": lambda values: np.rec.fromarrays([np.zeros(values.shape, "u1"), values])["f1"],
}


class OnlyDLPack:
    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)


def changed(values, index=(1, 2, 0)):
    values = values.copy()
    values[index] = 0
    return values


def entry(reference, candidate, **limits):
    (only,) = assay.compare(reference, candidate, **limits).arrays
    return only


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(
    "dtype", ["?", "i1", "u2", "i8", "f2", "f4", "f8", "g", "c8", "c16", "G", "m8[s]", "U4"]
)
def test_storage_never_matters(layout, dtype):
    values = GRID.astype(dtype)
    assay.assert_close(layout(values), values)
    for reference in (values, layout(values)):
        found = entry(reference, layout(changed(values)))
        assert (found["reasons"], found["mismatches"], found["worst"]["index"]) == (["values"], 1, [1, 2, 0])


@pytest.mark.parametrize("layout", ["c", "fortran", "reversed", "sliced"])
@pytest.mark.parametrize("dtype", ["i1", "u8", "f2", "f4", "f8", "c8", "c16"])
def test_dlpack_takes_any_strides(layout, dtype):
    values = GRID.astype(dtype)
    assay.assert_close(OnlyDLPack(LAYOUTS[layout](values)), values)
    assert entry(values, OnlyDLPack(LAYOUTS[layout](changed(values))))["worst"]["index"] == [1, 2, 0]


def test_large_arrays_in_other_orders():
    values = np.random.default_rng(1).random((300, 70, 50)) + 1
    wrong = np.asfortranarray(changed(values, (211, 3, 47)))
    for reference in (values, np.asfortranarray(values)):
        found = entry(reference, wrong)
        assert (found["compared"], found["mismatches"]) == (values.size, 1)
        assert found["worst"]["index"] == [211, 3, 47]


def test_assert_close_takes_the_reference_second_and_compare_first():
    assay.assert_close(6.0, 10.0, rtol=0.5)
    with pytest.raises(AssertionError, match="reference 6, candidate 10"):
        assay.assert_close(10.0, 6.0, rtol=0.5)
    assert assay.compare(10.0, 6.0, rtol=0.5).same
    assert not assay.compare(6.0, 10.0, rtol=0.5).same


@pytest.mark.parametrize(
    ("reference", "candidate", "reason"),
    [
        (np.ones(3), 1.0, "shape"),
        (np.ones(1), 1.0, "shape"),
        (np.ones((3, 1)), np.ones(3), "shape"),
        (np.ones(0), 1.0, "shape"),
        (np.ones((0, 2)), np.ones((0, 3)), "shape"),
        (np.ones(0), np.ones(0, "f4"), "type"),
        (np.ones(3), np.ones(3, "f4"), "type"),
        (1, 1.0, "type"),
        (True, 1, "type"),
        (np.zeros(1, "M8[s]"), np.zeros(1, "M8[ms]"), "type"),
        (1.0, np.nextafter(1.0, 2), "values"),
        (1.0, np.nan, "values"),
        (np.inf, -np.inf, "values"),
        (2**63 + 1, 2**63, "values"),
    ],
)
def test_nothing_broadcasts_or_converts(reference, candidate, reason):
    assert entry(reference, candidate)["reasons"] == [reason]


@pytest.mark.parametrize(
    ("candidate", "fails", "passes"),
    [
        (4.5, {"atol": 0.4}, {"atol": 0.5}),
        (4.5, {"rtol": 0.1}, {"rtol": np.float32(0.125)}),
        (4.5, {"scaled": 0.1}, {"scaled": 0.125}),
        (4.5, {"rel_l2": 0.1}, {"rel_l2": 0.13}),
        (4 + 2**-49, {"ulp": 1}, {"ulp": np.int64(2)}),
        (np.float32(4), {"allow_type_change": False}, {"allow_type_change": True}),
    ],
)
def test_each_limit(candidate, fails, passes):
    assert assay.compare(4.0, candidate, **fails).verdict == "different"
    assay.assert_close(candidate, 4.0, **passes)


def test_switches():
    for reference, candidate, switch in ((0.0, -0.0, "bits"), (np.nan, np.nan, "forbid_nan")):
        assay.assert_close(candidate, reference)
        assert assay.compare(reference, candidate, **{switch: True}).verdict == "different"


@pytest.mark.parametrize(
    ("limits", "error"),
    [
        ({"rtoll": 1}, TypeError),
        ({"equal_nan": False}, TypeError),
        ({"rtol": True}, TypeError),
        ({"rtol": "1"}, TypeError),
        ({"atol": np.ones(1)}, TypeError),
        ({"ulp": 1.5}, TypeError),
        ({"allow_type_change": "no"}, TypeError),
        ({"ulp": -1}, ValueError),
        ({"atol": np.inf}, ValueError),
        ({"rtol": np.nan}, ValueError),
        ({"bits": True, "atol": 1}, ValueError),
    ],
)
def test_bad_limits_are_refused(limits, error):
    with pytest.raises(error, match=next(iter(limits))):
        assay.assert_close(1.0, 1.0, **limits)


class WithUnit(np.ndarray):
    unit = "km"


@pytest.mark.parametrize(
    "value",
    [
        None,
        "text",
        {1.0},
        iter([1]),
        2**64,
        np.array([None]),
        np.zeros(1, [("a", "O")]),
        np.zeros(1, []),
        np.ones(1).view(WithUnit),
        np.ma.masked_array(np.ones(1).view(WithUnit)),
        np.ma.masked_array([True], [True]),
        np.ma.masked_array(np.zeros(1, "f4,f4"), [(0, 1)]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_would_need_converting_is_refused(value):
    with pytest.raises(TypeError):
        assay.assert_close(value, value)


def test_a_wrapper_is_read_by_its_own_slicing():
    class Doubled:
        def __getattr__(self, name):
            return getattr(GRID, name)

        def __getitem__(self, key):
            return 2 * GRID[key]

    assay.assert_close(Doubled(), 2 * GRID)


def test_buffers():
    assay.assert_close(array.array("f", [1, 2]), np.array([1, 2], "f4"))
    assay.assert_close(memoryview(b"abc")[::2], np.array([97, 99], "u1"))
    assert entry((ctypes.c_double * 2)(1, 2), np.array([1.0, 3]))["worst"]["index"] == [1]


def test_structs_go_by_name():
    first = np.zeros(3, np.dtype([("id", "i1"), ("x", "f8", 2)], align=True))
    second = np.zeros(3, [("x", ">f8", 2), ("id", "i1")])
    assay.assert_close(second, first)
    second["x"][2, 1] = 1
    assert entry(first, second)["worst"]["member"] == "x[1]"
    assay.assert_close(second[["id"]], first[["id"]])


@pytest.mark.parametrize("dtype", ["i2", "f4", ">f8", "g", "c16"])
def test_masks_must_agree_and_hide_their_cells(dtype):
    reference = np.ma.masked_array(np.array([1, 2, 3], dtype), [0, 1, 0])
    assay.assert_close(np.ma.masked_array(np.array([3, 9, 1], dtype), [0, 1, 0])[::-1], reference)
    assert entry(reference, np.ma.masked_array(np.array([1, 2, 4], dtype), [0, 1, 0]))["mismatches"] == 1
    for candidate in (reference.data, np.ma.masked_array(reference.data, [1, 1, 0])):
        assert entry(reference, candidate, atol=100)["fill_mismatches"] == 1
    assert entry(reference, reference.data)["worst"]["reference"] == "masked"
    assay.assert_close(np.ma.masked_array(reference.data, False), reference.data)


@pytest.mark.parametrize("other", [np.array([np.nan]), np.zeros(1), np.zeros(1, "?"), np.zeros(1, "i8")])
def test_a_masked_cell_matches_no_value(other):
    masked = np.ma.masked_array(np.zeros(1, "f8" if other.dtype.kind == "f" else "i1"), [1])
    assert not assay.compare(masked, other, allow_type_change=True).same
    assert not assay.compare(other, masked, allow_type_change=True).same


@pytest.mark.parametrize(
    ("values", "limits", "warning"),
    [
        (np.ones((0, 3)), {}, "empty"),
        (np.ma.masked_all(3), {}, "only NaN, infinite, masked or fill"),
        (np.float64("nan"), {}, "only NaN, infinite, masked or fill"),
        (np.full(3, 1e-20), {"atol": 1e-8}, "all-zero"),
    ],
)
def test_a_pass_that_shows_little_warns(values, limits, warning):
    with pytest.warns(UserWarning, match=warning):
        assay.assert_close(values, values, **limits)


def test_a_report_has_findings_and_no_truth_value():
    reference = np.random.default_rng(1).random((40, 40)) + 1
    report = assay.compare(reference, 2 * reference)
    assert [finding["kind"] for finding in report.arrays[0]["findings"]] == ["scaled"]
    assert report.arrays[0]["findings"][0]["text"] in str(report)
    assert json.loads(report.to_json())["verdict"] == report.verdict == "different"
    assert "<failure" in report.to_junit()
    with pytest.raises(TypeError, match="same"):
        bool(report)


def test_names_stay_text_in_a_notebook():
    values = np.zeros(2, [('"><script>x', "f8")])
    shown = assay.compare(values, np.ones(2, values.dtype))._repr_html_()
    assert "<iframe" in shown
    assert "<script" not in shown
    assert "<iframe" not in assay.compare(values, values)._repr_html_()


def test_failures_survive_optimised_python():
    command = [sys.executable, "-O", "-c", "import assay; assay.assert_close(1.0, 2.0)"]
    assert "AssertionError: FAIL" in subprocess.run(command, capture_output=True, text=True).stderr


def test_arrays_are_neither_copied_nor_kept():
    values = np.ones((2000, 2000))[::2].T
    references = sys.getrefcount(values)
    tracemalloc.start()
    assay.assert_close(values, OnlyDLPack(values))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 100
    assert sys.getrefcount(values) == references


def test_other_threads_run_meanwhile():
    """With switching off, the other thread can only run once this one lets go of the GIL."""
    values = np.broadcast_to(np.ones(1 << 14), (1 << 13, 1 << 14))
    assay.assert_close(values[:1], values[:1])
    gate, seen = threading.Lock(), []
    gate.acquire()
    thread = threading.Thread(target=lambda: seen.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        gate.release()
        assay.assert_close(values, values)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        thread.join()
