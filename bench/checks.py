"""Races checks in a running program against the bare reads and writes that bound them.

It also measures what `--resync` costs in time, and what declared inputs cost in space.
"""

import statistics
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scaling import ENVIRONMENT


@dataclass(frozen=True)
class Race:
    title: str
    mode: str
    contender: str
    peer: str
    most: float
    ranks: int = 1


RACES = [
    Race("record 1 GiB", "record", "large", "raw", 1.5),
    Race("record 1 GiB, 2 ranks", "record", "large", "raw", 3, ranks=2),
    Race("verify 1 GiB", "verify", "large", "bare", 2),
    Race("verify 1 GiB, 2 ranks", "verify", "large", "bare", 2, ranks=2),
    Race("verify 100,000 checks", "verify", "small", "libhdf5", 1.5),
]
RESYNC_MOST_MIB = 64


def measured(
    build: Path,
    folder: Path,
    contender: str,
    mode: str = "",
    ranks: int = 1,
    *,
    golden: str = "",
    options: str = "",
) -> list[float]:
    """Seconds, and MiB added. The golden is named after the contender, unless it is given."""
    golden = golden or f"{contender}.h5"
    command = [str(build / "bench/check_bench"), contender]
    if ranks > 1:
        command = ["mpiexec", "-n", str(ranks), *command, "mpi"]
    if mode == "record":
        (folder / golden).unlink(missing_ok=True)
    variables = ENVIRONMENT | {"ASSAY_MODE": mode, "ASSAY_GOLDEN": golden, "ASSAY_OPTIONS": options}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    return [float(word) for word in done.stdout.split()]


def against_goal(ratio: float, most: float) -> str:
    return f"{ratio:.2f}x, wanted at most {most}x{'' if ratio <= most else '  MISSED'}"


def print_race(title: str, peer_name: str, pairs: list[tuple[list[float], list[float]]], most: float) -> None:
    ratio = statistics.median(own[0] / peer[0] for own, peer in pairs)
    added_mib = max(own[1] for own, _ in pairs)
    print(
        f"{title:22} {statistics.median(own[0] for own, _ in pairs):6.3f} s, +{added_mib:.0f} MiB;"
        f" {peer_name} {statistics.median(peer[0] for _, peer in pairs):.3f} s: {against_goal(ratio, most)}",
        flush=True,
    )


def race_resync(build: Path, folder: Path, rounds: int) -> None:
    """Both with values that equal the golden's, and with values that all differ within the limit."""
    measured(build, folder, "kernel", "record")
    for title, contender in (("resync 1 GiB, equal", "kernel"), ("resync 1 GiB, rounded", "port")):
        verify = partial(measured, build, folder, contender, "verify", golden="kernel.h5")
        pairs = [(verify(options="--resync"), verify()) for _ in range(rounds + 1)][1:]
        print_race(title, "verify", pairs, 1.3)
        if max(own[1] for own, _ in pairs) > RESYNC_MOST_MIB:
            print(f"{title}: wanted in at most {RESYNC_MOST_MIB} MiB  MISSED")
    (folder / "kernel.h5").unlink()


def hydro_golden_mib(build: Path, folder: Path, cells: str, *flags: str) -> float:
    golden = folder / "hydro.h5"
    solver = [str(build / "examples/hydro"), "--deck", "swirl", "--cells", cells, "--steps", "20"]
    command = [str(build / "assay"), "record", str(golden), *flags, "--", *solver]
    subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    size_bytes = golden.stat().st_size
    golden.unlink()
    return size_bytes / 2**20


def measure_inputs(build: Path, folder: Path) -> None:
    """The ghosts behind walls and the names of inputs take a larger share of a small mesh's golden."""
    for cells in ("60x44", "240x176"):
        declared = hydro_golden_mib(build, folder, cells)
        outputs = hydro_golden_mib(build, folder, cells, "--ignore", "/*/*/inputs/*")
        print(
            f"hydro's golden, {cells} cells: {declared:.1f} MiB with inputs, {outputs:.1f} MiB without:"
            f" {against_goal(declared / outputs, 1.15)}",
            flush=True,
        )


def race_checks(build: Path, folder: Path, rounds: int) -> None:
    print(f"a check that is off: {measured(build, folder, 'off')[0]:.2f} ns, wanted under 2")
    print(f"record 100,000 checks: {measured(build, folder, 'small', 'record')[0]:.2f} s")
    for race in RACES:
        peer_ranks = race.ranks if race.peer == "raw" else 1
        pairs = [
            (
                measured(build, folder, race.contender, race.mode, race.ranks),
                measured(build, folder, race.peer, ranks=peer_ranks),
            )
            for _ in range(rounds + 1)
        ][1:]
        print_race(race.title, race.peer, pairs, race.most)
    for name in ("large.h5", "small.h5"):
        (folder / name).unlink()
