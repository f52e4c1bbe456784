"""What inputs and outputs refuse to compile with, and what they compile to."""

import os
import platform
import re
from pathlib import Path

import pytest
from support import SANITIZED, launch, program

ROOT = Path(__file__).parents[2]
MODULE = ROOT / "bindings/fortran/assay.F90"
pytestmark = pytest.mark.skipif(SANITIZED, reason="it does not use this build")
needs_fortran = pytest.mark.skipif(not program("fortran_probe").exists(), reason="this build has no Fortran")


def compiled(folder, compiler, *arguments):
    return launch(os.environ[compiler], "-I", ROOT / "include", *arguments, cwd=folder)


def refused(folder, compiler, name, head, statements, tail, *flags):
    """Compiles a statement on each line. Returns the statements that errors name, and the errors."""
    (folder / name).write_text("\n".join([head, *statements, tail, ""]))
    errors = compiled(folder, compiler, "-fsyntax-only", *flags, name).stderr
    numbered = enumerate(statements, head.count("\n") + 2)
    return [statement for line, statement in numbered if f"{name}:{line}:" in errors], errors


def test_constant_or_temporary_data_is_no_input_in_cpp(tmp_path):
    head = """#include <assay/assay.hpp>
        #include <assay/paged.hpp>
        #include <span>
        void f(double* p, const double* cp, const float* cf, const short* cs, const char* cc,
               int n, const int cn, std::vector<int>& v, const std::vector<int>& cv, const int (&ca)[2],
               assay::PagedArray<int>& paged, const assay::PagedArray<int>& cpaged,
               assay::ClBuffer<const float> cb, assay::Layout cells) {"""
    # A compiler names only the first use of each type, so these all differ.
    wrong = [
        'assay::input("x", cp, {2});',
        'assay::output("x", cf, cells);',
        'assay::output("x", cs, v);',
        'assay::input("x", cc, assay::ElementType::I8, cells);',
        'assay::input("x", cn);',
        'assay::input("x", n + 1);',
        'assay::output("x", cv);',
        'assay::output("x", std::vector<int>(2));',
        'assay::input("x", ca);',
        'assay::input("x", std::span(cv));',
        'assay::input("x", assay::View(p, {2}));',
        'assay::input("x", assay::WritableView(cp, {2}));',
        'assay::input("x", cpaged);',
        'assay::input("x", cb, {2});',
    ]
    right = [
        'assay::input("x", p + 1, {2});',
        'assay::input("x", n);',
        'assay::output("x", v, cells);',
        'assay::output("x", std::span(v));',
        'assay::output("x", paged);',
        'assay::check("x", cp, {2});',
    ]
    named, errors = refused(tmp_path, "CXX", "main.cpp", head, right + wrong, "}", "-std=c++20")
    assert named == wrong
    assert "Assay may overwrite an input or an output" in errors


@pytest.mark.parametrize("flags", [[], ["-DASSAY_DISABLE"]], ids=["on", "disabled"])
@pytest.mark.parametrize(("compiler", "name"), [("CC", "main.c"), ("CXX", "main.cpp")])
def test_constant_data_is_no_input_for_the_c_macros(tmp_path, compiler, name, flags):
    head = "#include <assay/assay.h>\nvoid f(double* p, const double* cp, const assay_layout* cells) {"
    calls = ['("x", {}, 2);', '_SCALAR("x", {});', '_BLOCK("x", {}, cells);', '_WITH(NULL, "x", {}, 2);']
    forms = [macro + call for macro in ("ASSAY_INPUT", "ASSAY_OUTPUT") for call in calls]
    right, wrong = ([form.format(pointer) for form in forms] for pointer in ("p", "cp"))
    named, errors = refused(tmp_path, compiler, name, head, right + wrong, "}", "-w", *flags)
    assert named == wrong
    assert "Assay may overwrite an input or an output" in errors


@needs_fortran
@pytest.mark.parametrize("flags", [[], ["-DASSAY_DISABLE"]], ids=["on", "disabled"])
def test_constant_data_is_no_input_in_fortran(tmp_path, flags):
    head = """subroutine f(a, given)
        use assay
        real :: a(2)
        real, intent(in) :: given(2)
        real, parameter :: pi = 3.14"""
    right = ['call assay_input("x", a)', 'call assay_output("x", a(1))', 'call assay_check("x", given)']
    wrong = [
        f'call assay_{role}("x", {data})' for role in ("input", "output") for data in ("given", "pi", "2*a")
    ]
    assert refused(tmp_path, "FC", "main.f90", head, right + wrong, "end", *flags, MODULE)[0] == wrong


