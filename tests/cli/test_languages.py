"""Checks from C, Fortran and GoogleTest, and what must not compile."""

import os
from pathlib import Path

import h5py
import pytest
from support import DIFFERENT, ENVIRONMENT, ERROR, SAME, SANITIZED, launch, program

ROOT = Path(__file__).parents[2]
C, FORTRAN = [program("c_probe")], [program("fortran_probe")]
needs_fortran = pytest.mark.skipif(not FORTRAN[0].exists(), reason="this build has no Fortran")
compiles_by_itself = pytest.mark.skipif(SANITIZED, reason="it does not use this build")


def test_c_checks_hold_under_fast_math(runs):
    runs.record(C)
    with h5py.File(runs.golden) as file:
        assert (file["step_1/masses"][()].tolist(), file["step_1/depths"][()].tolist()) == (
            [10, 20, 30],
            [5, 6, 0],
        )
    result = runs.verify([*C, 0.25])
    assert (result.status, result["/step_1/loose"]["verdict"]) == (DIFFERENT, "same")
    assert "grid at [1,2], checked at" in result.text
    assert "c_probe.c:" in result.report["first_divergence"]["source"]
    assert runs.verify([*C, "nan"], "--atol", 1e300).status == DIFFERENT


@needs_fortran
def test_c_and_fortran_share_goldens_and_each_is_told_its_own_indices(runs):
    for recorder, verifier in [(C, [*FORTRAN, "shared"]), ([*FORTRAN, "shared"], C)]:
        runs.record(recorder)
        assert runs.verify(verifier, "--bits").status == SAME
    done = runs.by_hand("verify", [*FORTRAN, "shared", 0.25])
    assert (done.returncode, done.stdout, (runs.folder / "log.txt").read_text()) == (
        DIFFERENT,
        "buffered\n",
        "buffered\n",
    )
    assert done.stderr.startswith("first divergence: step 1, grid at (3,2), checked at here.F90:")
    assert "FAIL /step_1/grid  f64(3,2)" in done.stderr
    assert "loose" not in done.stderr
    assert runs.verify([*FORTRAN, "shared", "nan"]).status == DIFFERENT


@needs_fortran
def test_fortran_takes_every_intrinsic_type_kind_and_rank(runs):
    runs.record([*FORTRAN, "kinds"])
    with h5py.File(runs.golden) as file:
        step = file["step_1"]
        assert [
            step[name][()].tolist()
            for name in ("section", "component", "waves", "byte_flags", "words", "extended")
        ] == [[[3, 1], [6, 4]], [1, 2], [1 + 2j, 3 + 4j], [False, True], [b"ab", b"cde"], 1.5]
        assert (step["deep"].shape, step["nothing"].shape) == ((2,) + (1,) * 14, (2, 0))
    assert runs.verify([*FORTRAN, "kinds"], "--bits").status == SAME
    result = runs.verify([*FORTRAN, "kinds", 1])
    assert {entry["field"]: entry["max_ulp"] for entry in result.report["arrays"] if entry["mismatches"]} == {
        "section": 2**50,
        "extended": 1,
        "quad": 1,
        "huge": 1,
    }


@needs_fortran
def test_fortrans_mistakes_are_told_in_its_terms(runs):
    runs.record(C)
    result = runs.verify([*FORTRAN, "misuse"])
    assert result.status == ERROR
    for field, cause in {
        "assumed_size": "no known length",
        "derived": "derived type",
        "mask": "has the shape (1), and needs (3,2)",
        "rank": "1 values, for an array of rank 2",
        "outside": "(3,2) cells at (0,1) reaches outside",
        "real_shape": "must be integers",
        "id": "count from 1",
        "limit": "ulp: cannot convert",
    }.items():
        assert cause in result["/step_1/" + field]["message"]


def test_a_googletest_assertion_fails_its_own_test_and_never_passes_unverified(runs):
    suite = [program("gtest_probe")]
    runs.record(suite)
    assert runs.verify(suite, env=ENVIRONMENT | {"PROBE_VALUE": "2.001"}).status == SAME
    result = runs.verify(suite, env=ENVIRONMENT | {"PROBE_VALUE": "4"})
    assert result.verdicts == {"/Solver/Steady/x": "same", "/Solver/Changing/x": "different"}
    assert result.status == DIFFERENT
    for text in (
        "[       OK ] Solver.Steady",
        "[  FAILED  ] Solver.Changing",
        "exceeds rtol 0.001",
        "exceeds rtol 0.5",
    ):
        assert text in result.text
    done = launch(*suite)
    assert (done.returncode, done.stdout.count("nothing was compared")) == (1, 2)


def compiled(folder, compiler, source, *flags):
    return launch(
        os.environ[compiler], "-I", ROOT / "include", *flags, source, "-o", folder / "program", cwd=folder
    )


@compiles_by_itself
@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("pointer, {1}", None),
        ("pointer", "a pointer needs a shape"),
        ("static_cast<void*>(pointer), {1}", "arrays of numbers"),
        ("&pointer, {1}", "arrays of numbers"),
        ("std::vector<std::vector<int>>()", "arrays of numbers"),
        ("pointer, {1.5}", "error"),
        ("pointer, {}", "ambiguous"),
    ],
)
def test_a_check_that_cannot_know_its_array_does_not_compile(tmp_path, arguments, complaint):
    source = tmp_path / "main.cpp"
    source.write_text(
        f'#include <assay/check.hpp>\nvoid f(double* pointer) {{ assay::check("x", {arguments}); }}'
    )
    done = compiled(tmp_path, "CXX", source, "-std=c++17", "-fsyntax-only")
    assert complaint in done.stderr if complaint else done.stderr == ""


@compiles_by_itself
@pytest.mark.parametrize("language", ["c", "c++", pytest.param("fortran", marks=needs_fortran)])
def test_assay_disable_needs_no_library(runs, language):
    (runs.folder / "main.cpp").write_text(
        "#include <assay/assay.hpp>\n#include <assay/assay.h>\n"
        'int main() { const double x[1] = {}; assay::step(1); assay::check("x", x);'
        'assay::check("x", x, {1});'
        'assay::check("x", 1); ASSAY_CHECK("x", x, sizeof(char)); return assay::finish(); }'
    )
    compiler, source, *flags = {
        "c": ["CC", ROOT / "tests/capture/c_probe.c", "-std=c11", "-Wall", "-Werror"],
        "c++": ["CXX", "main.cpp", "-std=c++17", "-Wall", "-Wextra", "-Werror"],
        "fortran": ["FC", ROOT / "tests/capture/fortran_probe.F90", ROOT / "bindings/fortran/assay.F90"],
    }[language]
    done = compiled(runs.folder, compiler, source, "-DASSAY_DISABLE", *flags)
    assert done.returncode == 0, done.stderr
    assert runs.by_hand("record", [runs.folder / "program"]).returncode == 0
    assert not runs.golden.exists()
