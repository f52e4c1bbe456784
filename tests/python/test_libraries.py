"""Other libraries' arrays. A test needs its library, which `./dev libraries` installs."""

import numpy as np
import pytest
from programs import outcomes_as_inputs, python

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
    assay.assert_close(wave.conj(), torch.tensor([1 - 2j]))
    assay.assert_close(wave.conj().imag, torch.tensor([-2.0]))
    assert not assay.compare(wave, wave.conj()).same
    with pytest.raises((TypeError, BufferError, RuntimeError, ValueError)):
        assay.assert_close(torch.ones(1, device="meta"), torch.ones(1, device="meta"))


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz"])
def test_every_float8_has_its_value(name):
    torch, jnp = pytest.importorskip("torch"), pytest.importorskip("jax.numpy")
    tensor = torch.arange(256).to(torch.uint8).view(getattr(torch, name))
    array = np.arange(256, dtype="u1").view(getattr(jnp, name))
    for values in (tensor, array, jnp.asarray(array)):
        assay.assert_close(values, tensor.double(), allow_type_change=True)
    assert [assay.compare(tensor[9], tensor[10], ulp=ulp).same for ulp in (0, 1)] == [False, True]


@pytest.mark.parametrize(
    "name", ["float16", "bfloat16", "float32", "float64", "complex64", "complex128", "int32"]
)
def test_the_tolerance_of_a_dtype_is_pytorchs(name):
    torch = pytest.importorskip("torch")
    verdicts = set()
    for size in (0, 1e-3, 1, 300):
        for error in 10 ** np.arange(-9.1, 1, 0.25):
            reference, candidate = torch.tensor([size, size + error], dtype=torch.float64).to(
                getattr(torch, name)
            )
            try:
                torch.testing.assert_close(candidate, reference)
                passes = True
            except AssertionError:
                passes = False
            assert assay.compare(reference, candidate, tolerance="dtype").same == passes, (size, error)
            verdicts.add(passes)
    assert verdicts == {True, False}


@pytest.mark.parametrize("side", [40, 3_000_000])
def test_sparse_matrices_are_compared_by_value(side):
    torch, sparse = pytest.importorskip("torch"), pytest.importorskip("scipy.sparse")

    def matrix(*entries, rows=side):
        *indices, values = zip(*entries, strict=True)
        return sparse.coo_array((np.array(values, float), indices), shape=(rows, side))

    reference = matrix((1, 2, 3), (30, 4, 5))
    same = matrix((30, 4, 2), (7, 7, 0), (1, 2, 3), (30, 4, 3))
    tensor = torch.sparse_coo_tensor(np.array(same.coords), same.data, same.shape, check_invariants=True)
    for candidate in (same, same.tocsc(), same.todok(), tensor, tensor.to_sparse_csr()):
        assay.assert_close({"a": candidate}, {"a": reference.tocsr()})
    (entry,) = assay.compare(reference, matrix((1, 2, 3), (30, 4, 5), (8, 9, 1e-3))).arrays
    assert (entry["mismatches"], entry["worst"]["index"]) == (1, [8, 9])
    assay.assert_close(matrix((1, 2, 3), (30, 4, 5), (8, 9, 1e-3)), reference, atol=1e-2)
    assert not assay.compare(reference, matrix((2, 1, 3), (30, 4, 5))).same
    assert assay.compare(reference, matrix((1, 2, 3), (30, 4, 5), rows=side + 1)).arrays[0]["reasons"] == [
        "shape"
    ]


def test_a_checkpoint_is_compared_by_its_paths(tmp_path):
    torch = pytest.importorskip("torch")
    model = torch.nn.Linear(3, 2)
    optimiser = torch.optim.Adam(model.parameters())
    model(torch.ones(3)).sum().backward()
    optimiser.step()
    torch.save(
        {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "note": "a"}, tmp_path / "a.pt"
    )
    reference, candidate = torch.load(tmp_path / "a.pt"), torch.load(tmp_path / "a.pt")
    assay.assert_close(candidate, reference)
    candidate["optimiser"]["state"][1]["exp_avg"][0] += 1
    del candidate["model"]["bias"]
    failed = [
        entry["name"] for entry in assay.compare(reference, candidate).arrays if entry["verdict"] != "same"
    ]
    assert failed == ["/model/bias", "/optimiser/state/1/exp_avg"]


def test_checks_take_sparse_matrices_and_tables(run):
    for library in ("scipy", "pandas"):
        pytest.importorskip(library)
    code = """
        import pandas, scipy.sparse
        row, label = int(sys.argv[1]), sys.argv[2]
        for side in (9, 10**6):
            assay.check(f"matrix{side}", scipy.sparse.coo_array(([1.0], ([row], [2])), shape=(side, side)))
        assay.check("table", pandas.DataFrame({"drag": [1.0, 2.0]}, index=["a", label]), atol=100)
    """
    run("record", python(code, "1", "b"))
    run("verify", python(code, "1", "b"))
    assert "2 of 7 arrays differ" in run("verify", python(code, "2", "b"), status=1)
    assert "table/(index)" in run("verify", python(code, "1", "c"), status=1)
    loose = run("verify", python(code, "2", "c"), "--atol", "1e9", status=1)
    assert ("matrix1000000/positions" in loose, "table/(index)" in loose) == (True, True)


def test_jax():
    jnp = pytest.importorskip("jax.numpy")
    finds_the_wrong_cell(lambda values: jnp.asarray(values, "f4"), "f4")
    halves = jnp.arange(4, dtype=jnp.bfloat16)
    assay.assert_close(halves, np.asarray(halves))
    assert assay.compare(halves, halves.astype("f2")).arrays[0]["reasons"] == ["type"]
    with pytest.raises(TypeError, match="does not know"):
        assay.assert_close(*[np.asarray(halves.astype(jnp.int4))] * 2)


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
            "conjugate": lambda values: torch.tensor(values * 1j).conj(),
            "float8": lambda values: torch.tensor(values).to(torch.float8_e4m3fn),
            "expanded": lambda values: torch.tensor(values).expand(2, 2, 3),
        }
    """
    in_place = dict.fromkeys(["plain", "transposed", "parameter", "in_a_graph", "bfloat16"], "in place")
    assert outcomes_as_inputs(tmp_path, code, "--resync") == in_place | dict.fromkeys(
        ["conjugate", "float8", "expanded"], "new"
    )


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
