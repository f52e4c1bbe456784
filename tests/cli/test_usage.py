"""The man page, and the completions in the shells themselves."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest
from support import ENVIRONMENT, ERROR, launch, run

LIBRARY = "/usr/share/bash-completion/bash_completion"
# Each shell's command, and how it loads the script, which the file "_assay" holds.
SHELLS = {
    "bash": ("bash --norc -i", "source _assay"),
    "bash-completion": ("bash --norc -i", f"source {LIBRARY}; source _assay"),
    "zsh": ("zsh -f -i", "fpath=($PWD $fpath); autoload compinit; compinit -u -D"),
    "zsh-sourced": ("zsh -f -i", 'autoload compinit; compinit -u -D; eval "$(<_assay)"'),
    "fish": ("fish --no-config", "source _assay"),
}
# What is typed, and its last word after a tab.
COMPLETIONS = {
    "cali": "calibrate",
    "--vers": "--version",
    "diff --rt": "--rtol",
    "diff a b --ignore x --ignore-a": "--ignore-attr",
    "diff gol": "golden.h5",
    "diff --bits gol": "golden.h5",
    "diff spa": "spaced name.h5",
    "diff --rules gol": "golden.h5",
    "diff --rules=gol": "--rules=golden.h5",
    "diff --rtol gol": "gol",
    "diff --byte-order li": "little",
    "diff --records=j": "--records=joined",
    "diff --fail-f": "--fail-f",
    "verify golden.h5 --fail-f": "--fail-fast",
    "verify golden.h5 -- simul": "simulate",
    "record golden.h5 -- simulate gol": "golden.h5",
    "record golden.h5 -- simulate --ste": "--ste",
    "fingerprint golden.h5 -o gol": "golden.h5",
    "bench-io --dir ou": "outputs",
    "h5diff --follow": "--follow-symlinks",
    "completions z": "zsh",
    "manual gol": "gol",
}


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def typed_with_tabs(command, setup, lines, **options):
    """Types at a terminal, where `assay` is a function that prints its last argument."""
    ours, theirs = pty.openpty()
    shell = subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True, **options
    )
    os.close(theirs)

    def answer_to(keys):
        os.write(ours, keys.encode())
        screen = b""
        while not (answer := re.search(rb"<<(.*)>>.*READY", screen, re.DOTALL)):
            assert select.select([ours], [], [], 60)[0], screen
            screen += os.read(ours, 4096)
        return answer[1].decode()

    try:
        # Its output has marks that the echo of this line lacks.
        function = "assay() { printf '<%s%s%s>' '<' \"${@: -1}\" '>'; }"
        answer_to(f"{setup}; {function}; PS1=REA''DY; assay\n")
        return [answer_to(f"assay {line}\t\n") for line in lines]
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)


def asked_of_fish(command, setup, lines, **options):
    words = []
    for line in lines:
        done = launch(
            *command, "-c", f"{setup}; function assay; end; complete -C $argv[1]", f"assay {line}", **options
        )
        assert done.stderr == ""
        typed = line.split()[-1]
        offers = [offer.split("\t")[0] for offer in done.stdout.splitlines() if offer.startswith(typed)]
        words.append(offers[0] if len(offers) == 1 else typed)
    return words


@pytest.mark.parametrize("name", SHELLS)
def test_a_tab_completes_commands_flags_and_values(name, tmp_path):
    command, setup = SHELLS[name][0].split(), SHELLS[name][1]
    needs(command[0])
    if LIBRARY in setup and not os.path.exists(LIBRARY):
        pytest.skip("bash-completion is not installed")
    (tmp_path / "_assay").write_text(run("completions", command[0]).stdout)
    for file in ("golden.h5", "spaced name.h5", "output.txt"):
        (tmp_path / file).touch()
    (tmp_path / "outputs").mkdir()
    (tmp_path / "outputs/simulate").touch(0o755)
    environment = {
        "PATH": f"{tmp_path}/outputs:{ENVIRONMENT['PATH']}",
        "HOME": str(tmp_path),
        "TERM": "vt100",
    }
    complete = asked_of_fish if name == "fish" else typed_with_tabs
    words = complete(command, setup, COMPLETIONS, cwd=tmp_path, env=environment)
    assert dict(zip(COMPLETIONS, (word.rstrip("/=") for word in words), strict=True)) == COMPLETIONS


def test_an_unknown_shell_is_refused():
    done = run("completions", "tcsh")
    assert (done.returncode, done.stdout, "bash, zsh and fish" in done.stderr) == (ERROR, "", True)


@pytest.fixture(scope="module")
def flags():
    """Of each command, as its help lists them."""
    commands = re.findall(r"^  ([a-z][\w-]+)  ", run("--help").stdout, re.MULTILINE)
    assert {"diff", "fingerprint", "h5diff"} <= set(commands)
    listed = re.compile(r"^  (?:-\S+(?: \w)?, ?)?(--[\w-]+)", re.MULTILINE)
    return {command: set(listed.findall(run(command, "--help").stdout)) for command in commands}


def test_bash_offers_every_flag_that_the_help_lists(flags):
    script = run("completions", "bash").stdout
    script += 'COMP_WORDS=(assay "$1" --) COMP_CWORD=2; _assay; echo "${COMPREPLY[@]}"'
    for command, names in flags.items():
        assert names
        assert names <= set(launch("bash", "-c", script, "bash", command).stdout.split())


def test_the_man_page_renders_without_warnings_and_has_every_command_and_flag(flags):
    needs("groff")
    done = launch("groff", "-man", "-ww", "-Tascii", "-P-cbou", input=run("manual").stdout)
    assert (done.returncode, done.stderr) == (0, "")
    sections = dict(re.findall(r"^   assay (\S+)\n((?:(?:       .*)?\n)*)", done.stdout, re.MULTILINE))
    assert set(sections) == set(flags)
    for command, names in flags.items():
        text = sections[command]
        text += "".join(sections[other] for other in re.findall(r"as for assay (\S+)\.", text))
        assert names - {"--help"} <= set(re.findall(r"--[\w-]+", text)), command
    assert "assay diff ref/ new/ --ignore '*.log' --ignore-attr date\n" in sections["diff"]


@pytest.mark.parametrize("verb", ["record", "verify", "replay"])
def test_a_program_without_dashes_before_it(verb, tmp_path):
    done = run(verb, "golden.h5", "./solver", cwd=tmp_path)
    assert (done.returncode, "give the program after --" in done.stderr) == (ERROR, True)
