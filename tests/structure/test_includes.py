"""The folders of src depend on each other only as the table in docs/architecture.md says."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SRC = ROOT / "src"
FOLDERS = {path.name for path in SRC.iterdir() if path.is_dir()}
# Parallel HDF5 takes its hints as MPI does, and this header links nothing.
EXCEPTIONS = {("formats/hdf5/plain_transfer.cpp", "mpi/info.hpp")}


def rows():
    """Each folder, the folders above it, and those that it may use."""
    table = (ROOT / "docs/architecture.md").read_text()
    above = set()
    for folder, uses in re.findall(r"^\| `src/(\w+)` \|.*\|([^|]*)\|$", table, re.MULTILINE):
        yield folder, above, above if "all of the above" in uses else set(re.findall(r"\w+", uses))
        above = above | {folder}


def includes(folder):
    for path in folder.rglob("*"):
        if path.suffix in (".c", ".cpp", ".cu", ".h", ".hpp"):
            for header in re.findall(r"^\s*#\s*include\s*(\S+)", path.read_text(), re.MULTILINE):
                yield str(path.relative_to(folder)), header


def test_the_table_has_every_folder_below_those_that_it_uses():
    assert {folder for folder, _, _ in rows()} == FOLDERS
    assert {folder: uses - above for folder, above, uses in rows() if uses - above} == {}


def test_a_folder_includes_only_what_it_may_use():
    allowed = {folder: uses | {folder} for folder, _, uses in rows()}
    crossings = {
        (path, header[1:-1])
        for path, header in includes(SRC)
        if header[1:].split("/")[0] in (FOLDERS | {".."}) - allowed[path.split("/")[0]]
    }
    assert crossings == EXCEPTIONS


def test_only_the_hdf5_folder_includes_libhdf5():
    paths = {path for path, header in includes(SRC) if re.match(r"<(hdf5|H5)", header)}
    assert {str(Path(path).parent) for path in paths} == {"formats/hdf5"}


def test_public_headers_include_nothing_private_and_no_other_library():
    foreign = {
        (path, header)
        for path, header in includes(ROOT / "include/assay")
        if not re.fullmatch(r"<(assay/.*|\w+|std\w+\.h)>", header)
    }
    assert foreign == {("gtest.hpp", "<gtest/gtest.h>"), ("mpi.h", "<mpi.h>"), ("mpi.hpp", "<mpi.h>")}
