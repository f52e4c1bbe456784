"""Follows the README, the tutorial and the guides as a reader would, with an installed Assay.

- In a `console` block, each command is run. The lines under it must appear in its output, in order. There,
  `...` stands for any text, and a decimal number for any other, since rounding depends on the machine.
- A `diff` block is applied to the file that its first line names.
- The `python` blocks of a page run as one program.
- `sh` blocks need a cluster, a GPU or the reader's own program, and are not run.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown import ROOT, blocks_of, name_of

BUILD = Path(os.environ["ASSAY_BUILD"])
PAGES = [ROOT / "README.md", ROOT / "docs/tutorial.md", *sorted(ROOT.glob("docs/guides/*.md"))]
DECIMAL = r"-?\d+(?:\.\d+(?:e[-+]\d+)?|e[-+]\d+)"
# What a report shows when it exits 1.
DIFFERENCE = re.compile(r"^FAIL|^first divergence|is faulty|a fault lies", re.MULTILINE)


def pages_with(language):
    return [page for page in PAGES if any(kind == language for kind, _ in blocks_of(page))]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True)
    return os.environ | {
        "PATH": f"{prefix}/bin:{BUILD}/examples:{os.environ['PATH']}",
        "ASSAY_SOURCE": str(ROOT),
        "CMAKE_PREFIX_PATH": str(prefix),
        "PKG_CONFIG_PATH": str(next(prefix.rglob("assay.pc")).parent),
    }


def absent_lines(shown, output):
    lines = (" ".join(line.split()) for line in output.splitlines())

    def pattern(line):
        parts = (re.split(DECIMAL, part.strip()) for part in " ".join(line.split()).split("..."))
        return ".*".join(DECIMAL.join(map(re.escape, words)) for words in parts)

    wanted = [line for line in shown.splitlines() if line.strip(" .")]
    return [line for line in wanted if not any(re.fullmatch(pattern(line), other) for other in lines)]


class Reader:
    """Keeps the working folder and the shell's variables from one command to the next."""

    def __init__(self, folder, environment):
        self.environment = environment | {"PWD": str(folder)}
        self.state = folder / "variables"

    def run(self, command, shown):
        done = subprocess.run(
            ["bash", "-aec", f"{command}\nenv -0 > '{self.state}'"],
            cwd=self.environment["PWD"],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert done.returncode == (1 if DIFFERENCE.search(shown) else 0), f"{command}\n{done.stdout}"
        assert absent_lines(shown, done.stdout) == [], f"{command}\n{done.stdout}"
        if done.returncode == 0:
            self.environment = dict(item.split("=", 1) for item in self.state.read_text().split("\0")[:-1])

    def edit(self, diff):
        name, *lines = diff.splitlines(keepends=True)
        path = Path(self.environment["PWD"], name.removeprefix("---").strip())
        old, new = ("".join(line[1:] for line in lines if line[0] != mark) for mark in "+-")
        assert path.read_text().count(old) == 1, diff
        path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("page", pages_with("console"), ids=name_of)
def test_commands_print_what_is_shown(page, environment, tmp_path):
    reader = Reader(tmp_path, environment)
    for language, text in blocks_of(page):
        if language == "diff":
            reader.edit(text)
        elif language == "console":
            for command, shown in re.findall(r"^\$ (.*(?:\n> .*)*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                reader.run(command.replace("\n> ", "\n"), shown)


def test_output_that_is_not_printed_is_noticed():
    output = "a  1.5e-3 s\nb 40 arrays; more\n"
    assert absent_lines("a 2.0 s\n...\nb 40 arrays; ...", output) == []
    assert absent_lines("b 41 arrays; ...", output) == ["b 41 arrays; ..."]
    assert absent_lines("b 40 ...\na ...", output) == ["a ..."]


@pytest.mark.parametrize("page", pages_with("python"), ids=name_of)
def test_python_runs(page, tmp_path):
    program = "\n".join(text for language, text in blocks_of(page) if language == "python")
    if "import torch" in program:
        pytest.importorskip("torch")
    subprocess.run([sys.executable, "-B", "-c", program], cwd=tmp_path, check=True)


def test_the_readmes_kernel_compiles_in_the_example(environment):
    (kernel,) = (text for language, text in blocks_of(ROOT / "README.md") if language == "cpp")
    source = f'#include <assay/assay.hpp>\n#include "kernels.hpp"\nusing namespace hydro;\n{kernel}'
    flags = '$(pkg-config --cflags assay-mpi) -I"$ASSAY_SOURCE/examples/hydro"'
    command = f"mpicxx -std=c++20 -fsyntax-only {flags} -x c++ -"
    subprocess.run(command, shell=True, input=source, text=True, env=environment, check=True)
