"""Shows `assay diff` on a heat equation: a harmless rewrite passes, and a bug in the boundary fails.

Usage: demo.py ASSAY FOLDER
"""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import numpy.typing as npt

Field = npt.NDArray[np.float64]
RATE = 0.2


def neighbours(field: Field) -> list[Field]:
    return [np.roll(field, shift, axis) for axis in (0, 1) for shift in (1, -1)]


def original(field: Field) -> Field:
    north, south, west, east = neighbours(field)
    return field + RATE * (north + south + west + east - 4 * field)


def rewritten(field: Field) -> Field:
    """The same scheme with its terms in another order."""
    north, south, west, east = neighbours(field)
    return (1 - 4 * RATE) * field + RATE * ((west + east) + (north + south))


def buggy(field: Field) -> Field:
    """Never updates the last column."""
    result = rewritten(field)
    result[:, -1] = field[:, -1]
    return result


def simulate(path: Path, advance: Callable[[Field], Field]) -> None:
    angles = np.linspace(0, 2 * np.pi, 256, endpoint=False)
    field: Field = 300.0 + 20 * np.outer(np.sin(angles), np.cos(3 * angles))
    with h5py.File(path, "w") as file:
        for step in range(21):
            if step % 10 == 0:
                file.create_dataset(f"step_{step}/temperature", data=field, compression="gzip")
            field = advance(field)


def show(assay: Path, folder: Path, title: str, arguments: str, wanted_status: int) -> None:
    print(f"\n# {title}\n$ assay {arguments}", flush=True)
    status = subprocess.run([assay, *arguments.split()], cwd=folder, check=False).returncode
    if status != wanted_status:
        sys.exit(f"demo: the exit status was {status}, not {wanted_status}")


def main() -> None:
    assay, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for name, advance in {"reference": original, "rewritten": rewritten, "buggy": buggy}.items():
        simulate(folder / f"{name}.h5", advance)
    show(assay, folder, "A trusted run of a heat equation", "ls reference.h5", 0)
    show(
        assay,
        folder,
        "A rewrite that only rounds differently",
        "diff reference.h5 rewritten.h5 --rtol 1e-13",
        0,
    )
    show(assay, folder, "A rewrite that skips the last column", "diff reference.h5 buggy.h5 --rtol 1e-13", 1)
    print(f"\nThe files are in {folder}, and the program is {sys.argv[1]}.")


if __name__ == "__main__":
    main()