@pytest.mark.parametrize(
    ("compiler", "sources"),
    [
        ("CXX", ["probe.cpp", "-std=c++20", "-c"]),
        ("CC", ["probe.c"]),
        pytest.param("FC", [MODULE, "probe.F90"], marks=needs_fortran),
    ],
    ids=["c++", "c", "fortran"],
)
def test_assay_disable_leaves_nothing_of_scopes_to_link(tmp_path, compiler, sources):
    arguments = [
        ROOT / "tests/languages" / word if str(word).startswith("probe") else word for word in sources
    ]
    done = compiled(tmp_path, compiler, "-DASSAY_DISABLE", *arguments, "-o", "output")
    assert done.returncode == 0, done.stderr
    needed = re.findall(r"U (assay[^(\n]*)", launch("nm", "-uC", tmp_path / "output").stdout)
    # Paged arrays and views are containers, which a program may use without checks.
    assert [
        name for name in needed if not re.match("assay::(detail::Pages|detail::thread_key|View)", name)
    ] == []


CPP_CALLS = [
    'assay::input("x", p, {n, 3})',
    'assay::output("x", p, cells)',
    'assay::output("x", p, cells, limits)',
    'assay::input("x", v)',
    'assay::input("x", n)',
    'static const char* name = "x"; new (p) assay::Scope(name)',
    "scope->~Scope()",
]
C_CALLS = [
    'ASSAY_INPUT("x", p, n, 3)',
    'ASSAY_OUTPUT_SCALAR("x", p)',
    'ASSAY_OUTPUT_BLOCK("x", p, &(assay_layout){sizeof(assay_layout), 1, .extent = {n}, .halo = 1})',
    'ASSAY_SCOPE_BEGIN("x")',
    "assay_scope_end()",
]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it reads x86-64 assembly")
@pytest.mark.parametrize(
    ("compiler", "name", "head", "parameters", "calls"),
    [
        (
            "CXX",
            "main.cpp",
            '#include <assay/scope.hpp>\n#define FUNCTION extern "C" void',
            "assay::Layout& cells, assay::Limits& limits, std::vector<int>& v, assay::Scope* scope",
            CPP_CALLS,
        ),
        ("CC", "main.c", "#include <assay/assay.h>\n#define FUNCTION void", "int unused", C_CALLS),
    ],
    ids=["c++", "c"],
)
def test_a_call_costs_one_branch_when_assay_is_off(tmp_path, compiler, name, head, parameters, calls):
    functions = [
        f"FUNCTION f{i}(double* p, int n, {parameters}) {{ {call}; }}" for i, call in enumerate(calls)
    ]
    (tmp_path / name).write_text("\n".join([head, *functions]))
    done = compiled(tmp_path, compiler, "-O2", "-fno-stack-protector", "-S", "-o", "-", name)
    assert done.returncode == 0, done.stderr
    for i, call in enumerate(calls):
        # Being off is the expected case, so its path is the one that falls through to the first return.
        path = re.search(rf"^f{i}:.*?^\tretq?\b", done.stdout, re.MULTILINE | re.DOTALL)[0]
        instructions = re.findall(r"^\t([a-z]\w*)", path, re.MULTILINE)
        assert [word for word in instructions if word.startswith(("j", "call"))] == ["jne"], (call, path)
        assert len(instructions) <= 16, (call, path)


@pytest.mark.parametrize(
    ("compiler", "suffix", "flags"),
    [
        ("CC", "c", ["-std=c11", "-Wall", "-Werror"]),
        ("CXX", "cpp", ["-std=c++17", "-Wall", "-Werror"]),
        pytest.param("FC", "f90", [MODULE], marks=needs_fortran),
    ],
)
def test_released_source_compiles(tmp_path, compiler, suffix, flags):
    sources = sorted((ROOT / "tests/released").glob(f"*.{suffix}"))
    done = compiled(tmp_path, compiler, "-fsyntax-only", *flags, *sources)
    assert (done.returncode, bool(sources)) == (0, True), done.stderr
