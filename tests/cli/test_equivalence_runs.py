"""A running program is judged under `up_to`, `fit` and `pair` as its golden would be by `assay diff`."""

import json

import pytest
from support import DIFFERENT, ERROR, SAME, needs_mpi, run

SIGN = '[[rule]]\nmatch = "*"\nup_to = "sign"\n'
FACTOR = '[[rule]]\nmatch = "*"\nup_to = "factor"\nscaled = 1e-12\n'
GROUP = '[[rule]]\nmatch = "step_*"\nup_to = "sign"\nfit = "group"\n'
PAIR = '[[rule]]\nmatch = "e"\npair = [".r", ".i"]\n'
PHASE = PAIR + 'up_to = "phase"\nscaled = 1e-12\n'
TWO = "step=1 slabs=a:1:2:3 slabs=b:4:5:6"
HALVES = "slabs=e.r:1:2:3 slabs=e.i:4:5:6"
CASES = {
    "sign": (SIGN, "slabs=a:1:2:3", "slabs=a:-1:-2:-3", SAME),
    "a sign in one block": (SIGN, "slabs=a:1:2:3", "slabs=a:-1:2:3", DIFFERENT),
    "factor": (FACTOR, "slabs=a:1e-9:2:3000", "slabs=a:3e-9:6:9000", SAME),
    "a factor for each block": (FACTOR, "slabs=a:1:2:3", "slabs=a:2:6:12", DIFFERENT),
    "group": (
        GROUP,
        f"{TWO} step=2 slabs=a:1 scalar=b:2",
        "step=1 slabs=a:-1:-2:-3 slabs=b:-4:-5:-6 step=2 slabs=a:1 scalar=b:2",
        SAME,
    ),
    "a sign for each array": (GROUP, TWO, "step=1 slabs=a:-1:-2:-3 slabs=b:4:5:6", DIFFERENT),
    "pair": (PAIR, HALVES, "slabs=e.r:1:2:3 slabs=e.i:4:5:7", DIFFERENT),
    "phase": (PHASE, HALVES, "slabs=e.i:1:2:3 slabs=e.r:-4:-5:-6", SAME),
    "conjugate": (PHASE, HALVES, "slabs=e.r:1:2:3 slabs=e.i:-4:-5:-6", DIFFERENT),
    "halves against complex": (PAIR, "complex=e:1:4:2:5:3:6", HALVES, SAME),
    "complex against halves": (PAIR, HALVES, "complex=e:1:4:2:5:3:7", DIFFERENT),
}


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=needs_mpi)])
@pytest.mark.parametrize("case", CASES)
def test_a_run_gets_the_entries_of_its_golden(kernel_runs, case, ranks):
    rules, trusted, actions, status = CASES[case]
    (kernel_runs.folder / "rules.toml").write_text(rules)
    kernel_runs.record(trusted)
    result = kernel_runs.verify(actions, "--rules", "rules.toml", "--keep", ranks=ranks)
    assert result.status == status, result.text
    done = run(
        "diff",
        "golden.h5",
        "golden.candidate.h5",
        "--rules",
        "rules.toml",
        "--json",
        "-",
        cwd=kernel_runs.folder,
    )

    def figures(report):
        keys = ("verdict", "compared", "mismatches", "fit")
        return {entry["name"]: [entry.get(key) for key in keys] for entry in report["arrays"]}

    assert figures(result.report) == figures(json.loads(done.stdout))


def test_a_group_that_spans_the_steps_keeps_its_first_factor(kernel_runs):
    (kernel_runs.folder / "rules.toml").write_text(GROUP.replace("step_*", "/"))
    kernel_runs.record("step=1 slabs=a:0:0 step=2 slabs=a:1:2 step=3 slabs=a:3:4")
    for last, status in (("-3:-4", SAME), ("3:4", DIFFERENT)):
        actions = f"step=1 slabs=a:0:0 step=2 slabs=a:-1:-2 step=3 slabs=a:{last}"
        assert kernel_runs.verify(actions, "--rules", "rules.toml").status == status


@pytest.mark.parametrize(
    ("actions", "cause"),
    [("slabs=e.r:1:2:3", "half of a pair"), ("slabs=e.r:1:2:3 slabs=e.i:4:5", "one type and shape")],
)
def test_halves_that_make_no_pair_are_an_error(kernel_runs, actions, cause):
    (kernel_runs.folder / "rules.toml").write_text(PAIR)
    kernel_runs.record(HALVES)
    result = kernel_runs.verify(actions, "--rules", "rules.toml")
    assert (result.status, cause in result.text) == (ERROR, True)
