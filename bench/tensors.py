"""Writes pairs of 1 GiB safetensors files, in the types that HDF5's peers do not take."""

import json
from pathlib import Path

import numpy as np
import numpy.typing as npt

SIZE_BYTES = 2**30
TYPES = ("f32", "f16", "bf16", "i16")


def stored(kind: str, values: npt.NDArray[np.float64]) -> bytes:
    if kind == "bf16":
        return (values.astype("f4").view("u4") >> 16).astype("u2").tobytes()
    return (100 * values).astype({"f32": "f4", "f16": "f2", "i16": "i2"}[kind]).tobytes()


def ensure(folder: Path) -> None:
    """Each file repeats 4 million values that span a factor of two. The candidate's are up to 1% larger."""
    marker = folder / "finished-tensors"
    if marker.exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    values = random.uniform(1, 2, 2**22)
    for suffix, side in {"": values, "_noise": values * random.uniform(1, 1.01, values.size)}.items():
        for kind in TYPES:
            piece = stored(kind, side)
            repeats = SIZE_BYTES // len(piece)
            entry = {"dtype": kind.upper(), "shape": [repeats * side.size], "data_offsets": [0, SIZE_BYTES]}
            header = json.dumps({"x": entry}).ljust(248).encode()
            with (folder / f"{kind}{suffix}.safetensors").open("wb") as file:
                file.writelines([len(header).to_bytes(8, "little"), header, *[piece] * repeats])
    marker.touch()
