"""What `assay verify --resync` writes, and what it must leave alone."""

import re

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, needs_mpi, run


def held(result):
    """What each array held after its call."""
    return dict(re.findall(r"^(\w+) is ([-\d .e+naif]*)$", result.text, re.MULTILINE))


def test_inputs_and_outputs_are_compared_and_then_overwritten_whether_they_pass_or_not(kernel_runs):
    kernel_runs.record("begin=k in=a:1:2 out=b:3 end")
    wrong = "begin=k in=a:1:2.25 out=b:5 end"
    result = kernel_runs.verify(wrong, "--resync", "--atol", 0.5)
    assert (result.verdicts, held(result)) == (
        {"/k/inputs/a": "same", "/k/b": "different"},
        {"a": "1 2", "b": "3"},
    )
    assert result.report["mode"] == "resync"
    plain = kernel_runs.verify(wrong)
    assert (plain.report["mode"], held(plain)) == ("verify", {"a": "1 2.25", "b": "5"})


@pytest.mark.parametrize(
    ("actions", "flags", "values"),
    [
        ("in=x:7:8:9", [], "7 8 9"),
        ("in_f32=x:7:8", [], "7 8"),
        ("in_f32=x:7:8", ["--allow-type-change"], "1.5 2"),
        ("in_wide=x:7:8", ["--allow-type-change"], "1.5 2"),
        ("in_int=x:7:8", ["--allow-type-change"], "7 8"),
        ("in=x:7:8", ["--ignore", "x"], "7 8"),
        ("in=x:7:8", ["--rules", "up_to.toml"], "7 8"),
        ("step=1 in=x:7:8", [], "7 8"),
    ],
)
def test_only_an_array_that_was_compared_as_it_stands_is_written(kernel_runs, actions, flags, values):
    (kernel_runs.folder / "up_to.toml").write_text('[[rule]]\nmatch = "x"\nup_to = "sign"\n')
    kernel_runs.record("scalar=e:1 in=x:1.5:2")
    assert held(kernel_runs.verify(f"scalar=e:1 {actions}", "--resync", *flags)) == {"x": values}


def test_a_cell_that_either_side_masks_is_not_written(kernel_runs):
    kernel_runs.record("masked=x:1:-1:3:-1")
    result = kernel_runs.verify("masked=x:5:6:-7:-8", "--resync")
    assert (held(result), result.x["reasons"]) == ({"x": "1 6 -7 -8"}, ["values", "mask"])


def test_rows_with_ids_and_their_copies_are_compared_and_written(kernel_runs):
    kernel_runs.record("by_ids=x:1:2:3")
    result = kernel_runs.verify("by_ids=x:1:5:3", "--resync")
    assert (held(result), result.x["reasons"]) == ({"x": "1 3 2 1"}, ["values", "copies"])
    plain = kernel_runs.verify("by_ids=x:1:2:3")
    assert (plain.status, "only --check-copies judges them" in plain.text) == (SAME, True)


@pytest.mark.parametrize("ranks", [None, pytest.param(2, marks=needs_mpi)])
@pytest.mark.parametrize("limit", [["--atol", 1e-6], ["--scaled", 1e-6], ["--rel-l2", 1e-6]])
def test_writing_a_large_array_as_it_is_compared_changes_no_figure(kernel_runs, ranks, limit):
    kernel_runs.record("large_out=x:1200000")
    plain, resync = (
        kernel_runs.verify("large_out=x:1200000:1e-9:0.5", *limit, *flags, ranks=ranks)
        for flags in ([], ["--resync"])
    )
    assert (resync.status, held(resync)) == (DIFFERENT, {"x": "0"})
    for key in ("mismatches", "worst", "reasons"):
        assert resync.x[key] == plain.x[key]
    for key in ("max_abs", "max_rel", "rel_l2"):
        assert resync.x[key] == pytest.approx(plain.x[key], rel=1e-12)


def test_a_kept_candidate_has_the_values_from_before_and_cannot_be_accepted(kernel_runs):
    kernel_runs.record("begin=k out=x:1 large_out=y:600000 end")
    before = kernel_runs.golden.read_bytes()
    kernel_runs.verify("begin=k out=x:2 large_out=y:600000:0.5 end", "--resync", "--keep", "--atol", 2)
    with h5py.File(kernel_runs.candidate) as file:
        assert (file["k/x"][0], file["k/y"][0]) == (2, 2.5)
    done = run("accept", kernel_runs.golden)
    assert (done.returncode, "kept under --resync" in done.stderr) == (ERROR, True)
    assert kernel_runs.golden.read_bytes() == before


@pytest.mark.parametrize(("action", "kind"), [("in", "f8"), ("in_f32", "f4"), ("in_wide", np.longdouble)])
def test_a_perturbation_moves_each_float_to_a_neighbour_and_leaves_the_rest(kernel_runs, action, kind):
    actions = f"{action}=x:0:inf:nan{':1:-2' * 20} in_int=n:5:5:5:5:5:5"
    kernel_runs.record(actions)
    values = held(kernel_runs.verify(actions, "--resync", "--perturb", 3))
    assert (values["x"].split()[:3], values["n"]) == (["0", "inf", "nan"], "5 5 5 5 5 5")
    exact = np.array([1, -2], kind)
    neighbours = {*exact, *np.nextafter(exact, 3 * exact), *np.nextafter(exact, 0 * exact)}
    assert {np.dtype(kind).type(word) for word in values["x"].split()[3:]} == neighbours


@pytest.mark.parametrize(
    ("recording", "flags", "cause"),
    [(["--fingerprint"], ["--resync"], "no values to resync with"), ([], ["--perturb", 1], "needs --resync")],
)
def test_what_cannot_be_done_is_refused_before_the_program_starts(kernel_runs, recording, flags, cause):
    kernel_runs.record("out=x:1", *recording)
    result = kernel_runs.verify("out=x:2", *flags)
    assert (result.status, cause in result.text, held(result)) == (ERROR, True, {})


def test_a_crash_keeps_the_first_failure_of_its_step(kernel_runs):
    kernel_runs.record("step=1 begin=k out=x:1:2 end")
    result = kernel_runs.verify("step=1 begin=k out=x:1:3 abort", "--resync", "--scaled", 1e-9)
    assert (result.status, result.verdicts) == (ERROR, {"/step_1/k/x": "different"})
