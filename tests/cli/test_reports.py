"""What people and scripts read: text, JSON, JUnit, listings and help."""

import json
import os
import pty
import re
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ENVIRONMENT, ERROR, SAME, changed, dataset, h5, run

HOSTILE = 'a\x1b[2J\n<&">\x07{0}%s\u202e'


def timeless(text):
    return re.sub(r"in [\d.]+ s$", "in T s", text.strip())


@pytest.fixture
def pair(tmp_path):
    grid = np.full((4, 5), 0.8125)

    def reference(file):
        file.update({"step_9/v": grid, "step_10/v": grid, "step_10/flux": grid, "ids": [1, 2], "ok": 1})
        file.update({f"grid/{name}": grid for name in "xyz"} | {"step_11/a": 1, "step_11/b": 1})
        file["ids"].attrs["units"] = "m"

    def candidate(file):
        file.update(
            {"step_9/v": changed(grid, (1, 2), 0.7861), "step_10/v": changed(grid, np.s_[2, 3:], np.nan)}
        )
        file.update({f"grid/{name}": grid.T for name in "xyz"} | {"ids": [1, 3], "ok": 1})
        file["ids"].attrs["units"] = "cm"

    return h5(tmp_path / "a.h5", reference), h5(tmp_path / "b.h5", candidate)


def test_text_of_a_failure(pair):
    assert timeless(run("diff", *pair, "--rtol", "1e-10").stdout).splitlines() == [
        "FAIL 3 arrays in /grid/  shape [4,5] in the reference, [5,4] in the candidate",
        "     x, y, z",
        "     what: the candidate is the reference transposed",
        "     cause: layout (values are in the wrong places)",
        "     next: check row-major against column-major order; a rule with transpose = true lines them up",
        "FAIL /ids  i64[2]  1 of 2 differs; relative L2 error 4.5e-01; 1 attribute differs",
        "     at [1]: reference 2, candidate 3 (abs 1.0e+00, rel 5.0e-01)",
        '     attribute units: reference "m", candidate "cm"',
        "     hint: only --atol loosens integers, unless a [[rule]] that matches them sets another tolerance",
        "FAIL /step_9/v  f64[4,5]  1 of 20 exceeds rtol 1e-10; relative L2 error 7.3e-03",
        "     at [1,2]: reference 0.8125, candidate 0.7861 (abs 2.6e-02, rel 3.2e-02)",
        "     where: one cell; too low",
        "FAIL /step_10/flux  only in the reference",
        "FAIL /step_10/v  f64[4,5]  2 of 20 differ by NaN or infinity",
        "     first at [2,3]: reference 0.8125, candidate nan",
        "     where: all are NaN or infinite in the candidate",
        "     where: all in the box from [2,3] to [2,4]",
        "     next: no tolerance accepts these; find the first division by 0, "
        "overflow or uninitialised value",
        "FAIL /step_11 (2 arrays)  only in the reference",
        "     a, b",
        "9 of 10 arrays differ; 344 B compared in T s",
    ]


def test_text_of_a_pass(diff):
    assert timeless(diff({"x": [4.0], "y": 1}, {"x": [4.5], "y": 2}, "--atol", 2, "--ignore", "y").text) == (
        "1 array is the same, 1 ignored; largest error abs 5.0e-01, rel 1.2e-01; 25% of the tolerance used; "
        "8 B compared in T s"
    )


def test_quiet_verbose_and_no_explain(pair):
    quiet = run("diff", *pair, "-q")
    assert (quiet.returncode, quiet.stdout + quiet.stderr) == (DIFFERENT, "")
    assert "ok   /ok  i64  equal" in run("diff", *pair, "-v").stdout
    assert "hint" not in run("diff", *pair, "--rtol", "1e-10", "--no-explain").stdout


