"""Scopes, resync, halos and replay on a real solver: the one in examples/hydro."""

import json
import re
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import ASSAY, DIFFERENT, ENVIRONMENT, SAME, Result, example, launch, launcher, needs_mpi, run

pytestmark = needs_mpi

TIGHT = ("--scaled", "1e-12")
SWIRL = ("--deck", "swirl", "--steps", 4)
PYTHON_PACKAGE = Path(ASSAY).parent / "python"
REPLAY_FLUXES = Path(__file__).parents[2] / "examples/hydro/replay_fluxes.py"
KERNELS = [
    "equation_of_state",
    "viscosity",
    "time_step",
    "accelerate",
    "compress",
    "fluxes",
    "advect_momentum",
    "advect_cells",
]
# MPI leaks, and the solver starts it even on one rank.
WITH_MPI = ENVIRONMENT | {"ASAN_OPTIONS": "exitcode=99:detect_leaks=0"}


def hydro(*arguments, ranks=None):
    return [*launcher(ranks), example("hydro"), *arguments]


def record(folder, *arguments, flags=()):
    done = run("record", folder / "golden.h5", *flags, "--", *hydro(*arguments), env=WITH_MPI)
    assert done.returncode == SAME, done.stderr
    return folder / "golden.h5"


def judge(verb, golden, flags, command, env=WITH_MPI):
    report = golden.with_name("report.json")
    report.unlink(missing_ok=True)
    done = run(verb, golden, *flags, "--json", report, "--", *command, env=env)
    return Result(done.returncode, done.stdout + done.stderr, json.loads(report.read_text()))


def faulty_kernels(result):
    return {
        scope["name"]: (scope["failed_inputs"], scope["failed_outputs"])
        for scope in result.report["scopes"]
        if scope["verdict"] != "same"
    }


@pytest.fixture(scope="module")
def swirl(tmp_path_factory):
    """A golden from one rank."""
    return record(tmp_path_factory.mktemp("swirl"), *SWIRL)


@pytest.mark.parametrize(("deck", "cells"), [("sod-x", "200x2"), ("sod-y", "2x200")])
def test_the_shock_tube_conserves_mass_and_has_the_exact_solution(tmp_path, deck, cells):
    golden = record(
        tmp_path,
        "--deck",
        deck,
        "--cells",
        cells,
        "--steps",
        130,
        flags=("--only", "advect_cells/density", "--only", "time_step/dt"),
    )
    with h5py.File(golden) as file:
        time = sum(file[f"step_{step}/time_step/dt"][()] for step in range(1, 131))
        density = file["step_130/advect_cells/density"][()].mean(axis=0 if deck == "sod-x" else 1)
    assert density.mean() == pytest.approx((1 + 0.125) / 2, rel=1e-13)
    # In the exact solution, the contact moves at 0.9275 and the shock at 1.7522.
    speed = ((np.arange(200) + 0.5) / 200 - 0.5) / time
    assert density[(speed > 0.1) & (speed < 0.75)] == pytest.approx(0.4263, rel=0.01)
    assert density[(speed > 1.1) & (speed < 1.6)] == pytest.approx(0.2656, rel=0.02)
    # The shock is placed to within two cells.
    assert speed[density > 0.195].max() == pytest.approx(1.7522, abs=2 / 200 / time)


@pytest.mark.parametrize(("ranks", "grid"), [(3, "1x3"), (4, "2x2"), (5, "5x1")])
def test_every_grid_of_ranks_gives_the_same_bits(swirl, ranks, grid):
    result = judge("verify", swirl, ["--bits", "--check-copies"], hydro(*SWIRL, "--ranks", grid, ranks=ranks))
    assert result.status == SAME, result.text
    assert [(scope["name"], scope["calls"]) for scope in result.report["scopes"]] == [
        (name, 4) for name in KERNELS
    ]


def test_one_resync_names_exactly_three_bugs_that_are_on_together(tmp_path):
    golden = record(tmp_path, "--steps", 4)
    port = hydro("--steps", 4, "--port", "--bug", "float-literal,wrong-coefficient,dropped-exchange", ranks=4)
    assert list(faulty_kernels(judge("verify", golden, TIGHT, port))) == KERNELS

    result = judge("verify", golden, [*TIGHT, "--resync"], port)
    assert (result.status, result.report["mode"]) == (DIFFERENT, "resync")
    assert faulty_kernels(result) == {
        "equation_of_state": ([], ["pressure", "sound_speed"]),
        "viscosity": ([], ["viscosity"]),
        "accelerate": (["pressure"], []),
    }
    assert (
        "2 of 8 kernels are faulty: equation_of_state, viscosity; a fault lies before accelerate"
        in result.text
    )
    assert len(result.text.splitlines()) <= 50
    # Three of the four blocks hold a single value, which shows no factor by itself.
    (finding,) = result["/step_1/equation_of_state/pressure"]["findings"]
    assert finding["cause"] == "single_precision"
    assert [each["cause"] for each in result["/step_1/accelerate/inputs/pressure"]["findings"]] == ["halo"]


