"""Exodus II files under --mesh."""

from dataclasses import replace

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed
from vtk_writers import block
from writers import netcdf

MESH = block()


def exodus(path, mesh, blocks=("steel", "water"), inlet=0, times=(0.0, 0.5)):
    """Cells below z = 2 are steel, and the others water. The node set "inlet" is the plane x = `inlet`."""

    def write(file):
        def variable(name, values, dtype="f8"):
            values = np.asarray(values, dtype)
            axes = [
                file.createDimension(f"{name}_{axis}", length) for axis, length in enumerate(values.shape)
            ]
            made = file.createVariable(name, dtype, axes)
            made[:] = values
            return made

        def names(name, texts):
            variable(name, np.array(texts, "S33").view("S1").reshape(-1, 33), "S1")

        def in_time(values):
            return [values * (1 + step) for step in range(len(times))]

        file.setncatts({"floating_point_word_size": 8, "api_version": 8.25, "title": "block"})
        variable("time_whole", times)
        for name, values in zip("xyz", mesh.points.T, strict=True):
            variable(f"coord{name}", values)
        names("name_nod_var", list(mesh.point_data))
        names("name_elem_var", list(mesh.cell_data))
        for number, values in enumerate(mesh.point_data.values(), 1):
            variable(f"vals_nod_var{number}", in_time(values))
        names("eb_names", blocks)
        variable("eb_prop1", 10 * np.arange(1, len(blocks) + 1), "i4")
        for place, name in enumerate(blocks, 1):
            inside = (mesh.centres[:, 2] < 2) == (name == "steel")
            if inside.any():
                variable(f"connect{place}", mesh.cells[inside] + 1, "i4").elem_type = "HEX8"
                for number, values in enumerate(mesh.cell_data.values(), 1):
                    variable(f"vals_elem_var{number}eb{place}", in_time(values[inside]))
        names("ns_names", ["inlet"])
        variable("ns_prop1", [1], "i4")
        if (members := np.flatnonzero(mesh.points[:, 0] == inlet)).size:
            variable("node_ns1", members + 1, "i4")

    return netcdf(path, write)


def rank_files(folder, mesh, count):
    for rank, piece in enumerate(mesh.split(count)):
        exodus(folder / f"out.e.{count}.{rank:0{len(str(count))}}", piece)
    return folder


def test_exodus_blocks_go_by_name(diff, tmp_path):
    first, second = (
        exodus(tmp_path / "a.e", MESH),
        exodus(tmp_path / "b.e", MESH.shuffled(), blocks=("water", "steel")),
    )
    assert diff(first, second, "--mesh").status == SAME
    plain = diff(first, second)
    assert (plain["/coordx"]["verdict"], "--mesh" in plain.text) == ("different", True)


def test_an_exodus_failure_gives_its_block(diff, tmp_path):
    wrong = replace(MESH, cell_data={"density": changed(MESH.cell_data["density"], 3, 9)})
    result = diff(exodus(tmp_path / "a.e", MESH), exodus(tmp_path / "b.e", wrong.shuffled()), "--mesh")
    assert result["/cell_data/density"]["mismatches"] == 2
    assert "water" in result.text
    assert "x=0.5, y=0.5, z=3.5" in result.text


@pytest.mark.parametrize(
    "change", [{"inlet": 1}, {"times": (0.0, 0.6)}, {"times": (0.0,)}, {"blocks": ("steel", "oil")}]
)
def test_exodus_sets_times_and_blocks_count(diff, tmp_path, change):
    assert (
        diff(exodus(tmp_path / "a.e", MESH), exodus(tmp_path / "b.e", MESH, **change), "--mesh").status
        == DIFFERENT
    )


def test_a_folder_of_rank_files_is_one_mesh(diff, folders, tmp_path):
    first, second = rank_files(folders[0], MESH, 2), rank_files(folders[1], MESH.shuffled(), 12)
    assert diff(first, second, "--mesh").status == SAME
    assert diff(exodus(tmp_path / "whole.e", MESH), second, "--mesh").status == SAME
    (second / "out.e.12.07").unlink()
    result = diff(first, second, "--mesh")
    assert (result.status, "out.e.12.07" in result.text) == (ERROR, True)
