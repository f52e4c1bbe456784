"""The rule pair, which reads two real arrays as a complex one."""

from pathlib import Path

import numpy as np
import pytest
from equivalence import OTHER, PAIR, RANDOM, REAL, TURN, WAVE, halves, rule, shared, up_to
from support import DIFFERENT, ERROR, SAME, h5
from writers import netcdf

MPB_RULES = Path(__file__).parents[2] / "examples" / "mpb.toml"


@pytest.mark.parametrize("match", ["*", "z", "z.?", "*.[ri]"])
def test_two_real_arrays_are_one_complex_array(diff, match):
    result = diff(halves(z=WAVE), halves(z=WAVE * TURN), rules=up_to("phase", PAIR, match=match))
    assert (result.verdicts, result.report["warnings"]) == ({"/z": "same"}, [])
    assert result["/z"]["reference"] == {"type": "c128", "shape": [12, 10]}
    assert (
        diff(halves(z=WAVE), halves(z=WAVE.conj()), rules=up_to("phase", PAIR, match=match)).status
        == DIFFERENT
    )


def test_a_pair_meets_a_complex_array_or_other_endings(diff):
    assert diff(halves(z=WAVE), {"z": WAVE}, rules=rule(PAIR)).status == SAME
    assert diff(halves(z=WAVE), {"z": WAVE.conj()}, rules=rule(PAIR)).status == DIFFERENT
    rules = rule(PAIR, 'candidate.pair = ["_re", "_im"]', "transpose = true")
    assert diff(halves(z=WAVE), {"z_re": REAL.T.astype(">f8"), "z_im": OTHER.T}, rules=rules).status == SAME


def test_a_pair_hides_no_other_array(diff):
    result = diff(halves(z=WAVE) | {"z": [1]}, halves(z=WAVE) | {"z": [2]}, rules=rule(PAIR))
    assert result.verdicts == {"/z": "different", "/z.r+z.i": "same"}
    both = {"e/real": REAL, "e/imag": OTHER}
    assert diff(both, both, rules=rule('pair = ["real", "imag"]')).verdicts == {"/e/real+imag": "same"}
    groups = [{"g.r/x": [1], "g.i/x": [value]} for value in (1, 2)]
    assert diff(*groups, rules=rule(PAIR)).verdicts == {"/g.i/x": "different", "/g.r/x": "same"}


def test_files_in_a_folder_are_paired(diff, folders):
    for folder, carried in zip(folders, (1, TURN), strict=True):
        for name, part in halves(u=WAVE * carried, v=WAVE**2 * carried).items():
            np.save(folder / f"{name}.npy", part)
    result = diff(*folders, rules=shared("phase", 'pair = [".r.npy", ".i.npy"]', match="*.npy"))
    assert (result.verdicts, result.report["warnings"]) == ({"u:/": "same", "v:/": "same"}, [])


@pytest.mark.parametrize(
    ("flags", "rules"),
    [
        (["--only", "*.i"], ""),
        (["--atol", 1], rule("atol = 0", match="*.i")),
        ([], rule("ignore = true", match="z") + rule("ignore = false", match="*.i")),
    ],
)
def test_what_is_asked_of_one_half_is_not_lost(diff, flags, rules):
    sides = [halves(z=WAVE + error) | {"w.i": REAL} for error in (0, 1e-3j)]
    result = diff(*sides, *flags, rules=rule(PAIR, match="z.[ri]") + rules)
    assert (result.status, "z.i, which is half of this pair" in result["/z"]["message"]) == (ERROR, True)


def test_half_a_pair_never_passes(diff):
    assert diff(halves(z=WAVE), {"z.r": REAL}, rules=rule(PAIR)).verdicts == {
        "/z": "different",
        "/z.r": "different",
    }
    assert "z.r is half of a pair" in diff({"z.r": REAL}, {"z.r": REAL}, rules=rule(PAIR))["/z.r"]["message"]
    assert diff(halves(z=WAVE), halves(z=WAVE), rules=rule(PAIR, match="*.r")).status == ERROR
    assert (
        diff({"z.r": REAL}, {"z.r": REAL}, rules=rule(PAIR) + rule("pair = false", match="z.r")).status
        == SAME
    )


