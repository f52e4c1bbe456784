"""One golden serves any decomposition and any number of ranks."""

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ERROR, MPIEXEC, SAME, example, launcher, needs_mpi, program

FIGURES = ("verdict", "reasons", "compared", "mismatches", "max_abs", "max_rel", "max_ulp", "worst")


def arrays(seed, noise=0, copy_error=0):
    return f"boxes=24:{seed}:{noise}:{copy_error} step=1 particles=300001:{seed}:{noise}:{copy_error}"


@pytest.mark.parametrize(
    ("recorders", "verifiers"), [(None, None), (1, 5), (4, 2)] if MPIEXEC else [(None, None)]
)
def test_any_decomposition_records_the_same_golden_and_verifies_it(runs, recorders, verifiers):
    runs.record(arrays(1, copy_error=1), ranks=recorders)
    with h5py.File(runs.golden) as file:
        names = [name for name in file if name.startswith("boxes") and "#" not in name]
        assert len(names) > 15
        for name in [*names, "step_1/particles", "step_1/masked_particles"]:
            index = np.arange(file[name].size).reshape(file[name].shape)
            wet = index % 3 != 1 if name + "#mask" in file else index >= 0
            assert np.allclose(
                file[name], np.where(index == 5, 1000, np.sin(index)) * wet, rtol=1e-14, atol=0
            )
            assert np.array_equal(file.get(name + "#mask", wet), wet)
    assert runs.verify(arrays(2, copy_error=1), "--bits", ranks=verifiers).status == SAME
    assert runs.verify(arrays(3), "--check-copies", ranks=verifiers).status == SAME
    result = runs.verify(arrays(3, copy_error=1), "--check-copies", "--scaled", 1e-6, ranks=verifiers)
    assert {tuple(entry["reasons"]) for entry in result.report["arrays"]} == {(), ("copies",)}
    assert result["/step_1/particles"]["members"][0]["worst"]["index"][0] == 0


@pytest.mark.parametrize(
    "flags", ["--atol 9e-7", "--scaled 9e-10", "--scaled 2e-9", "--scaled 5e-10 --rtol 6e-7", "--rel-l2 1e-7"]
)
def test_verify_finds_what_diff_finds_in_the_kept_candidate(runs, diff, flags):
    runs.record(arrays(1))
    verified = runs.verify(arrays(4, noise=1e-6), "--keep", *flags.split(), ranks=3 if MPIEXEC else None)
    compared = diff(runs.golden, runs.candidate, *flags.split())
    assert verified.status == compared.status == DIFFERENT
    for entry in verified.report["arrays"]:
        assert [entry[key] for key in FIGURES] == [compared[entry["name"]][key] for key in FIGURES]
        for key in ("rel_l2", "limit_used"):
            assert entry[key] == pytest.approx(compared[entry["name"]][key], rel=1e-9)


@needs_mpi
def test_every_ranks_copy_of_a_replicated_array_is_judged_by_itself(runs):
    runs.record("scalar=x:1 2@scalar=y:1", ranks=3)
    assert runs.verify("scalar=x:1 scalar=y:1", ranks=2).status == SAME
    result = runs.verify(
        "0@scalar=x:1 1@scalar=x:1 2@scalar=x:1.1 3@scalar=x:1 scalar=y:1", "--rel-l2", 0.07, ranks=4
    )
    assert (result.status, result.report["first_divergence"]["rank"]) == (DIFFERENT, 2)
    done = runs.assay("record", "0@scalar=x:1 1@scalar=x:2", ranks=2)
    assert (done.returncode, "should have the same values" in done.stderr) == (ERROR, True)


@needs_mpi
@pytest.mark.parametrize(
    ("actions", "status", "cause"),
    [
        ("0@block=0:5 1@block=4:4", DIFFERENT, "two blocks own 1 cell, from [4] on ranks 0 and 1"),
        ("0@block=0:4", DIFFERENT, "no block owns 4 cells"),
        ("0@block=0:4 1@block=4:5", ERROR, "reaches outside"),
        ("0@block=0:8 0@step=1 1@step=2", ERROR, "rank 0 starts step 1, and rank 1 starts step 2"),
        ("0@block=0:8 1@step=1", ERROR, "rank 0 finishes, and rank 1 starts step 1"),
        ("0@block=0:8 0@integers=x:1 1@integers=x:1:2", ERROR, "a part of an array needs a layout"),
        ("0@block=0:8 1@exit=0 step=1", ERROR, "without MPI_Finalize"),
        ("0@block=0:8 finish 1@scalar=late:1", ERROR, "after the run was finished"),
        ("0@block=0:8 share", ERROR, "must be called once"),
    ],
)
def test_a_fault_on_one_rank_fails_the_run_and_hangs_none(runs, actions, status, cause):
    runs.record("block=0:8")
    before = runs.golden.read_bytes()
    result = runs.verify(actions, ranks=2)
    assert (result.status, cause in result.text) == (status, True), result.text
    assert runs.assay("record", actions, ranks=2).returncode == ERROR
    assert (runs.golden.read_bytes() == before, runs.files()) == (True, ["golden.h5"])


@needs_mpi
def test_ranks_without_a_communicator_record_nothing(runs):
    command = [*launcher(2), program("probe"), "init", "scalar=x:1", "finalize"]
    assert "use_communicator" in runs.assay("record", command).stderr
    assert (runs.by_hand("record", command).returncode, runs.golden.exists()) == (ERROR, False)


@needs_mpi
def test_the_variables_need_reach_only_one_rank_and_mpi_finalize_finishes(runs):
    actions = "scalar=x:1 0@hdf5 1@step=99 0@block=0:3 1@block=3:5"
    assert runs.by_hand("record", actions, ranks=2).returncode == SAME
    words = f"init share {actions.replace('x:1', 'x:2')} finalize".split()
    command = [
        *launcher(1),
        program("probe"),
        *words,
        ":",
        "-n",
        1,
        "env",
        "-u",
        "ASSAY_MODE",
        program("probe"),
        *words,
    ]
    done = runs.by_hand("verify", command)
    assert (done.returncode, done.stderr.count("1 of 3 arrays differs")) == (DIFFERENT, 1)


@pytest.mark.skipif(not example("heat_fortran").exists(), reason="this build has no MPI for Fortran")
@pytest.mark.parametrize(
    ("recorder", "verifier", "seam"), [("heat", "heat_fortran", "(6"), ("heat_fortran", "heat", ",6")]
)
def test_the_heat_solvers_agree_on_any_ranks_and_a_halo_bug_is_caught_at_once(runs, recorder, verifier, seam):
    runs.record([*launcher(1), example(recorder)])
    for ranks in (2, 3, 4):
        assert runs.verify([*launcher(ranks), example(verifier)], "--bits").status == SAME
    assert runs.verify([*launcher(3), example(recorder)], "--bits").status == SAME
    result = runs.verify([*launcher(2), example(verifier), 17], "--fail-fast")
    first = result.report["first_divergence"]
    assert (result.status, first["step"], first["field"]) == (DIFFERENT, 17, "temperature")
    assert (first["index"][1], first["rank"]) in [(63, 0), (64, 1)]
    assert seam in next(line for line in result.text.splitlines() if line.startswith("first divergence"))


def test_ranks_that_forget_their_communicator_are_told(runs):
    runs.record("block=0:3 block=3:5")
    result = runs.verify([*launcher(2), program("probe"), "init", "0@block=0:3", "1@block=3:5", "finalize"])
    assert (result.status, "must call use_communicator" in result.text) == (DIFFERENT, True)
