"""Recording and verifying in one process."""

import resource
from xml.etree import ElementTree

import h5py
import pytest
from runs import probe
from support import DIFFERENT, ERROR, SAME, dataset, h5, run

STORY = "scalar=setup:1 step=1 scalar=a:1 scalar=b:2 step=2 scalar=a:3 scalar=b:4"


def test_a_golden_is_plain_hdf5_with_one_array_for_each_name_and_step(runs):
    assert "recorded 12 arrays" in runs.record("forms step=7 scalar=x:1 scalar=x:2").stdout
    with h5py.File(runs.golden) as file:
        for name in ("pointer", "listed", "view", "column_major", "range"):
            assert file[name][()].tolist() == [[1, 2, 3], [4, 5, 6]]
        assert [file[name][()] for name in ("step_7/x", "step_7/x#2", "flag", "wide", "complex")] == [
            1,
            2,
            True,
            1.5,
            1 + 2j,
        ]
        assert (file["deep/half"].dtype, file["empty"].shape) == ("f2", (0,))
        assert (file.attrs["_AssayFormat"], file.attrs["_AssayRanks"]) == (1, 1)
        assert file.attrs["_AssayCommand"].endswith(b"probe forms step=7 scalar=x:1 scalar=x:2")
    assert runs.verify("forms step=7 scalar=x:1 scalar=x:2").status == SAME
    assert runs.files() == ["golden.h5"]


def test_the_key_is_name_and_step_and_what_made_a_golden_never_differs(runs):
    runs.record(STORY)
    assert (
        runs.verify(
            "loose=setup:1:0 step=1 scalar=b:2 scalar=a:1 step=2 scalar=b:4 scalar=a:3", "--keep"
        ).status
        == SAME
    )
    assert run("diff", runs.golden, runs.candidate).returncode == SAME


def test_other_files_attributes_are_compared_whatever_their_names(diff):
    sides = [dataset([1], attrs={"_AssayType": kind}) for kind in ("ELISA", "PCR")]
    assert diff(*sides).x["reasons"] == ["attributes"]


def test_the_report_leads_with_the_first_divergence_and_shows_the_growth(runs):
    def story(errors):
        return " ".join(
            f"step={i} integers=z:1:{error} scalar=a:{i > 9 and error}" for i, error in enumerate(errors, 8)
        )

    runs.record(story([0] * 5))
    result = runs.verify(story([0, 1, 20, 0, 300]), "--junit", "report.xml")
    lines = result.text.splitlines()
    assert lines[0].startswith("first divergence: step 9, z at [1], checked at ")
    assert lines[1].startswith("FAIL /step_9/z  i32[2]  1 of 2 differs")
    assert (
        lines[4].strip() == "growth: 1.0e+00 at step 9, 2.0e+01 at step 10, 0 at step 11, 3.0e+02 at step 12;"
        " fails 3 of these 4 steps"
    )
    assert lines[5].startswith("FAIL /step_10/a")
    first = result.report["first_divergence"]
    assert (first["step"], first["field"], first["index"], "probe.cpp:" in first["source"]) == (
        9,
        "z",
        [1],
        True,
    )
    assert ElementTree.parse(runs.folder / "report.xml").getroot().get("failures") == "5"


