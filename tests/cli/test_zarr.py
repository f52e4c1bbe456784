"""What is particular to Zarr. The contract suite has the rest."""

import json
import shutil

import numpy as np
import pytest
from folder_writers import store, zarr2, zarr2_array, zarr3, zarr3_array
from support import DIFFERENT, ERROR, SAME, changed

VALUES = np.random.default_rng(0).normal(size=(120, 70))
SPARSE = changed(np.full((220, 120), 7.0), (210, 3), 1)


@pytest.mark.parametrize("options", [{}, {"index_location": "start"}, {"index_location": "end"}])
def test_absent_chunks_hold_the_fill_value(diff, tmp_path, options):
    stored = zarr3(tmp_path / "a", {"x": SPARSE}, fill=7, **options)
    assert diff(stored, SPARSE).status == SAME
    assert diff(stored, changed(SPARSE, (0, 0), 8)).x["worst"]["index"] == [0, 0]


def test_equal_chunks_with_other_fills_differ(diff, tmp_path):
    first = zarr2(tmp_path / "a", {"x": SPARSE}, fill=7)
    second = zarr2(tmp_path / "b", {"x": SPARSE}, fill=7, fill_value=8)
    assert diff(first, second).x["mismatches"] == SPARSE.size - 20 * 50


def test_a_lost_chunk_differs(diff, tmp_path):
    first, second = (zarr2(tmp_path / name, {"x": VALUES}) for name in "ab")
    (second / "x/1.0").unlink()
    assert diff(first, second).x["mismatches"] == diff(second, first).x["mismatches"] == 2500


def test_column_order_and_big_endian_values_read_right(diff, tmp_path):
    assert diff(zarr2(tmp_path / "a", {"x": VALUES.astype(">f8")}, order="F"), VALUES).status == SAME


def test_the_root_may_be_an_array(diff, tmp_path):
    first = zarr2_array(tmp_path / "a", VALUES)
    assert diff(first, zarr3_array(tmp_path / "b", VALUES)).status == SAME
    assert diff(first, zarr3_array(tmp_path / "c", changed(VALUES, (1, 2), 0))).status == DIFFERENT


@pytest.mark.parametrize("metadata", [{"compressor": {"id": "sz9"}}, {"filters": [{"id": "sz9"}]}])
def test_an_unknown_codec_is_named_even_in_equal_stores(diff, tmp_path, metadata):
    first = zarr2(tmp_path / "a", {"x": VALUES}, **metadata)
    result = diff(first, shutil.copytree(first, tmp_path / "b"))
    assert (result.status, "sz9" in result.text) == (ERROR, True)


def test_a_damaged_shard_index_names_its_file(diff, tmp_path):
    stored = zarr3(tmp_path / "a", {"x": VALUES}, index_location="end")
    data = bytearray((stored / "x/c/0/0").read_bytes())
    data[-10] ^= 1
    store(stored / "x/c/0/0", bytes(data))
    result = diff(stored, VALUES)
    assert (result.status, "x/c/0/0" in result.text) == (ERROR, True)


def test_attributes_are_compared_and_consolidated_metadata_is_not(diff, tmp_path):
    first = zarr2(tmp_path / "a", {"x": VALUES}, attrs={"units": "m"})
    store(first / ".zmetadata", {"metadata": {}})
    assert diff(first, zarr3(tmp_path / "b", {"x": VALUES}, attributes={"units": "m"})).status == SAME
    assert diff(first, zarr3(tmp_path / "c", {"x": VALUES}, attributes={"units": "km"})).status == DIFFERENT


def test_dimension_names_let_it_be_aligned(diff, tmp_path):
    axes = {"lat": np.linspace(-60, 60, 120), "lon": np.arange(1.0, 71)}
    first, second = zarr2(tmp_path / "a", {}), zarr3(tmp_path / "b", {})
    zarr2_array(first / "x", VALUES, fill_value=None, attrs={"_ARRAY_DIMENSIONS": ["lat", "lon"]})
    zarr3_array(second / "x", VALUES[::-1].T, dimension_names=["lon", "lat"])
    for name, values in axes.items():
        zarr2_array(first / name, values, fill_value=None, attrs={"_ARRAY_DIMENSIONS": [name]})
        zarr3_array(second / name, values[::-1] if name == "lat" else values, dimension_names=[name])
    assert diff(first, second).status == DIFFERENT
    assert diff(first, second, "--align").status == SAME


@pytest.mark.parametrize(
    "change", [{"chunks": [0, 1]}, {"shape": [-1, 2]}, {"chunks": [2**20, 2**20]}, {"dtype": "<q8"}]
)
def test_bad_metadata_is_an_error_that_names_the_array(diff, tmp_path, change):
    stored = zarr2(tmp_path / "a", {"x": VALUES})
    store(stored / "x/.zarray", json.loads((stored / "x/.zarray").read_text()) | change)
    result = diff(stored, VALUES)
    assert (result.status, str(stored / "x") in result.text) == (ERROR, True)
