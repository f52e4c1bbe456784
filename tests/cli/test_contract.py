"""What every format must do. Each is compared with HDF5, so each compares with any other."""

import os

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, h5, needs_mpi, run
from writers import FORMATS

RANDOM = np.random.default_rng(5)
ARRAYS = {
    "x": RANDOM.normal(size=(7, 130, 301)),
    "single": RANDOM.normal(size=(5, 3)).astype("f4"),
    "ids": np.arange(-4, 5, dtype="i4"),
    "small": np.arange(3, dtype="i2"),
    "scalar": np.array(2.5),
}
pytestmark = pytest.mark.parametrize("write", FORMATS)


@pytest.fixture
def stored(write, tmp_path):
    return write(tmp_path / "stored", ARRAYS)


def data_file(path):
    """The largest file that the data may be in."""
    files = [
        item for item in path.parent.glob(f"{path.name}*/**/*") if item.is_file() and item.suffix != ".json"
    ]
    return max(files or [path], key=os.path.getsize)


def test_every_value_is_read_and_listed(diff, stored):
    for pair in ((stored, ARRAYS), (ARRAYS, stored)):
        result = diff(*pair, "--bits")
        assert result.status == SAME, result.text
        assert {entry["name"]: entry["compared"] for entry in result.report["arrays"]} == {
            f"/{name}": values.size for name, values in ARRAYS.items()
        }
    assert "f64[7,130,301]" in run("ls", stored).stdout


@pytest.mark.parametrize("index", [(0, 0, 0), (3, 64, 150), (6, 129, 300)])
def test_one_changed_value_is_found(diff, write, stored, tmp_path, index):
    other = write(tmp_path / "other", ARRAYS | {"x": changed(ARRAYS["x"], index, 99)})
    result = diff(stored, other, "--atol", 1)
    assert (result.status, result.x["mismatches"], result.x["worst"]["index"]) == (DIFFERENT, 1, list(index))


def test_an_array_on_one_side_fails_either_way(diff, stored):
    result = diff(stored, {"x": ARRAYS["x"], "other": [1]})
    assert (result["/ids"]["reasons"], result["/other"]["reasons"]) == (["missing"], ["extra"])


def test_one_array_can_be_picked_and_read_in_any_boxes(diff, stored, tmp_path):
    with open(tmp_path / "x.npy", "wb") as file:
        np.save(file, np.asfortranarray(ARRAYS["x"]))
    assert diff(f"{stored}:/x", tmp_path / "x.npy").status == SAME
    chunked = h5(tmp_path / "chunked", lambda f: f.create_dataset("x", data=ARRAYS["x"], chunks=(7, 9, 11)))
    assert diff(stored, chunked, "--only", "x", "--memory", "1M").status == SAME
    assert diff(f"{stored}:/nothing", chunked).status == ERROR


def test_it_is_known_by_content_in_a_folder(diff, write, folders):
    names = [
        write(folder / "run", {"x": np.array([1.0, end])}).name
        for folder, end in zip(folders, (2, 2.5), strict=True)
    ]
    assert diff(*folders, "--atol", 1).verdicts == {f"{names[0]}:/x": "same"}
    assert diff(*folders).status == DIFFERENT


@pytest.mark.parametrize("kept", [0.5, 0.99])
def test_a_file_cut_short_is_an_error(diff, write, tmp_path, kept):
    pair = [write(tmp_path / name, {"x": ARRAYS["x"]}) for name in ("first", "second")]
    for path in pair:
        os.truncate(data_file(path), int(data_file(path).stat().st_size * kept))
    result = diff(*pair)
    assert result.status == ERROR
    assert "first" in result.text


@needs_mpi
def test_three_ranks_give_the_report_of_one(diff, write, tmp_path):
    large = RANDOM.normal(size=(5, 700, 300))
    pair = [
        write(tmp_path / name, ARRAYS | {"x": x})
        for name, x in (("a", large), ("b", changed(large, (4, 600, 7), 9)))
    ]
    alone, shared = diff(*pair), diff(*pair, ranks=3)
    assert (shared.status, shared.x["worst"]["index"]) == (DIFFERENT, [4, 600, 7])
    for entry in alone.report["arrays"] + shared.report["arrays"]:
        entry["rel_l2"] = round(entry["rel_l2"], 12)
    assert shared.report["arrays"] == alone.report["arrays"]
