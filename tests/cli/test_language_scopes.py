"""Scopes, inputs, outputs and replay in each language. tests/languages/probe.cpp explains the programs."""

import re
import sys
from pathlib import Path

import pytest
from runs import Runs
from support import ASSAY, DIFFERENT, ERROR, SAME, launch, program, run

SOURCES = Path(__file__).parents[1] / "languages"
SUFFIXES = {"cpp": "cpp", "c": "c", "fortran": "F90", "python": "py"}

# The cells that --resync overwrites, in rows of five.
WRITTEN = {
    "scalar": "#",
    "whole": "##### #",
    "loose": "##",
    "checked": "",
    "ghosts": "..... .###. .###.",
    "halo": ".###. ##### ##### .###.",
    "corners": "##### ##### ##### #####",
    "periodic": ".###. ##### ##### .###.",
    "wrapped": "##### ##### ##### #####",
    "deep": ".###",
    "masked": "#.##",
    "ids": "####",
    "nodes": "####",
    "strided": "#.#.# ..... #.#.#",
    "member": ".#.#",
}
WRITTEN_IN = {
    "cpp": {
        "span": "###",
        "shaped": "####",
        "view": "##... ##",
        "typed": ".##",
        "transposed": WRITTEN["ghosts"],
        "paged": WRITTEN["corners"],
    },
    "c": {"shorter": ".##", "number": ".#"},
    "fortran": {"component": ".#.#", "dummy": "#.#.#"},
    "python": {
        "numpy_mask": "#.##",
        "both_masks": "#..#",
        "buffer": "###",
        "column_major": WRITTEN["ghosts"],
    },
}


def probe(language, *arguments):
    if language == "python":
        package = Path(ASSAY).parent / "python"
        if not package.exists():
            pytest.skip("this build has no Python package")
        return ["env", f"PYTHONPATH={package}", sys.executable, "-B", SOURCES / "probe.py", *arguments]
    path = program("languages") / f"scopes_{language}"
    if not path.exists():
        pytest.skip("this build has no Fortran")
    return [path, *arguments]


def marks_in(text):
    return dict(re.findall(r"^(\w+) ([#.?]{20})$", text, re.MULTILINE))


def marks_of(written):
    return {form: rows.replace(" ", "").ljust(20, ".") for form, rows in written.items()}


def untouched(written):
    return dict.fromkeys(written, "." * 20)


def recorded_by_cpp(tmp_path_factory, *arguments):
    runs = Runs(tmp_path_factory.mktemp("golden"))
    runs.record(probe("cpp", *arguments))
    return runs


@pytest.fixture(params=SUFFIXES)
def language(request):
    return request.param


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    return recorded_by_cpp(tmp_path_factory, "forms", 0)


@pytest.fixture(scope="module")
def solver(tmp_path_factory):
    return recorded_by_cpp(tmp_path_factory, "solver")


def test_every_language_records_the_same_golden(runs, forms, language):
    runs.record(probe(language, "forms", 0))
    done = run("diff", forms.golden, runs.golden, "--bits")
    assert done.returncode == SAME, done.stdout
    result = runs.verify(probe("cpp", "forms", 0), "--resync", "--bits")
    assert (result.status, len(result.verdicts)) == (SAME, len(WRITTEN))
    assert {"/forms/inputs/halo", "/forms/ghosts", "/forms/checked", "/forms/inner/member"} <= {
        *result.verdicts
    }


def test_nothing_is_written_without_resync(runs, forms, language):
    command = probe(language, "forms", 0.5)
    result = forms.verify(command)
    assert result.status == DIFFERENT
    for text in (result.text, runs.record(command).stdout, launch(*command).stdout):
        assert marks_in(text) == untouched(WRITTEN)


def test_resync_writes_the_cells_that_it_compared_and_no_others(forms, language):
    result = forms.verify(probe(language, "forms", 0.5), "--resync")
    assert marks_in(result.text) == marks_of(WRITTEN)
    assert [name for name, verdict in result.verdicts.items() if verdict != "different"] == ["/forms/loose"]
    outer, inner = result.report["scopes"]
    assert (outer["name"], inner["name"], inner["failed_outputs"]) == ("forms", "forms/inner", ["member"])
    assert ("halo" in outer["failed_inputs"], "ghosts" in outer["failed_outputs"]) == (True, True)


