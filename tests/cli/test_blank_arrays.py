"""Arrays that pass although they hold no finite value."""

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, h5, needs_mpi, run
from writers import needs_classic, netcdf

WARNING = "only NaN, infinite, masked or fill cells were compared in "
MASKED = "the mask leaves no value to compare in /masked ("
NANS = np.full(300_000, np.nan)


@pytest.mark.parametrize("dtype", ["f8", ">f4", "f2", "g", "c8"])
def test_one_finite_value_anywhere_ends_the_warning(diff, dtype):
    blank = changed(NANS, 5, np.inf).astype(dtype)
    if dtype == "c8":
        blank.imag = np.nan
    result = diff(blank, blank)
    assert (result.status, result.report["warnings"]) == (SAME, [WARNING + "/x"])
    for index, value in ((0, 0), (-1, np.finfo(dtype).max)):
        values = changed(blank, index, value)
        assert diff(values, values).report["warnings"] == []


def test_a_failure_needs_no_warning(diff):
    result = diff(NANS, NANS, "--forbid-nan")
    assert (result.status, result.report["warnings"]) == (DIFFERENT, [])


def test_a_compound_is_blank_only_if_each_member_is(diff):
    values = np.array([(np.nan, 1)], [("a", "f8"), ("b", "i4")])
    assert diff(values, values).report["warnings"] == []


def unwritten(**storage):
    def write(file):
        file.createDimension("cell", 5)
        file.createVariable("cell", "f8", "cell")[:] = range(5)
        file.createVariable("crs", "i4")
        file.createVariable("u", "f4", "cell", **storage)
        file.createVariable("v", "i2", "cell", fill_value=-9, **storage)

    return write


@pytest.mark.parametrize(
    ("kind", "storage"),
    [("NETCDF4", {}), ("NETCDF4", {"zlib": True}), pytest.param("NETCDF3_CLASSIC", {}, marks=needs_classic)],
)
def test_variables_that_were_never_written(diff, tmp_path, kind, storage):
    sides = [netcdf(tmp_path / name, unwritten(**storage), kind) for name in "ab"]
    result = diff(*sides)
    assert (result.status, result.report["warnings"]) == (SAME, [WARNING + "/u and 1 other array"])
    done = run("kernels", "--reference", sides[0], "--kernels", sides[1], "--kernel-names", "u", "cell")
    assert (done.returncode, "1 of 2 kernels pass" in done.stdout) == (ERROR, True)


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=needs_mpi)])
def test_fingerprints_and_ranks_tell_it_too(fingerprint, tmp_path, ranks):
    content = {"blank": NANS, "almost": changed(NANS, -1, 1)}
    first, second = h5(tmp_path / "a", content), h5(tmp_path / "b", content)
    for reference in (first, fingerprint(first)):
        done = run("diff", reference, second, ranks=ranks)
        assert (done.returncode, WARNING + "/blank\n" in done.stderr) == (SAME, True)


@pytest.mark.parametrize("flags", [[], ["--fingerprint"]])
def test_a_check_that_is_masked_everywhere(runs, flags):
    for mask, warns in (("mask=0:0:0", True), ("mask=0:0:1", False)):
        assert (MASKED in runs.record(mask, *flags).stderr) == warns
        result = runs.verify(mask)
        assert (result.status, MASKED in result.text) == (SAME, warns)
