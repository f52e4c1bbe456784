"""Job scripts, pipes, crashes and kills: the command alone decides what a run meant, and loses no golden."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest
from runs import probe
from support import DIFFERENT, ENVIRONMENT, ERROR, SAME, h5, launcher, needs_mpi, program, run

RIGHT = "step=1 scalar=a:1 step=2 scalar=a:2 scalar=b:2 step=3 scalar=a:3"
WRONG = RIGHT.replace("a:2", "a:9")


def script(text):
    """A shell script in which $0 is the probe."""
    return ["sh", "-c", text, program("probe")]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def paused(runs, verb, actions, *flags):
    """`assay` with a probe, below a shell, that has done these actions and waits. Yields it and a sleeper."""
    (runs.folder / "pause.sh").write_text("echo $$ > pid.new; mv pid.new pid; exec sleep 300\n")
    command = script(f'"$0" {actions} shell=pause.sh; true')
    words = [os.environ["ASSAY"], verb, "golden.h5", *flags, "--", *command]
    with subprocess.Popen(words, cwd=runs.folder, env=ENVIRONMENT, stdout=subprocess.PIPE) as process:
        try:
            wait_for((runs.folder / "pid").exists)
            yield process, Path("/proc", (runs.folder / "pid").read_text().strip())
        finally:
            process.kill()


@pytest.fixture
def golden(runs):
    """Records RIGHT, and holds the test to leaving that golden as it is."""
    runs.record(RIGHT)
    before = runs.golden.read_bytes()
    yield runs.golden
    assert runs.golden.read_bytes() == before


@pytest.mark.parametrize(
    "setting",
    [
        "MODE=record",
        "GOLDEN=other.h5",
        "OPTIONS='--atol 99'",
        "OPTIONS=--keep",
        "RULES=loose.toml",
        "PROFILE=x",
    ],
)
def test_a_script_cannot_change_the_settings(runs, golden, setting):
    runs.by_hand("record", WRONG, golden="other.h5")
    (runs.folder / "loose.toml").write_text("atol = 99\n")
    before = runs.files()
    result = runs.verify(script(f'ASSAY_{setting} "$0" {WRONG}; "$0" {RIGHT}'))
    assert (result.status, f"ASSAY_{setting.split('=')[0]} is" in result.text) == (ERROR, True)
    assert runs.files() == before


def test_a_script_may_repeat_the_settings_and_cannot_drop_them(runs, golden):
    same = "ASSAY_MODE=verify ASSAY_GOLDEN=./golden.h5 ASSAY_OPTIONS='--threads 1 --atol 8'"
    assert runs.verify(script(f'{same} "$0" {WRONG}'), "--atol", 8).status == SAME
    loose = RIGHT.replace("scalar=a:2", "loose=a:9:99")
    assert runs.verify(script(f'ASSAY_OPTIONS= "$0" {loose}'), "--atol", 1).status == DIFFERENT
    result = runs.verify(script(f'ASSAY_RUN_FOLDER= ASSAY_MODE=record "$0" {WRONG}; "$0" {RIGHT}'))
    assert "is in use by a verification" in result.text


def test_a_script_cannot_rewrite_the_rules(runs, golden):
    (runs.folder / "rules.toml").write_text("[default]\natol = 0\n")
    result = runs.verify(script(f'echo "rtol = 99" >> rules.toml; "$0" {WRONG}'), "--rules", "rules.toml")
    assert (result.status, "rules.toml: was changed" in result.text) == (ERROR, True)


@needs_mpi
def test_ranks_cannot_have_other_settings_than_each_other(runs, golden):
    words = [program("probe"), *f"init share {WRONG} finalize".split()]
    command = [*launcher(1), "env", "ASSAY_OPTIONS=--atol=99", *words, ":", "-n", 1, *words]
    done = runs.by_hand("verify", command, options="--atol=1")
    assert (done.returncode, "a lower rank gave" in done.stderr) == (ERROR, True)


def test_a_process_that_cannot_report_fails_the_run(runs, golden):
    elsewhere = 'ASSAY_RUN_FOLDER="/absent/${ASSAY_RUN_FOLDER##*/}"'
    result = runs.verify(script(f'{elsewhere} "$0" {WRONG}; "$0" {RIGHT}'))
    assert result.status == ERROR
    assert "--run-folder" in result.report["errors"][0]


def test_processes_report_beside_the_golden_or_where_the_flag_says(runs, golden, tmp_path_factory):
    where = script(f'dirname "$ASSAY_RUN_FOLDER" > where; TMPDIR=/absent "$0" {RIGHT}')
    chosen = tmp_path_factory.mktemp("chosen")
    for flags, folder in [([], runs.folder), (["--run-folder", chosen], chosen)]:
        assert runs.verify(where, *flags).status == SAME
        assert (runs.folder / "where").read_text().strip() == str(folder)
    assert "--run-folder chooses" in runs.verify(RIGHT, "--run-folder", "absent").text
    # Nothing can be made in /proc, whoever asks.
    with golden.open() as file:
        done = run("verify", f"/proc/{os.getpid()}/fd/{file.fileno()}", "--", *where, cwd=chosen)
    assert (done.returncode, os.listdir(chosen)) == (SAME, ["where"]), done.stderr


def test_a_program_in_the_background_counts(runs, golden):
    (runs.folder / "late.sh").write_text("touch started; sleep 1\n")
    both = f'"$0" shell=late.sh {WRONG} & until [ -e started ]; do sleep 0.1; done; "$0" {RIGHT}'
    assert runs.verify(script(both)).status == DIFFERENT


@pytest.mark.parametrize("ending", ["exit=3", "kill", "vanish", "quick_exit"])
def test_a_failure_after_finish_is_seen_through_a_pipe(runs, golden, ending):
    hidden = script(f'"$0" {WRONG} finish {ending} | cat')
    assert runs.assay("record", hidden).returncode == ERROR
    assert runs.verify(hidden, "--keep").status == ERROR
    runs.by_hand("record", hidden)
    runs.by_hand("verify", hidden, options="--keep")
    assert not runs.candidate.exists()


def test_the_command_itself_may_leave_by_exit_after_finish(runs, golden):
    assert runs.verify(RIGHT + " finish vanish").status == SAME


@needs_mpi
@pytest.mark.parametrize("ending", ["1@exit=3", "1@kill"])
def test_a_rank_that_fails_after_finalize_is_seen_through_a_pipe(runs, golden, ending):
    hidden = ["sh", "-c", '"$@" | cat', "-", *probe(WRONG, 2), ending]
    assert runs.assay("record", hidden).returncode == ERROR
    runs.by_hand("record", hidden)
    runs.by_hand("verify", hidden, options="--keep")
    assert not runs.candidate.exists()


@needs_mpi
def test_ranks_that_exit_with_the_verdict_keep_their_candidate(runs, golden):
    actions = WRONG + " finish"
    command = [*probe(actions, 3), "exit=1"]
    assert (runs.verify(command, "--keep").status, runs.candidate.exists()) == (DIFFERENT, True)
    for each in (command, probe(WRONG, 3)):
        done = runs.by_hand("verify", each, options="--keep")
        assert (done.returncode, runs.files()) == (DIFFERENT, ["golden.candidate.h5", "golden.h5"])


@pytest.mark.parametrize(
    ("ending", "ranks", "death"),
    [
        ("abort", None, "signal 6"),
        ("kill", None, "signal 9"),
        ("exit=4", None, "status 4"),
        pytest.param("1@mpi_abort=5", 2, "status 5", marks=needs_mpi),
    ],
)
@pytest.mark.parametrize("after", ["scalar=a:9", "scalar=a:3"])
def test_a_crash_keeps_the_first_divergence(runs, golden, ending, ranks, death, after):
    actions = WRONG.replace(after, f"{after} {ending}")
    result = runs.verify(actions, "--junit", "r.xml", "--html", "r.html", ranks=ranks)
    assert (result.status, result.report["first_divergence"]["name"]) == (ERROR, "/step_2/a")
    assert "first divergence: step 2, a" in result.text
    for text in (
        result.text,
        *((runs.folder / name).read_text() for name in ("report.json", "r.xml", "r.html")),
    ):
        assert death in text
        assert "/step_2/a" in text
    if not ranks or after == "scalar=a:3":
        assert "first divergence: step 2, a" in runs.by_hand("verify", actions, ranks).stderr


def test_a_batch_systems_stop_keeps_the_first_divergence(runs, golden):
    with paused(runs, "verify", WRONG, "--json", "-") as (process, sleeper):
        process.terminate()
        report = json.loads(process.communicate()[0])
        assert (process.returncode, report["first_divergence"]["name"]) == (ERROR, "/step_2/a")
        assert ("signal 15" in report["errors"][-1], sleeper.exists()) == (True, False)


@pytest.mark.parametrize(("actions", "flags"), [("abort", ""), (RIGHT, "--rtoll 1"), ("scalar=x:1 kill", "")])
def test_the_variables_alone_leave_no_earlier_pass(runs, golden, actions, flags):
    assert runs.by_hand("verify", RIGHT, options="--json r.json --junit=r.xml --keep").returncode == SAME
    runs.by_hand("verify", actions, options=f"{flags} --json r.json --junit=r.xml --keep")
    assert [(runs.folder / name).stat().st_size for name in ("r.json", "r.xml")] == [0, 0]
    assert not runs.candidate.exists()


def test_a_killed_command_leaves_no_program_and_the_next_run_clears_up(runs, golden):
    with paused(runs, "record", WRONG) as (process, sleeper):
        assert "another process is creating it" in runs.assay("record", WRONG).stderr
        process.send_signal(signal.SIGKILL)
        wait_for(lambda: not sleeper.exists())
    assert len(runs.files()) > 3
    assert (runs.verify(RIGHT).status, runs.files()) == (SAME, ["golden.h5", "pause.sh", "pid"])


def test_a_run_leaves_the_folder_of_a_living_one(runs, golden):
    with paused(runs, "verify", RIGHT):
        before = runs.files()
        assert (runs.verify(RIGHT).status, runs.files()) == (SAME, before)


@pytest.mark.parametrize("change", ["cp other.h5 golden.h5", "cp other.h5 golden.h5; touch -r old golden.h5"])
def test_a_golden_that_changes_under_a_run_is_an_error(runs, change):
    runs.by_hand("record", WRONG, golden="other.h5")
    (runs.folder / "change.sh").write_text(f"touch -r golden.h5 old; {change}\n")
    actions = WRONG.replace("step=2", "step=2 shell=change.sh")
    for verify in (lambda: runs.assay("verify", actions), lambda: runs.by_hand("verify", actions)):
        runs.record(RIGHT)
        done = verify()
        assert (done.returncode, "was changed during the run" in done.stderr) == (ERROR, True)


def test_record_replaces_only_what_it_shows_to_be_a_golden(runs):
    def is_refused():
        before = runs.golden.read_bytes()
        runs_done = [runs.assay("record", RIGHT), runs.by_hand("record", RIGHT)]
        said = all(done.returncode == ERROR and "not replaced" in done.stderr for done in runs_done)
        return said and runs.golden.read_bytes() == before

    with h5py.File(runs.golden, "w") as file:
        file["x"] = range(9000)
        file.flush()
        assert is_refused()
    runs.golden.write_bytes(runs.golden.read_bytes()[:-99])
    assert is_refused()

    runs.golden.unlink()
    h5(runs.folder / "output.h5", [1])
    done = runs.assay("record", script(f'"$0" {RIGHT}; cp output.h5 golden.h5'))
    assert (done.returncode, is_refused()) == (ERROR, True)


def test_the_status_of_record_and_accept_says_whether_the_golden_was_replaced(runs):
    def to_full_disk(*words):
        with open("/dev/full", "w") as full:
            command = [os.environ["ASSAY"], *words]
            return subprocess.run(
                command, cwd=runs.folder, env=ENVIRONMENT, stdout=full, check=False
            ).returncode

    assert to_full_disk("record", "golden.h5", "--", *probe(RIGHT)) == SAME
    assert runs.verify(WRONG, "--keep").status == DIFFERENT
    assert to_full_disk("accept", "golden.h5") == SAME
    assert runs.verify(WRONG).status == SAME


@pytest.mark.parametrize("flags", [[], ["--only", "a", "--only", "b"]])
def test_accept_names_the_arrays_that_it_drops(runs, flags):
    runs.record(RIGHT)
    runs.verify("step=1 scalar=a:1", "--keep")
    lines = run("accept", runs.golden, *flags).stdout.splitlines()
    assert lines[1:] == ["it dropped 3 arrays:", "  a in 2 steps", "  /step_2/b"]
