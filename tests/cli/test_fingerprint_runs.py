"""`assay record --fingerprint`, and `assay verify` against a fingerprint."""

import json
from pathlib import Path

import pytest
from support import DIFFERENT, ERROR, SAME, example, h5, launcher, needs_mpi, program, run

HEAT = Path(__file__).parents[2] / "examples/heat/heat.fp"
LAYOUTS = "boxes=25:{0}:{1} particles=700:{0}:{1}"


def record(runs, command, *flags, **options):
    runs.record(command, "--fingerprint", *flags, **options)
    return runs.golden.read_text()


def test_it_is_the_fingerprint_of_the_golden(runs):
    command = (
        f"forms integers=n:1:2 step=1 {LAYOUTS.format(1, 0)} scalar=e:1 scalar=e:nan step=2 large=70000:3"
    )
    runs.record(command)
    of_golden = run("fingerprint", runs.golden, "-o", "-").stdout
    golden = runs.golden.rename(runs.folder / "whole.h5")
    assert record(runs, command) == of_golden
    assert run("diff", runs.golden, golden, "--bits").returncode == SAME
    golden.unlink()
    assert (runs.verify(f"hostile {command}", "--bits").status, runs.files()) == (SAME, ["golden.h5"])


@needs_mpi
def test_the_file_is_the_same_for_any_ranks_and_blocks(runs):
    texts = {record(runs, f"{LAYOUTS.format(n, 0)} large=300:2", ranks=n or None) for n in (0, 2, 3, 5)}
    assert len(texts) == 1
    noisy = f"{LAYOUTS.format(7, 1e-9)} large=300:2"
    assert runs.verify(noisy, "--rel-l2", 1e-7, ranks=4).status == SAME
    result = runs.verify(noisy, "--rel-l2", 1e-14, ranks=4)
    assert {result[name]["reasons"][0] for name in ("/particles", "/masked_particles")} == {"norm"}


def test_the_first_step_and_field_to_diverge_are_named(runs):
    def steps(second, third):
        return f"step=1 large=999:1 step=2 scalar=e:1 large=999:{second} step=3 large=999:{third} say=end"

    record(runs, steps(1, 1))
    result = runs.verify(steps(1.001, 1.1), "--rel-l2", 1e-6)
    assert "first divergence: step 2, large, checked at" in result.text
    assert "at step 2, about 1." in result.text
    assert "end" not in runs.verify(steps(2, 2), "--fail-fast").text
    assert runs.verify(steps(1, 2), "--steps", "1:2").status == SAME
    assert runs.verify(steps(1, 1.001), "--rtol", 0.1).status == ERROR


def test_what_is_missing_extra_or_of_another_form_fails(runs):
    record(runs, "step=1 scalar=a:1 large=5:1 integers=n:1 step=2 scalar=a:1")
    result = runs.verify("step=1 scalar=b:1 large=6:1 scalar=n:1 null")
    assert {entry["name"]: entry["reasons"] for entry in result.report["arrays"]} == {
        "/step_1/b": ["extra"],
        "/step_1/large": ["shape"],
        "/step_1/n": ["shape", "type"],
        "/step_1/null": [],
        "/step_1/a": ["missing"],
        "/step_2/a": ["missing"],
    }
    assert result.status == ERROR


def test_masks_gaps_overlaps_and_ids(runs):
    record(runs, "mask=1:0:1 block=0:8 ids=0:1:2:3")
    assert runs.verify("mask=1:0:1 block=5:3 block=0:5 ids=3:0 ids=2:1").status == SAME
    for mask, blocks, ids in (("1:1:1", "0:7", "0:1:2"), ("0:1:1", "0:5 block=4:4", "0:0:3:3")):
        result = runs.verify(f"mask={mask} block={blocks} ids={ids}", "--rel-l2", 0.9)
        assert [entry["reasons"] for entry in result.report["arrays"]] == [["mask"], ["layout"], ["layout"]]
    assert runs.assay("record", "ids=0:0:3:3", "--fingerprint").returncode == ERROR
    record(runs, "mask=1:1:1")
    assert runs.verify("mask=1:0:1").status == DIFFERENT


@needs_mpi
def test_ranks_that_own_nothing(runs):
    text = record(runs, "block=0:8 ids=0:1:2:3")
    command = "0@block=0:0 2@block=0:8 0@ids 1@ids=3:1:2:0"
    assert record(runs, command, ranks=3) == text
    assert runs.verify(command, ranks=3).status == SAME
    result = runs.verify("block=0:0 ids", "--rel-l2", 0.9, ranks=2)
    assert [entry["reasons"] for entry in result.report["arrays"]] == [["layout"], ["layout"]]


