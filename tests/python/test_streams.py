"""Arrays that are read in blocks, and files."""

import itertools
import os
import subprocess
import threading

import h5py
import netCDF4
import numpy as np
import pytest

import assay

VALUES = np.random.default_rng(1).random((1100, 1300)) + 1


class Lazy:
    def __init__(self, values, change=lambda block, key: block, **declared):
        self.values, self.change, self.sizes, self.threads = values, change, [], set()
        self.__dict__.update({"shape": values.shape, "dtype": values.dtype} | declared)

    def __getitem__(self, key):
        self.sizes.append(self.values[key].size)
        self.threads.add(threading.get_ident())
        return self.change(self.values[key], key)


def after_the_first_block(change):
    return lambda block, key: change(block) if key[0].start > 0 else block


@pytest.mark.parametrize("chunks", [None, (300, 400), ((600, 500), (1300,))])
def test_each_cell_is_read_once_in_blocks_on_the_calling_thread(chunks):
    lazy = Lazy(VALUES, chunks=chunks)
    assay.assert_close(lazy, VALUES)
    assert sum(lazy.sizes) == VALUES.size
    assert max(lazy.sizes) < 0.6 * VALUES.size
    assert lazy.threads == {threading.get_ident()}


def test_two_streams_whose_chunks_cross():
    wrong = VALUES.copy()
    wrong[1099, 7] = 0
    (entry,) = assay.compare(Lazy(VALUES, chunks=(1100, 9)), Lazy(wrong, chunks=(7, 1300))).arrays
    assert (entry["compared"], entry["mismatches"], entry["worst"]["index"]) == (VALUES.size, 1, [1099, 7])
    assert entry["findings"][0]["kind"] in ("isolated", "zeros")


@pytest.mark.parametrize(
    "change",
    [
        lambda block: block.astype("f4"),
        lambda block: block.view("i8"),
        lambda block: block[:1],
        lambda block: block.T,
        lambda block: 1.0,
        lambda block: None,
    ],
)
def test_a_block_must_be_what_was_declared(change):
    with pytest.raises(assay.Error, match="declared as float64"):
        assay.assert_close(Lazy(VALUES, after_the_first_block(change)), VALUES, allow_type_change=True)


@pytest.mark.parametrize("error", [KeyError("gone"), KeyboardInterrupt(), StopIteration()])
def test_what_slicing_raises_comes_through(error):
    def fail(block):
        raise error

    with pytest.raises(type(error)):
        assay.compare(VALUES, Lazy(VALUES, after_the_first_block(fail)))


@pytest.mark.parametrize(
    "declared", [{"shape": (np.nan, 3)}, {"shape": None}, {"dtype": None}, {"dtype": "O"}]
)
def test_a_stream_must_say_what_it_is(declared):
    with pytest.raises(TypeError):
        assay.compare(VALUES, Lazy(VALUES, **declared))


def test_a_mask_in_a_later_block_counts():
    lazy = Lazy(VALUES, after_the_first_block(lambda block: np.ma.masked_equal(block, VALUES[-1, -1])))
    assert assay.compare(VALUES, lazy).arrays[0]["fill_mismatches"] == 1
    assay.assert_close(lazy, np.ma.masked_equal(VALUES, VALUES[-1, -1]))


def test_a_block_may_have_another_byte_order():
    assay.assert_close(Lazy(VALUES, after_the_first_block(lambda block: block.astype(">f8"))), VALUES)


@pytest.mark.parametrize(
    "values",
    [VALUES[:50].astype(">f4"), np.float64(3), np.array([b"a", b"bc"]), np.ones(3, "i4,f8"), VALUES[0] > 1.5],
)
def test_h5py_datasets(tmp_path, values):
    with h5py.File(tmp_path / "data.h5", "w") as file:
        dataset = file.create_dataset("x", data=values, compression="gzip" if values.ndim else None)
        assay.assert_close(dataset, values)
        assert assay.compare(dataset, np.zeros_like(values)).arrays[0]["reasons"] == ["values"]


def test_netcdf_variables_keep_their_masks(tmp_path):
    values = np.ma.masked_array([1.0, 2, 3], [0, 1, 0])
    with netCDF4.Dataset(tmp_path / "data.nc", "w") as file:
        file.createDimension("n", 3)
        file.createVariable("x", "f8", "n")[:] = values
        assay.assert_close(file["x"], values)
        assert not assay.compare(file["x"], values.data).same


@pytest.mark.parametrize("fill", [-999, np.nan])
@pytest.mark.parametrize("limit", [{"valid_max": 100.0}, {"valid_range": [0.0, 100.0]}])
def test_a_valid_range_hides_no_value(tmp_path, limit, fill):
    with netCDF4.Dataset(tmp_path / "data.nc", "w") as file:
        file.createDimension("n", 3)
        for name, last in (("x", 500), ("y", 1e9)):
            file.createVariable(name, "f8", "n", fill_value=fill)[1:] = [2, last]
            file.createVariable(f"one_{name}", "f8")[...] = last
        for variable in file.variables.values():
            variable.setncatts(limit)
        assay.assert_close(file["x"], np.ma.masked_array([1.0, 2, 500], [1, 0, 0]))
        assert not assay.compare(file["x"], file["y"]).same
        assert not assay.compare(file["one_x"], file["one_y"]).same
        assert file["x"][2] is np.ma.masked


def test_a_packed_variable_is_left_to_diff(tmp_path):
    with netCDF4.Dataset(tmp_path / "data.nc", "w") as file:
        file.createVariable("x", "i2").scale_factor = 0.5
        with pytest.raises(TypeError, match=r"assay\.diff unpacks"):
            assay.compare(file["x"], file["x"])


