"""`assay diff`, `ls`, `fingerprint` and `calibrate` on goldens with scopes, which h5py writes here."""

import h5py
import numpy as np
import pytest
import tomllib
from support import DIFFERENT, ERROR, SAME, h5, needs_mpi, run

WAVE = 2 + np.sin(np.arange(200.0))
# In the order of recording, which is not that of the names.
CHECKS = (
    "viscosity/inputs/u",
    "viscosity/q",
    "advect/inputs/q",
    "advect/flux/f",
    "advect/u",
    "advect#2/inputs/q",
    "advect#2/flux/f",
    "advect#2/u",
    "energy",
)
OUTPUTS = {"viscosity": "q", "advect": "u", "advect#2": "u", "flux": "f"}
GHOSTS = "viscosity/inputs/u#ghosts/low"


def group_at(file, path):
    group = file
    for name in path:
        if name not in group:
            group.create_group(name, track_order=True)
        group = group[name]
    return group


@pytest.fixture
def golden(tmp_path):
    """Writes steps 1 to `steps`. `change(step, field)` is added to each array, and to the ghosts."""

    def write(name, change=lambda step, field: 0, mode=None, steps=3, line=7):
        def content(file):
            for step in range(1, steps + 1):
                for field in CHECKS:
                    *groups, last = f"step_{step}/{field}".split("/")
                    group_at(file, groups)[last] = WAVE + change(step, field)
                    for depth, scope in enumerate(groups, 1):
                        if scope in OUTPUTS:
                            marks = {"_AssayScope": f"solver.cpp:{line}", "_AssayOutputs": OUTPUTS[scope]}
                            group_at(file, groups[:depth]).attrs.update(marks)
                file[f"_Assay/ghosts/step_{step}/viscosity/inputs/u/low"] = WAVE[:4] + change(step, GHOSTS)
            file.attrs.update({"_AssayFormat": 2} | ({"_AssayMode": mode} if mode else {}))

        return h5(tmp_path / name, content, track_order=True)

    return write


def wrong(*faults):
    return lambda step, field: float((step, field) in faults)


def failed(result):
    return [name for name, verdict in result.verdicts.items() if verdict != "same"]


def test_two_goldens_are_compared_in_the_order_of_recording(diff, golden):
    result = diff(golden("a.h5"), golden("b.h5", wrong((2, "viscosity/q"), (2, "advect/u")), line=9))
    in_step = [CHECKS[0], GHOSTS, *CHECKS[1:]]
    assert list(result.verdicts) == [f"/step_{step}/{field}" for step in (1, 2, 3) for field in in_step]
    assert result.status == DIFFERENT
    assert failed(result) == ["/step_2/viscosity/q", "/step_2/advect/u"]
    assert "first divergence: step 2, viscosity/q" in result.text
    assert "verify --resync" in result.text
    assert "mode" not in result.report


def test_they_get_the_table_of_kernels(diff, golden):
    faults = wrong((2, "advect#2/u"), (3, "advect/u"), (3, "advect/inputs/q"))
    result = diff(golden("a.h5"), golden("b.h5", faults, mode="resync"))
    keys = "name", "calls", "failed_calls", "first_step", "failed_inputs", "failed_outputs"
    assert [tuple(scope[key] for key in keys) for scope in result.report["scopes"]] == [
        ("viscosity", 3, 0, None, [], []),
        ("advect", 6, 2, 2, ["q"], ["u"]),
        ("advect/flux", 6, 0, None, [], []),
    ]
    assert result.report["mode"] == "resync"
    assert "proves each kernel and not the free run" in result.text
    roles = [result[f"/step_1/{field}"]["role"] for field in ("advect/inputs/q", "advect/u", "energy")]
    assert roles == ["input", "output", "check"]


@needs_mpi
def test_ranks_give_the_same_report(diff, golden):
    sides = golden("a.h5", steps=70), golden("b.h5", wrong((9, GHOSTS), (66, "advect/u")), steps=70)
    alone, shared = diff(*sides).report, diff(*sides, ranks=2).report
    assert (shared["arrays"], shared["scopes"]) == (alone["arrays"], alone["scopes"])


