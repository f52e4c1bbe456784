"""Other libraries' arrays. A test needs its library, which `./dev libraries` installs."""

import numpy as np
import pytest
from programs import outcomes_as_inputs

import assay

VALUES = np.random.default_rng(1).random((1100, 700)) + 1
WRONG = VALUES.copy()
WRONG[1050, 3] = 0


def finds_the_wrong_cell(make, dtype="f8"):
    assay.assert_close(make(VALUES), VALUES.astype(dtype))
    (entry,) = assay.compare(make(VALUES), make(WRONG)).arrays
    assert (entry["compared"], entry["mismatches"], entry["worst"]["index"]) == (VALUES.size, 1, [1050, 3])


def test_pytorch():
    torch = pytest.importorskip("torch")
    finds_the_wrong_cell(lambda values: torch.tensor(values.T.copy(), requires_grad=True).T)
    assay.assert_close(torch.tensor([True]).expand(3), np.ones(3, bool))
    assay.assert_close(torch.arange(9)[4::2], np.array([4, 6, 8]))
    one, next_up = torch.tensor([1, 1 + 2**-7], dtype=torch.bfloat16)
    assert [assay.compare(one, next_up, ulp=ulp).same for ulp in (0, 1)] == [False, True]


def test_pytorch_tensors_whose_memory_is_not_their_values():
    torch = pytest.importorskip("torch")
    wave = torch.tensor([1 + 2j])
    hidden = [wave.conj(), wave.conj().imag, torch.ones(1, device="meta"), torch.ones(1).to_sparse()]
    for tensor in [*hidden, torch.ones(1).to(torch.float8_e5m2)]:
        with pytest.raises((TypeError, BufferError, RuntimeError, ValueError)):
            assay.assert_close(tensor, tensor)


def test_jax():
    jnp = pytest.importorskip("jax.numpy")
    finds_the_wrong_cell(lambda values: jnp.asarray(values, "f4"), "f4")
    halves = jnp.arange(4, dtype=jnp.bfloat16)
    assay.assert_close(halves, np.asarray(halves))
    assert assay.compare(halves, halves.astype("f2")).arrays[0]["reasons"] == ["type"]
    for bytes_of_floats in (halves.astype(jnp.float8_e5m2), np.asarray(halves.astype(jnp.float8_e4m3fn))):
        with pytest.raises(TypeError, match="does not know"):
            assay.assert_close(bytes_of_floats, bytes_of_floats)


def test_zarr():
    zarr = pytest.importorskip("zarr")
    finds_the_wrong_cell(lambda values: zarr.array(values, chunks=(300, 400)))


def test_dask():
    dask = pytest.importorskip("dask.array")
    finds_the_wrong_cell(lambda values: dask.from_array(values, chunks=(300, 400)))
    masked = dask.ma.masked_equal(dask.from_array(WRONG, chunks=500), 0)
    assay.assert_close(masked, np.ma.masked_equal(WRONG, 0))
    assert assay.compare(masked, WRONG).verdict == "different"


def test_xarray():
    xarray = pytest.importorskip("xarray")
    finds_the_wrong_cell(lambda values: xarray.DataArray(values, attrs={"units": "m"}))
    assay.assert_close(xarray.DataArray(VALUES).max(), VALUES.max())


@pytest.mark.parametrize("in_xarray", [False, True])
def test_pint_units_are_not_dropped(in_xarray):
    pint = pytest.importorskip("pint")
    wrap = pytest.importorskip("xarray").DataArray if in_xarray else lambda values: values
    with pytest.raises(TypeError, match="unit"):
        assay.assert_close(wrap(pint.Quantity(np.ones(3), "km")), wrap(pint.Quantity(np.ones(3), "m")))


def test_resync_overwrites_a_tensor_in_place_unless_its_cells_repeat(tmp_path):
    pytest.importorskip("torch")
    code = """
        import torch
        kinds = {
            "plain": torch.tensor,
            "transposed": lambda values: torch.tensor(values).T,
            "parameter": lambda values: torch.nn.Parameter(torch.tensor(values)),
            "in_a_graph": lambda values: torch.tensor(values, requires_grad=True) * 2,
            "bfloat16": lambda values: torch.tensor(values, dtype=torch.bfloat16),
            "expanded": lambda values: torch.tensor(values).expand(2, 2, 3),
        }
    """
    in_place = dict.fromkeys(["plain", "transposed", "parameter", "in_a_graph", "bfloat16"], "in place")
    assert outcomes_as_inputs(tmp_path, code, "--resync") == in_place | {"expanded": "new"}


def test_resync_makes_a_new_array_of_each_kind_that_must_not_change(tmp_path):
    for library in ("jax", "zarr", "dask.array", "xarray"):
        pytest.importorskip(library)
    code = """
        import dask.array, jax, xarray, zarr
        kinds = {
            "jax": jax.numpy.asarray,
            "jax_bfloat16": lambda values: jax.numpy.asarray(values, jax.numpy.bfloat16),
            "zarr": zarr.array,
            "dask": dask.array.from_array,
            "xarray_of_dask": lambda values: xarray.DataArray(values).chunk(),
            "xarray": xarray.DataArray,
        }
    """
    new = dict.fromkeys(["jax", "jax_bfloat16", "zarr", "dask", "xarray_of_dask"], "new")
    assert outcomes_as_inputs(tmp_path, code, "--resync") == new | {"xarray": "in place"}
