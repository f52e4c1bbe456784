"""--align, --overlap and --attrs, and strings, dates and scaled floats in netCDF."""

import cftime
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, needs_mpi
from writers import labelled

FIELD = 280 + np.random.default_rng(0).random((6, 8))
LAT, LON = np.linspace(-52.1, 52.1, 6), np.arange(0.1, 360, 45)
EAST = {"units": "degrees_east"}


@pytest.fixture
def diff_nc(diff, tmp_path):
    def compare(reference, candidate, *flags, kind="NETCDF4", **options):
        paths = labelled(tmp_path / "a.nc", kind, **reference), labelled(tmp_path / "b.nc", kind, **candidate)
        return diff(*paths, *flags, **options)

    return compare


def grid(lat=LAT, lon=LON, values=FIELD, dimensions="lat lon"):
    return {"lat": ("lat", lat), "lon": ("lon", lon, EAST), "x": (dimensions, values)}


def series(times, values=FIELD, units="days since 2001-03-01", calendar="standard"):
    return {"time": ("time", times, {"units": units, "calendar": calendar}), "x": ("time cell", values)}


@pytest.mark.parametrize("seed", range(16))
def test_any_order_of_axes_and_cells_gives_the_references_index(diff_nc, seed):
    rng = np.random.default_rng(seed)
    names, shape = np.array(["a", "b", "c"]), rng.permutation([5, 37, 900])
    values = rng.random(shape)
    cell = [int(rng.integers(length)) for length in shape]
    other = changed(values, tuple(cell), 9)
    reference, candidate = {}, {}
    for axis, name in enumerate(names):
        same = np.arange(shape[axis])
        order = [same, same[::-1], np.roll(same, 3), rng.permutation(same)][rng.integers(4)]
        reference[name], candidate[name] = (name, same * 0.1), (name, (same * 0.1)[order])
        other = other.take(order, axis)
    turn = rng.permutation(3)
    storage = [{}, {"zlib": True, "chunksizes": (3, 4, 5)}]
    reference["x"] = ("a b c", values, {}, storage[seed % 2])
    candidate["x"] = (" ".join(names[turn]), other.transpose(turn), {}, storage[seed // 2 % 2])
    result = diff_nc(reference, candidate, "--align")
    assert result.verdicts == {"/a": "same", "/b": "same", "/c": "same", "/x": "different"}
    assert (result.x["mismatches"], result.x["worst"]["index"]) == (1, cell)


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_64BIT_OFFSET"])
@pytest.mark.parametrize("types", ["f8 f8", "f4 f4", "f8 f4", "f4 f8"])
def test_longitudes_count_modulo_360_and_coordinates_match_in_the_narrower_type(diff_nc, kind, types):
    first, second = types.split()
    shifted = np.roll((LON.astype(second) + 180) % 360 - 180, 4).astype(second)
    reference = grid(LAT.astype(first), LON.astype(first))
    candidate = grid(LAT.astype(second)[::-1], shifted, np.roll(FIELD, 4, axis=1)[::-1])
    assert diff_nc(reference, candidate, "--align", kind=kind).status == SAME
    assert "--align lines the cells up" in diff_nc(reference, candidate, kind=kind).text


@pytest.mark.parametrize("flags", ["--align", "--overlap", "--align --only x", "--align --atol 9"])
def test_a_coordinate_that_one_side_lacks_fails(diff_nc, flags):
    result = diff_nc(grid(), grid(changed(LAT, 2, LAT[2] + 1e-9)), *flags.split())
    assert result.x["reasons"] == ["coordinates"]
    assert "is only in the reference" in result.text
    assert "hint" not in result.text


@pytest.mark.parametrize("lat", [changed(LAT, 1, LAT[0]), changed(LAT, 1, np.nan)])
def test_coordinates_that_place_no_cell_are_an_error(diff_nc, lat):
    assert diff_nc(grid(lat), grid(lat), "--align").status == ERROR
    assert diff_nc(grid(lat), grid(lat)).status == SAME


def test_strings_are_coordinates_too(diff_nc):
    names = np.array(["oslo", "bern", "rome"])
    reference = {"site": ("site", names), "x": ("site", [1.0, 2, 3])}
    assert (
        diff_nc(reference, {"site": ("site", names[[2, 0, 1]]), "x": ("site", [3.0, 1, 2])}, "--align").status
        == SAME
    )
    assert (
        diff_nc(reference, {"site": ("site", names[:2]), "x": ("site", [1.0, 2])}, "--overlap").status
        == DIFFERENT
    )


@pytest.mark.parametrize(
    "calendar", ["standard", "proleptic_gregorian", "julian", "noleap", "all_leap", "360_day"]
)
@pytest.mark.parametrize(
    "epoch", ["0001-01-01", "1500-02-28 06:30:00", "1582-10-04", "1900-3-1 0:0:0.0", "2000-02-28T12:00:00Z"]
)
def test_times_are_instants_in_every_calendar(diff_nc, calendar, epoch):
    units, other_units = f"days since {epoch}", "Hours since 1850-01-01 01:00:00 +01:00"
    days = np.array([0, 1, 2.25, 366, 40000, 300000.5])
    dates = cftime.num2date(days, units, calendar)
    hours = cftime.date2num(dates, "hours since 1850-01-01", calendar).astype("f8")
    reference = series(days, FIELD, units, calendar)
    result = diff_nc(reference, series(hours, changed(FIELD, (4, 0), 0), other_units, calendar), "--align")
    assert result.verdicts == {"/time": "same", "/x": "different"}
    assert result.x["worst"]["coordinates"][0]["date"] == str(dates[4]).removesuffix(" 00:00:00")
    assert (
        diff_nc(reference, series(hours + 1 / 3600, FIELD, other_units, calendar), "--align").status
        == DIFFERENT
    )


@pytest.mark.parametrize(
    ("units", "calendar", "status"),
    [
        ("day since 2001-3-1 00:00", "proleptic_gregorian", SAME),
        ("days since 2001-02-16", "julian", SAME),
        ("days since 2001-03-01", "julian", DIFFERENT),
        ("days since 2001-03-01", "noleap", DIFFERENT),
        ("months since 2001-03-01", "standard", DIFFERENT),
        ("days since 2001-03-01 or so", "standard", DIFFERENT),
    ],
)
def test_equal_numbers_are_not_always_equal_times(diff_nc, units, calendar, status):
    days = np.arange(6.0)
    assert (
        diff_nc(series(days), series(days, FIELD, units, calendar), "--align", "--attrs", "none").status
        == status
    )


def test_bounds_follow_their_axis(diff_nc):
    def side(scale, units, order, late=0):
        days, lat = np.arange(6.0), np.array([10.0, 20])
        return {
            "time": (
                "time",
                (days * scale).astype("i8" if scale > 1 else "f8"),
                {"units": units, "bounds": "time_bnds"},
            ),
            "time_bnds": ("time nv", np.c_[days - 0.5, days + 0.5] * scale + late),
            "lat": ("lat", lat[::order], {"bounds": "lat_bnds"}),
            "lat_bnds": ("lat nv", np.c_[lat - 5, lat + 5][::order, ::order]),
        }

    reference = side(1, "days since 2001-01-01", 1)
    assert diff_nc(reference, side(24, "hours since 2001-01-01", -1), "--align").status == SAME
    result = diff_nc(reference, side(24, "hours since 2001-01-01", -1, late=6), "--align")
    assert (result["/time_bnds"]["mismatches"], result["/time_bnds"]["max_abs"]) == (12, 0.25)


def test_overlap_says_what_it_left_out(diff_nc):
    reference, restart = series(np.arange(6.0)), series([3.0, 4, 5, 6], FIELD[[3, 4, 5, 0]])
    result = diff_nc(reference, restart, "--overlap")
    assert (result.status, result.x["compared"]) == (SAME, 24)
    assert "left out 3 of 6 in the reference (2001-03-01 to 2001-03-03), and 1 of 4 in the" in result.text
    for flags in ((), ("--align",)):
        assert "--overlap compares the part that both have" in diff_nc(reference, restart, *flags).text
    assert diff_nc(reference, restart, rules='[[rule]]\nmatch = "*"\noverlap = true').status == SAME
    assert diff_nc(reference, series([3.0, 5], FIELD[[3, 5]]), "--overlap").status == DIFFERENT
    assert diff_nc(reference, series([7.0], FIELD[:1]), "--overlap").status == ERROR


def test_a_region_across_the_meridian_overlaps_the_globe(diff_nc):
    for columns, status in (([7, 0, 1], SAME), ([7, 1], DIFFERENT)):
        region = grid(LAT[1:3], (LON[columns] + 180) % 360 - 180, FIELD[1:3, columns])
        assert diff_nc(grid(), region, "--overlap").status == status


def test_rules_move_the_coordinates_with_the_cells(diff_nc):
    rules = '[[rule]]\nmatch = ["x", "lat"]\nflip = [0]\n[[rule]]\nmatch = "*"\ncrop = 1'
    candidate = grid(LAT[::-1], values=changed(FIELD, (0, 0), 0)[::-1])
    assert (
        diff_nc(grid(), candidate, rules=rules).status
        == diff_nc(grid(), candidate, "--align", rules=rules).status
        == SAME
    )


def test_a_key_takes_the_axis_of_its_name(diff_nc):
    square, order = FIELD[:, :6], [2, 0, 1, 5, 4, 3]
    reference = {"id": ("id", np.arange(6)), "x": ("level id", square), "y": ("level", LAT)}
    candidate = {"id": ("id", order), "x": ("level id", square[:, order]), "y": ("level", LAT)}
    assert diff_nc(reference, candidate, rules='[[rule]]\nmatch = "*"\nkey = "id"').status == SAME


@needs_mpi
def test_ranks_share_an_aligned_array(diff_nc):
    values = np.random.default_rng(1).random((700, 1000))
    lat, lon = np.linspace(-80, 80, 700), np.arange(1000) * 0.25
    candidate = grid(lat[:0:-1], lon, changed(values, (600, 7), 5)[:0:-1].T, "lon lat")
    result = diff_nc(grid(lat, lon, values), candidate, "--overlap", ranks=3)
    assert (result.x["mismatches"], result.x["worst"]["index"]) == (1, [600, 7])
    assert result.text.count("left out") == 1


def letters(words, width, pad=b"\0", dimension="length"):
    return {"x": (f"n {dimension}", [np.frombuffer(word.ljust(width, pad), "S1") for word in words])}


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_char_arrays_are_strings(diff_nc, diff, fingerprint, tmp_path, kind):
    words = [b"ab", b"c d"]
    result = diff_nc(letters(words, 4, b" "), letters(words, 9, dimension="string9"), kind=kind)
    assert (result.status, result.report["warnings"]) == (SAME, [])
    assert diff(fingerprint(tmp_path / "a.nc"), tmp_path / "a.nc").status == SAME
    assert diff(tmp_path / "a.nc", np.array(words)).status == SAME
    worst = diff_nc(letters(words, 4), letters([b"ab", b"c  d"], 4), kind=kind).x["worst"]
    assert (worst["index"], worst["candidate"]) == ([1], "c  d")


@pytest.mark.parametrize("offset", [0.0, 273.15])
def test_the_ulps_of_a_scaled_float_are_those_that_it_is_stored_in(diff_nc, offset):
    stored = np.linspace(1, 2, 50, dtype="f4")
    sides = [
        {"x": ("n", values, {"scale_factor": 0.3, "add_offset": offset})}
        for values in (stored, (stored.view("i4") + 3).view("f4"))
    ]
    assert [diff_nc(*sides, "--ulp", ulp).status for ulp in (2, 3)] == [DIFFERENT, SAME]


def test_a_difference_in_attributes_is_told_once(diff_nc):
    def side(options, units="K"):
        return {f"v{i}": ("n", [1.0], {"units": units if i == 0 else "K"}, options) for i in range(18)}

    result = diff_nc(side({}), side({"fill_value": np.nan}))
    assert result.text.splitlines()[0] == "FAIL 18 arrays  only attributes differ; the values agree"
    assert (len(result.text.splitlines()), result.text.count("_FillValue")) == (4, 1)
    assert "--attrs units" in result.text
    assert diff_nc(side({}), side({"fill_value": np.nan}), "--attrs", "units").status == SAME
    assert "--attrs units" not in diff_nc(side({}), side({}, "C")).text
    assert diff_nc(side({}), side({}, "C"), "--attrs", "units").status == DIFFERENT
    result = diff_nc(side({}), side({}, "C"), rules='[default]\nattrs = "none"')
    assert (result.status, "units of /v0" in result.text) == (SAME, True)