@pytest.mark.parametrize(
    ("actions", "name", "reasons"),
    [
        (STORY + " scalar=c:1", "/step_2/c", ["extra"]),
        (STORY + " scalar=b:4", "/step_2/b#2", ["extra"]),
        (STORY + " step=3 scalar=a:1", "/step_3/a", ["extra"]),
        (STORY.replace("scalar=b:2", ""), "/step_1/b", ["missing"]),
        (STORY.replace("scalar=setup:1", ""), "/setup", ["missing"]),
        ("scalar=setup:1 step=2 scalar=a:3 scalar=b:4", "/step_1/a", ["missing"]),
        (STORY.replace("step=2", "exit=0"), "/step_2/a", ["missing"]),
        (STORY.replace("scalar=b:4", "integers=b:4"), "/step_2/b", ["shape", "type"]),
        (STORY.replace("b:4", "b:nan"), "/step_2/b", ["values"]),
    ],
)
def test_any_other_set_of_checks_differs(runs, actions, name, reasons):
    runs.record(STORY)
    result = runs.verify(actions)
    assert (result.status, result.report["first_divergence"]["name"], result[name]["reasons"]) == (
        DIFFERENT,
        name,
        reasons,
    )
    assert runs.by_hand("verify", actions).returncode == DIFFERENT


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (STORY + " exit=3", "exited with status 3"),
        (STORY + " finish exit=1", "exited with status 1"),
        ("scalar=setup:2 exit=1", "exited with status 1"),
        (STORY + " kill", "signal 9"),
        (STORY + " quick_exit", "left by quick_exit"),
        (STORY + " fork=1", "a forked process"),
        (STORY + " long", "its layout has 4 cells, ghosts included, and its range has 6"),
        (STORY + " shapeless", "an empty shape"),
        (STORY + " vanish", "before its checks were finished"),
        ("", "made no check"),
        ("step=1 step=2", "made no check"),
        (STORY + " step=2", "steps must increase"),
        (STORY + " finish scalar=late:1", '"late" was checked after the run was finished'),
        (STORY + " null", "its pointer is null"),
        (STORY + " short", "reaches outside its range of 5"),
        (STORY + " misshapen", "has 4 elements, and its range has 5"),
        (STORY + " block=6:3", "reaches outside the array"),
        (STORY + " ids=4", "the id 4 is outside"),
        (STORY + " threads=0", "several threads check this name"),
        (STORY + " scalar=b#2:1", "a name cannot end in"),
        (STORY + " scalar=/:1", "needs a name"),
        (STORY + " loose=c:1:-1", "atol must be"),
        (STORY + " scalar=block:1 block=0:8", "disagree on how it is split"),
        ("scalar=step_1/a:1", "cannot start like a step's"),
    ],
)
def test_a_failed_or_mistaken_run_neither_passes_nor_replaces_the_golden(runs, actions, cause):
    runs.record(STORY)
    before = runs.golden.read_bytes()
    result = runs.verify(actions, "--keep")
    assert result.status == ERROR
    assert cause in result.text
    runs.candidate.unlink(missing_ok=True)
    done = runs.assay("record", actions)
    assert (done.returncode, cause in done.stderr, runs.files()) == (ERROR, True, ["golden.h5"])
    for mode in ("verify", "record"):
        assert runs.by_hand(mode, actions).returncode != SAME or "vanish" in actions
    assert runs.golden.read_bytes() == before


@pytest.mark.parametrize(
    ("recorded", "verified", "fault"),
    [
        ("block=0:8", "block=0:3 block=5:3", "no block owns 2 cells, from [3]"),
        ("block=0:8", "block=0:5 block=4:4", "two blocks own 1 cell, from [4]"),
        (
            "block=0:8",
            "block=0:4 block=0:4",
            "no block owns 4 cells, from [4]; two blocks own 4 cells, from [0]",
        ),
        ("block=0:8", "block=0:0", "no block owns 8 cells"),
        ("ids=0:1:2:3", "ids=3:0 ids=1", "no block owns 1 id, from 2"),
        ("ids=0:1:2:3", "ids=3:0:1:1", "no block owns 1 id, from 2; more than one row has 1 id, from 1"),
    ],
)
def test_blocks_must_own_each_cell_once(runs, recorded, verified, fault):
    runs.record(recorded)
    result = runs.verify(verified)
    assert (result.status, result.report["arrays"][0]["reasons"]) == (DIFFERENT, ["layout"])
    assert fault in result.text
    assert fault in runs.assay("record", verified).stderr


def test_a_different_mask_fails_even_where_the_values_are_zero(runs):
    runs.record("mask=1:0:7")
    assert runs.verify("mask=2:0:1").status == SAME
    for other in ("mask=1:1:1", "mask=1:0:0"):
        result = runs.verify(other, "--atol", 9, "--only", "masked")
        assert (result.status, result["/masked"]["reasons"]) == (DIFFERENT, ["mask"])
    runs.record("mask=1:1:1")
    with h5py.File(runs.golden, "r+") as file:
        del file["masked#mask"]
    assert runs.verify("mask=1:0:1").report["first_divergence"]["index"] == [1]


def test_a_damaged_unfinished_or_foreign_golden_is_an_error(runs):
    runs.record("large=100000:0")
    whole = runs.golden.read_bytes()

    def edited(edit):
        runs.golden.write_bytes(whole)
        with h5py.File(runs.golden, "r+") as file:
            edit(file.attrs)

    for damage, cause in [
        (lambda: runs.golden.write_bytes(whole[:-9]), "truncated"),
        (lambda: edited(lambda attributes: attributes.pop("_AssayFormat")), "never finished"),
        (lambda: edited(lambda attributes: attributes.modify("_AssayFormat", 3)), "use a later release"),
        (lambda: runs.golden.write_bytes(b""), "not a golden"),
        (runs.golden.unlink, "No such file"),
    ]:
        damage()
        result, done = runs.verify("large=100000:0"), runs.by_hand("verify", "large=100000:0")
        assert (result.status, done.returncode) == (ERROR, ERROR)
        assert cause in result.text
        assert cause in done.stderr


