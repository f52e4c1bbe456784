"""Scopes, inputs and outputs: their paths, their misuse, and how a golden stores them."""

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, needs_mpi, run

KERNELS = (
    "step=1 begin=move in=x:1:2 begin=flux out=f:3 end begin=flux out=f:4 end scalar=e:5 out=x:6:7 end "
    "begin=move in=x:6:7 out=x:8:9 end begin=add in=x:8:9 out=y:0.5 end"
)
FIELDS = [
    *("move/inputs/x", "move/flux/f", "move/flux#2/f", "move/e", "move/x"),
    *("move#2/inputs/x", "move#2/x", "add/inputs/x", "add/y"),
]
PATHS = [f"/step_1/{field}" for field in FIELDS]


@pytest.mark.parametrize("flags", [[], ["--fingerprint"], ["--compress"]])
def test_paths_count_the_calls_of_each_scope(kernel_runs, flags):
    kernel_runs.record(KERNELS, *flags)
    result = kernel_runs.verify(KERNELS.replace("out=f:4", "out=f:0"))
    assert list(result.verdicts) == PATHS
    assert [
        (scope["name"], scope["calls"], scope["failed_outputs"]) for scope in result.report["scopes"]
    ] == [
        ("move", 2, []),
        ("move/flux", 2, ["f"]),
        ("add", 1, []),
    ]


def test_a_golden_keeps_the_order_and_the_source_of_its_scopes_and_an_input_once(kernel_runs):
    kernel_runs.record(KERNELS)
    with h5py.File(kernel_runs.golden) as file:
        step = file["step_1"]
        assert (file.attrs["_AssayFormat"], list(step)) == (2, ["move", "move#2", "add"])
        assert b"kernel_probe.cpp:" in step["add"].attrs["_AssayScope"]
        assert step["move#2/inputs/x"] == step["move/x"] != step["move/inputs/x"]
    kernel_runs.record("step=1 scalar=e:5")
    with h5py.File(kernel_runs.golden) as file:
        assert file.attrs["_AssayFormat"] == 1


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=needs_mpi)])
def test_only_an_equal_input_shares_the_storage_of_an_earlier_array(kernel_runs, ranks):
    count = 200_000
    kernel_runs.record(
        f"begin=a large_out=u:{count} large_in=same:{count} in=zero:0 in=minus:-0 in_int=whole:0 end "
        f"step=1 begin=b large_in=same:{count} large_in=other:{count}:0:1e-15 end",
        ranks=ranks,
    )
    assert 2 < kernel_runs.golden.stat().st_size / (8 * count) < 2.1
    with h5py.File(kernel_runs.golden) as file:
        assert list(file) == ["a", "step_1"]
        assert file["a/u"] == file["a/inputs/same"] == file["step_1/b/inputs/same"]
        assert np.count_nonzero(file["step_1/b/inputs/other"][...] != file["a/u"][...]) == 1
        assert (np.signbit(file["a/inputs/minus"][0]), file["a/inputs/whole"].dtype) == (True, "i4")


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=needs_mpi)])
def test_a_compressed_golden_needs_no_plug_in_and_serves_a_resync(kernel_runs, ranks):
    rows = ":1" * 2000
    kernel_runs.record(f"begin=k large_out=u:100000 by_ids=p{rows} end", "--compress", ranks=ranks)
    with h5py.File(kernel_runs.golden) as file:
        assert (file["k/u"].compression, file["k/p"].compression) == ("gzip", "gzip")
        np.testing.assert_allclose(file["k/u"], 2 + np.sin(np.arange(100_000)), rtol=1e-14)
        assert file["k/p"][...].tolist() == [1] * 2000
    result = kernel_runs.verify("begin=k large_out=u:100000:0:1 end", "--resync", "--only", "u", ranks=ranks)
    assert (result["/k/u"]["mismatches"], result.text.count("u is 0\n")) == (1, ranks or 1)


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ("begin=k out=x:1 step=1", "starts step 1 inside the scope k"),
        ("scalar=x:1 stray_end", "never begun"),
        ("begin=k out=inputs:1 end", 'cannot be named "inputs"'),
        ("begin=k begin=inputs out=x:1 end end", "kept for its inputs"),
        ("scalar=k:1 begin=k out=x:1 end", "same path as this array"),
        ("begin=k#2 out=x:1 end", "cannot end in"),
        ("begin out=x:1 end", "a scope needs a name"),
        ("begin=_Assay out=x:1 end", "Assay's own"),
        ("slabs=x:1:2 slabs=x:1:2", "put each check in a scope of its own"),
        ("by_ids=x:1:2 by_ids=x:1:2", "put each check in a scope of its own"),
    ],
)
def test_misuse_records_nothing_and_says_why(kernel_runs, actions, cause):
    done = kernel_runs.assay("record", actions)
    assert (done.returncode, kernel_runs.files()) == (ERROR, [])
    assert cause in done.stderr


