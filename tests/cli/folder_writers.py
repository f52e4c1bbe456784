"""Writers of Zarr stores and AMReX plotfiles that follow the formats' specifications."""

import gzip
import itertools
import json
import struct
import zlib

import numpy as np


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return struct.pack("<I", crc ^ 0xFFFFFFFF)


def chunks_of(values, chunk, fill):
    """Each chunk's indices and its values, padded at the array's ends. It is None if all are `fill`."""
    counts = [-(-length // side) for length, side in zip(values.shape, chunk, strict=True)]
    for index in itertools.product(*map(range, counts)):
        part = values[tuple(slice(i * side, (i + 1) * side) for i, side in zip(index, chunk, strict=True))]
        padded = np.full(chunk, fill, values.dtype)
        padded[tuple(map(slice, part.shape))] = part
        yield index, None if (padded == fill).all() else padded


def store(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def default_chunk(values):
    return [max(1, min(50, length - 1)) for length in values.shape]


def zarr2_array(path, values, fill=0, order="C", attrs=None, **metadata):
    chunk = default_chunk(values)
    own = {
        "zarr_format": 2,
        "shape": values.shape,
        "chunks": chunk,
        "dtype": values.dtype.str,
        "order": order,
        "fill_value": fill,
        "compressor": {"id": "zlib", "level": 1},
        "filters": None,
    }
    store(path / ".zarray", own | metadata)
    if attrs:
        store(path / ".zattrs", attrs)
    for index, part in chunks_of(values, chunk, fill):
        if part is not None:
            store(path / (".".join(map(str, index)) or "0"), zlib.compress(part.tobytes(order), 1))
    return path


def shard_of(values, chunk, fill, index_location):
    inner = [part for _, part in chunks_of(values, chunk, fill)]
    start = 16 * len(inner) + 4 if index_location == "start" else 0
    data, index = b"", b""
    for part in inner:
        packed = b"" if part is None else gzip.compress(part.tobytes(), 1, mtime=0)
        index += struct.pack("<QQ", start + len(data), len(packed)) if packed else b"\xff" * 16
        data += packed
    index += crc32c(index)
    return index + data if start else data + index


def zarr3_array(path, values, fill=0, index_location=None, **metadata):
    """It has shards if `index_location` is "start" or "end"."""
    plain = {"name": "bytes", "configuration": {"endian": "little"}}
    codecs, chunk = [plain, {"name": "gzip", "configuration": {"level": 1}}], default_chunk(values)
    is_sharded = index_location and values.ndim > 0
    extent = [2 * side for side in chunk] if is_sharded else chunk
    if is_sharded:
        sharding = {
            "chunk_shape": chunk,
            "codecs": codecs,
            "index_codecs": [plain, {"name": "crc32c"}],
            "index_location": index_location,
        }
        codecs = [{"name": "sharding_indexed", "configuration": sharding}]
    own = {
        "zarr_format": 3,
        "node_type": "array",
        "shape": values.shape,
        "data_type": values.dtype.name,
        "fill_value": fill,
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": extent}},
        "chunk_key_encoding": {"name": "default"},
        "codecs": codecs,
    }
    store(path / "zarr.json", own | metadata)
    for index, part in chunks_of(values, extent, fill):
        if part is not None:
            data = (
                shard_of(part, chunk, fill, index_location)
                if is_sharded
                else gzip.compress(part.tobytes(), 1, mtime=0)
            )
            store(path.joinpath("c", *map(str, index)), data)
    return path


def zarr2(path, arrays, **options):
    store(path / ".zgroup", {"zarr_format": 2})
    for name, values in arrays.items():
        zarr2_array(path / name, values, **options)
    return path


def zarr3(path, arrays, **options):
    store(path / "zarr.json", {"zarr_format": 3, "node_type": "group"})
    for name, values in arrays.items():
        zarr3_array(path / name, values, **options)
    return path


def plotfile(path, levels, time=0.5, dtype="<f8"):
    """Each level is a dict of its components over the whole 2-D domain, and its boxes as (x0, y0, x1, y1)."""

    def box(x0, y0, x1, y1):
        return f"(({x0},{y0}) ({x1},{y1}) (0,0))"

    names, size = list(levels[0][0]), np.dtype(dtype).itemsize
    shapes = [components[names[0]].shape for components, _ in levels]
    lines = [
        "HyperCLaw-V1.1",
        len(names),
        *names,
        2,
        time,
        len(levels) - 1,
        "0 0",
        "1 1",
        "2 " * (len(levels) - 1),
        " ".join(box(0, 0, nx - 1, ny - 1) for ny, nx in shapes),
        "7 " * len(levels),
        *(f"{1 / nx} {1 / ny}" for ny, nx in shapes),
        0,
        0,
    ]
    fields = "64 11 52 0 1 12 0 1023" if size == 8 else "32 8 23 0 1 9 0 127"
    order = " ".join(map(str, range(1, size + 1)[:: -1 if dtype[0] == "<" else 1]))
    for number, (components, boxes) in enumerate(levels):
        lines += [f"{number} {len(boxes)} {time}", 7, *["0 1"] * 2 * len(boxes), f"Level_{number}/Cell"]
        data, places = b"", []
        for x0, y0, x1, y1 in boxes:
            places.append(f"FabOnDisk: Cell_D_00000 {len(data)}")
            data += f"FAB ((8, ({fields})),({size}, ({order}))){box(x0, y0, x1, y1)} {len(names)}\n".encode()
            data += b"".join(
                components[name][y0 : y1 + 1, x0 : x1 + 1].astype(dtype).tobytes() for name in names
            )
        header = [
            1,
            1,
            len(names),
            0,
            f"({len(boxes)} 0",
            *itertools.starmap(box, boxes),
            ")",
            len(boxes),
            *places,
            "",
        ]
        store(path / f"Level_{number}/Cell_H", "\n".join(map(str, header)).encode())
        store(path / f"Level_{number}/Cell_D_00000", data)
    store(path / "Header", "\n".join(map(str, [*lines, ""])).encode())
    return path