def test_a_compressed_copy_of_a_golden_serves(runs):
    runs.record("boxes=12:1 particles=500:1")
    with (
        h5py.File(runs.golden.rename(runs.folder / "plain.h5")) as plain,
        h5py.File(runs.golden, "w") as packed,
    ):
        packed.attrs.update(plain.attrs)
        for name, values in plain.items():
            packed.create_dataset(name, data=values, compression="gzip")
    assert runs.verify("boxes=12:2 particles=500:2").status == SAME
    assert runs.verify("boxes=12:2 particles=500:2:1e-9").status == DIFFERENT


def test_a_full_disk_leaves_the_old_golden_and_another_file_is_never_replaced(runs):
    runs.record(STORY)
    for actions in ("large=1000000:1", "boxes=40:1", "particles=900000:1"):
        done = runs.assay(
            "record",
            "full_disk " + actions,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20)),
        )
        assert (done.returncode, "File too large" in done.stderr, runs.files()) == (
            ERROR,
            True,
            ["golden.h5"],
        )
    assert runs.verify(STORY).status == SAME
    h5(runs.golden, [1])
    assert "is not a golden, so it is not replaced" in runs.assay("record", STORY).stderr
    assert "is not a golden, so it is not replaced" in runs.by_hand("record", STORY).stderr


def test_flags_and_rules_override_a_checks_own_limits(runs):
    runs.record("scalar=x:1 scalar=x:1")
    (runs.folder / "rules.toml").write_text(
        '[[rule]]\nmatch = "x"\natol = 0.1\n[[profile.gpu.rule]]\nmatch = "x"\natol = 2\n'
    )
    actions = "loose=x:1:1 loose=x:1.5:1"
    assert runs.verify(actions, "--keep").status == SAME
    assert runs.verify(actions, "--rtol", 0.1).status == DIFFERENT
    assert runs.verify("chdir=/ " + actions, "--rules", "rules.toml").status == DIFFERENT
    assert runs.verify("scalar=x:1 scalar=x:2.5", "--rules", "rules.toml", "--profile", "gpu").status == SAME
    assert (
        runs.by_hand(
            "verify", "chdir=/ scalar=x:1 scalar=x:2.5", rules="rules.toml", profile="gpu"
        ).returncode
        == SAME
    )
    assert (
        run(
            "diff", runs.golden, runs.candidate, "--rules", runs.folder / "rules.toml", "--profile", "gpu"
        ).returncode
        == SAME
    )


def test_only_some_names_or_steps(runs):
    runs.record(STORY)
    wrong = STORY.replace("b:4", "b:5")
    for flags, status, ignored in [
        ("--only a", SAME, 3),
        ("--ignore b", SAME, 2),
        ("--steps :1", SAME, 2),
        ("--steps 1:9:2,7", SAME, 2),
        ("--steps 2", DIFFERENT, 2),
        ("--only [bc]", DIFFERENT, 3),
        ("--only a --only c", ERROR, 3),
        ("--steps 3:", ERROR, 4),
        ("--ignore *", ERROR, 5),
        ("--steps 2-3", ERROR, 0),
    ]:
        result = runs.verify(wrong, *flags.split())
        assert (result.status, result.report["ignored"]) == (status, ignored), flags
    assert "recorded 2 arrays" in runs.record(STORY, "--steps", 2, "--ignore", "a").stdout
    assert runs.verify(STORY).status == DIFFERENT


def test_fail_fast_ends_the_program_after_the_first_failing_step(runs):
    runs.record(STORY)
    result = runs.verify(STORY.replace("a:1", "a:0") + " say=later", "--fail-fast")
    assert (result.status, list(result.verdicts), "later" in result.text.split()) == (
        DIFFERENT,
        ["/setup", "/step_1/a", "/step_1/b"],
        False,
    )
    assert runs.verify(STORY, "--fail-fast").status == SAME


def test_accept_promotes_a_candidate_whole_or_by_name(runs):
    def accept(*flags):
        return run("accept", runs.golden, *flags).returncode

    runs.record(STORY + " scalar=old:1")
    changed = STORY.replace("a:3", "a:7").replace("b:2", "b:7") + " mask=1:0"
    assert accept() == ERROR
    assert runs.verify(changed, "--keep").status == DIFFERENT
    assert accept("--only", "none") == ERROR
    assert accept("--only", "a", "--only", "masked", "--only", "old") == SAME
    assert [name for name, verdict in runs.verify(changed).verdicts.items() if verdict != "same"] == [
        "/step_1/b"
    ]
    assert accept() == SAME
    assert (runs.verify(changed).status, runs.files()) == (SAME, ["golden.h5"])

    runs.verify(changed.replace("b:4", "b:8"), "--keep", "--steps", 2)
    assert accept() == SAME
    assert runs.verify(changed.replace("b:4", "b:8")).status == SAME
    runs.verify(STORY, "--keep")
    runs.verify(STORY + " kill", "--keep")
    assert accept() == ERROR