@needs_mpi
def test_every_rank_s_copy_is_judged(runs):
    record(runs, "scalar=e:1 2@scalar=f:1", ranks=3)
    result = runs.verify("0@scalar=e:1 1@scalar=e:1 2@scalar=e:1 3@scalar=e:2 1@scalar=f:1", ranks=4)
    assert (result.verdicts, result["/e"]["rank"]) == ({"/e": "different", "/f": "same"}, 3)
    done = runs.assay("record", "0@scalar=e:1 1@scalar=e:2", "--fingerprint", ranks=2)
    assert (done.returncode, "but they differ" in done.stderr) == (ERROR, True)


def test_what_needs_cells_is_refused_and_rules_for_files_are_ignored(runs):
    command = "large=9:1 scalar=z_re:1 scalar=z_im:1"
    record(runs, command)
    for flag in ("--keep", "--check-copies"):
        result = runs.verify(command, flag)
        assert (result.status, flag in result.text) == (ERROR, True)
        assert runs.by_hand("verify", command, options=flag).returncode == ERROR
    for rule in ("crop = 1", "transpose = true", 'key = "id"'):
        (runs.folder / "rules.toml").write_text(f'[[rule]]\nmatch = "*"\n{rule}')
        assert runs.verify(command, "--rules", "rules.toml").status == SAME
        assert runs.verify(command.replace("z_im:1", "z_im:2"), "--rules", "rules.toml").status == DIFFERENT
    for rule in ('up_to = "sign"', 'pair = ["_re", "_im"]'):
        (runs.folder / "rules.toml").write_text(f'[[rule]]\nmatch = "*"\n{rule}')
        result = runs.verify(command, "--rules", "rules.toml")
        assert (result.status, f"{rule.split()[0]} cannot apply" in result.text) == (ERROR, True)


def test_neither_kind_of_file_replaces_the_other_and_a_failure_replaces_nothing(runs):
    text = record(runs, "scalar=e:1")
    assert runs.assay("record", "scalar=e:2").returncode == ERROR
    for failing in ("scalar=e:2 exit=3", "scalar=e:2 scalar=e/f:1"):
        assert runs.assay("record", failing, "--fingerprint").returncode == ERROR
    assert (runs.golden.read_text(), runs.files()) == (text, ["golden.h5"])
    runs.golden.write_text(run("fingerprint", h5(runs.folder / "e.h5", {"e": 1.0}), "-o", "-").stdout)
    assert "not the fingerprint of a golden" in runs.verify("scalar=e:1").text
    runs.golden.unlink()
    runs.record("scalar=e:1")
    assert runs.assay("record", "scalar=e:1", "--fingerprint").returncode == ERROR


def test_with_the_variables_alone(runs):
    assert runs.by_hand("record", "scalar=e:1", options="--fingerprint").returncode == SAME
    assert runs.golden.read_text().startswith("assay-fingerprint 1\n")
    assert [runs.by_hand("verify", f"scalar=e:{value}").returncode for value in (1, 2)] == [SAME, DIFFERENT]
    runs.golden.write_text(runs.golden.read_text()[:-20])
    assert runs.by_hand("verify", "scalar=e:1").returncode == ERROR


@pytest.mark.parametrize("runtime", ["cuda", "hip", "opencl"])
def test_a_device_gives_the_same_file(runs, runtime):
    path = program("device") / f"probe_{runtime}"
    if not path.exists():
        pytest.skip(f"this build has no {path.name}")
    assert record(runs, [path, "device"]) == record(runs, [path, "host"])
    result = runs.verify([path, "device", 4], "--rel-l2", 1e-9)
    assert result["/rho"]["reasons"] == ["norm"]
    if "downloaded" in result.text:  # Only the stand-in counts them.
        assert int(result.text.split()[1]) < 300 * 1000 * 4 / 5


def verify_heat(name, ranks, *arguments, flags=()):
    done = run("verify", HEAT, *flags, "--json", "-", "--", *launcher(ranks), example(name), *arguments)
    return done.returncode, json.loads(done.stdout)


@needs_mpi
@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_the_committed_fingerprint_verifies_the_heat_example(ranks):
    status, report = verify_heat("heat", ranks, flags=["--bits"])
    assert (status, len(report["arrays"])) == (SAME, 80)
    assert HEAT.stat().st_size < 100 * 1024


@needs_mpi
def test_it_verifies_another_optimisation_level_and_catches_the_seeded_bug():
    assert verify_heat("heat_unoptimised", 2, flags=["--bits"])[0] == SAME
    flags = ["--rel-l2", 1e-11]
    status, report = verify_heat("heat", 2, "--perturb", 1, flags=flags)
    assert (status, any("estimate" in entry for entry in report["arrays"])) == (SAME, True)
    status, report = verify_heat("heat", 2, 17, flags=flags)
    assert (status, report["first_divergence"]["name"]) == (DIFFERENT, "/step_17/temperature")
