"""What `assay diff` leaves behind when libhdf5 crashes, or when it cannot even start."""

import os
import subprocess

import numpy as np
import pytest
from support import DIFFERENT, ENVIRONMENT, ERROR, SAME, h5, run

RAMP = np.arange(8.0)
# Which damaged files crash libhdf5 depends on its version, so a filter plug-in does it here.
PLUGIN = """
#include <signal.h>
int H5PLget_plugin_type(void) { return raise(SIGNAL); }
void* H5PLget_plugin_info(void) { raise(SIGNAL); return 0; }
"""


def with_plugin(folder, signal):
    """An environment in which libhdf5 gets this signal when it looks for a filter."""
    command = [os.environ.get("CC", "cc"), "-shared", "-fPIC", f"-DSIGNAL={signal}", "-xc", "-"]
    subprocess.run([*command, "-o", folder / "libcrash.so"], input=PLUGIN, text=True, check=True)
    return ENVIRONMENT | {"HDF5_PLUGIN_PATH": str(folder)}


def needing_a_plugin(stored):
    def write(file):
        x = file.create_dataset("x", (8,), "f8", chunks=(8,), compression=32999, allow_unknown_filter=True)
        x.id.write_direct_chunk((0,), stored)

    return write


@pytest.mark.parametrize("signal", ["SIGSEGV", "SIGABRT"])
def test_a_file_that_crashes_libhdf5_costs_only_its_own_results(diff, folders, tmp_path, signal):
    for side, folder in enumerate(folders):
        h5(folder / "a.h5", RAMP)
        h5(folder / "c.h5", RAMP + side)
        for name in ("b.h5", "d.h5"):
            h5(folder / name, needing_a_plugin(b"?" * 64) if side else RAMP)
    reports = tmp_path / "report.xml", tmp_path / "report.html"
    result = diff(*folders, "--junit", reports[0], "--html", reports[1], env=with_plugin(tmp_path, signal))
    assert result.status == ERROR
    assert result.verdicts == {"a.h5:/x": "same", "b.h5": "error", "c.h5:/x": "different", "d.h5": "error"}
    assert "libhdf5 crashed on it" in result["b.h5"]["message"]
    assert all("c.h5" in report.read_text() for report in reports)


@pytest.mark.parametrize(("signal", "cause"), [("SIGSEGV", "libhdf5 crashed"), ("SIGKILL", "signal 9")])
def test_the_reports_are_written_when_the_comparison_cannot_go_on(diff, tmp_path, signal, cause):
    result = diff(RAMP, needing_a_plugin(b"?" * 64), env=with_plugin(tmp_path, signal))
    assert result.status == ERROR
    assert cause in result.report["errors"][0]


@pytest.mark.parametrize(
    "words",
    [
        "diff a.h5 a.h5 --rtoll 1",
        "diff a.h5 a.h5 --rtol x",
        "diff a.h5",
        "dif a.h5 a.h5",
        "diff a.h5 a.h5 --html absent/report.html",
        "verify a.h5 --rtoll 1",
    ],
)
def test_a_command_that_cannot_start_leaves_no_earlier_pass(tmp_path, words):
    h5(tmp_path / "a.h5", RAMP)
    reports = ["--json", "report.json", "--junit=report.xml"]
    assert run("diff", "a.h5", "a.h5", *reports, cwd=tmp_path).returncode == SAME
    assert run(*words.split(), *reports, cwd=tmp_path).returncode == ERROR
    assert (tmp_path / "report.json").read_text() == (tmp_path / "report.xml").read_text() == ""


def test_a_bad_command_line_empties_nothing_but_its_own_reports(tmp_path, folders):
    inputs = h5(tmp_path / "a.h5", RAMP), h5(tmp_path / "b.h5", RAMP + 1)
    earlier, notes = folders[0] / "report.json", tmp_path / "notes.txt"
    assert run("diff", *inputs, "--json", earlier).returncode == DIFFERENT
    notes.write_text("notes")
    before = {path: path.read_bytes() for path in (earlier, notes, *inputs)}
    for words in (
        ["diff", *folders, "--rtoll", "--json", earlier],
        ["diff", earlier, earlier, "--rtoll", "--json", earlier],
        ["diff", *inputs, "--rtoll", "--json", notes, "--junit", inputs[0]],
        ["verify", inputs[0], "--rtoll", "--", "true", "--json", earlier],
    ):
        assert run(*words).returncode == ERROR
    assert run("diff", "--json", earlier, "--help").returncode == SAME
    assert before == {path: path.read_bytes() for path in before}