def test_ghosts_are_judged_with_their_array(diff, golden, folders):
    sides = golden("a.h5"), golden("b.h5", wrong((2, GHOSTS), (2, "viscosity/q")))
    result = diff(*sides)
    assert failed(result) == [f"/step_2/{GHOSTS}", "/step_2/viscosity/q"]
    assert result.report["scopes"][0]["failed_inputs"] == ["u"]
    assert failed(diff(*sides, "--only", "viscosity/inputs/u")) == [f"/step_2/{GHOSTS}"]
    assert failed(diff(*sides, "--ignore", "u")) == ["/step_2/viscosity/q"]
    assert failed(diff(*sides, "--ignore", "low", "--ignore", "u/")) == failed(result)
    assert failed(diff(*(f"{side}:/step_2/viscosity" for side in sides))) == failed(result)
    assert diff(*sides, rules='[[rule]]\nmatch = ["u", "q"]\natol = 1.5\ncrop = 5').status == SAME
    for side, folder in zip(sides, folders, strict=True):
        side.rename(folder / "run.h5")
    assert failed(diff(*folders)) == [f"run.h5:{name}" for name in failed(result)]


@pytest.mark.parametrize(
    "path", ["_Assay/ghosts/step_9/v/low", "_Assay/ghosts/step_1/advect", "_Assay/other"]
)
def test_nothing_in_the_reserved_group_goes_uncompared(diff, golden, path):
    sides = golden("a.h5"), golden("b.h5")
    for value, side in enumerate(sides):
        with h5py.File(side, "r+") as file:
            file[path] = value
    assert diff(*sides).status == DIFFERENT


@pytest.mark.parametrize(
    ("glob", "fields"),
    [
        ("advect", [field for field in CHECKS if field.startswith("advect")]),
        ("advect/u", ["advect/u", "advect#2/u"]),
        ("advect#2/u", ["advect#2/u"]),
        ("advect/*/f", ["advect/flux/f", "advect#2/flux/f"]),
        ("viscosity/inputs", [CHECKS[0], GHOSTS]),
    ],
)
def test_a_glob_that_starts_with_a_scope_is_tried_from_each_step(diff, golden, fingerprint, glob, fields):
    sides = golden("a.h5"), golden("b.h5")
    expected = {f"/step_{step}/{field}" for step in (1, 2, 3) for field in fields}
    assert set(diff(*sides, "--only", glob).verdicts) == expected
    without_ghosts = {name for name in expected if "#ghosts" not in name}
    assert set(diff(*map(fingerprint, sides), "--only", glob).verdicts) == without_ghosts


def test_other_globs_start_at_the_root_and_get_a_hint(diff, golden):
    sides = golden("a.h5"), golden("b.h5")
    result = diff(*sides, "--only", "adv*/u")
    assert result.status == ERROR
    assert result.report["errors"][0].endswith('to match it in each step, write "/step_*/adv*/u"')
    assert len(diff(*sides, "--only", "/step_*/adv*/u").verdicts) == 6
    for glob in ("/advect/u", "flux/f", "advect/v"):
        assert diff(*sides, "--only", glob).report["errors"] == [f'--only "{glob}" matches nothing']
    plain = {"step_1/advect/u": WAVE}
    assert diff(plain, plain, "--only", "advect/u").status == ERROR


def test_ls_shows_each_scope_once_with_its_inputs_and_outputs(golden):
    path = golden("a.h5")
    arrays, scopes = run("ls", path).stdout.split("\n\n")
    assert [line.split()[0] for line in arrays.splitlines()][:9] == [f"/step_1/{field}" for field in CHECKS]
    assert scopes.splitlines() == [
        "scope viscosity  3 calls  solver.cpp:7",
        "  inputs:  u",
        "  outputs: q",
        "scope advect  6 calls  solver.cpp:7",
        "  inputs:  q",
        "  outputs: u",
        "scope advect/flux  6 calls  solver.cpp:7",
        "  outputs: f",
    ]
    assert "/_Assay" not in arrays
    assert "/_Assay/ghosts/step_1/viscosity/inputs/u/low" in run("ls", "-v", path).stdout


