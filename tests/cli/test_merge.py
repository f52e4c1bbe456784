"""--merge, and the index of a sharded checkpoint."""

import json

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, h5, needs_mpi
from writers import labelled, safetensors

FIELD = np.random.default_rng(0).random((6, 12, 10))
AXES = {"time": np.arange(6.0) * 30, "lat": np.linspace(55, -55, 12), "lon": np.arange(10.0)}
ALL = slice(None)


def part(path, time=ALL, lat=ALL, lon=ALL, values=FIELD, attributes=None, options=None, **more):
    picks = dict(zip(AXES, (time, lat, lon), strict=True))
    variables = {
        name: (name, AXES[name][pick], {"units": "days since 2001-01-01"} if name == "time" else {})
        for name, pick in picks.items()
    }
    variables["x"] = ("time lat lon", values[time][:, lat][:, :, lon], attributes or {}, options or {})
    return labelled(path, **variables | more)


@pytest.fixture
def whole(tmp_path):
    return part(tmp_path / "whole.nc")


@pytest.fixture
def parts(tmp_path):
    return tmp_path / "parts"


def tiles(folder, halo=0, **options):
    for i in range(0, 12, 3):
        for j in range(0, 10, 2):
            part(
                folder / f"rank{j}" / f"out.{9 - i}.nc",
                lat=slice(i, i + 3 + halo),
                lon=slice(j, j + 2 + halo),
                **options,
            )


@pytest.mark.parametrize("halo", [0, 1])
@pytest.mark.parametrize("options", [{}, {"zlib": True, "chunksizes": (2, 2, 2)}])
def test_tiles_are_joined_by_their_coordinates(diff, whole, parts, halo, options):
    tiles(parts, halo, values=changed(FIELD, (4, 6, 8), 5), options=options)
    result = diff(whole, parts, "--merge")
    assert [name for name, verdict in result.verdicts.items() if verdict != "same"] == ["/x"]
    assert (result.x["mismatches"], result.x["worst"]["index"], result.report["warnings"]) == (
        1,
        [4, 6, 8],
        [],
    )
    assert "--merge joins them" in diff(whole, parts).text


def test_parts_may_interleave(diff, whole, parts):
    part(parts / "a.nc", time=[4, 0, 2])
    part(parts / "b.nc", time=[1, 3, 5])
    assert (
        diff(whole, parts, "--merge").status
        == diff(parts, whole, rules="[default]\nmerge = true").status
        == SAME
    )


def test_a_missing_tile_is_a_hole_and_always_warns(diff, whole, parts):
    tiles(parts)
    (parts / "rank4/out.3.nc").unlink()
    result = diff(whole, parts, "--merge", "--atol", "9")
    assert (result.status, result.x["fill_mismatches"]) == (DIFFERENT, 36)
    assert "no file has 36 of the 720 cells of /x" in diff(parts, parts, "--merge").text


@pytest.mark.parametrize("months", [[[0, 1], [4, 5]], [[0], [1], [2], [4], [5]], [[0], [2], [3]]])
def test_a_missing_month_warns_though_both_sides_lack_it(diff, parts, months):
    for times in months:
        part(parts / f"{times[0]}.nc", time=times)
    assert "time has a gap between" in diff(parts, parts, "--merge").text


def test_a_variable_keeps_its_place_in_time_where_a_file_lacks_it(diff, folders):
    for side, folder in enumerate(folders):
        for month in (0, 1):
            part(folder / f"{month}.nc", time=[month], **({"y": ("time", [1.0])} if month == side else {}))
    assert diff(*folders, "--merge")["/y"]["fill_mismatches"] == 2


@pytest.mark.parametrize("wrong_file", ["a.nc", "b.nc"])
def test_values_given_twice_must_be_equal(diff, whole, parts, wrong_file):
    for name, time in (("a.nc", slice(0, 4)), ("b.nc", slice(3, 6))):
        part(parts / name, time, values=changed(FIELD, (3, 1, 2), 0.5) if name == wrong_file else FIELD)
    result = diff(whole, parts, "--merge", "--atol", "9")
    assert (result.status, result.x["reasons"]) == (DIFFERENT, ["copies"])
    assert "at [3,1,2], but b.nc has" in result.text


def test_arrays_without_coordinates_are_not_joined(diff, parts):
    parts.mkdir()
    h5(parts / "a.h5", [1.0, 2.0])
    h5(parts / "b.h5", [1.0, 2.0, 3.0])
    assert "no coordinates to place it by" in diff([1.0, 2.0], parts, "--merge").text