@pytest.mark.parametrize("as_member", [False, True])
def test_enums_with_other_numbers_are_left_to_diff(tmp_path, as_member):
    with h5py.File(tmp_path / "data.h5", "w") as file:
        for name, numbers in (("x", {"solid": 0, "fluid": 1}), ("y", {"solid": 1, "fluid": 0})):
            dtype = h5py.enum_dtype(numbers, "i1")
            file[name] = np.zeros(2, [("phase", dtype)] if as_member else dtype)
        assay.assert_close(file["x"], file["x"][()])
        for pair in ((file["x"], file["y"]), (file["x"][()], file["y"][()])):
            with pytest.raises(TypeError, match="number their names differently"):
                assay.compare(*pair)


def test_slices_that_change_their_dtype_are_read(tmp_path):
    with h5py.File(tmp_path / "data.h5", "w") as file:
        vectors = VALUES.reshape(-1, 4)
        file.create_dataset("vectors", len(vectors), ("f8", (4,)))[...] = vectors
        file["text"] = np.array(b"ab", "S5")
        assay.assert_close(file["vectors"], vectors)
        assert not assay.compare(file["vectors"], vectors * [1, 1, 1, 2]).same
        assay.assert_close(file["text"], np.array(b"ab", "S5"))
        assert not assay.compare(file["text"], np.array(b"abc", "S5")).same
    with netCDF4.Dataset(tmp_path / "data.nc", "w") as file:
        unwritten = file.createVariable("x", "f4")
        assert assay.compare(unwritten, unwritten).same
        assert not assay.compare(unwritten, np.float32(0)).same


@pytest.fixture
def files(tmp_path):
    for name, value in (("first.h5", 1.0), ("second.h5", 1.25)):
        with h5py.File(tmp_path / name, "w") as file:
            file["rho"], file["r"] = np.full(4, value), np.arange(3)
            file["r"].attrs["when"] = value
    return tmp_path / "first.h5", tmp_path / "second.h5"


def test_diff_takes_the_flags_of_the_command(files, tmp_path):
    report = assay.diff(*files, threads=1, memory=64 << 20)
    assert report.arrays[1]["worst"] == {"index": [0], "reference": 1, "candidate": 1.25}
    done = subprocess.run([os.environ["ASSAY"], "diff", *files], capture_output=True, text=True)
    printed = done.stdout.replace("--attrs units", 'attrs="units"')
    assert (done.returncode, printed.splitlines()[:-1]) == (1, str(report).splitlines()[:-1])
    assert assay.diff(*files, rtol=0.25).same
    assert assay.diff(*files, ignore="rho", ignore_attr=["when"]).same
    assert [entry["name"] for entry in assay.diff(*files, only="rho").arrays] == ["/rho"]
    (tmp_path / "rules.toml").write_text("[profile.loose.default]\nrtol = 0.25")
    assert not assay.diff(*files, rules=tmp_path / "rules.toml").same
    assert assay.diff(*files, rules=tmp_path / "rules.toml", profile="loose").same


def test_diff_reports_what_it_cannot_read(files):
    report = assay.diff(files[0], b"missing\xff")
    assert (report.verdict, report.same) == ("error", False)
    assert "missing" in report.errors[0]
    with pytest.raises(ValueError, match="null"):
        assay.diff(files[0], f"{files[0]}\0.new")


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_diff_beside_open_files_of_other_libraries(files, tmp_path, form):
    paths = [tmp_path / f"{value}.nc" for value in (1, 2)]
    for path in paths:
        with netCDF4.Dataset(path, "w", format=form) as file:
            file.createVariable("x", "f8")[...] = int(path.stem)
    with h5py.File(files[0]) as held, netCDF4.Dataset(paths[0]) as also_held:
        assert assay.diff(*files).verdict == assay.diff(*paths).verdict == "different"
        assert held["rho"][0] == also_held["x"][...] == 1


def test_a_unit_is_not_dropped():
    class Quantity:
        units = "km"

        def __array__(self, dtype=None, copy=None):
            return np.ones(3)

    with pytest.raises(TypeError, match="unit"):
        assay.assert_close(Lazy(np.ones(3), lambda block, key: Quantity()), np.ones(3))


@pytest.mark.parametrize("dtype", ["i1", "i8", ">u8", "f2", ">f4", "f8", "g", "c8", ">c16"])
@pytest.mark.parametrize(
    "limits",
    [{}, {"bits": True}, {"forbid_nan": True}, {"ulp": 1}, {"atol": 1}, {"scaled": 0.1}, {"rel_l2": 0.1}],
    ids=str,
)
def test_streams_and_masks_judge_edge_values_as_plain_arrays_do(dtype, limits):
    if np.dtype(dtype).kind in "iu":
        most = np.iinfo(dtype).max
        edges = np.array([0, 1, most - 2, most - 1, most, np.iinfo(dtype).min], dtype)
    else:
        edges = np.array([0.0, -0.0, 1, 1 + np.finfo(dtype).eps, np.nan, -np.nan, np.inf, -np.inf], dtype)
    for pair in itertools.product(range(len(edges)), repeat=2):
        plain = [edges[[index, 0]] for index in pair]
        expected = assay.compare(*plain, **limits).verdict
        assert assay.compare(Lazy(plain[0]), plain[1], **limits).verdict == expected, plain
        masked = [np.ma.masked_array(edges[[index, 4]], [0, 1]) for index in pair]
        assert assay.compare(*masked, **limits).verdict == expected, plain
