"""Checks of std::mdspan, Kokkos::View and Eigen's dense types, with the real libraries."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, program
from toolchains import LLVM_LIBRARIES, ROOT, build_against_assay, needs_plain_build, tool

pytestmark = needs_plain_build

MDSPAN = ROOT / "tests/compilers/mdspan_probe.cpp"
CELLS = 10.0 * np.arange(4)[:, None] + np.arange(5)
WANTED = {
    "whole": CELLS,
    "shaped": CELLS,
    "inputs/inner": CELLS[1:-1, 1:-1],
    "column": CELLS[:, 3],
    "ghosts": CELLS[1:-1, 1:-1],
}
ORDERS = ["by_rows", "by_columns", "other"]


def built(library):
    path = program(f"compilers/{library}_probe")
    return path if path.exists() else pytest.skip(f"{library} is not installed")


@pytest.fixture(params=["eigen", "kokkos", "std::mdspan", "cuda::std::mdspan"])
def probe(request, tmp_path):
    if request.param == "std::mdspan":
        return build_against_assay(
            tmp_path, "clang++-19", MDSPAN, "-std=c++23", "-stdlib=libc++", *LLVM_LIBRARIES
        )
    if request.param == "cuda::std::mdspan":
        headers = Path(tool("nvcc")).resolve().parents[1] / "include"
        flags = ["-std=c++20", "-DFROM_CUDA", f"-I{headers}", f"-I{headers}/cccl"]
        return build_against_assay(tmp_path, "g++", MDSPAN, *flags)
    return built(request.param)


def test_an_array_is_read_and_written_by_its_indices_in_any_order_of_memory(runs, probe):
    runs.record([probe])
    with h5py.File(runs.golden) as file:
        for order in ORDERS:
            assert {name: file[order][name][()].tolist() for name in WANTED} == {
                name: values.tolist() for name, values in WANTED.items()
            }
    assert runs.verify([probe], "--bits").status == SAME
    result = runs.verify([probe, 0.5], "--resync")
    assert result.status == DIFFERENT
    assert [entry["mismatches"] for entry in result.report["arrays"]] == [1] * 15
    assert "whole at [2,3]" in result.text
    assert "23 " * 9 in result.text


def test_a_shape_that_a_strided_array_does_not_have_is_refused(runs):
    done = runs.assay("record", [built("eigen"), 0, "misfit"])
    assert done.returncode == ERROR
    assert "it has the shape [2,5] and is not contiguous" in done.stderr
