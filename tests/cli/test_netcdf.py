import os

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, run
from writers import CLASSIC, needs_classic, netcdf

KINDS = ["NETCDF4", pytest.param("NETCDF3_CLASSIC", marks=needs_classic)]
ALL_CLASSIC = [pytest.param(kind, marks=needs_classic) for kind in CLASSIC]
NAN = float("nan")


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


def variable(values, dtype="f8", fill=None, **attrs):
    def write(file):
        file.createDimension("time", None)
        x = file.createVariable("x", dtype, ("time",), fill_value=fill)
        x.setncatts(attrs)
        x.set_auto_maskandscale(False)
        x[:] = np.array(values, dtype)

    return write


@pytest.fixture
def compare(diff, tmp_path, kind):
    def both(reference, candidate, *flags):
        sides = netcdf(tmp_path / "a", reference, kind), netcdf(tmp_path / "b", candidate, kind)
        return diff(*sides, "--ignore-attr", "*", *flags)

    return both


def climate(bump=0.0, names=("time", "lat", "cell")):
    def write(file):
        file.setncatts({"title": "run", "empty": "", "dt": 0.5, "levels": np.int32([1, 2])})
        for name, length in zip(names, (None, 3, 2), strict=True):
            file.createDimension(name, length)
        file.createDimension("unused", 4)
        file.createVariable(names[1], "f4", names[1])[:] = [40, 41.5, 43]
        file.createVariable("flag", "i1", names[0])[:] = [1, 2, 3, 4, 5]
        file.createVariable("late", "i2", names[0])[:2] = [1, 2]
        file.createVariable("cell", "S1", names[1])[:] = [b"a", b"b", b""]
        values = np.arange(30.0).reshape(5, 3, 2)
        values[3, 1, 0] += bump
        file.createVariable("x", "f8", names)[:] = values
        file["x"].units = "K"

    return write


@pytest.mark.parametrize("classic", ALL_CLASSIC)
@pytest.mark.parametrize("modern", ["NETCDF4", "NETCDF4_CLASSIC"])
def test_classic_equals_netcdf4_without_its_bookkeeping(diff, tmp_path, classic, modern):
    result = diff(netcdf(tmp_path / "a", climate(), classic), netcdf(tmp_path / "b", climate(), modern))
    assert result.verdicts == {f"/{name}": "same" for name in ("cell", "flag", "lat", "late", "x")}
    assert (result.report["attributes_compared"], result.report["warnings"]) == (5, [])


def test_the_report_gives_dimensions_and_coordinates(compare, tmp_path):
    result = compare(climate(), climate(bump=1))
    assert "at [3,1,0] (time=3, lat=41.5, cell=0): reference 20, candidate 21" in result.text
    assert result.x["worst"]["coordinates"][1] == {"name": "lat", "value": 41.5}
    assert "(time, lat, cell)" in run("ls", tmp_path / "a").stdout


def test_other_dimension_names_are_a_warning(compare):
    result = compare(climate(), climate(names=("t", "lat", "cell")))
    assert result.status == SAME
    assert "(time, lat, cell) in the reference, and (t, lat, cell)" in result.text


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "f4", "f8"])
def test_fill_matches_each_files_own_fill_and_never_data(compare, dtype):
    many = [1, -9] * 40
    assert compare(variable(many, dtype, -9), variable([1, -7] * 40, dtype, -7)).status == SAME
    for reference, candidate in ((many, [*many[:-1], -8]), ([*many[:-1], -8], many)):
        result = compare(variable(reference, dtype, -9), variable(candidate, dtype, -9), "--atol", 100)
        assert (result.status, result.x["fill_mismatches"], result.x["worst"]["index"]) == (
            DIFFERENT,
            1,
            [79],
        )
    assert "1 of 80 has data on one side only" in result.text
    assert "reference -8, candidate fill" in result.text
    assert compare(variable(many, dtype, -9), variable(many, dtype, -7), "--rel-l2", 9).x["mismatches"] == 40


@pytest.mark.parametrize("flags", [("--scaled", 1e-6), ("--rel-l2", 1e-6)])
@pytest.mark.parametrize("mark", [{"fill": 1e36}, {"missing_value": [5, 1e36]}])
def test_fill_sets_no_scale_and_no_norm(compare, flags, mark):
    assert (
        compare(variable([1, 1e36], "f4", **mark), variable([2, 1e36], "f4", **mark), *flags).status
        == DIFFERENT
    )