def test_each_file_may_have_its_own_epoch_and_packing(diff, tmp_path, parts):
    def write(path, days, start, scale):
        units = {"units": f"days since 2001-01-{start + 1:02}", "bounds": "bounds"}
        stored = (days / scale).astype("i2")
        return labelled(
            path,
            time=("time", days - start, units),
            bounds=("time nv", np.c_[days, days + 1] - start),
            x=("time", stored, {"scale_factor": scale}),
        )

    days = np.arange(8.0)
    write(parts / "a.nc", days[4:], 4, 0.5)
    write(parts / "b.nc", days[:4], 0, 0.25)
    whole = write(tmp_path / "whole.nc", days, 0, 0.125)
    assert diff(whole, parts, "--merge", "--attrs", "units").verdicts == {
        "/bounds": "same",
        "/time": "same",
        "/x": "same",
    }


@pytest.mark.parametrize(("name", "flags"), [("comment", ()), ("units", ("--attrs", "none"))])
def test_an_attribute_counts_in_every_file(diff, tmp_path, parts, name, flags):
    whole = part(tmp_path / "whole.nc", attributes={name: "K"})
    part(parts / "a.nc", slice(0, 3), attributes={name: "K"})
    part(parts / "b.nc", slice(3, 6), attributes={name: "C"})
    result = diff(whole, parts, "--merge", *flags)
    assert (result.status, "C | K" in result.text) == (DIFFERENT, True)


def test_other_files_are_compared_or_listed(diff, folders, whole):
    for side, folder in enumerate(folders):
        part(folder / "a.nc", slice(0, 2 + side))
        part(folder / f"b{side}.nc", slice(2 + side, 6))
        part(folder / "restart.nc", values=FIELD + 1)
        (folder / "in.nml").write_text(f"dt = 0.{1 + side}\n")
    result = diff(*folders, "--merge", "--atol", "1", "--ignore", "restart.*")
    assert [name for name, verdict in result.verdicts.items() if verdict != "same"] == ["/in.nml"]
    assert (result.report["ignored"], result.report["warnings"][1:]) == (1, [])
    assert diff(whole, folders[0], "--merge")["/in.nml"]["reasons"] == ["extra"]
    (folders[0] / "c.nc").write_bytes(whole.read_bytes()[:2000])
    assert diff(*folders, "--merge", "--only", "x").status == ERROR


def test_folders_that_are_split_differently_get_the_flag(diff, folders):
    part(folders[0] / "all.nc")
    for month in range(6):
        part(folders[1] / f"{month}.nc", [month])
    assert "--merge joins them" in diff(*folders).text
    assert diff(*folders, "--merge").status == SAME


def test_shards_are_found_by_their_index(diff, folders):
    def write(folder, groups):
        for i, names in enumerate(groups):
            safetensors(folder / f"{i}.safetensors", {name: np.full(3, float(ord(name))) for name in names})
        index = folder / "model.safetensors.index.json"
        index.write_text(
            json.dumps(
                {"weight_map": {name: f"{i}.safetensors" for i, names in enumerate(groups) for name in names}}
            )
        )
        return index

    indices = write(folders[0], ["ab", "c"]), write(folders[1], ["a", "c", "b"])
    assert (
        diff(*indices).verdicts
        == diff(*folders, "--merge").verdicts
        == dict.fromkeys(["/a", "/b", "/c"], "same")
    )
    safetensors(folders[1] / "2.safetensors", {"d": np.zeros(3)})
    assert "2.safetensors: lacks b" in diff(*indices).text
    indices[1].write_text("[]")
    assert "weight_map" in diff(*indices).text


@needs_mpi
def test_ranks_share_a_merged_array(diff, tmp_path, parts):
    values = np.random.default_rng(2).random((40, 20000))
    labelled(tmp_path / "whole.nc", t=("t", np.arange(40)), x=("t n", changed(values, (33, 5), 7)))
    for t in range(0, 40, 2):
        labelled(parts / f"{t}.nc", t=("t", [t, t + 1]), x=("t n", values[t : t + 2]))
    result = diff(tmp_path / "whole.nc", parts, "--merge", ranks=3)
    assert (result.x["mismatches"], result.x["worst"]["index"]) == (1, [33, 5])
