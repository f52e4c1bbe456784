"""Writes a dict of arrays in each format that names them."""

import importlib.util
import json
import struct

import numpy as np
import pytest
from folder_writers import zarr2, zarr3
from support import h5, run

VERSION = run("--version").stdout
needs_classic = pytest.mark.skipif("classic netCDF: none" in VERSION, reason="this build has no libnetcdf")
needs_adios = pytest.mark.skipif(
    "ADIOS: none" in VERSION or not importlib.util.find_spec("adios2"),
    reason="this build has no ADIOS2, or Python has no adios2 to write with",
)
CLASSIC = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]
ENGINES = ["BP3", "BP4", "BP5"]


def npz(path, arrays, save=np.savez):
    with open(path, "wb") as file:
        save(file, **arrays)
    return path


def tensors(path, header, data=b""):
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path


def safetensors(path, arrays):
    header, data = {}, b""
    for name, values in arrays.items():
        dtype = f"{values.dtype.kind.upper()}{8 * values.itemsize}"
        offsets = [len(data), len(data) + values.nbytes]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": offsets}
        data += values.tobytes()
    return tensors(path, header, data)


def netcdf(path, content, kind="NETCDF4", **options):
    """`content` is a function of the open file, or arrays; the first axis of "x" is then unlimited."""
    import netCDF4

    with netCDF4.Dataset(path, "w", format=kind) as file:
        if callable(content):
            content(file)
            return path
        for name, values in content.items():
            axes = [f"{name}_{axis}" for axis in range(values.ndim)]
            for axis, length in zip(axes, values.shape, strict=True):
                file.createDimension(axis, None if axis == "x_0" else length)
            file.createVariable(name, values.dtype, axes, **options)[:] = values
    return path


def labelled(path, kind="NETCDF4", attrs=None, **variables):
    """A netCDF file. Each variable is its dimensions and values, and then any attributes and options."""

    def write(file):
        file.setncatts(attrs or {})
        for name, (dimensions, values, *rest) in variables.items():
            values, (attributes, options) = np.asarray(values), [*rest, {}, {}][:2]
            for dimension, length in zip(dimensions.split(), values.shape, strict=True):
                if dimension not in file.dimensions:
                    file.createDimension(dimension, length)
            is_text = values.dtype.kind == "U"
            variable = file.createVariable(
                name, str if is_text else values.dtype, dimensions.split(), **options
            )
            variable.set_auto_maskandscale(False)
            variable.setncatts(attributes)
            variable[:] = values.astype(object) if is_text else values

    path.parent.mkdir(parents=True, exist_ok=True)
    return netcdf(path, write, kind)


class Step:
    """One step of an ADIOS file that is being written."""

    def __init__(self, io, engine):
        self.io, self.engine = io, engine

    def put(self, name, values, shape=None, start=None):
        """A whole global array or value; a block at `start`; or a local block, if `shape` is empty."""
        import adios2.bindings as adios

        values = np.array(values, order="C")
        shape = list(values.shape if shape is None else shape)
        start, count = list(start or [0] * len(shape)), list(values.shape)
        variable = self.io.InquireVariable(name) or self.io.DefineVariable(name, values, shape, start, count)
        if shape:
            variable.SetShape(shape)
        if count:
            variable.SetSelection([start, count])
        self.engine.Put(variable, values, adios.Mode.Sync)


def bp(path, steps, engine="BP5", mode="Write"):
    """Each step is a function of a `Step`, or arrays, which are written in up to two blocks."""
    import adios2.bindings as adios

    library = adios.ADIOS()
    io = library.DeclareIO("out")
    io.SetEngine(engine)
    path = path.with_suffix(".bp")
    writer = io.Open(str(path), getattr(adios.Mode, mode))
    for content in steps:
        writer.BeginStep()
        step = Step(io, writer)
        if callable(content):
            content(step)
        for name, values in ({} if callable(content) else content).items():
            half = values.shape[-1] // 2 if values.ndim else 0
            if half:
                step.put(name, values[..., half:], values.shape, [0] * (values.ndim - 1) + [half])
            step.put(name, values[..., :half] if half else values, values.shape)
        writer.EndStep()
    writer.Close()
    return path


def fortran(path, records, marker="<i"):
    with open(path, "wb") as file:
        for record in records:
            data = record if isinstance(record, bytes) else record.tobytes()
            file.write(struct.pack(marker, len(data)) + data + struct.pack(marker, len(data)))
    return path


FORMATS = [
    pytest.param(h5, id="hdf5"),
    pytest.param(npz, id="npz"),
    pytest.param(lambda path, arrays: npz(path, arrays, np.savez_compressed), id="npz-deflated"),
    pytest.param(safetensors, id="safetensors"),
    pytest.param(zarr2, id="zarr2"),
    pytest.param(zarr3, id="zarr3"),
    pytest.param(lambda path, arrays: zarr3(path, arrays, index_location="end"), id="zarr3-sharded"),
    pytest.param(lambda path, arrays: netcdf(path, arrays, zlib=True), id="netcdf4"),
    *(
        pytest.param(lambda p, a, kind=kind: netcdf(p, a, kind), id=kind, marks=needs_classic)
        for kind in CLASSIC
    ),
    *(pytest.param(lambda p, a, name=name: bp(p, [a], name), id=name, marks=needs_adios) for name in ENGINES),
]
