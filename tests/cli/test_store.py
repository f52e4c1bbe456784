"""Other programs read what the store writes."""

import shutil
import subprocess

import h5py
import numpy as np
import pytest
from support import MPIEXEC, launch, program

# h5py widens bfloat16.
TYPES = [
    "?",
    "i1",
    "i2",
    "i4",
    "i8",
    "u1",
    "u2",
    "u4",
    "u8",
    "f2",
    "f4",
    "f4",
    "f8",
    "g",
    "c8",
    "c16",
    "G",
]


@pytest.fixture(scope="module", params=[1, 3] if MPIEXEC else [1])
def written(request, tmp_path_factory):
    path, ranks = tmp_path_factory.mktemp("store") / "c.h5", request.param
    done = launch(program("store_c_test"), path, *["mpi"] * (ranks > 1), ranks=ranks if ranks > 1 else None)
    assert (done.returncode, done.stderr) == (0, "")
    return path, ranks


def test_h5py_reads_every_type_and_attribute(written):
    path, ranks = written
    with h5py.File(path) as file:
        assert file["fields/x"][()].tolist() == [[10 * rank, 10 * rank + 1.5] for rank in range(ranks)]
        assert file.attrs["title"] == b"from C"
        assert file["fields"].attrs["description"] == b"all of them"
        assert file["fields/x"].attrs["shape"].tolist() == [ranks, 2]
        for dataset, name in zip(file["types"].values(), TYPES, strict=True):
            assert dataset.dtype == np.dtype(name)
            assert dataset[()].tolist() == [[0, 1, 1], [0, 0, 1 + 2j if dataset.dtype.kind == "c" else 1]]
        assert (file["types/b"].chunks, file["types/b"].compression) == ((2, 2), "gzip")


@pytest.mark.skipif(not shutil.which("h5totxt"), reason="h5utils is not installed")
def test_h5totxt_reads_plain_and_compressed_datasets(written):
    path, ranks = written
    text = subprocess.check_output(["h5totxt", f"{path}:fields/x", f"{path}:types/l"], text=True)
    assert text.split() == [*(f"{10 * rank},{10 * rank + 1.5}" for rank in range(ranks)), "0,1,1", "0,0,1"]
