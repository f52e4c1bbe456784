"""AMReX plotfiles."""

import os

import numpy as np
import pytest
from folder_writers import plotfile
from support import DIFFERENT, ERROR, SAME, changed, needs_mpi

RANDOM = np.random.default_rng(2)
COARSE, FINE = (
    {name: RANDOM.random(shape).astype("f4") for name in ("rho", "Y(H2)")} for shape in ((8, 12), (16, 24))
)
WHOLE, PATCH = [(0, 0, 11, 7)], [(4, 2, 11, 9)]


@pytest.fixture
def reference(tmp_path):
    return plotfile(tmp_path / "a", [(COARSE, WHOLE), (FINE, PATCH)])


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=needs_mpi)])
def test_boxes_and_byte_order_do_not_matter(diff, reference, tmp_path, ranks):
    levels = [(COARSE, [(6, 0, 11, 7), (0, 0, 5, 7)]), (FINE, [(4, 6, 11, 9), (8, 2, 11, 5), (4, 2, 7, 5)])]
    result = diff(reference, plotfile(tmp_path / "b", levels, dtype=">f8"), ranks=ranks)
    assert result.status == SAME, result.text
    assert set(result.verdicts) == {f"/level_{level}/{name}" for level in (0, 1) for name in COARSE}


def test_a_level_is_an_array_with_x_last(diff, reference):
    assert (
        diff(
            f"{reference}:/level_0",
            {name: values.astype("f8") for name, values in COARSE.items()},
            "--attrs",
            "none",
        ).status
        == SAME
    )


@pytest.mark.parametrize("level", [0, 1])
def test_a_changed_cell_is_found_even_where_it_is_covered(diff, reference, tmp_path, level):
    levels = [(COARSE, WHOLE), (FINE, PATCH)]
    components, boxes = levels[level]
    levels[level] = components | {"rho": changed(components["rho"], (3, 5), 9)}, boxes
    entry = diff(reference, plotfile(tmp_path / "b", levels))[f"/level_{level}/rho"]
    assert (entry["mismatches"], entry["worst"]["index"]) == (1, [3, 5])


def test_a_cell_that_is_refined_on_one_side_differs_under_any_tolerance(diff, reference, tmp_path):
    other = plotfile(tmp_path / "b", [(COARSE, WHOLE), (FINE, [(4, 2, 13, 9)])])
    for pair in ((reference, other), (other, reference)):
        result = diff(*pair, "--atol", 1e9)
        assert (result.status, result["/level_1/rho"]["mismatches"]) == (DIFFERENT, 16)


def test_the_time_the_levels_and_other_files_count(diff, reference, tmp_path):
    assert (
        diff(reference, plotfile(tmp_path / "b", [(COARSE, WHOLE), (FINE, PATCH)], time=1)).status
        == DIFFERENT
    )
    assert diff(reference, plotfile(tmp_path / "c", [(COARSE, WHOLE)])).status == DIFFERENT
    with_particles = plotfile(tmp_path / "d", [(COARSE, WHOLE), (FINE, PATCH)])
    (with_particles / "particles").write_bytes(bytes(8))
    assert diff(reference, with_particles).status == DIFFERENT


@pytest.mark.parametrize("name", ["Header", "Level_1/Cell_H", "Level_1/Cell_D_00000"])
def test_a_truncated_file_is_named(diff, reference, name):
    os.truncate(reference / name, (reference / name).stat().st_size // 2)
    result = diff(reference, reference)
    assert (result.status, name in result.text) == (ERROR, True)


def test_a_missing_file_is_named(diff, reference):
    (reference / "Level_0/Cell_D_00000").unlink()
    result = diff(reference, reference)
    assert (result.status, "Level_0/Cell_D_00000" in result.text) == (ERROR, True)
