"""Writes the text files that are raced against numdiff."""

from pathlib import Path

import numpy as np

COLUMNS = 5
#: The header, the format of a row, and the count of numbers.
KINDS = {
    "log": ("", "u = " + " ".join(["%.15e"] * COLUMNS), 1_000_000),
    "table": ("a b c d e", " ".join(["%.15e"] * COLUMNS), 1_000_000),
}


def ensure(folder: Path) -> None:
    """Each kind comes with noise in every number, and ten times as long."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, (header, row, count) in KINDS.items():
        if (folder / f"long_{name}_noise.txt").exists():
            continue
        rng = np.random.default_rng(0)
        values = rng.standard_normal((count // COLUMNS, COLUMNS))
        for suffix, side in (
            ("", values),
            ("_noise", values * (1 + 1e-13 * rng.standard_normal(values.shape))),
        ):
            short = folder / f"{name}{suffix}.txt"
            np.savetxt(short, side, row, header=header)
            text = short.read_bytes()
            rows = text[text.index(b"\n") + 1 :] if header else text
            (folder / f"long_{name}{suffix}.txt").write_bytes(text + rows * 9)
