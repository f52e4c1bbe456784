"""Compares a build's C and Fortran ABI with the one in recorded_abi, using libabigail.

As a program, `abi.py BUILD` records the build's ABI there. It refuses one that would break built programs.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

RECORDED = Path(__file__).with_name("recorded_abi")
MODULE = Path(__file__).parents[2] / "bindings/fortran/assay.F90"
PROCEDURES = RECORDED / "fortran_procedures.txt"
LIBRARIES = ["assay", "assay_mpi", "assay_fortran", "assay_fortran_mpi"]
SUPPRESSIONS = ["--suppressions", RECORDED / "suppressions.ini"]


def described(library):
    """The root of abidw's description, without C++ symbols or anything that depends on the machine."""
    omitted = "architecture corpus-path comp-dir-path show-locs elf-needed parameter-names"
    flags = [f"--no-{what}" for what in omitted.split()]
    flags += [
        "--short-locs",
        "--drop-undefined-syms",
        "--exported-interfaces-only",
        "--type-id-style",
        "hash",
    ]
    root = ElementTree.fromstring(subprocess.check_output(["abidw", *flags, *SUPPRESSIONS, library]))
    for symbols in root:
        symbols[:] = [symbol for symbol in symbols if not symbol.get("name", "").startswith("_Z")]
    # abidiff reads only one of two units that have the same name, as CMake's unity sources do.
    for number, unit in enumerate(root.iter("abi-instr")):
        unit.set("path", f"{number}-{unit.get('path')}")
    return root


def recorded(name):
    return ElementTree.parse(RECORDED / f"{name}.xml").getroot()


def _growable_structs(root):
    """A struct that begins with its own size may gain members at its end."""
    structs = root.iter("class-decl")
    return [struct for struct in structs if struct.find("data-member[1]/var-decl[@name='size']") is not None]


def breaks(old, new):
    """What abidiff finds in `new` that would break a program built against `old`. Empty if nothing would."""
    # abidiff's own rule for new last members would hide any other change to the same struct.
    old_bits = {struct.get("name"): int(struct.get("size-in-bits")) for struct in _growable_structs(old)}
    new = ElementTree.fromstring(ElementTree.tostring(new))
    for struct in _growable_structs(new):
        bits = min(int(struct.get("size-in-bits")), old_bits.get(struct.get("name"), sys.maxsize))
        struct.set("size-in-bits", str(bits))
        struct[:] = [member for member in struct if int(member.get("layout-offset-in-bits", 0)) < bits]
    with tempfile.TemporaryDirectory() as folder:
        for name, root in (("old.xml", old), ("new.xml", new)):
            write(root, Path(folder, name))
        command = [
            "abidiff",
            "--no-default-suppression",
            "--no-added-syms",
            *SUPPRESSIONS,
            "old.xml",
            "new.xml",
        ]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return f"abidiff exits {done.returncode}:\n{done.stdout}{done.stderr}" if done.returncode else ""


def write(root, path):
    path.write_text(ElementTree.tostring(root, encoding="unicode") + "\n")


def fortran_procedures(library):
    """The signatures of the module's exported procedures, which libabigail cannot read."""
    exported = {symbol.get("name").split("_MOD_")[-1] for symbol in described(library).iter("elf-symbol")}
    with tempfile.TemporaryDirectory() as folder:
        command = [os.environ.get("FC", "gfortran"), "-c", "-fdump-tree-original=stdout", MODULE]
        dump = subprocess.check_output(command, cwd=folder, text=True)
    heads = re.finditer(r"^[a-z].*? ([a-z]\w*) \(.*\)$", dump, re.MULTILINE)
    return sorted(head[0] for head in heads if head[1] in exported)


def record(build):
    descriptions = {name: described(build / f"lib{name}.so") for name in LIBRARIES}
    procedures = fortran_procedures(build / "libassay_fortran.so")
    if PROCEDURES.exists() and recorded("assay").get("soname") == descriptions["assay"].get("soname"):
        faults = [breaks(recorded(name), root) for name, root in descriptions.items()]
        faults += [
            f"changed: {line}\n" for line in PROCEDURES.read_text().splitlines() if line not in procedures
        ]
        if any(faults):
            sys.exit("".join(faults) + "This breaks built programs. Undo it, or raise assay_abi_version.")
    for name, root in descriptions.items():
        write(root, RECORDED / f"{name}.xml")
    PROCEDURES.write_text("\n".join(procedures) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