def test_the_clean_port_passes_under_resync_after_its_free_run_has_failed(tmp_path):
    unstable = ("--deck", "vortices", "--cells", "30x22", "--steps", 700)
    golden = record(tmp_path, *unstable)
    free = judge("verify", golden, [*TIGHT, "--fail-fast"], hydro(*unstable, "--port"))
    assert free.status == DIFFERENT
    assert min(scope["first_step"] for scope in free.report["scopes"] if scope["verdict"] != "same") > 200

    resynced = judge("verify", golden, [*TIGHT, "--resync"], hydro(*unstable, "--port"))
    assert resynced.status == SAME, resynced.text
    assert {scope["calls"] for scope in resynced.report["scopes"]} == {700}


def listed_bugs():
    """The name, the kernel and the true causes of each."""
    table = (Path(__file__).parents[2] / "examples/hydro/bugs.hpp").read_text()
    return re.findall(r'^  {Bug::\w+, +"(\S+)", +"(\w+)", +"(\S+)",', table, re.MULTILINE)


def test_the_solver_lists_its_twenty_bugs():
    lines = launch(*hydro("--list-bugs"), env=WITH_MPI).stdout.splitlines()
    assert [tuple(line.split()[:3]) for line in lines] == listed_bugs()
    assert len(lines) == 20


@pytest.mark.parametrize(("bug", "kernel", "true_causes"), listed_bugs())
def test_each_bug_gets_its_kernel_and_no_false_cause(swirl, bug, kernel, true_causes):
    result = judge("verify", swirl, [*TIGHT, "--resync"], hydro(*SWIRL, "--port", "--bug", bug, ranks=4))
    assert list(faulty_kernels(result)) == [kernel]
    entries = [part for entry in result.report["arrays"] for part in (entry, *entry.get("members", []))]
    causes = {finding["cause"] for entry in entries for finding in entry.get("findings", [])}
    assert causes <= {None, *true_causes.split(",")}
    assert "limit that passes" not in json.dumps(result.report)


def test_a_wrong_wall_is_placed_beside_its_cell(swirl):
    result = judge("verify", swirl, [*TIGHT, "--resync"], hydro(*SWIRL, "--bug", "cold-wall"))
    assert faulty_kernels(result) == {"fluxes": (["energy"], [])}
    assert re.search(r"first divergence: step 1, fluxes/inputs/energy beside \[\d+,0\]", result.text)
    assert re.search(
        r"a fault lies before fluxes \(solver.cpp:\d+\), in the ghost cells of energy", result.text
    )
    assert re.search(r"worst beside \[\d+,0\]", result.text)


def test_two_goldens_differ_first_in_the_faulty_kernel_and_on_no_rank(swirl, tmp_path):
    faulty = record(tmp_path, *SWIRL, "--bug", "wrong-sign", "--bug-from", 4)
    first_line = run("diff", swirl, faulty).stdout.splitlines()[0]
    assert re.fullmatch(r"first divergence: step 4, compress/energy at \[\d+,\d+\]", first_line)


def assert_replays(golden, driver, kernel, spoilt_by_bug, **options):
    right = judge("replay", golden, TIGHT, driver, **options)
    assert (right.status, right.report["mode"]) == (SAME, "replay"), right.text
    assert [(scope["name"], scope["calls"]) for scope in right.report["scopes"]] == [(kernel, 4)]
    wrong = judge("replay", golden, TIGHT, [*driver, "--bug"], **options)
    assert wrong.status == DIFFERENT, wrong.text
    assert faulty_kernels(wrong) == {kernel: ([], spoilt_by_bug)}


@pytest.mark.skipif(not example("replay_accelerate").exists(), reason="this build has no MPI for Fortran")
def test_a_kernel_in_fortran_is_replayed_on_other_ranks(swirl):
    assert_replays(swirl, [*launcher(3), example("replay_accelerate")], "accelerate", ["velocity_y"])


@pytest.mark.skipif(not PYTHON_PACKAGE.exists(), reason="this build has no Python package")
def test_a_kernel_in_python_is_replayed(swirl):
    outputs = ["mass_flux_x", "mass_flux_y", "energy_flux_x", "energy_flux_y"]
    environment = ENVIRONMENT | {"PYTHONPATH": str(PYTHON_PACKAGE)}
    assert_replays(swirl, [sys.executable, "-B", REPLAY_FLUXES], "fluxes", outputs, env=environment)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--bug typo", "no bug 'typo'"),
        ("--ranks 2x2", "2x2 ranks cannot run on 1"),
        ("--cells 1x9", "at least 2 cells"),
    ],
)
def test_the_solver_refuses_wrong_options(arguments, message):
    done = launch(*hydro(*arguments.split()), env=WITH_MPI)
    assert done.returncode == 2
    assert message in done.stderr
