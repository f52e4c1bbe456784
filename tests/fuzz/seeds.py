"""Writes a folder of valid inputs for each fuzz target, below the folder given."""

import json
import struct
import sys
import tempfile
from pathlib import Path

import h5py
import netCDF4
import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "cli"))

import folder_writers
import vtk_writers

ARRAYS = [
    np.arange(6.0).reshape(2, 3).T,
    np.array(["é", "ab"]),
    np.zeros(2, [("a", ">i2", (2,)), ("b", [("c", "M8[s]")])]),
]


def seed(target, name):
    folder = Path(sys.argv[1]) / target
    folder.mkdir(parents=True, exist_ok=True)
    return folder / str(name)


for number, array in enumerate(ARRAYS):
    np.save(seed("npy", number), array)
np.savez(seed("npz", "stored"), *ARRAYS)
np.savez_compressed(seed("npz", "deflated"), *ARRAYS)

header = json.dumps(
    {
        "__metadata__": {"k": "v"},
        "a": {"dtype": "F8_E4M3", "shape": [2, 2], "data_offsets": [0, 4]},
        "a/b": {"dtype": "F32", "shape": [], "data_offsets": [4, 8]},
    }
).encode()
seed("safetensors", 0).write_bytes(struct.pack("<Q", len(header)) + header + bytes(8))

for number, marker in enumerate(("<i", ">i", "<q", ">q")):
    records = (struct.pack(marker, size) + b"x" * size + struct.pack(marker, size) for size in (4, 4, 0, 10))
    seed("fortran", number).write_bytes(b"".join(records))
seed("fortran", "parts").write_bytes(struct.pack("<6i", -4, 1, 4, 4, 2, -4))

for kind in ("NETCDF3_CLASSIC", "NETCDF3_64BIT_DATA"):
    with netCDF4.Dataset(seed("netcdf", kind), "w", format=kind) as file:
        file.createDimension("time", None)
        file.createVariable("x", "i2", "time", fill_value=3)[:] = [1, 2]

for version in ("earliest", "latest"):
    for name, options in (("plain", {}), ("chunks", {"chunks": (1, 2)})):
        path = seed("hdf5", f"{version}-{name}")
        with h5py.File(path, "w", libver=version) as file:
            file.create_dataset("x", data=ARRAYS[0], **options).attrs["unit"] = 1
            address = h5py.h5o.get_info(file["x"].id).addr
        path.write_bytes(struct.pack("<H", address) + path.read_bytes()[2:])

with h5py.File("memory", "w", driver="core", backing_store=False) as file:
    packed = file.create_dataset("x", data=np.arange(300) // 7, dtype="u1", chunks=300, compression="lzf")
    seed("lzf", 0).write_bytes(packed.id.read_direct_chunk((0,))[1])

stored = (Path(__file__).parents[1] / "cli/version_1.fp").read_text()
seed("fingerprint", "whole").write_text(stored)
short = [line for line in stored.splitlines()[:-1] if len(line) < 300]
short.append(next(line for line in short if " dt " in line).replace("attribute /empty dt", "array /x"))
seed("fingerprint", "short").write_text(
    "\n".join([*short, short[-1].replace("/x", "/y"), f"end {len(short) + 2} 0"])
)

RULES = {
    "limits": """
        [default]
        rtol = 1e-12
        ignore_attr = ["history", "/fields/**"]
        [[rule]]
        match = ["/step_*/fields/r?o", "fields/"]
        ulp = 4
        forbid_nan = true
        [profile.gpu.default]
        scaled = 1e-9
        [[profile.gpu.rule]]
        match = "rho"
        ignore = true
        """,
    "reading": """
        [[rule]]
        match = "rho"
        rename = "density"
        candidate = { transpose = [1, 0], crop = [[1, 2], 0], type = "f32", shape = [2, 3] }
        byte_order = "big"
        key = "ids"
        flip = [0]
        [[rule]]
        match = "r*[a-z]"
        rename = "d*[a-z]"
        outliers = "1%"
        ignore_lines = ["^a.*b"]
        attrs = "units"
        overlap = true
        [[rule]]
        match = "fields"
        up_to = "phase"
        fit = "group"
        pair = [".r", ".i"]
        """,
}
for name, text in RULES.items():
    seed("rules", name).write_text(text)

GLOBS = (r"/step_*/**/r[!x]o", r"advect/inputs/", r"run/*.h5:/step_1", r"caf\xe9\*", "rho")
for number, glob in enumerate(GLOBS):
    seed("glob", number).write_text(f"{glob}\nArun\nCa.h5\nEstep_1\nMadvect#2\nEinputs\nErho#ghosts\nDlow\n")

TEXTS = {
    "log": "at 10:05:01.5 1/2/26, version 1.2\r\ne...1.0-100-2.5D+03 *** -Inf 1e4000 1.5s 1,05 8123e45\n",
    "commas": '\ufeffA,,\n"id",x/y,,\n1,"a ""b""\nc"\n,,\n99999999999999999999,1.00000000000000000001\n3\n',
    "semicolons": "sep=;\na;b;b\n1;0,5;NA\n2;1.234;\n# end\n",
    "spaces": "# Time (s)  e\n[s] [J]\n0.0-1.5\n1 ****\n2\t3\n",
    "times": "days since -0001-02-03T04:05:06.7 +01:30\nM8[10ms]\nm8[Y]\n",
}
for name, text in TEXTS.items():
    seed("text", name).write_bytes(text.encode())

MESH = vtk_writers.block(1)
for form in ("ascii", "binary", "raw", "base64"):
    vtk_writers.vtu(seed("vtk", form), MESH, form=form)
for compressor in vtk_writers.COMPRESSORS:
    vtk_writers.vtu(seed("vtk", compressor), MESH, MESH, form="raw", compressor=compressor)
vtk_writers.vti(seed("vtk", "image"), np.ones((1, 2, 3)))
vtk_writers.legacy(seed("vtk", "4.2"), MESH)
vtk_writers.legacy(seed("vtk", "5.1"), MESH, "5.1", binary=True)
seed("vtk", "polydata").write_text(
    "# vtk DataFile Version 3.0\nt\nASCII\nDATASET POLYDATA\nPOINTS 3 float\n0 0 0 1 0 0 0 1 0\n"
    "LINES 1 3\n2 0 1\nPOLYGONS 1 4\n3 0 1 2\nCELL_DATA 2\nVECTORS v int\n1 2 3 4 5 6\n"
)

with tempfile.TemporaryDirectory() as scratch:
    values, folder = np.arange(4.0).reshape(2, 2) + 1, Path(scratch)
    attributes = {"units": "m", "range": [1, 2.5], "_ARRAY_DIMENSIONS": ["y", "x"]}
    folder_writers.zarr2_array(folder / "2", values, attrs=attributes)
    folder_writers.zarr3_array(folder / "3", values, attributes=attributes)
    folder_writers.zarr3_array(folder / "shards", values, index_location="end", fill_value="NaN")
    for name, *parts in (
        ("2", ".zarray", ".zattrs", "0.0"),
        ("3", "zarr.json", "zarr.json", "c/0/0"),
        ("shards", "zarr.json"),
    ):
        seed("zarr", name).write_bytes(b"\n".join((folder / name / part).read_bytes() for part in parts))
    folder_writers.plotfile(folder / "plt", [({"rho": values}, [(0, 0, 1, 0), (0, 1, 1, 1)])] * 2)
    for name in ("Header", "Level_0/Cell_H", "Level_0/Cell_D_00000"):
        seed("amrex", Path(name).name).write_bytes((folder / "plt" / name).read_bytes())