def test_the_default_fill_counts_unless_the_other_side_has_it_as_data(compare, diff, tmp_path):
    unset = 9.969209968386869e36
    assert compare(variable([1, unset]), variable([2, unset]), "--scaled", 1e-6).status == DIFFERENT
    assert compare(variable([1, unset]), variable([1, -9], fill=-9)).status == SAME
    assert diff(tmp_path / "a", {"x": [1, unset]}).status == SAME
    assert compare(variable([-32767], "i2"), variable([-32766], "i2"), "--atol", 5).status == DIFFERENT
    assert compare(variable([-127], "i1"), variable([-126], "i1"), "--atol", 5).status == SAME


def test_nan_as_fill_is_still_a_nan(compare, diff, tmp_path):
    with_nan = variable([1, NAN], fill=NAN)
    assert compare(with_nan, variable([1, -9], fill=-9)).status == SAME
    assert diff(tmp_path / "a", {"x": [1, NAN]}, "--ignore-attr", "*").status == SAME
    assert compare(with_nan, variable([1, 0], fill=NAN), "--atol", 9).status == DIFFERENT
    assert compare(with_nan, with_nan, "--forbid-nan").status == DIFFERENT
    assert compare(variable([1, -9], fill=-9), variable([1, NAN], fill=-9)).status == DIFFERENT


def test_packed_values_are_unpacked(compare):
    packed = variable([100, -1], "i2", -1, scale_factor=0.5, add_offset=10.0)
    assert compare(packed, variable([60, -9], fill=-9)).status == SAME
    result = compare(packed, variable([100, -1], "i2", -1, scale_factor=0.25, add_offset=10.0))
    assert (result.status, result.x["max_abs"], result.x["worst"]["candidate"]) == (DIFFERENT, 25, 35)
    single = variable([3], "i2", scale_factor=np.float32(0.1))
    assert compare(single, variable([np.float32(3) * np.float32(0.1)], "f4")).status == SAME


@pytest.mark.parametrize("scale", [0.0, NAN, float("inf")])
def test_a_useless_scale_hides_nothing(compare, scale):
    assert compare(*(variable([value], "i2", scale_factor=scale) for value in (1, 2))).status == DIFFERENT


@pytest.mark.parametrize("offset", [101325, 1e30])
def test_rounding_makes_no_two_packed_values_alike(compare, offset):
    terms = {"scale_factor": np.float32(1e-3), "add_offset": np.float32(offset)}
    assert compare(variable([100], "i2", **terms), variable([101], "i2", **terms)).status == DIFFERENT


def test_a_short_variable_of_strings_goes_on_with_its_fill(diff, tmp_path):
    def write(name, *texts):
        def content(file):
            variable([1, 2])(file)
            names = file.createVariable("names", str, "time", fill_value="NA")
            for i, text in enumerate(texts):
                names[i] = text

        return netcdf(tmp_path / name, content)

    assert diff(write("a", "k"), write("b", "k", "NA")).status == SAME
    assert diff(write("a", "k"), write("b", "k", "")).status == DIFFERENT


def test_unsigned_bytes_and_their_fill(compare):
    result = compare(
        *(variable([value, -1], "i1", -1, _Unsigned="true") for value in (127, -128)), "--atol", 1
    )
    assert (result.status, result.x["reference"]["type"], result.x["max_abs"]) == (SAME, "u8", 1)
    sides = (variable([value], "i1", -1, _Unsigned="true") for value in (-1, -2))
    assert compare(*sides, "--atol", 1).x["fill_mismatches"] == 1


def test_equal_chunks_under_other_packing_differ(diff, tmp_path):
    def write(scale):
        def content(file):
            file.createDimension("n", 999)
            file.createVariable("x", "i2", "n", zlib=True)[:] = np.arange(999)
            file["x"].scale_factor = scale

        return netcdf(tmp_path / str(scale), content)

    assert diff(write(2.0), write(3.0), "--ignore-attr", "*").x["mismatches"] == 998


def test_a_single_attribute_equals_an_hdf5_scalar_or_list(diff, tmp_path, kind):
    def plain(dt):
        return lambda file: file.create_dataset("x", data=[1.0]).attrs.update(dt=dt, units="K")

    path = netcdf(tmp_path / "a", variable([1], dt=0.5, units="K"), kind)
    assert [diff(path, plain(dt)).status for dt in (0.5, [0.5], [0.5, 0.5], 0.6)] == [
        SAME,
        SAME,
        DIFFERENT,
        DIFFERENT,
    ]


