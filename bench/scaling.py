"""The races that need an MPI launcher: `assay diff` on two ranks against one, and the store's writers."""

import json
import os
import statistics
import subprocess
from pathlib import Path
from typing import Any

ENVIRONMENT = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
DIFFS = {
    "plain": "plain.h5 plain_noise.h5 --rtol 1e-10",
    "gzip": "gzip.h5 gzip_noise.h5 --rtol 1e-5",
    "rechunked": "gzip.h5 gzip_pencils.h5 --rtol 1e-5",
    "many": "many.h5 many_noise.h5 --rtol 1e-10",
}


def report_of(build: Path, folder: Path, ranks: int, arguments: str) -> Any:
    command = ["mpiexec", "-n", str(ranks), str(build / "assay"), *arguments.split(), "--json", "-"]
    return json.loads(subprocess.check_output(command, cwd=folder, env=ENVIRONMENT))


def against(measured: float, wanted: float) -> str:
    return f"{measured:.2f}x, wanted {wanted}x{'' if measured >= wanted else '  MISSED'}"


def race_ranks(build: Path, folder: Path, rounds: int) -> None:
    """By the report's own time, which leaves out the launch."""
    for name, arguments in DIFFS.items():
        pairs = [
            [report_of(build, folder, ranks, f"diff {arguments} --threads 1")["seconds"] for ranks in (1, 2)]
            for _ in range(rounds + 1)
        ][1:]
        one, two = (statistics.median(times) for times in zip(*pairs, strict=True))
        speed_up = statistics.median(first / second for first, second in pairs)
        print(f"{name:10} 1 rank {one:.3f} s, 2 ranks {two:.3f} s: {against(speed_up, 1.7)}", flush=True)


def race_writers(build: Path, folder: Path, rounds: int) -> None:
    for size in ("64 2000000", "2500000 50"):
        report = report_of(build, folder, 2, f"bench-io {size} --rounds {rounds}")
        print(f"bench-io {size}: raw write {report['raw_write_gbs']:.2f} GB/s")
        for axis in ("fast", "slow"):
            rows = {row["strategy"]: row for row in report["results"] if row["axis"] == axis}
            for strategy, row in rows.items():
                print(
                    f"  {axis} {strategy:12} write {row['write_gbs']:5.2f}, read {row['read_gbs']:5.2f} GB/s"
                )
            auto = rows.pop("auto")["write_gbs"]
            plain = max(row["write_gbs"] for row in rows.values())
            wanted = 5 if (size, axis) == ("64 2000000", "fast") else 0.9
            print(f"    auto against raw {against(auto / report['raw_write_gbs'], 0.7)};", end="")
            print(f" against plain HDF5 {against(auto / plain, wanted)}", flush=True)
