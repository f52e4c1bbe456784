"""Writes the meshes and the Zarr stores that are raced."""

import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]
HEXAHEDRON = 12


def write_mesh(path: Path, points: NDArray[Any], cells: NDArray[Any], pressure: NDArray[Any]) -> None:
    """As a binary file of VTK's legacy format."""
    with path.open("wb") as file:
        file.write(b"# vtk DataFile Version 5.1\ncube\nBINARY\nDATASET UNSTRUCTURED_GRID")
        for header, values, dtype in (
            (f"POINTS {len(points)} double", points, ">f8"),
            (
                f"CELLS {len(cells) + 1} {cells.size}\nOFFSETS vtktypeint32",
                np.arange(len(cells) + 1) * 8,
                ">i4",
            ),
            ("CONNECTIVITY vtktypeint32", cells, ">i4"),
            (f"CELL_TYPES {len(cells)}", np.full(len(cells), HEXAHEDRON), ">i4"),
            (f"POINT_DATA {len(points)}\nSCALARS pressure double\nLOOKUP_TABLE default", pressure, ">f8"),
        ):
            file.write(f"\n{header}\n".encode() + values.astype(dtype).tobytes())


def ensure_meshes(folder: Path) -> None:
    """Cubes of a million hexahedra and of a tenth of that, each with a copy in a random numbering."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, layers in (("hexahedra", 100), ("tenth", 10)):
        if (folder / f"{name}_permuted.vtk").exists():
            continue
        rng = np.random.default_rng(0)
        ids = np.arange((layers + 1) * 101 * 101).reshape(-1, 101, 101)
        points = np.indices(ids.shape).reshape(3, -1).T / 100
        cells = np.stack(
            [ids[i : layers + i, j : 100 + j, k : 100 + k].ravel() for i, j, k in CORNERS], axis=1
        )
        pressure, order = rng.random(len(points)), rng.permutation(len(points))
        write_mesh(folder / f"{name}.vtk", points, cells, pressure)
        write_mesh(
            folder / f"{name}_permuted.vtk",
            points[order],
            np.argsort(order)[rng.permutation(cells)],
            pressure[order],
        )


def ensure_zarr(folder: Path) -> None:
    """Copies the chunks of the gzipped HDF5 workload, byte for byte."""
    for name in ("gzip", "gzip_noise"):
        store = folder / f"{name}.zarr"
        if (store / ".zarray").exists():
            continue
        store.mkdir(exist_ok=True)
        with h5py.File(folder / f"{name}.h5") as file:
            dataset = max(file.values(), key=lambda item: item.size)
            for number in range(dataset.id.get_num_chunks()):
                start = dataset.id.get_chunk_info(number).chunk_offset
                key = ".".join(str(first // side) for first, side in zip(start, dataset.chunks, strict=True))
                (store / key).write_bytes(dataset.id.read_direct_chunk(start)[1])
            metadata = {
                "zarr_format": 2,
                "shape": dataset.shape,
                "chunks": dataset.chunks,
                "dtype": dataset.dtype.str,
                "order": "C",
                "fill_value": 0,
                "compressor": {"id": "zlib"},
                "filters": [{"id": "shuffle", "elementsize": dataset.dtype.itemsize}],
            }
        (store / ".zarray").write_text(json.dumps(metadata))
