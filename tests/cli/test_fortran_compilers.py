"""Under flang and gfortran, the module's standard source does what gfortran's own form of it does."""

import h5py
import pytest
from support import DIFFERENT, SAME, launch, program
from toolchains import LINK_ASSAY, LLVM_LIBRARIES, ROOT, build, needs_plain_build, tool

pytestmark = needs_plain_build

MODULE = ROOT / "bindings/fortran/assay.F90"
STANDARD = ["-DASSAY_STANDARD_ONLY", "-std=f2018", "-Wall"]
COMPILERS = {
    "flang": ("flang-new-19", [], LLVM_LIBRARIES),
    "standard gfortran": ("gfortran", STANDARD, []),
    "gfortran": ("gfortran", [], []),
    "packing gfortran": ("gfortran", ["-fpack-derived"], ["-fpack-derived"]),
}


class Compiler:
    def __init__(self, name, folder):
        self.name, self.folder = name, folder
        self.command, module_flags, self.link_flags = COMPILERS[name]
        done = launch(tool(self.command), "-c", *module_flags, MODULE, cwd=folder, timeout=600)
        assert (done.returncode, done.stderr) == (0, "")

    def program(self, source):
        path = ROOT / "tests" / source
        if not (self.folder / path.stem).exists():
            build(self.folder, self.command, path, "assay.o", *self.link_flags, *LINK_ASSAY, name=path.stem)
        return self.folder / path.stem


@pytest.fixture(scope="module", params=COMPILERS)
def compiler(request, tmp_path_factory):
    return Compiler(request.param, tmp_path_factory.mktemp("module"))


def test_sections_masks_and_ids_are_read_where_they_lie(runs, compiler):
    sections = compiler.program("compilers/sections.f90")
    runs.record([sections, 0])
    with h5py.File(runs.golden) as file:
        assert {name: file[name][()].tolist() for name in ("masked", "rows", "nothing", "expression")} == {
            "masked": [[0, 0], [5, 7], [1, 3]],
            "rows": [[5, 6, 7, 8], [9, 10, 11, 12], [1, 2, 3, 4]],
            "nothing": [[], [], []],
            "expression": [6, 14, 22],
        }
        assert file["deep"][()].ravel().tolist() == [2, 6]
    result = runs.verify([sections, 0.5])
    assert [name for name, verdict in result.verdicts.items() if verdict != "same"] == [
        "/masked",
        "/rows",
        "/expression",
    ]
    assert "masked at (2,2)" in result.text


@pytest.mark.parametrize("mode", ["forms", "own", "kinds", "solver"])
def test_inputs_and_outputs_are_overwritten_as_with_the_built_module(runs, compiler, mode):
    probes = [program("languages/scopes_fortran"), compiler.program("languages/probe.F90")]
    runs.record([probes[0], mode])
    assert runs.verify([probes[1], mode], "--bits").status == SAME
    built, own = (runs.assay("verify", [probe, mode, 2], "--resync", "--quiet") for probe in probes)
    assert (own.returncode, own.stdout) == (DIFFERENT, built.stdout)


def test_a_driver_replays(runs, compiler):
    probe = compiler.program("languages/probe.F90")
    runs.record([probe, "solver"])
    result = runs.replay([probe, "driver"])
    assert (result.status, "2 rows of 3, f32" in result.text) == (SAME, True)


def test_constant_data_is_no_input(compiler):
    source = compiler.folder / "constant.f90"
    for role, compiles in (("check", True), ("input", False), ("output", False)):
        source.write_text(
            f'subroutine f(a)\nuse assay\nreal, intent(in) :: a(2)\ncall assay_{role}("a", a)\nend'
        )
        assert (
            launch(compiler.command, "-fsyntax-only", source, cwd=compiler.folder).returncode == 0
        ) == compiles


def test_gfortran_takes_an_array_of_assumed_type(runs, tmp_path):
    runs.record([Compiler("gfortran", tmp_path).program("compilers/assumed_type.f90")])
    with h5py.File(runs.golden) as file:
        assert (file["reals"][()].tolist(), file["count"][()]) == ([1.5, 2.5], 3)
