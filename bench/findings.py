"""What findings cost on a failure, against the same comparison without them."""

import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from faults import Array

SIDE = 8192
WANTED = 3


def noise(values: Array) -> Array:
    return np.random.default_rng(1).standard_normal(values.shape, dtype="f4")


def on_a_grid(values: Array) -> Array:
    rows, columns = np.indices(values.shape, sparse=True)
    return np.where((rows % 128 == 0) | (columns % 128 == 0), values + noise(values), values)


CHANGES: dict[str, Callable[[Array], Array]] = {
    "grid": on_a_grid,
    "rounding": lambda values: values * (1 + 1e-7 * noise(values)),
    "scaled": lambda values: values * 1.5,
    "shifted": lambda values: np.roll(values, 1, axis=1),
    "transposed": lambda values: values.T,
    "unrelated": noise,
}
STORAGE: dict[str, dict[str, Any]] = {
    "f32": {"dtype": "f4"},
    "f64": {"dtype": "f8"},
    "f32 gzip": {"dtype": "f4", "chunks": (512, 512), "compression": "gzip", "compression_opts": 1},
}


def seconds(command: list[str | Path]) -> float:
    start = time.perf_counter()
    status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
    if status != 1:
        raise SystemExit(f"{command} exited with {status}, not 1")
    return time.perf_counter() - start


def race(label: str, assay: Path, files: tuple[Path, Path], rounds: int) -> None:
    command: list[str | Path] = [assay, "diff", *files]
    times = [(seconds(command), seconds([*command, "--no-explain"])) for _ in range(rounds + 1)][1:]
    ratio = statistics.median(explained / plain for explained, plain in times)
    print(
        f"findings {label:22}{statistics.median(explained for explained, _ in times):7.3f} s   "
        f"{ratio:.2f}x the plain comparison, wanted at most {WANTED}x{'  MISSED' if ratio > WANTED else ''}",
        flush=True,
    )


def write(path: Path, values: Array, storage: dict[str, Any]) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("field", data=values, **storage)


def race_findings(build: Path, folder: Path, rounds: int) -> None:
    assay = build / "assay"
    files = folder / "findings_reference.h5", folder / "findings_candidate.h5"
    for name, storage in STORAGE.items():
        axis = np.arange(SIDE // 2 if "chunks" in storage else SIDE) / 80
        values = (2 + np.outer(np.sin(axis), np.cos(2 * axis))).astype(storage["dtype"])
        values += 1e-3 * np.random.default_rng(0).standard_normal(values.shape, dtype="f4")
        write(files[0], values, storage)
        for fault, change in CHANGES.items():
            write(files[1], change(values), storage)
            race(f"{name}, {fault}", assay, files, rounds)
    for path in files:
        path.unlink()
    race("10,000 small arrays", assay, (folder / "many.h5", folder / "many_noise.h5"), rounds)