def test_a_fingerprint_keeps_the_scopes_but_neither_source_lines_nor_ghosts(diff, golden, fingerprint):
    taken = fingerprint(golden("a.h5"))
    assert taken.read_text() == fingerprint(golden("moved.h5", wrong((1, GHOSTS)), line=9)).read_text()
    assert "scope advect  6 calls\n" in run("ls", taken).stdout
    result = diff(taken, golden("b.h5", wrong((2, "advect/u"))))
    assert failed(result) == ["/step_2/advect/u"]
    assert [scope["verdict"] for scope in result.report["scopes"]] == ["same", "different", "same"]
    assert result.report["warnings"] == [
        "a fingerprint holds no ghost cells, so those of the golden were not compared"
    ]


def noise(size_at_step, seed=1):
    random = np.random.default_rng(seed)
    return lambda step, field: size_at_step(step) * random.uniform(-1, 1, 4 if field == GHOSTS else 200)


def test_resynced_candidates_give_each_kernel_one_limit_for_all_steps(diff, golden):
    reference = golden("a.h5")
    kept = golden("kept.h5", noise(lambda step: 1e-13 * 10**step), mode="resync")
    done = run("calibrate", reference, kept)
    assert done.returncode == SAME, done.stderr
    matches = [rule["match"] for rule in tomllib.loads(done.stdout)["rule"]]
    assert sorted(matches) == sorted(f"/step_*/{field}" for field in CHECKS if "#" not in field)
    longer = golden("long.h5", steps=12)
    assert diff(longer, golden("b.h5", noise(lambda _: 1e-10, 2), steps=12), rules=done.stdout).status == SAME
    faulty = golden("c.h5", lambda step, field: 1e-8 * (step == 12 and field == "advect#2/u"), steps=12)
    assert failed(diff(longer, faulty, rules=done.stdout)) == ["/step_12/advect#2/u"]


def test_a_resynced_candidate_is_calibrated_against_one_golden(golden):
    first, second = golden("a.h5"), golden("b.h5")
    kept = golden("kept.h5", noise(lambda _: 1e-12), mode="replay", steps=1)
    assert run("calibrate", kept, first).returncode == SAME
    assert (
        "give the golden that it ran against" in run("calibrate", kept, golden("k.h5", mode="resync")).stderr
    )
    assert "against its golden alone" in run("calibrate", first, second, kept).stderr


def test_calibrate_says_from_which_step_a_free_run_is_no_longer_tested(golden):
    drifting = golden("b.h5", noise(lambda step: 1e-13 * 1000**step), steps=4)
    done = run("calibrate", golden("a.h5", steps=4), drifting, "--only", "energy")
    assert done.returncode == SAME
    assert "/step_N/energy is no longer really tested from step 4 on" in done.stderr
    assert "# WARNING: it is no longer really tested from step 4 on" in done.stdout
    assert (
        "really tested" not in run("calibrate", golden("a.h5"), golden("b.h5", noise(lambda _: 1e-9))).stderr
    )


def test_calibrate_writes_limits_that_a_fingerprint_can_judge(diff, golden, fingerprint):
    runs = golden("a.h5"), golden("b.h5", noise(lambda _: 1e-11))
    done = run("calibrate", *runs, "--rel-l2", "--margin", 1)
    assert all(set(rule) == {"match", "rel_l2"} for rule in tomllib.loads(done.stdout)["rule"])
    taken = fingerprint(runs[0])
    assert diff(taken, runs[1], rules=done.stdout).status == SAME
    assert diff(taken, golden("c.h5", noise(lambda _: 1e-9)), rules=done.stdout).status == DIFFERENT


@pytest.mark.parametrize(("mode", "later"), [(None, None), ("resync", "constant")])
def test_causes_use_the_previous_check_and_stop_at_inherited_errors(diff, golden, mode, later):
    def right(step, field):
        return 0.01 * (len(CHECKS) * step + (*CHECKS, GHOSTS).index(field)) * np.cos(np.arange(200.0))

    def faulty(step, field):
        if (step, field) == (2, "advect#2/u"):
            return right(2, "advect/u")
        return right(step, field) + ((step, field) == (3, "viscosity/q"))

    def with_ghosts(change):
        return lambda step, field: 0 if field == GHOSTS else change(step, field)

    result = diff(golden("a.h5", with_ghosts(right)), golden("b.h5", with_ghosts(faulty), mode=mode))
    causes = [result[name]["findings"][0]["cause"] for name in ("/step_2/advect#2/u", "/step_3/viscosity/q")]
    assert causes == ["stale", later]
