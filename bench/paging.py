"""Races blurs of a paged array against a plain array and a cache that locks, and measures its memory."""

import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

# The slower contender, the faster one, and the least and the most that their ratio should be.
RATIOS: list[tuple[str, str, str, float | None, float | None]] = [
    ("Z-order, against a plain array", "paged", "plain", None, 6),
    ("a cache that locks, against Z-order", "locking", "paged", 10, None),
    ("tiles, against a plain array in Z-order", "paged_tiles", "plain", None, 2),
    ("tiles, against a plain array in tiles", "paged_tiles", "plain_tiles", None, 2),
]
MAX_EXTRA_MIB = 32


def measured(build: Path, *arguments: str) -> dict[str, list[float]]:
    command = [str(build / "bench/paged_bench"), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    figures = defaultdict(list)
    for name, figure in map(str.split, done.stdout.splitlines()):
        figures[name].append(float(figure))
    return figures


def race_paged(build: Path, rounds: int) -> None:
    for backing in ("file", "devices"):
        times = {name: runs[1:] for name, runs in measured(build, "blur", backing, str(rounds + 1)).items()}
        medians = ", ".join(f"{name} {statistics.median(runs):.3f}" for name, runs in times.items())
        print(f"5x5 blur, {backing}, ns per access: {medians}")
        for title, slower, faster, least, most in RATIOS:
            ratio = statistics.median(a / b for a, b in zip(times[slower], times[faster], strict=True))
            missed = "" if (least or 0) <= ratio <= (most or ratio) else "  MISSED"
            wanted = f"at least {least}x" if least else f"at most {most}x"
            print(f"  {title:41}{ratio:5.2f}x, wanted {wanted}{missed}", flush=True)
    for backing in ("file", "automatic"):
        extra = measured(build, "memory", backing, "1")["extra_mib"][0]
        missed = "" if extra <= MAX_EXTRA_MIB else "  MISSED"
        print(
            f"ten times the cache, {backing}: cache + {extra:.0f} MiB, wanted at most {MAX_EXTRA_MIB}{missed}"
        )