def test_the_variables_alone_set_the_status_and_keep_buffered_output(runs):
    assert "recorded 5 arrays" in runs.by_hand("record", STORY + " finish").stderr
    done = runs.by_hand(
        "verify", "say=hello " + STORY.replace("a:3", "a:4"), options='--json "my report.json" --atol 0.5'
    )
    assert (done.returncode, done.stdout, (runs.folder / "log.txt").read_text()) == (
        DIFFERENT,
        "hello",
        "hello",
    )
    assert done.stderr.startswith("first divergence: step 2, a")
    assert '"different"' in (runs.folder / "my report.json").read_text()
    assert runs.by_hand("verify", "scalar=setup:1 finish finish").stdout == "finish 1\nfinish 1\n"
    assert runs.verify("scalar=setup:1 return_finish").status == DIFFERENT
    for mode, variables, cause in [
        ("Verify", {}, 'must be "record", "verify" or "replay"'),
        ("verify", {"golden": ""}, "ASSAY_GOLDEN must name"),
        ("verify", {"options": "--rtoll 1"}, "--rtoll"),
        ("verify", {"options": '--only "a'}, "never ends"),
        ("verify", {"options": "--json golden.h5"}, "would overwrite"),
    ]:
        done = runs.by_hand(mode, STORY, **variables)
        assert (done.returncode, cause in done.stderr) == (ERROR, True), done.stderr


def test_with_no_mode_it_is_silent_and_writes_nothing(runs):
    done = runs.by_hand("", "null step=2 step=1 forms finish")
    assert (done.returncode, done.stdout, done.stderr, runs.files()) == (SAME, "finish 0\n", "", [])


@pytest.mark.parametrize(
    "actions",
    ["threads=1", "scalar=a:1 hdf5 scalar=a:2", "fork=0 scalar=a:1 large=200000:1 fork=0 scalar=b:1"],
)
def test_it_is_a_good_guest(runs, actions):
    assert "child 2" not in runs.by_hand("record", actions).stdout
    assert runs.verify(actions).status == SAME


def test_a_check_in_a_static_destructor_counts(runs):
    runs.record("scalar=a:1 at_exit=2")
    assert runs.verify("scalar=a:1 at_exit=2").status == SAME
    assert runs.by_hand("verify", "scalar=a:1 at_exit=3").returncode == DIFFERENT


def test_no_way_of_exiting_hides_a_failure(runs):
    runs.record("block=0:8")
    assert runs.by_hand("verify", "block=0:7 exit=256").returncode == DIFFERENT
    # Calling exit in a signal handler is the very thing tested, and ThreadSanitizer objects to it.
    command = ["env", "TSAN_OPTIONS=exitcode=99:report_signal_unsafe=0", *probe("exit_in_check")]
    done = runs.by_hand("verify", command, options="--threads 1")
    assert (done.returncode, "in the middle of a check" in done.stderr) == (ERROR, True)
    assert runs.verify(["sh", "-c", '"$0" block=0:8 finish scalar=late:1 | cat', *probe("")]).status == ERROR


def test_a_stale_candidate_is_never_accepted(runs):
    runs.record(STORY)
    runs.by_hand("verify", STORY, options="--keep")
    with h5py.File(runs.candidate, "r+") as file:
        file.attrs["_AssayDate"] = "2001-01-01T00:00:00Z"
    assert "is older than" in run("accept", runs.golden).stderr
    runs.by_hand("verify", STORY + " kill", options="--keep")
    assert not runs.candidate.exists()


@pytest.mark.parametrize(
    ("value", "status"), [("1e-310", SAME), ("2e-310", DIFFERENT), ("nan", DIFFERENT), ("1.7e308", DIFFERENT)]
)
def test_flush_to_zero_and_traps_change_nothing(runs, value, status):
    runs.record("hostile large=300000:1e-310 scalar=x:0")
    assert runs.verify(f"hostile large=300000:{value} scalar=x:0", "--rtol", 1e-3).status == status


def test_the_command_goes_as_it_is_and_every_process_must_pass(runs):
    runs.record(STORY)
    done = runs.assay(
        "verify",
        ["sh", "-c", 'echo "$@"; exec "$0" ' + STORY, *probe(""), "[a,b]", "--", "--json", "$x"],
        "--json",
        "-",
    )
    assert (done.returncode, done.stdout[0], done.stderr) == (SAME, "{", "[a,b] -- --json $x\n")
    twice = ["sh", "-c", f'"$0" scalar=setup:1; "$0" {STORY}', *probe("")]
    assert runs.verify(twice).status == DIFFERENT
    assert "2 processes each wrote" in runs.assay("record", twice).stderr
    assert "cannot run ./absent" in runs.verify(["./absent"]).text
    assert "made no check" in runs.verify(["true"]).text
    assert "after --" in run("verify", runs.golden).stderr