@needs_mpi
def test_ranks_must_enter_a_scope_equally_often_or_never(kernel_runs):
    kernel_runs.record("step=1 1@begin=k 1@out=x:1 1@end", ranks=3)
    result = kernel_runs.verify("step=1 begin=k out=x:2 end 2@begin=k 2@end step=2", ranks=3)
    assert (result.status, result.verdicts) == (ERROR, {"/step_1/k/x": "different"})
    assert "a different number of times: rank 0 1 time, and rank 2 2 times" in result.text


@pytest.mark.parametrize(
    ("glob", "fields"),
    [("move", FIELDS[:7]), ("move/x", ["move/x", "move#2/x"]), ("move/flux", FIELDS[1:3]), ("y", ["add/y"])],
)
def test_a_glob_that_starts_with_a_scope_is_tried_from_each_step(kernel_runs, glob, fields):
    kernel_runs.record(KERNELS)
    assert list(kernel_runs.verify(KERNELS, "--only", glob).verdicts) == [
        f"/step_1/{field}" for field in fields
    ]


def test_a_kernel_that_is_no_longer_called_is_missing(kernel_runs):
    kernel_runs.record(KERNELS)
    result = kernel_runs.verify(KERNELS.partition("begin=add")[0])
    assert result.status == DIFFERENT
    assert [result[path]["reasons"] for path in PATHS[-2:]] == [["missing"]] * 2
    assert result.report["scopes"][-1]["failed_outputs"] == ["y"]


def test_accepting_some_arrays_keeps_the_scopes_the_ghosts_the_links_and_the_order(kernel_runs):
    before = KERNELS + " begin=wall halo=w:1:0:1:2:3:0 end"
    after = before.replace("y:0.5", "y:0.25")
    kernel_runs.record(before)
    kernel_runs.verify(after, "--keep")
    assert run("accept", kernel_runs.golden, "--only", "add/y").returncode == SAME
    assert kernel_runs.verify(after).status == SAME
    assert kernel_runs.replay("next=add begin=add out=y:0.25 end next=add").status == SAME
    with h5py.File(kernel_runs.golden) as file:
        assert list(file["step_1"]) == ["move", "move#2", "add", "wall"]
        assert file["step_1/move#2/inputs/x"] == file["step_1/move/x"]


def test_a_long_golden_is_indexed_a_part_at_a_time_and_nothing_is_passed_over(kernel_runs):
    with h5py.File(kernel_runs.golden, "w") as file:
        file.attrs.update(_AssayFormat=1, _AssayCommand="", _AssayDate="", _AssayRanks=1, _AssayPartial=0)
        file["step_0/x"] = 1.0
        for step in range(1, 9000):
            file[f"step_{step}"] = file["step_0"]
    result = kernel_runs.verify(
        "step=0 scalar=x:1 step=8500 scalar=x:1 step=8501 scalar=x:2", "--steps", "0:9000:500,8501"
    )
    passed = [name for name, verdict in result.verdicts.items() if verdict == "same"]
    assert (passed, len(result.verdicts)) == (["/step_0/x", "/step_8500/x"], 19)
    assert result["/step_8501/x"]["reasons"] == ["values"]


def test_an_array_before_the_first_step_may_have_the_name_of_a_step(kernel_runs):
    kernel_runs.record("scalar=step_3:1 step=1 scalar=x:1")
    assert kernel_runs.verify("step=1 scalar=x:1")["/step_3"]["reasons"] == ["missing"]
    assert kernel_runs.verify("scalar=step_3:1 step=1 scalar=x:1").status == SAME