def test_groups_and_what_other_programs_added_are_compared(diff, tmp_path):
    def write(name, value, hidden):
        def content(file):
            file.createDimension("n", 2)
            file.createGroup("a").createGroup("b").createVariable("x", "f8", "n", fill_value=-9)[:] = [
                1,
                value,
            ]

        with h5py.File(netcdf(tmp_path / name, content), "r+") as file:
            file["_hidden"] = np.float16([hidden])
            del file.attrs["_NCProperties"]
        return tmp_path / name

    result = diff(write("a", -9, 1), write("b", -8, 2), "--atol", 0.5)
    assert result.verdicts == {"/_hidden": "different", "/a/b/x": "different"}
    assert result["/a/b/x"]["fill_mismatches"] == 1


def test_plain_hdf5_takes_no_conventions(diff):
    def plain(value):
        return lambda file: file.create_dataset("x", data=[value]).attrs.update(scale_factor=1e-9)

    assert diff(plain(1.0), plain(2.0), "--atol", 0.5).status == DIFFERENT


@pytest.mark.parametrize("classic", ALL_CLASSIC)
@pytest.mark.parametrize("count", [1, 3])
def test_many_short_records_are_read_right(diff, tmp_path, classic, count):
    arrays = {
        f"v{i}": (np.arange(3 * 50_001) * (i + 1) % 30_000).astype("i2").reshape(-1, 3) for i in range(count)
    }

    def content(file):
        file.createDimension("time", None)
        file.createDimension("n", 3)
        for name in arrays:
            file.createVariable(name, "i2", ("time", "n"))
        for name, values in arrays.items():
            file[name][:] = values

    assert diff(netcdf(tmp_path / "a", content, classic), arrays).status == SAME


@pytest.mark.parametrize("classic", ALL_CLASSIC)
def test_every_truncation_is_an_error(tmp_path, classic):
    path = netcdf(tmp_path / "a", climate(), classic)
    for size in range(path.stat().st_size - 1, 3, -37):
        os.truncate(path, size)
        done = run("diff", path, path)
        assert (done.returncode, "truncated" in done.stderr) == (ERROR, True), size


@pytest.mark.parametrize("scale", [0.0, 1e-30, NAN])
def test_the_offset_counts_whatever_the_scale(compare, scale):
    def constant(offset):
        return variable([0, 0], "i2", scale_factor=scale, add_offset=offset)

    assert compare(constant(280.0), constant(280.0)).status == SAME
    assert compare(constant(280.0), constant(290.0), "--atol", 9).x["max_abs"] == 10
    assert compare(constant(280.0), variable([280, 280])).status == SAME
    assert compare(constant(280.0), variable([0, 0], "i2"), "--allow-type-change").status == DIFFERENT


def test_limits_keep_their_units_beside_a_huge_offset(compare):
    sides = (variable([value], "i2", scale_factor=1e3, add_offset=1e30) for value in (1, 2))
    assert compare(*sides, "--atol", 5).x["max_abs"] == 1e3


def cube(names, values):
    def write(file):
        for name in names:
            file.createDimension(name, 2)
        file.createVariable("x", "f8", tuple(names))[:] = values

    return write


def test_the_same_dimensions_in_another_order_fail(diff, tmp_path, kind):
    values = np.arange(8.0).reshape(2, 2, 2)
    reference = netcdf(tmp_path / "a", cube("tyz", values), kind)
    for names in ("tzy", "szy"):
        result = diff(reference, netcdf(tmp_path / "b", cube(names, values), kind))
        assert (result.status, result.x["reasons"]) == (DIFFERENT, ["shape"])
        assert f"dimensions (t, y, z) in the reference, and ({names[0]}, z, y) in the" in result.text
    assert diff(reference, netcdf(tmp_path / "b", cube("syz", values), kind)).status == SAME
    swapped = netcdf(tmp_path / "b", cube("tzy", values.swapaxes(1, 2)), kind)
    assert (
        diff(reference, swapped, rules='[[rule]]\nmatch = "x"\ncandidate.transpose = [0, 2, 1]').status
        == SAME
    )
