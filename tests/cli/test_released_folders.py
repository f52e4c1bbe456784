"""Release 0.4 kept text, VTK and Zarr files as bytes. Its fingerprint of such a folder is never rewritten."""

import json
from pathlib import Path

import pytest
from support import DIFFERENT, SAME

FINGERPRINT = Path(__file__).with_name("version_1_folder.fp")
ZARR = {"zarr_format": 2, "shape": [2], "chunks": [2], "dtype": "|u1", "order": "C"}
FILES = {
    "history.csv": "step,drag\n1,0.51\n2,0.49\n",
    "run.log": "the residual is 1.5e-9\n",
    "mesh.vtk": "# vtk DataFile Version 3.0\nx\nASCII\nDATASET POLYDATA\nPOINTS 1 float\n0 0.5 0\n",
    "x.zarr/.zarray": json.dumps(ZARR | dict.fromkeys(["compressor", "filters", "fill_value"])),
    "x.zarr/0": "15",
}


def write(folder, files):
    (folder / "x.zarr").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def test_the_folder_is_still_the_same(diff, tmp_path):
    result = diff(FINGERPRINT, write(tmp_path / "run", FILES))
    assert (result.status, set(result.verdicts)) == (SAME, set(FILES))


@pytest.mark.parametrize("name", ["history.csv", "run.log", "mesh.vtk", "x.zarr/0"])
def test_a_change_in_each_file_is_seen(diff, tmp_path, name):
    result = diff(FINGERPRINT, write(tmp_path / "run", FILES | {name: FILES[name].replace("5", "6")}))
    assert (result.status, result.verdicts[name]) == (DIFFERENT, "different")
