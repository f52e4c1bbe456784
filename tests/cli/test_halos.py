"""Ghost cells on random decompositions, against what the probe works out by itself."""

import h5py
import numpy as np
import pytest
from runs import Runs
from support import DIFFERENT, ERROR, SAME, launcher, needs_mpi, program, run

CASES = 40
RANKS = [None, *(pytest.param(ranks, marks=needs_mpi) for ranks in (2, 3, 4, 5))]


def halo_probe(seed, fault="none", expected="untouched", ranks=None):
    return [
        *launcher(ranks),
        program("halo_probe"),
        CASES,
        seed,
        fault,
        expected,
        *(["mpi"] if ranks else []),
    ]


def notes(runs):
    lines = [line.split() for path in runs.folder.glob("notes.*") for line in path.read_text().splitlines()]
    for path in runs.folder.glob("notes.*"):
        path.unlink()
    return lines


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    runs = Runs(tmp_path_factory.mktemp("halos"))
    runs.record(halo_probe(0))
    return runs


@pytest.mark.parametrize("ranks", RANKS)
def test_any_decomposition_passes_and_records_the_same_golden(recorded, ranks):
    result = recorded.verify(halo_probe(ranks or 1, ranks=ranks), "--check-copies", "--bits", "--keep")
    assert (result.status, len(result.verdicts)) == (SAME, CASES), result.text
    assert run("diff", recorded.golden, recorded.candidate, "--bits").returncode == SAME


@pytest.mark.parametrize("ranks", RANKS)
def test_resync_writes_the_cells_and_the_halo_and_nothing_else(recorded, ranks):
    result = recorded.verify(halo_probe(10 + (ranks or 1), "all", "restored", ranks), "--resync")
    assert result.status == DIFFERENT, result.text
    # Wrong cells explain wrong ghosts, so the exchange is not blamed.
    for entry in result.report["arrays"]:
        if entry["mismatches"] > 0:
            assert not any("ghosts differ" in finding["text"] for finding in entry["findings"])


def test_without_resync_nothing_is_written(recorded):
    assert recorded.verify(halo_probe(7, "all", "untouched"), "--check-copies").status == DIFFERENT


@pytest.mark.parametrize("ranks", RANKS)
@pytest.mark.parametrize(
    ("fault", "flags"), [("halo", ["--scaled", 1e-9, "--outliers", 5]), ("boundary", ["--check-copies"])]
)
def test_one_stale_ghost_is_named_by_its_rank_face_and_depth(recorded, ranks, fault, flags):
    notes(recorded)
    result = recorded.verify(halo_probe(20 + (ranks or 1), fault, ranks=ranks), *flags)
    spoilt = {f"/step_1/kernel_{case}/inputs/x": list(map(int, place)) for case, *place in notes(recorded)}
    assert len(spoilt) > CASES / 2
    assert {name for name, verdict in result.verdicts.items() if verdict != "same"} == set(spoilt)
    for name, place in spoilt.items():
        (finding,) = result[name]["findings"]
        assert (result[name]["reasons"], finding["cause"], finding["count"]) == (["halo"], fault, 1)
        assert [finding["details"][key] for key in ("rank", "axis", "side", "depth")] == [
            [part] for part in place
        ]


def test_a_perturbation_is_one_ulp_at_most_and_the_same_in_every_copy_of_a_cell(recorded):
    def perturbed(seed, decomposition):
        notes(recorded)
        assert (
            recorded.verify(
                halo_probe(decomposition, expected="listed"), "--resync", "--perturb", seed
            ).status
            == SAME
        )
        values = {}
        for case, point, text in notes(recorded):
            assert values.setdefault((case, int(point)), float.fromhex(text)) == float.fromhex(text)
        return values

    first, again, other = perturbed(1, 31), perturbed(1, 32), perturbed(2, 31)
    assert all(again[key] == value for key, value in first.items() if key in again)
    assert other != first
    truths = np.array([1 + point / 7 for _, point in first])
    steps = np.array(list(first.values())).view("i8") - truths.view("i8")
    assert [0.25 < np.mean(steps == step) < 0.42 for step in (-1, 0, 1)] == [True] * 3
    assert np.abs(steps).max() == 1


def test_boundary_ghosts_lie_under_the_reserved_group_with_the_nearest_layer_first(kernel_runs):
    kernel_runs.record("step=1 begin=k halo=x:2:1:2:3:4:5:6:7 end")
    with h5py.File(kernel_runs.golden) as file:
        ghosts = file["_Assay/ghosts/step_1/k/inputs/x"]
        assert file["step_1/k/inputs/x"][...].tolist() == [3, 4, 5]
        assert {face: ghosts[face][...].tolist() for face in ghosts} == {"low0": [2, 1], "high0": [6, 7]}


@pytest.mark.parametrize(("recorded_halo", "status"), [(0, ERROR), (1, ERROR), (2, SAME)])
def test_ghosts_that_were_not_recorded_are_an_error(kernel_runs, recorded_halo, status):
    kernel_runs.record(f"halo=x:{recorded_halo}:1:2:3:4:5")
    result = kernel_runs.verify("halo=x:2:1:2:3:4:5")
    assert (result.status, "were not recorded" in result.text) == (status, status == ERROR)
    assert kernel_runs.verify("halo=x:0:9:9:3:9:9").status == SAME


def test_a_norm_judges_ghosts_against_the_whole_array(kernel_runs):
    kernel_runs.record("halo=x:1:0:1e-3:1000:1e-3:0")
    assert kernel_runs.verify("halo=x:1:0:2e-3:1000:1e-3:0", "--rel-l2", 1e-5).status == SAME
    result = kernel_runs.verify("halo=x:1:0:1:1000:1e-3:0", "--rel-l2", 1e-5)
    assert [finding["cause"] for finding in result["/inputs/x"]["findings"]] == ["boundary"]


@pytest.mark.parametrize(("ghost", "cause"), [(2.25, None), (9, "boundary")])
def test_ghosts_that_may_be_copies_of_an_overwritten_failure_get_no_cause(kernel_runs, ghost, cause):
    actions = "begin=a out=x:{}:3 end begin=b halo=x:1:0:{}:2:3:3:0 out=y:{} end"
    kernel_runs.record(actions.format(2, 2, 1))
    result = kernel_runs.verify(actions.format(2.25, ghost, 5), "--resync")
    (finding,) = result["/b/inputs/x"]["findings"]
    assert (finding["cause"], "wrong values in /a/x" in finding["next_step"]) == (cause, cause is None)
    assert "is faulty, unless it reads corners or layers of x" in result.text


def test_a_fingerprint_says_that_it_did_not_judge_the_halo(kernel_runs):
    kernel_runs.record("halo=x:1:1:2:3:4:5", "--fingerprint")
    result = kernel_runs.verify("halo=x:1:1:9:3:4:5")
    assert (result.status, "the halo was not checked" in result.text) == (SAME, True)
