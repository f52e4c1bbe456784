"""The shared libraries export the public interface, all of it and nothing else."""

import os
import re
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["ASSAY"]).parent


def exports(library):
    """Names without arguments, which may gain defaults. Each overload counts."""
    path = BUILD / f"lib{library}.so"
    if library != "assay" and not path.exists():
        pytest.skip(f"this build has no {path.name}")
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", "--demangle", path], text=True)
    # An absolute symbol is the name of a version.
    symbols = {line.split(maxsplit=2)[2] for line in listing.splitlines() if line.split()[1] != "A"}
    return sorted(re.split(r"[(\[@]", symbol)[0] for symbol in symbols)


def listed(library):
    lines = Path(__file__).with_name(f"{library}.exports").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@pytest.mark.parametrize("library", ["assay", "assay_mpi"])
def test_a_library_exports_what_is_listed(library):
    assert exports(library) == sorted(listed(library))


@pytest.mark.parametrize(
    ("library", "modules"),
    [("assay_fortran", {"__assay", "__assay_layouts"}), ("assay_fortran_mpi", {"__assay_mpi"})],
)
def test_a_fortran_library_exports_its_modules_alone(library, modules):
    assert {name.split("_MOD_")[0] for name in exports(library)} == modules