@pytest.mark.parametrize(
    ("real", "imaginary"), [(REAL, OTHER[1:]), (REAL, OTHER.astype("f4")), (REAL, WAVE), ([1], [2])]
)
def test_halves_must_be_floats_of_one_type_and_shape(diff, real, imaginary):
    side = {"z.r": real, "z.i": imaginary}
    result = diff(side, side, rules=rule(PAIR))
    assert result.status == ERROR
    assert "a pair needs real floats of one type and shape, but z.r is" in result.text


def test_halves_may_be_stored_in_different_ways(diff):
    def side(last):
        def write(file):
            file.create_dataset("z.r", (1 << 40,), "f4", chunks=(64,), compression="lzf")[0] = 1
            file.create_dataset("z.i", (1 << 40,), "f4", chunks=(100,))[-1] = last

        return write

    assert diff(side(1), side(2), rules=rule(PAIR))["/z"]["worst"]["index"] == [(1 << 40) - 1]


def test_both_halves_have_their_fill_values_in_the_same_cells(diff, tmp_path):
    def side(name, last):
        return netcdf(tmp_path / name, halves(z=np.array([1j, last])), fill_value=-9.0)

    assert diff(side("a.nc", -9 - 9j), side("b.nc", -9 - 9j), rules=rule(PAIR)).status == SAME
    assert diff(side("a.nc", -9 - 9j), side("b.nc", 0), rules=rule(PAIR))["/z"]["fill_mismatches"] == 1
    assert "data in only one" in diff(side("a.nc", -9 + 1j), side("b.nc", -9 + 2j), rules=rule(PAIR)).text


@pytest.mark.parametrize("half", ["z.r", "z.i"])
def test_the_attributes_of_each_half_are_compared(diff, half):
    def side(units):
        def write(file):
            file.update(halves(z=WAVE))
            file[half].attrs["units"] = units

        return write

    assert diff(side("V"), side("mV"), rules=rule(PAIR))["/z"]["attributes"][0]["name"] == f"units of {half}"
    assert diff(side("V"), side("mV"), "--ignore-attr", "units", rules=rule(PAIR)).status == SAME


def mpb_run(folder, phases, error=1e-7, swapped=False):
    """A field for each band, and the dielectric function, as MPB writes them."""
    folder.mkdir()
    grid = (lambda values: values.T) if swapped else np.asarray
    lattice = {"lattice vectors": np.eye(3)[[1, 0, 2] if swapped else [0, 1, 2]], "description": "a lattice"}
    h5(folder / "epsilon.h5", lattice | {"data": grid(12 + REAL)})
    for band, (in_plane, along) in enumerate(phases, 1):
        field = grid(WAVE**band * (1 + error * RANDOM.normal(size=WAVE.shape)))
        components = halves(x=0 * field, y=0.5 * field * np.exp(1j * in_plane), z=field * np.exp(1j * along))
        h5(folder / f"e.b0{band}.h5", lattice | components | {"Bloch wavevector": [0.5, 0.25, 0]})
    return folder


@pytest.mark.parametrize(
    ("options", "profile", "status"),
    [
        ({}, [], SAME),
        ({"swapped": True}, ["--profile", "swapped"], SAME),
        ({"swapped": True}, [], DIFFERENT),
        ({"error": 4e-3}, [], DIFFERENT),
        ({"phases": [(1, 1), (2, 2.1)]}, [], DIFFERENT),
    ],
)
def test_the_example_for_mpb(diff, tmp_path, options, profile, status):
    reference = mpb_run(tmp_path / "ref", [(0, 0), (0, 0)])
    candidate = mpb_run(tmp_path / "new", **{"phases": [(1, 1), (-2, -2)]} | options)
    result = diff(reference, candidate, "--rules", MPB_RULES, *profile)
    assert (result.status, result.report["warnings"]) == (status, [])


def test_two_goldens_are_compared_in_pairs_but_for_repeated_names(runs, diff):
    def golden(name, actions):
        runs.record(actions)
        return runs.golden.rename(runs.folder / name)

    rules = up_to("phase", PAIR, match="z.[ri]")
    sides = golden("a.h5", "scalar=z.r:3 scalar=z.i:4"), golden("b.h5", "scalar=z.r:5 scalar=z.i:0")
    assert diff(*sides, rules=rules).verdicts == {"/z": "same"}
    twice = golden("c.h5", "scalar=z.r:3 scalar=z.i:4 scalar=z.r:3 scalar=z.i:4")
    assert diff(twice, twice, rules=rules).verdicts == {"/z": "same", "/z.i#2": "error", "/z.r#2": "error"}
