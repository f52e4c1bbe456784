"""Races `assay diff` against its peers and a bare read, on a warm page cache, then times the kernels.

The contenders take turns, so that a busy machine slows all alike. Each ratio is the median over the rounds.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import causes
import checks
import findings
import long_runs
import meshes
import paging
import scaling
import tensors
import texts
import workloads


@dataclass(frozen=True)
class Goal:
    peer: str
    speed_up: float


@dataclass(frozen=True)
class Race:
    files: tuple[str, ...]
    flags: str
    goals: tuple[Goal, ...]
    status: int = 0
    suffix: str = ".h5"
    verb: str = "diff"


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mib: float


RACES = {
    "plain": Race(
        ("plain", "plain_noise"),
        "--rtol 1e-10",
        (Goal("cdo", 3.5), Goal("h5diff", 20), Goal("bare read", 1 / 1.35), Goal("a tenth", 1 / 12)),
    ),
    "failing": Race(("plain", "plain_noise"), "--no-explain", (Goal("cdo", 2.5),), status=1),
    **{
        kind: Race(
            (kind, f"{kind}_noise"),
            "--atol 3" if kind == "i16" else "--rtol 0.02",
            (Goal("bare read", 1 / 1.35),),
            suffix=".safetensors",
        )
        for kind in tensors.TYPES
    },
    "start": Race(("tiny", "tiny_copy"), "", (Goal("h5diff", 1),)),
    "gzip": Race(("gzip", "gzip_noise"), "--rtol 1e-5", (Goal("cdo", 7),)),
    "gzip_equal": Race(("gzip", "gzip_copy"), "", (Goal("cdo", 15),)),
    "rechunked": Race(("gzip", "gzip_pencils"), "--rtol 1e-5", (Goal("cdo", 5),)),
    "many": Race(("many", "many_noise"), "--rtol 1e-10", (Goal("h5diff", 2),)),
    "classic": Race(("classic", "classic_noise"), "--rtol 1e-10", (Goal("cdo", 2),), suffix=".nc"),
    "classic_masked": Race(("masked", "masked_noise"), "--rtol 1e-5", (Goal("cdo", 2),), suffix=".nc"),
    "netcdf4": Race(("deflated", "deflated_noise"), "--rtol 1e-5", (Goal("cdo", 5),), suffix=".nc"),
    "log": Race(("log", "log_noise"), "--rtol 1e-10", (Goal("numdiff", 30),), suffix=".txt"),
    "long_log": Race(("long_log", "long_log_noise"), "--rtol 1e-10", (), suffix=".txt"),
    "table": Race(("table", "table_noise"), "--rtol 1e-10", (Goal("numdiff", 30),), suffix=".txt"),
    "long_table": Race(("long_table", "long_table_noise"), "--rtol 1e-10", (), suffix=".txt"),
    "mesh": Race(("hexahedra", "hexahedra_permuted"), "--mesh", (Goal("a tenth", 1 / 13),), suffix=".vtk"),
    "zarr": Race(("gzip", "gzip_noise"), "--rtol 1e-5", (Goal("as HDF5", 1 / 1.3),), suffix=".zarr"),
    "fingerprint": Race(("plain",), "-o -", (Goal("bare read", 1 / 2),), verb="fingerprint"),
    "fingerprint_f32": Race(("singles",), "-o -", (Goal("bare read", 1 / 3),), verb="fingerprint"),
}


def timed(command: list[str], folder: Path, status: int) -> Run:
    start = time.perf_counter()
    done = subprocess.run(
        ["time", "--format=%M", *command], cwd=folder, capture_output=True, text=True, check=False
    )
    seconds = time.perf_counter() - start
    if done.returncode != status:
        sys.exit(
            f"{' '.join(command)} exited with {done.returncode}, not {status}:\n{done.stdout}{done.stderr}"
        )
    return Run(seconds, int(done.stderr.split()[-1]) / 1024)


def ratio_text(speed_up: float, goal: Goal) -> str:
    verdict = "" if speed_up >= goal.speed_up else "  MISSED"
    if goal.speed_up < 1:
        return f"takes {1 / speed_up:.2f}x as long, wanted at most {1 / goal.speed_up:.3g}x{verdict}"
    return f"{speed_up:.1f}x as fast, wanted {goal.speed_up}x{verdict}"


def line(label: str, runs: list[Run]) -> str:
    seconds = statistics.median(run.seconds for run in runs)
    return f"{label:16}{seconds:7.3f} s{max(run.peak_mib for run in runs):5.0f} MiB"


def run_race(name: str, build: Path, folder: Path, rounds: int) -> None:
    race = RACES[name]
    files = [stem + race.suffix for stem in race.files]
    assay = [str(build / "assay"), race.verb, *race.flags.split()]
    peers = {
        "cdo": ["cdo", "-s", "diffn,abslim=1e-4", *files],
        "h5diff": ["h5diff", "-p", "1e-10", *files],
        "numdiff": ["numdiff", "-r", "1e-10", *files],
        "bare read": [str(build / "bench/bare_read"), *files],
        "a tenth": [*assay, *(file.replace(race.files[0], "tenth") for file in files)],
        "as HDF5": [*assay, *(f"{stem}.h5" for stem in race.files)],
    }
    contenders = [([*assay, *files], race.status)] + [(peers[goal.peer], 0) for goal in race.goals]
    results = [[timed(command, folder, status) for command, status in contenders] for _ in range(rounds + 1)]
    ours, *theirs = (list(runs) for runs in zip(*results[1:], strict=True))
    print(line(name, ours))
    for goal, runs in zip(race.goals, theirs, strict=True):
        speed_up = statistics.median(peer.seconds / own.seconds for own, peer in zip(ours, runs, strict=True))
        print(f"{line('  ' + goal.peer, runs)}   Assay {ratio_text(speed_up, goal)}", flush=True)


def write_workloads(suffix: str, folder: Path) -> None:
    writers = {".txt": texts.ensure, ".vtk": meshes.ensure_meshes, ".safetensors": tensors.ensure}
    writers.get(suffix, workloads.ensure)(folder)
    if suffix == ".zarr":
        meshes.ensure_zarr(folder)


def main() -> None:
    choices = [
        *RACES,
        "trials",
        "ranks",
        "io",
        "checks",
        "resync",
        "long",
        "findings",
        "causes",
        "paged",
        "python",
        "torch",
        "kernels",
        "devices",
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("races", nargs="*", help=f"any of {', '.join(choices)}; all by default")
    parser.add_argument("--folder", type=Path, default=Path("build/workloads"), help="for 17 GB of files")
    parser.add_argument("--rounds", type=int, default=5, help="after one that warms the cache")
    parser.add_argument("--torch-python", default=sys.executable, help="a Python that has PyTorch")
    options = parser.parse_args()
    if unknown := set(options.races) - set(choices):
        parser.error(f"there is no race {', '.join(sorted(unknown))}")
    build = options.build.resolve()
    for name in options.races or choices:
        if name in ("kernels", "devices"):
            subprocess.run([build / f"bench/{name[:-1]}_bench"], check=True)
            continue
        if name == "trials":
            subprocess.run([build / "bench/fingerprint_trials"], check=True)
            continue
        if name == "causes":
            causes.score_causes(build)
            continue
        if name == "long":
            long_runs.race_long_runs(build)
            continue
        if name == "paged":
            paging.race_paged(build, options.rounds)
            continue
        if name in ("python", "torch"):
            script = Path(__file__).with_name("against_numpy.py" if name == "python" else "against_torch.py")
            python = sys.executable if name == "python" else options.torch_python
            environment = os.environ | {"PYTHONPATH": str(build / "python")}
            subprocess.run([python, "-B", script, str(options.rounds)], env=environment, check=True)
            continue
        if name == "resync":
            options.folder.mkdir(parents=True, exist_ok=True)
            checks.race_resync(build, options.folder, options.rounds)
            checks.measure_inputs(build, options.folder)
            continue
        write_workloads(RACES[name].suffix if name in RACES else ".h5", options.folder)
        if name == "ranks":
            scaling.race_ranks(build, options.folder, options.rounds)
        elif name == "checks":
            checks.race_checks(build, options.folder, options.rounds)
        elif name == "findings":
            findings.race_findings(build, options.folder, options.rounds)
        elif name == "io":
            scaling.race_writers(build, options.folder, options.rounds)
        else:
            run_race(name, build, options.folder, options.rounds)


if __name__ == "__main__":
    main()