def test_the_forms_that_only_one_language_has(runs, language):
    runs.record(probe(language, "own", 0))
    command, written = probe(language, "own", 0.5), WRITTEN_IN[language]
    assert marks_in(runs.verify(command).text) == untouched(written)
    assert marks_in(runs.verify(command, "--resync").text) == marks_of(written)


@pytest.mark.parametrize(
    ("cell", "causes"),
    [
        (10, {"halo": "boundary", "corners": "boundary", "periodic": "halo", "wrapped": "halo"}),
        (17, dict.fromkeys(["halo", "corners", "periodic", "wrapped"], "boundary")),
    ],
    ids=["on the periodic axis", "on the other axis"],
)
def test_a_wrong_ghost_has_its_cause(forms, language, cell, causes):
    result = forms.verify(probe(language, "forms", 0.5, cell))
    assert result["/forms/ghosts"]["verdict"] == "same"
    assert {form: result[f"/forms/inputs/{form}"]["findings"][0]["cause"] for form in causes} == causes


def test_a_corner_counts_only_if_the_layout_says_so(forms, language):
    # A corner that wraps round is a copy of a boundary ghost.
    verdicts = forms.verify(probe(language, "forms", 0.5, 19), "--check-copies").verdicts
    failed = {name for name, verdict in verdicts.items() if verdict != "same"}
    assert failed == {"/forms/inputs/corners", "/forms/inputs/wrapped"}


def test_a_driver_replays_another_languages_calls(solver, language):
    result = solver.replay(probe(language, "driver", 0))
    assert (result.status, result.report["mode"]) == (SAME, "replay")
    assert "2 rows of 3, f32\nlast 12\nlast 36\nlast 72\nlast 216\n" in result.text


def test_a_faulty_kernel_fails_its_replay_with_its_source_line(solver, language):
    result = solver.replay(probe(language, "driver", 1))
    (scope,) = result.report["scopes"]
    assert (result.status, scope["calls"], scope["failed_calls"]) == (DIFFERENT, 4, 4)
    assert (scope["failed_inputs"], scope["failed_outputs"]) == ([], ["x"])
    assert "last 12\nlast 36\nlast 72\nlast 216\n" in result.text
    source = SOURCES / f"probe.{SUFFIXES[language]}"
    lines = enumerate(source.read_text().splitlines(), 1)
    (line,) = (number for number, text in lines if re.search(r'(?i)scope\w*\("scale"', text))
    assert scope["source"].endswith(f"{source.name}:{line}")


def test_a_driver_that_asks_for_an_unknown_array_fails(solver, language):
    result = solver.replay(probe(language, "driver", 0, "scale/inputs/nothing"))
    assert (result.status, "scale/inputs/nothing" in " ".join(result.report["errors"])) == (ERROR, True)


def test_a_driver_fails_outside_replay(language):
    done = launch(*probe(language, "driver", 0))
    assert (done.returncode != 0, "assay replay" in done.stderr) == (True, True), done.stderr


def test_a_c_driver_with_too_little_room_for_a_shape_fails(solver):
    result = solver.replay(probe("c", "short_shape"))
    assert (result.status, "2 axes, and assay_recorded_shape has room for 1" in result.text) == (ERROR, True)


def test_fortran_gets_back_logicals_text_and_wide_reals(runs):
    right = "1 0 1 1 ab  |cde | 1 2 1\n"
    assert right in runs.record(probe("fortran", "kinds", 0)).stdout
    assert "0 1 0 0 long|text| 1 3 9\n" in runs.verify(probe("fortran", "kinds", 1)).text
    assert right in runs.verify(probe("fortran", "kinds", 1), "--resync").text


def test_fortrans_mistakes_in_halos_are_told_in_its_terms(solver):
    result = solver.verify(probe("fortran", "misuse"))
    assert "lists axis 0, and the array's axes count from 1 to 1" in result["/axis"]["message"]
    assert "periodic has 2 values, for an array of rank 1" in result["/flags"]["message"]
    assert "halo must be integers" in result["/real_halo"]["message"]
