"""`assay replay`: what a driver is given, and what it must do to pass."""

import pytest
from support import DIFFERENT, ERROR, SAME, needs_mpi


def call(x, y, inner=None):
    return f"begin=k in=x:{x} {f'begin=inner in=t:{inner} out=u:{inner} end' if inner else ''} out=y:{y} end"


SOLVER = f"step=1 {call(1, 2, 7)} begin=other out=z:0 end {call(3, 4)} step=5 {call('5:6', 7)}"
CALLS = [call(0, 2, 7), call(0, 4), call("0:0", 7)]


def driver(*calls, scope="k"):
    return " ".join(f"next={scope} {body}" for body in (*calls, ""))


@pytest.fixture
def recorded(kernel_runs):
    kernel_runs.record(SOLVER)
    return kernel_runs


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=needs_mpi)])
def test_a_driver_gets_the_inputs_of_every_call_and_its_outputs_are_compared(recorded, ranks):
    result = recorded.replay(driver(*CALLS), ranks=ranks)
    assert (result.status, result.report["mode"]) == (SAME, "replay"), result.text
    assert list(result.verdicts) == [
        *("/step_1/k/inner/inputs/t", "/step_1/k/inner/u", "/step_1/k/y", "/step_1/k#2/y", "/step_5/k/y")
    ]
    assert [result.text.count(line) for line in ("x is 1\n", "x is 3\n", "x is 5 6\n", "no call")] == [
        ranks or 1
    ] * 4


def test_steps_choose_the_calls(recorded):
    result = recorded.replay(driver(CALLS[2]), "--steps", 5)
    assert (result.status, list(result.verdicts)) == (SAME, ["/step_5/k/y"])


@pytest.mark.parametrize(
    ("actions", "failures"),
    [
        (driver(CALLS[0], call(0, 9), CALLS[2]), {"/step_1/k#2/y": ["values"]}),
        (
            driver(call(0, 2, 8), *CALLS[1:]),
            {"/step_1/k/inner/inputs/t": ["values"], "/step_1/k/inner/u": ["values"]},
        ),
        (driver(CALLS[0], "begin=k in=x:0 end", CALLS[2]), {"/step_1/k#2/y": ["missing"]}),
        (driver(CALLS[0], "", CALLS[2]), {"/step_1/k#2/y": ["missing"]}),
        (driver("begin=k begin=inner end out=y:2 end", *CALLS[1:]), {"/step_1/k/inner/u": ["missing"]}),
        (f"next=k {CALLS[0]}", {"/step_1/k#2/y": ["missing"], "/step_5/k/y": ["missing"]}),
        (driver(*CALLS[:2], call(0, 7)), {"/step_5/k/inputs/x": ["shape"]}),
    ],
)
def test_a_wrong_output_or_a_call_left_undone_fails(recorded, actions, failures):
    result = recorded.replay(actions)
    assert result.status == DIFFERENT
    assert {
        entry["name"]: entry["reasons"] for entry in result.report["arrays"] if entry["reasons"]
    } == failures


def test_an_inner_kernel_may_be_fused_away_or_replayed_by_itself(recorded):
    assert recorded.replay(driver(call(0, 2), *CALLS[1:])).status == SAME
    inner = "begin=inner in=t:0 out=u:7 end"
    for body in (inner, f"begin=k {inner} end"):
        result = recorded.replay(driver(body, scope="k/inner"))
        assert (result.status, list(result.verdicts)) == (SAME, ["/step_1/k/inner/u"])


def test_one_driver_may_replay_several_kernels(recorded):
    result = recorded.replay(driver(*CALLS) + " " + driver("begin=other out=z:0 end", scope="other"))
    assert (result.status, len(result.verdicts)) == (SAME, 6)


def test_a_call_may_be_replayed_again_for_a_scope_inside_it(recorded):
    inner = driver("begin=inner in=t:0 out=u:7 end", scope="k/inner")
    assert recorded.replay(f"{driver(*CALLS[:2])} {inner}", "--steps", 1).status == SAME


def test_a_shape_is_that_of_the_current_call_or_else_the_first(recorded):
    shape = "shape=k/inputs/x"
    result = recorded.replay(f"{shape} " + driver(*(f"{shape} {body}" for body in CALLS)))
    assert [line for line in result.text.splitlines() if line.startswith("shape")] == ["shape is 1"] * 3 + [
        "shape is 2"
    ]


@pytest.mark.parametrize(
    ("actions", "flags", "cause"),
    [
        ("next=kk", [], 'has no scope "kk" to replay; it has k, k/inner, other'),
        ("next=other", ["--steps", 5], "--steps selects no call"),
        ("scalar=e:1", [], "never called replay_next"),
        (driver(*CALLS), ["--only", "x"], "checked no selected output"),
        (SOLVER, [], "is it a driver?"),
        (f"next=k {CALLS[0]} {CALLS[0]} next=k", [], "enters k twice"),
        ("next=k begin=k next=k", [], "inside the scope k"),
        ("shape=k/inputs/none " + driver(*CALLS), [], "has no array k/inputs/none"),
    ],
)
def test_a_replay_that_shows_nothing_is_an_error(recorded, actions, flags, cause):
    result = recorded.replay(actions, *flags)
    assert result.status == ERROR
    assert cause in result.text


@pytest.mark.parametrize("mode", ["", "record", "verify"])
def test_outside_a_replay_a_driver_gets_no_call_and_fails(recorded, mode):
    before = recorded.golden.read_bytes()
    done = recorded.by_hand(mode, "next=k")
    assert (done.returncode, done.stdout, recorded.golden.read_bytes()) == (ERROR, "no call\n", before)
    assert "assay replay GOLDEN -- DRIVER" in done.stderr


def test_fail_fast_ends_the_replay_at_the_first_failed_call(recorded):
    result = recorded.replay(driver(call(0, 9), *CALLS[1:]), "--fail-fast")
    assert (result.status, list(result.verdicts)) == (DIFFERENT, ["/step_1/k/y"])


def test_a_kernel_is_not_blamed_for_an_input_that_its_driver_left_out(kernel_runs):
    kernel_runs.record("begin=k in=x:1 out=y:1:2:3:4:5:6:7:8 scalar=e:1 end")
    result = kernel_runs.replay(driver("begin=k out=y:2:4:6:8:10:12:14:16 scalar=e:1 end"))
    assert (result.status, [finding["cause"] for finding in result["/k/y"]["findings"]]) == (
        DIFFERENT,
        [None],
    )
    assert "its input x was not overwritten" in result.text
    assert "is faulty" not in result.text
    result = kernel_runs.replay(driver("begin=k in=x:0 out=y:1:2:3:4:5:6:7:8 end"))
    assert (result.status, result.report["warnings"]) == (
        SAME,
        ["the driver left out all or part of a recorded input or check: /k/e"],
    )
