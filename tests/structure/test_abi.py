"""Built C and Fortran programs go on working, and built C++ programs are tied to their release."""

import copy
import os
import re
import subprocess
from pathlib import Path

import abi
import pytest

BUILD = Path(os.environ["ASSAY"]).parent
COMPILER = subprocess.run([os.environ["CXX"], "-v"], capture_output=True, text=True).stderr
pytestmark = [
    pytest.mark.skipif(bool(os.environ.get("ASSAY_SANITIZE")), reason="it does not use this build"),
    pytest.mark.skipif(
        not re.search(r"Target: x86_64.*gcc version 12\.", COMPILER, re.DOTALL),
        reason="the ABI was recorded with GCC 12 on x86-64",
    ),
]


def library(name):
    if not (BUILD / f"lib{name}.so").exists():
        pytest.skip(f"this build has no lib{name}.so")
    return BUILD / f"lib{name}.so"


@pytest.mark.parametrize("name", abi.LIBRARIES)
def test_a_library_keeps_the_recorded_abi(name):
    assert abi.breaks(abi.recorded(name), abi.described(library(name))) == ""


@pytest.mark.parametrize("name", ["assay", "assay_mpi"])
def test_the_types_of_every_entry_point_are_compared(name):
    root = abi.described(library(name))
    functions = {symbol.get("name") for symbol in root.iterfind("elf-function-symbols/elf-symbol")}
    assert functions == {declaration.get("name") for declaration in root.iter("function-decl")}


def test_the_fortran_module_keeps_its_procedures():
    wanted = set(abi.PROCEDURES.read_text().splitlines())
    assert wanted
    assert wanted <= set(abi.fortran_procedures(library("assay_fortran")))


@pytest.mark.parametrize("name", ["assay", "assay_mpi"])
def test_only_cpp_symbols_are_tied_to_the_release(name):
    release = re.search(r"\d+\.\d+", subprocess.check_output([BUILD / "assay", "--version"], text=True))[0]
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", library(name)], text=True)
    versions = set(re.findall(r" (_Z|assay_)\w*@@(\S+)", listing))
    assert versions == {("assay_", "ASSAY_1"), ("_Z", f"ASSAY_CXX_{release}")}


def find(root, tag, name):
    return root.find(f".//{tag}[@name='{name}']")


def append_member(root, name):
    struct = find(root, "class-decl", name)
    member = copy.deepcopy(struct[0])
    member.set("layout-offset-in-bits", struct.get("size-in-bits"))
    member[0].set("name", "later")
    struct.append(member)
    struct.set("size-in-bits", str(int(struct.get("size-in-bits")) + 64))


def retype_member(root):
    members = find(root, "class-decl", "assay_layout")
    find(members, "var-decl", "ghosts").set("type-id", find(root, "type-decl", "double").get("id"))


def drop_parameter(root):
    function = find(root, "function-decl", "assay_gfortran_input")
    function.remove(function.findall("parameter")[-1])


@pytest.mark.parametrize(
    ("change", "is_a_break"),
    [
        (lambda root: append_member(root, "assay_layout"), False),
        (lambda root: append_member(root, "assay_block"), True),
        (lambda root: (append_member(root, "assay_layout"), retype_member(root)), True),
        (lambda root: find(root, "enumerator", "ASSAY_F64").set("value", "99"), True),
        (lambda root: root.set("soname", "libassay.so.99"), True),
        (drop_parameter, True),
        (lambda root: append_member(root, "CheckArguments"), True),
    ],
    ids=[
        "a sized struct grows",
        "another grows",
        "a member changes too",
        "enum",
        "soname",
        "parameter",
        "Fortran's arguments",
    ],
)
def test_a_break_is_told_from_growth(change, is_a_break):
    changed = abi.recorded("assay")
    change(changed)
    assert ("change" in abi.breaks(abi.recorded("assay"), changed)) == is_a_break