def test_text_is_bounded_and_errors_are_not_crowded_out(diff):
    def many(value):
        def write(file):
            for i in range(300):
                file.create_dataset(f"{i}{'n' * 3000}", data=value).attrs.update(
                    {f"a{j}": value for j in range(9)}
                )
            file["z"] = h5py.ExternalLink("absent.h5", "/")
            file.update({f"gone{i}": h5py.SoftLink("/nowhere") for i in range(300)})

        return write

    result = diff(many(1), many(2))
    assert len(result.text) < 12_000
    assert "ERROR /z" in result.text
    assert len(result.report["arrays"]) == 301


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "g"])
def test_numbers_round_trip(diff, dtype):
    value = np.ones(1, dtype) / np.array(3, dtype)
    result = diff(value, 2 * value)
    assert np.array(re.search(r"reference (\S+),", result.text)[1]).astype(dtype) == value
    assert np.array(result.x["worst"]["reference"]).astype(dtype) == value


def test_unequal_values_of_two_types_do_not_look_alike(diff):
    assert "reference 0.1, candidate 0.10000000149011612" in diff([0.1], np.float32([0.1])).text


def test_json_on_standard_output_silences_the_text(pair):
    report = json.loads(run("diff", *pair, "--json", "-").stdout)
    entry = next(entry for entry in report["arrays"] if entry["name"] == "/step_10/v")
    assert (report["schema"], report["verdict"], len(report["arrays"])) == (1, "different", 10)
    assert entry["worst"] == {"index": [2, 3], "reference": 0.8125, "candidate": "nan"}


def test_junit_has_a_case_for_each_array(pair):
    suite = ElementTree.fromstring(run("diff", *pair, "--junit", "-").stdout).find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("10", "9", "0")
    assert [case.get("name") for case in suite if case.find("failure") is None] == ["/ok"]


def test_a_failed_run_replaces_an_earlier_pass(diff, tmp_path):
    assert diff([1], [1], "--junit", tmp_path / "report.xml").status == SAME
    assert diff([1], tmp_path / "absent.h5", "--junit", tmp_path / "report.xml").status == ERROR
    assert ElementTree.parse(tmp_path / "report.xml").getroot().get("errors") == "1"


def test_names_and_values_stay_text(diff, tmp_path):
    result = diff(
        {HOSTILE: HOSTILE, b"\xff": 1}, {HOSTILE: "]]>", b"\xff": 2}, "--junit", tmp_path / "report.xml"
    )
    assert set(result.verdicts) == {"/" + HOSTILE, "/\\xff"}
    names = [case.get("name") for case in ElementTree.parse(tmp_path / "report.xml").iter("testcase")]
    assert names[0] == '/a\\x1b[2J\\n<&">\\x07{0}%s\\u202e'
    for text in (result.text, run("ls", tmp_path / "reference/data.h5").stdout):
        assert not set(text) & set("\x1b\x07\u202e")


@pytest.mark.parametrize(
    ("settings", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_colour_is_for_terminals(pair, settings, coloured):
    screen, terminal = pty.openpty()
    environment = ENVIRONMENT | {"TERM": "xterm", "NO_COLOR": ""} | settings
    run("diff", *pair, capture_output=False, stdout=terminal, env=environment)
    assert (b"\x1b[1;31m" in os.read(screen, 9999)) == coloured
    assert "\x1b" not in run("diff", *pair, env=environment).stdout


def test_ls(tmp_path):
    def content(file):
        dataset(np.zeros((4, 6), ">f4"), {"units": "m"}, chunks=(2, 3), shuffle=True, fletcher32=True)(file)
        file.update({"g/n10": 1, "g/n9": [1j], "g/up": h5py.SoftLink("/"), "gone": h5py.SoftLink("/nowhere")})

    path = h5(tmp_path / "a.h5", content)
    assert run("ls", path).stdout.splitlines() == [
        "/g/n9   c128[1]        contiguous, 16 B",
        "/g/n10  i64            contiguous, 8 B",
        "/g/up   group          same as /",
        "/gone   dangling link  to /nowhere",
        "/x      f32[4,6]       chunks [2,3], shuffle, fletcher32, 112 B, big-endian",
    ]
    assert run("ls", "-v", f"{path}:/x").stdout.splitlines()[1].split() == ["@units", "string", "attribute"]
    assert run("ls", tmp_path).stdout.startswith("a.h5:/g/n9 ")


def test_help_and_version():
    assert "assay diff ref.h5 new.h5" in run("diff", "--help").stdout
    assert re.search(r"HDF5 \(\d.*zstd.*instruction set: \w+", run("--version").stdout, re.DOTALL)
    assert run().returncode == ERROR
