"""Races checks in a running program against the bare reads and writes that bound them."""

import statistics
import subprocess
from dataclasses import dataclass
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


def measured(build: Path, folder: Path, contender: str, mode: str = "", ranks: int = 1) -> list[float]:
    """Seconds, and MiB added."""
    command = [str(build / "bench/check_bench"), contender]
    if ranks > 1:
        command = ["mpiexec", "-n", str(ranks), *command, "mpi"]
    if mode == "record":
        (folder / f"{contender}.h5").unlink(missing_ok=True)
    variables = ENVIRONMENT | {"ASSAY_MODE": mode, "ASSAY_GOLDEN": f"{contender}.h5"}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    return [float(word) for word in done.stdout.split()]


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
        ratio = statistics.median(own[0] / peer[0] for own, peer in pairs)
        print(
            f"{race.title:22} {statistics.median(own[0] for own, _ in pairs):6.3f} s,"
            f" +{max(own[1] for own, _ in pairs):.0f} MiB;"
            f" {race.peer} {statistics.median(peer[0] for _, peer in pairs):.3f} s:"
            f" {ratio:.2f}x, wanted at most {race.most}x{'' if ratio <= race.most else '  MISSED'}",
            flush=True,
        )
    for name in ("large.h5", "small.h5"):
        (folder / name).unlink()
