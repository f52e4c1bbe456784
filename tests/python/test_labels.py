"""xarray's and pandas's labels. `./dev libraries` installs them."""

import numpy as np
import pytest

import assay

xarray, pandas = pytest.importorskip("xarray"), pytest.importorskip("pandas")
SQUARE = xarray.DataArray(
    np.arange(9.0).reshape(3, 3),
    {"lat": [10.0, 20, 30], "lon": [1, 2, 3]},
    ("lat", "lon"),
    "t",
    {"units": "K"},
)
FRAME = pandas.DataFrame(
    {
        "drag": [1.0, 2.0, np.nan],
        "case": ["a", "bb", None],
        "kind": pandas.Categorical(["x", "y", "x"]),
        "count": pandas.array([1, None, 3], "Int64"),
        "when": pandas.date_range("2020-01-01", periods=3, tz="UTC"),
    },
    index=["p", "q", "r"],
)


def same(reference, candidate, **options):
    report = assay.compare(reference, candidate, **options)
    assert report.verdict != "error", report
    return report.same


@pytest.mark.parametrize(
    "candidate",
    [
        xarray.DataArray(SQUARE.values, SQUARE.coords, ("lon", "lat")),
        SQUARE.assign_coords(lat=[30.0, 20, 10]),
        SQUARE.assign_coords(lat=SQUARE.lat + 1),
        SQUARE.assign_coords(lon=[2, 3, 4]),
        SQUARE.assign_coords(time=5),
        SQUARE.drop_vars("lat"),
        SQUARE.rename(lat="y"),
        SQUARE.assign_attrs(units="degC"),
    ],
    ids=["swapped", "reversed", "shifted", "integers", "scalar", "dropped", "renamed", "units"],
)
def test_equal_numbers_under_other_labels_differ_under_any_tolerance(candidate):
    for wrap in (lambda array: array, lambda array: array.to_dataset(name="t"), lambda array: [array]):
        assert not same(wrap(SQUARE), wrap(candidate), atol=100, rtol=100)
        assert not same(wrap(candidate), wrap(SQUARE), align=True)


def test_dimensions_count_without_coordinates():
    arrays = [
        xarray.DataArray(np.eye(2), dims=dimensions) for dimensions in (("x", "y"), ("y", "x"), ("a", "b"))
    ]
    assert [same(arrays[0], array) for array in arrays] == [True, False, False]


def test_coordinates_may_differ_by_rounding_under_rtol():
    noisy = SQUARE.assign_coords(lat=SQUARE.lat * (1 + 1e-15))
    assert [same(SQUARE, noisy, **limits) for limits in ({}, {"rtol": 1e-12}, {"tolerance": "dtype"})] == [
        False,
        True,
        True,
    ]


def test_align_matches_cells_by_their_labels():
    turned = SQUARE.T.isel(lat=slice(None, None, -1), lon=[1, 2, 0])
    assert "align=True" in str(assay.compare(SQUARE, turned))
    assert same(SQUARE, turned, align=True)
    assert same(SQUARE.to_dataset(), turned.to_dataset().chunk(), align=True)
    report = assay.compare(SQUARE, turned.where(turned != 5, 0), align=True)
    assert (report.arrays[0]["mismatches"], "lat=20, lon=3" in str(report)) == (1, True)
    assert not same(SQUARE, turned.isel(lon=[0, 1]), align=True)


def test_a_plain_array_has_no_labels_to_compare():
    assert same(SQUARE, SQUARE.values)
    with pytest.raises(TypeError, match="labels on both sides"):
        assay.compare(SQUARE, SQUARE.values, align=True)


def test_a_tree_of_datasets_is_compared_throughout():
    def tree(array):
        return xarray.DataTree.from_dict({"/ocean/top": array.to_dataset()})

    assert [same(tree(SQUARE), tree(array)) for array in (SQUARE, SQUARE + 1)] == [True, False]


def test_a_frame_is_compared_column_by_column():
    assert same(FRAME, FRAME[FRAME.columns[::-1]])
    assert same(FRAME, FRAME.assign(drag=FRAME.drag * 1.01), rtol=0.1)
    for column in FRAME:
        report = assay.compare(FRAME, FRAME.assign(**{column: FRAME[column].array[[1, 0, 2]]}))
        assert [entry["name"] for entry in report.arrays if entry["verdict"] != "same"] == [f"/{column}"]
    assert not same(FRAME, FRAME.drop(columns="kind"))
    assert not same(FRAME, FRAME.assign(when=FRAME.when.dt.tz_convert("Asia/Tokyo")))
    with pytest.raises(TypeError, match="two columns"):
        assay.compare(FRAME, FRAME.rename(columns={"case": "drag"}))


@pytest.mark.parametrize("keys", [None, "when", ["kind", "when"]], ids=str)
def test_rows_go_by_their_index(keys):
    frame = FRAME if keys is None else FRAME.set_index(keys)
    for table in (frame, frame.drag):
        assert not same(table, table.set_axis(table.index[::-1]), atol=100)
        assert [same(table, table[::-1], align=align) for align in (False, True)] == [False, True]


@pytest.mark.parametrize("dimensions", [(), ("cell",), ("y", "x")])
def test_no_tolerance_excuses_a_shifted_coordinate_that_is_not_an_axis(dimensions):
    shape = (4,) * len(dimensions)
    longitudes = 100 + np.arange(np.prod(shape), dtype=float).reshape(shape)

    def field(shift):
        return xarray.DataArray(np.ones(shape), {"lon": (dimensions, longitudes + shift)}, dimensions)

    assert [same(field(0), field(shift), rtol=0.1) for shift in (1e-12, 1)] == [True, False]


def test_times_with_a_zone_are_not_those_without():
    times = pandas.Series(pandas.date_range("2020-01-01", periods=3))
    assert [same(times, other) for other in (times.copy(), times.dt.tz_localize("UTC"))] == [True, False]
