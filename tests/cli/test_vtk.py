"""VTK files in stored order."""

import os

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, run
from vtk_writers import COMPRESSORS, block, legacy, pvd, pvtu, vti, vtu

MESH = block()
WRITERS = [
    pytest.param(lambda path, mesh: vtu(path, mesh, form="ascii"), id="ascii"),
    *(
        pytest.param(
            lambda path, mesh, options=options: vtu(path, mesh, **options),
            id="-".join(map(str, options.values())),
        )
        for form in ("binary", "raw", "base64")
        for number, compressor in enumerate([None, *COMPRESSORS])
        for options in [
            {
                "form": form,
                "compressor": compressor,
                "header": f"UInt{32 << number % 2}",
                "order": "<>"[number // 2],
            }
        ]
    ),
    *(
        pytest.param(
            lambda path, mesh, form=(version, binary): legacy(path, mesh, *form),
            id=f"legacy-{version}-{binary}",
        )
        for version in ("4.2", "5.1")
        for binary in (False, True)
    ),
]


@pytest.mark.parametrize("write", WRITERS)
def test_every_encoding_gives_the_same_arrays(diff, tmp_path, write):
    stored = write(tmp_path / "stored", MESH)
    assert diff(f"{stored}:/point_data", MESH.point_data, "--bits").status == SAME
    assert diff(f"{stored}:/cell_data", MESH.cell_data, "--bits").status == SAME
    assert diff(vtu(tmp_path / "plain.vtu", MESH), stored).status == SAME
    other = write(
        tmp_path / "other", MESH.with_pressure_raised(lambda x, y, z: (x == 4) & (y == 4) & (z == 3))
    )
    entry = diff(stored, other)["/point_data/pressure"]
    assert (entry["mismatches"], entry["worst"]["index"]) == (1, [123])


@pytest.mark.parametrize("write", WRITERS)
def test_a_file_cut_short_is_an_error(diff, tmp_path, write):
    stored = write(tmp_path / "stored", MESH)
    os.truncate(stored, stored.stat().st_size * 9 // 10)
    result = diff(stored, stored)
    assert (result.status, "stored" in result.text) == (ERROR, True)


def test_no_tolerance_excuses_other_connectivity(diff, tmp_path):
    other = vtu(tmp_path / "b.vtu", block().part(np.arange(64)[::-1]))
    assert diff(vtu(tmp_path / "a.vtu", MESH), other, "--atol", 1e9).status == DIFFERENT


def test_an_image_has_its_grid_and_its_origin(diff, tmp_path):
    values = np.random.default_rng(0).random((3, 4, 5))
    first = vti(tmp_path / "a.vti", values)
    result = diff(first, vti(tmp_path / "b.vti", changed(values, (2, 1, 4), 9)))
    assert result["/point_data/pressure"]["worst"]["index"] == [2, 1, 4]
    assert diff(first, vti(tmp_path / "c.vti", values, origin="0 1 0")).status == DIFFERENT
    assert "f64[3,4,5]" in run("ls", first).stdout


def test_a_series_compares_its_times_and_not_its_file_names(diff, tmp_path):
    first = pvd(tmp_path / "a.pvd", {0: MESH, 2: MESH})
    assert diff(first, pvd(tmp_path / "b.pvd", {0: MESH, 2: MESH})).status == SAME
    assert diff(first, pvd(tmp_path / "c.pvd", {0: MESH, 3: MESH})).status == DIFFERENT
    assert diff(first, pvd(tmp_path / "d.pvd", {0: MESH})).status == DIFFERENT


@pytest.mark.parametrize("flags", [[], ["--mesh"]])
def test_a_missing_piece_is_named(diff, tmp_path, flags):
    first, second = (pvtu(tmp_path / f"{name}.pvtu", MESH.split(2)) for name in "ab")
    (tmp_path / "b_1.vtu").unlink()
    result = diff(first, second, *flags)
    assert (result.status, "b_1.vtu" in result.text) == (ERROR, True)


def test_a_fingerprint_holds_its_arrays(diff, fingerprint, tmp_path):
    stored = fingerprint(vtu(tmp_path / "a.vtu", MESH))
    assert diff(stored, vtu(tmp_path / "b.vtu", MESH, form="ascii")).status == SAME
    assert (
        diff(stored, vtu(tmp_path / "c.vtu", MESH.with_pressure_raised(lambda x, y, z: x == 1))).status
        == DIFFERENT
    )
