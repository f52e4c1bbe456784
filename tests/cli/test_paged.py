"""Datasets as paged arrays, checks of paged arrays, and the blur example."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, SANITIZED, dataset, example, h5, launch, program, run
from writers import FORMATS, bp, needs_adios, netcdf

PROBE = program("paged_probe")
VALUES = np.random.default_rng(3).normal(size=(5, 23, 31))
PARTICLE = np.dtype([("id", "i4"), ("position", "f4", 2)])


@pytest.fixture
def paged(tmp_path):
    """What a paged array of this type makes of a dataset: its values, or the error."""

    def read(dtype, operand, *missing):
        done = launch(PROBE, "open", dtype, operand, tmp_path / "values", *missing)
        if done.returncode == ERROR:
            return done.stderr
        assert done.returncode == 0, done.stderr
        values = np.fromfile(tmp_path / "values", PARTICLE if dtype == "particle" else dtype)
        return values.reshape([int(length) for length in done.stdout.split()])

    return read


@pytest.mark.parametrize("write", FORMATS)
def test_every_format_opens_and_is_never_changed(paged, write, tmp_path):
    (tmp_path / "in").mkdir()
    path = write(tmp_path / "in/data", {"x": VALUES, "one": np.array(2.5)})

    def contents():
        return {file: file.read_bytes() for file in (tmp_path / "in").rglob("*") if file.is_file()}

    before = contents()
    assert np.array_equal(paged("f8", f"{path}:/x"), VALUES)
    assert np.array_equal(paged("f8", f"{path}:/one"), np.array(2.5))
    assert contents() == before


@pytest.mark.parametrize(
    ("stored", "dtype", "options"),
    [
        (">f8", "f8", {}),
        (">i2", "i2", {"chunks": (2, 7, 3), "compression": "gzip"}),
        ("f2", "f4", {}),
        (">c8", "c8", {}),
        ("?", "?", {}),
    ],
)
def test_storage_never_matters(paged, tmp_path, stored, dtype, options):
    values = (10 * (VALUES + 1j if dtype == "c8" else VALUES)).round().astype(stored)
    assert np.array_equal(paged(dtype, f"{h5(tmp_path / 'a', dataset(values, **options))}:/x"), values)


def test_column_major_order_and_records(paged, tmp_path):
    np.save(tmp_path / "a.npy", np.asfortranarray(VALUES))
    assert np.array_equal(paged("f8", tmp_path / "a.npy"), VALUES)
    particles = np.array([(i, (i / 2, -i)) for i in range(999)], PARTICLE)
    path = h5(tmp_path / "b", particles.astype(PARTICLE.newbyteorder(">")))
    assert np.array_equal(paged("particle", f"{path}:/x"), particles)


def test_what_cannot_be_paged_says_why(paged, tmp_path):
    path = h5(tmp_path / "a", {"x": VALUES, "ids": np.arange(9, dtype="u4"), "text": ["a", "bc"]})
    assert "its elements are f64, and the paged array's are f32" in paged("f4", f"{path}:/x")
    assert "u32" in paged("i4", f"{path}:/ids")
    assert "take 8 bytes, and the paged array's take 12" in paged("particle", f"{path}:/x")
    assert "no fixed size" in paged("particle", f"{path}:/text")
    assert "is not one array" in paged("f8", path)
    assert "has no /y" in paged("f8", f"{path}:/y")


def test_a_damaged_chunk_is_an_error_and_never_a_pass(paged, runs):
    path = h5(runs.folder / "a", dataset(VALUES, chunks=(1, 23, 31), fletcher32=True))
    command = [PROBE, "check_dataset", f"{path}:/x"]
    runs.record(command)
    assert run("diff", f"{runs.golden}:/x", f"{path}:/x").returncode == SAME
    with h5py.File(path) as file:
        offset = file["x"].id.get_chunk_info(4).byte_offset
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(b"damage")
    assert "checksum" in paged("f8", f"{path}:/x")
    assert runs.verify(command).status == ERROR


def test_packed_values_are_unpacked_and_fill_is_never_data(paged, tmp_path):
    def content(file):
        file.createDimension("n", 4)
        variable = file.createVariable("x", "i2", ["n"], fill_value=-9)
        variable.setncatts({"scale_factor": np.float32(0.5), "add_offset": np.float32(100)})
        variable.set_auto_maskandscale(False)
        variable[:] = [2, -9, 4, 6]

    operand = f"{netcdf(tmp_path / 'a.nc', content)}:/x"
    assert paged("f4", operand, -1).tolist() == [101, -1, 102, 103]
    assert "element 1 is a fill value" in paged("f4", operand)
    assert "its elements are f32" in paged("i2", operand)


@needs_adios
def test_a_hole_is_never_data(paged, tmp_path):
    path = bp(tmp_path / "a", [lambda step: step.put("x", np.ones(2, "i4"), [4], [1])])
    assert paged("i4", f"{path}:/x", 7).tolist() == [7, 1, 1, 7]
    assert "never written" in paged("i4", f"{path}:/x")


@pytest.mark.parametrize("shape", [(), (601, 500)])
def test_a_check_sees_stored_and_dirty_pages(runs, shape):
    runs.record([PROBE, "check", 300500, "none", *shape])
    with h5py.File(runs.golden) as file:
        assert np.array_equal(file["x"], np.arange(300500).reshape(shape or -1))
    assert runs.verify([PROBE, "check", 300500, "none", *shape]).status == SAME
    result = runs.verify([PROBE, "check", 300500, 300499, *shape])
    assert (result.status, result.x["mismatches"]) == (DIFFERENT, 1)
    assert result.x["worst"]["index"] == ([600, 499] if shape else [300499])


def test_a_check_takes_limits_and_refuses_a_wrong_shape(runs):
    runs.record([PROBE, "check", 24, "none", 2, 3, 4])
    assert runs.verify([PROBE, "check", 24, 1, 2, 3, 4]).status == SAME
    assert runs.verify([PROBE, "check", 24, 2, 2, 3, 4]).status == DIFFERENT
    result = runs.verify([PROBE, "check", 25, "none", 2, 3, 4])
    assert (result.status, "has 24 elements" in result.text) == (ERROR, True)


@pytest.mark.skipif(SANITIZED, reason="the sanitizers add memory")
def test_a_check_streams(runs):
    for mode in ("record", "verify"):
        done = runs.by_hand(mode, ["time", "-f", "%M", PROBE, "check", 16 << 20, "none"])
        assert done.returncode == SAME, done.stderr
        assert int(done.stderr.split()[-1]) < 64 << 10  # KiB, which is half of the array.


@pytest.mark.skipif(SANITIZED, reason="it does not use this build")
def test_assay_disable_leaves_nothing_of_a_check(tmp_path):
    (tmp_path / "main.cpp").write_text(
        "#include <assay/paged.hpp>\nvoid f(const assay::PagedArray<int>& x, std::array<int, 1> shape) {"
        'assay::check("x", x); assay::check("x", x, {2, 3}); assay::check("x", x, shape); }'
        "int main() {}"
    )
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", f"-I{Path(__file__).parents[2] / 'include'}"]
    done = launch(os.environ["CXX"], *flags, "-DASSAY_DISABLE", "main.cpp", cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def blur(*flags):
    return [example("blur"), "--width", 300, "--height", 270, "--backing", "file", *flags]


def test_the_blurs_agree_with_each_other_and_with_numpy(runs):
    done = runs.record(blur())
    assert done.stdout.count("ns per access") == done.stdout.count("hit ratio") == 2
    assert len((runs.folder / "blur.ppm").read_bytes().removeprefix(b"P6\n300 270\n255\n")) == 3 * 300 * 270

    c = (2.8 * (np.arange(300) / 300) - 2.1) + 1j * (2.8 * (np.arange(270) / 270) - 1.4)[:, None]
    x, y, steps = np.zeros((3, *c.shape))
    for _ in range(128):
        inside = x * x + y * y <= 4
        x, y = np.where(inside, [x * x - y * y + c.real, 2 * x * y + c.imag], [x, y])
        steps += inside
    weights = np.exp(-np.add.outer(*2 * [np.arange(-2, 3) ** 2]) / 2)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(steps / 128, 2), (5, 5))
    with h5py.File(runs.golden) as file:
        assert np.allclose(file["tiles"], (windows * weights).sum((2, 3)) / weights.sum(), rtol=1e-5, atol=0)


@pytest.mark.skipif(SANITIZED, reason="PoCL is not built for the sanitizers")
def test_the_blur_is_the_same_on_devices(runs):
    if "there is no device" in launch(*blur("--backing", "devices"), cwd=runs.folder).stderr:
        pytest.skip("this machine has no device")
    runs.record(blur())
    result = runs.verify(blur("--backing", "devices", "--threads", 3), "--bits")
    assert (result.status, " pages on " in result.text) == (SAME, True)


@pytest.mark.parametrize("bugs", [["flat-bounds"], ["halo-corners"], ["flat-bounds", "halo-corners"]])
def test_assay_catches_the_seeded_bugs_where_they_are(runs, bugs):
    runs.record(blur())
    command = blur(*(f"--bug-{bug}" for bug in bugs))
    done = launch(*command, cwd=runs.folder)
    assert (done.returncode, "FAIL" in done.stdout) == (DIFFERENT, True)

    result = runs.verify(command)
    assert "the program exited with status 1" in result.text
    assert result["/z_order"]["mismatches"] == (4 * 270 if "flat-bounds" in bugs else 0)
    assert result["/tiles"]["mismatches"] == (8 * 8 if "halo-corners" in bugs else 0)
    if "flat-bounds" in bugs:
        assert result["/z_order"]["worst"]["index"][1] in (0, 299)
    if "halo-corners" in bugs:
        assert set(result["/tiles"]["worst"]["index"]) <= {127, 128, 255, 256}
