"""Writes the benchmark's files, slab by slab, from a fixed seed."""

import os
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import numpy.typing as npt

SIDE = 512
SLAB = 16
Shape = tuple[int, ...]


def slab(first: int, noise: float) -> npt.NDArray[np.float64]:
    """Waves with a little roughness, so that gzip about halves them, times 1 + noise."""
    random = np.random.default_rng(first)
    shape = (SLAB, SIDE, SIDE)
    axis = np.arange(SIDE) / 80
    depth = (first + np.arange(SLAB)) / 80
    waves = np.einsum("z,y,x->zyx", np.cos(depth), np.sin(axis), np.cos(2 * axis))
    values: npt.NDArray[np.float64] = 2 + waves + random.normal(0, 1e-3, shape)
    return values * random.normal(1, noise, shape) if noise else values


def write_field(path: Path, depth: int, dtype: str, noise: float = 0, chunks: Shape | None = None) -> None:
    storage = {"chunks": chunks, "compression": "gzip", "shuffle": True} if chunks else {}
    with h5py.File(path, "w", rdcc_nbytes=1 << 30, rdcc_nslots=10007) as file:
        field = file.create_dataset("field", (depth, SIDE, SIDE), dtype, **storage)
        for first in range(0, depth, SLAB):
            field[first : first + SLAB] = slab(first, noise)[: depth - first]


def write_netcdf(path: Path, kind: str, depth: int, dtype: str, noise: float, masked: bool = False) -> None:
    """With a mask, about a third of the cells are fill, as land is in an ocean model."""
    with netCDF4.Dataset(path, "w", format=kind) as file:
        for name, length in (("time", None), ("y", SIDE), ("x", SIDE)):
            file.createDimension(name, length)
        file.createVariable("time", "f8", "time").units = "days since 2000-01-01"
        field = file.createVariable(
            "field", dtype, ("time", "y", "x"), zlib=kind == "NETCDF4", fill_value=1e20
        )
        land = slab(0, 0)[0] > 2.2 if masked else False
        for first in range(0, depth, SLAB):
            field[first : first + SLAB] = np.where(land, 1e20, slab(first, noise))
        file["time"][:] = np.arange(depth)


def write_many(path: Path, factor: float) -> None:
    random = np.random.default_rng(0)
    with h5py.File(path, "w") as file:
        for number in range(10_000):
            name = f"step_{number // 100}/probe_{number % 100}"
            file.create_dataset(name, data=random.uniform(1, 2, 256) * factor).attrs["units"] = "K"


def ensure(folder: Path) -> None:
    """Writes 8.5 GB, unless an earlier call finished doing so."""
    marker = folder / "finished-with-tiny"
    if marker.exists():
        return
    print(f"writing the workloads to {folder}", flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    for name, depth in {"plain": 510, "tenth": 51}.items():
        write_field(folder / f"{name}.h5", depth, "f8")
        write_field(folder / f"{name}_noise.h5", depth, "f8", 1e-13)
    for name in ("tiny", "tiny_copy"):
        with h5py.File(folder / f"{name}.h5", "w") as file:
            file["field"] = np.arange(10.0)
    write_field(folder / "singles.h5", 1024, "f4")
    for name, noise in {"gzip": 0, "gzip_copy": 0, "gzip_noise": 1e-7}.items():
        write_field(folder / f"{name}.h5", 256, "f4", noise, (16, 128, 128))
    write_field(folder / "gzip_pencils.h5", 256, "f4", 1e-7, (256, 32, 32))
    write_many(folder / "many.h5", 1)
    write_many(folder / "many_noise.h5", 1 + 1e-13)
    for suffix, noise in {"": 0, "_noise": 1}.items():
        write_netcdf(folder / f"classic{suffix}.nc", "NETCDF3_64BIT_OFFSET", 512, "f8", noise * 1e-13)
        write_netcdf(
            folder / f"masked{suffix}.nc", "NETCDF3_64BIT_OFFSET", 1024, "f4", noise * 1e-7, masked=True
        )
        write_netcdf(folder / f"deflated{suffix}.nc", "NETCDF4", 256, "f4", noise * 1e-7)
    os.sync()
    marker.touch()
