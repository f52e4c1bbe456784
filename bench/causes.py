"""How often findings name the cause of a bug in examples/hydro, and how often they name a false one."""

import itertools
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DECKS = ("blast", "sod-x", "sod-y", "swirl", "vortices")
GRIDS = ("2x1", "2x2", "1x3")
STEPS = 6
# Before this step every front still lies where the deck put it.
FIRST_BUG_STEP = 4
PORT_LIMIT = ("--scaled", "1e-12")
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}


@dataclass(frozen=True)
class Bug:
    name: str
    kernel: str
    causes: frozenset[str]
    """Those that are true of it. Empty if none of the causes describes it."""


NO_BUG = Bug("", "", frozenset({"rounding"}))


@dataclass(frozen=True)
class Trial:
    bug: Bug
    deck: str
    grid: str
    is_noisy: bool
    is_resynced: bool
    first_step: int = FIRST_BUG_STEP


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    failed: bool
    kernels: frozenset[str]
    causes: frozenset[str]
    """Over every array of the run."""
    offers_a_limit: bool

    @property
    def is_false(self) -> bool:
        """A limit that would accept a bug counts as a false cause."""
        return bool(self.causes - self.trial.bug.causes) or (self.offers_a_limit and self.trial.bug != NO_BUG)

    @property
    def is_named(self) -> bool:
        return bool(self.causes) and not self.is_false


def with_members(entries: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for entry in entries:
        yield entry
        yield from with_members(entry.get("members") or [])


class Hydro:
    """Records each deck once, on one rank, and verifies faulty runs against that."""

    def __init__(self, build: Path, folder: Path, mpiexec: Sequence[str] = ("mpiexec",)) -> None:
        self.assay, self.solver = build / "assay", build / "examples/hydro"
        self.folder, self.mpiexec = folder, mpiexec

    def bugs(self) -> list[Bug]:
        lines = self.run([*self.mpiexec, "-n", 1, self.solver, "--list-bugs"], {0}).splitlines()
        return [
            Bug(name, kernel, frozenset(causes.split(",")) - {"none"})
            for name, kernel, causes, *_ in map(str.split, lines)
        ]

    def run(self, command: list[object], statuses: set[int]) -> str:
        words = list(map(str, command))
        done = subprocess.run(
            words, cwd=self.folder, env=MPI_SETTINGS | os.environ, capture_output=True, text=True, check=False
        )
        if done.returncode not in statuses:
            raise RuntimeError(
                f"{' '.join(words)} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
            )
        return done.stdout

    def golden(self, deck: str) -> Path:
        path = self.folder / f"{deck}.h5"
        if not path.exists():
            solver = [*self.mpiexec, "-n", 1, self.solver, "--deck", deck, "--steps", STEPS]
            self.run([self.assay, "record", path, "--", *solver], {0})
        return path

    def verify(self, trial: Trial) -> Outcome:
        columns, rows = map(int, trial.grid.split("x"))
        solver: list[object] = [*self.mpiexec, "-n", columns * rows, self.solver, "--ranks", trial.grid]
        solver += ["--deck", trial.deck, "--steps", STEPS, *["--port"] * trial.is_noisy]
        flags = ["--json", "report.json", *["--resync"] * trial.is_resynced]
        if trial.bug != NO_BUG:
            solver += ["--bug", trial.bug.name, "--bug-from", trial.first_step]
            flags += PORT_LIMIT * trial.is_noisy
        self.run([self.assay, "verify", self.golden(trial.deck), *flags, "--", *solver], {0, 1})

        report = json.loads((self.folder / "report.json").read_text())
        entries = list(with_members(report["arrays"]))
        findings = [finding for entry in entries for finding in entry.get("findings", [])]
        advice = [finding["next_step"] for finding in findings]
        advice += [hint for entry in entries for hint in entry.get("hints", [])]
        return Outcome(
            trial,
            report["verdict"] == "different",
            frozenset(scope["name"] for scope in report["scopes"] if scope["verdict"] != "same"),
            frozenset(finding["cause"] for finding in findings if finding["cause"]),
            any("limit that passes" in line for line in advice),
        )


def trials(bugs: list[Bug], is_noisy: bool, is_resynced: bool) -> Iterator[Trial]:
    """Every bug on every deck. The grids of ranks take turns, and so do an early start and a late one."""
    pairs = itertools.product(enumerate([*bugs, *[NO_BUG] * is_noisy]), enumerate(DECKS))
    for (i, bug), (j, deck) in pairs:
        grid = GRIDS[(i + j + is_noisy) % len(GRIDS)]
        first_step = 1 if (i + j + is_resynced) % 2 == 0 else FIRST_BUG_STEP
        yield Trial(bug, deck, grid, is_noisy, is_resynced, first_step)


def score_causes(build: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        hydro = Hydro(build, Path(folder))
        bugs = hydro.bugs()
        for is_resynced, is_noisy in itertools.product((True, False), (False, True)):
            failures = [
                each for each in map(hydro.verify, trials(bugs, is_noisy, is_resynced)) if each.failed
            ]
            for each in failures:
                if each.is_false or (each.trial.bug.causes and not each.is_named):
                    trial, label = each.trial, "FALSE" if each.is_false else "silent"
                    print(
                        f"  {label:7}{trial.bug.name or 'no bug':18} {trial.deck:9}"
                        f"{trial.grid} from step {trial.first_step}: {', '.join(sorted(each.causes))}"
                    )
            nameable = [each for each in failures if each.trial.bug.causes]
            print(
                f"causes {'under --resync' if is_resynced else 'in a free run'}, "
                f"{'with' if is_noisy else 'without'} rounding noise: "
                f"{sum(each.is_named for each in nameable)} of {len(nameable)} named, "
                f"{sum(each.is_false for each in failures)} of {len(failures)} failing runs false",
                flush=True,
            )
