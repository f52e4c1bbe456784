"""--mesh, on VTK files."""

from dataclasses import replace

import numpy as np
import pytest
from pages import needs_browser
from support import DIFFERENT, SAME, changed, needs_mpi
from vtk_writers import block, joined, legacy, pvd, pvtu, vtu

MESH = block()
PRESSURE = "/point_data/pressure"


@pytest.fixture
def match(diff, tmp_path):
    """Each side is a mesh, or a list of pieces."""

    def compare(reference, candidate, *flags, **options):
        paths = [
            pvtu(tmp_path / f"{name}.pvtu", side)
            if isinstance(side, list)
            else vtu(tmp_path / f"{name}.vtu", side)
            for name, side in (("a", reference), ("b", candidate))
        ]
        return diff(*paths, "--mesh", *flags, **options)

    return compare


def at(*position):
    return lambda x, y, z: (x == position[0]) & (y == position[1]) & (z == position[2])


@pytest.mark.parametrize("seed", range(4))
def test_numbering_and_partition_do_not_matter(match, seed):
    result = match(MESH.shuffled(seed).split(seed + 1), MESH.shuffled(seed + 9).split(5 - seed))
    assert result.status == SAME, result.text
    assert result["/cell_data/density"]["compared"] == 64


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=needs_mpi)])
def test_a_failure_gives_its_position(match, ranks):
    result = match(MESH, MESH.with_pressure_raised(at(1, 2, 3)).shuffled(), ranks=ranks)
    assert (result.status, result[PRESSURE]["mismatches"]) == (DIFFERENT, 1)
    assert "(1, 2, 3)" in result.text


def test_a_plain_comparison_suggests_the_flag_only_for_a_renumbered_mesh(diff, tmp_path):
    first = vtu(tmp_path / "a.vtu", MESH)
    assert "--mesh" in diff(first, legacy(tmp_path / "b.vtk", MESH.shuffled())).text
    result = diff(first, vtu(tmp_path / "c.vtu", MESH.with_pressure_raised(at(1, 1, 1))))
    assert (result.status, "--mesh" in result.text) == (DIFFERENT, False)


@pytest.mark.parametrize(
    ("order", "status"),
    [
        ([1, 2, 3, 0, 5, 6, 7, 4], SAME),
        ([4, 7, 6, 5, 0, 3, 2, 1], SAME),
        ([0, 1, 2, 3, 5, 6, 7, 4], DIFFERENT),
        ([4, 5, 6, 7, 0, 1, 2, 3], DIFFERENT),
    ],
    ids=["rotated", "upside down", "twisted", "inverted"],
)
def test_only_a_rotated_cell_is_the_same_cell(match, order, status):
    assert match(MESH, replace(MESH, cells=changed(MESH.cells, 21, MESH.cells[21, order]))).status == status


@pytest.mark.parametrize("piece", [0, 1])
def test_every_copy_of_a_shared_point_is_compared(match, piece):
    pieces = MESH.split(2)
    pieces[piece] = pieces[piece].with_pressure_raised(at(2, 1, 1))
    assert match(MESH, pieces).status == match(pieces, MESH).status == DIFFERENT


def test_ghost_cells_are_dropped(match):
    def piece(owned, ghosts):
        part = MESH.part(np.r_[owned, ghosts])
        is_ghost = (np.arange(len(part.cells)) >= 32).astype("u1")
        return replace(
            part, cell_data={"density": part.cell_data["density"] * (1 - is_ghost), "vtkGhostType": is_ghost}
        )

    assert (
        match(MESH, [piece(slice(0, 32), slice(32, 48)), piece(slice(32, 64), slice(16, 32))]).status == SAME
    )


def test_coincident_points_are_told_apart_by_their_cells(match):
    def cracked(raised):
        halves = MESH.split(2)
        halves[raised] = halves[raised].with_pressure_raised(lambda x, y, z: x == 2)
        return joined(*halves)

    assert match(cracked(0), cracked(0).shuffled()).status == SAME
    assert match(cracked(0), cracked(1).shuffled())[PRESSURE]["mismatches"] == 50


def test_positions_may_have_noise_which_the_tolerance_then_judges(match):
    noisy = replace(
        MESH, points=MESH.points + np.random.default_rng(0).normal(0, 1e-9, MESH.points.shape)
    ).shuffled()
    assert match(MESH, noisy, "--atol", 1e-7).status == SAME
    assert [name for name, verdict in match(MESH, noisy).verdicts.items() if verdict != "same"] == ["/points"]


def test_a_point_without_a_partner_is_named_under_any_tolerance(match):
    moved = replace(MESH, points=changed(MESH.points, 31, (1.05, 1, 1)))
    result = match(MESH, moved, "--atol", 10)
    assert (result.status, "(1, 1, 1)" in result.text) == (DIFFERENT, True)
    assert match(MESH, moved, "--atol", 10, "--mesh-tolerance", 0.1).status == SAME


@pytest.mark.parametrize("cells", [np.delete(np.arange(64), 21), np.r_[:64, 21]], ids=["lost", "repeated"])
def test_another_set_of_cells_differs(match, cells):
    for pair in ((MESH, MESH.part(cells)), (MESH.part(cells), MESH)):
        result = match(*pair, "--atol", 10)
        assert (result.status, "(1.5, 1.5, 1.5)" in result.text) == (DIFFERENT, True)


@pytest.mark.parametrize(
    ("where", "kind"),
    [
        (lambda x, y, z: y == 0, "edges"),
        (lambda x, y, z: x == 2, "seams"),
        (lambda x, y, z: x == 1, "region"),
    ],
)
def test_findings_say_where_on_the_mesh_the_errors_lie(match, where, kind):
    findings = match(MESH, MESH.with_pressure_raised(where).split(2))[PRESSURE]["findings"]
    assert findings[-1]["kind"] == kind
    assert findings[-1]["cause"] is None


def test_each_step_of_a_series_may_have_its_own_numbering(diff, tmp_path):
    first = pvd(tmp_path / "a.pvd", dict.fromkeys(range(3), MESH))
    steps = {0: MESH.shuffled(1), 1: MESH.shuffled(2), 2: MESH.with_pressure_raised(at(0, 0, 0)).shuffled(2)}
    result = diff(first, pvd(tmp_path / "b.pvd", steps), "--mesh")
    assert [name for name, verdict in result.verdicts.items() if verdict != "same"] == [f"/step_2{PRESSURE}"]


def test_folders_may_have_other_numbers_of_pieces(diff, folders):
    for folder, count in zip(folders, (2, 3), strict=True):
        pvtu(folder / "run.pvtu", MESH.split(count))
    assert diff(*folders, "--mesh").status == SAME
    vtu(folders[1] / "unlisted.vtu", MESH)
    assert diff(*folders, "--mesh").status == DIFFERENT


@needs_browser
def test_the_page_plots_the_errors_by_position(page, tmp_path):
    other = vtu(tmp_path / "b.vtu", MESH.with_pressure_raised(at(1, 2, 3)).shuffled())
    shown = page(vtu(tmp_path / "a.vtu", MESH), other, "--mesh")
    assert (
        shown.browse('return texts(".positions title").filter((text) => text.startsWith("(1, 2, 3)")).length')
        == 3
    )
