"""Measures how a run's cost grows with its checks and blocks, and what rules and unselected steps add."""

import statistics
import subprocess
import tempfile
from pathlib import Path

from checks import against_goal
from scaling import ENVIRONMENT

# The probe's action, the same with a tenth of the work, and the golden.
GROWTH = {
    "200,000 checks": ("steps=2000:0:99", "steps=200:0:99", "g.h5"),
    "the same, fingerprint": ("steps=2000:0:99", "steps=200:0:99", "g.fp"),
    "20,000 steps of one check": ("steps=20000", "steps=2000", "g.h5"),
    "200,000 tiles": ("tiles=447:none", "tiles=141:none", "g.h5"),
    "200,000 blocks with ids": ("small_blocks=200000:none", "small_blocks=20000:none", "g.h5"),
}


def cost(folder: Path, *command: str | Path) -> tuple[float, float]:
    """Seconds, and the peak in MiB."""
    timed = ["time", "--format=%e %M", *command]
    done = subprocess.run(timed, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, check=True)
    seconds, kib = done.stderr.split()[-2:]
    return float(seconds), int(kib) / 1024


def race_long_runs(build: Path) -> None:
    assay, probe = build / "assay", build / "tests/probe"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, (whole, tenth, golden) in GROWTH.items():
            verbs = (["record", golden, *["--fingerprint"] * golden.endswith(".fp")], ["verify", golden])
            small, large = (
                [cost(folder, assay, *verb, "--", probe, size) for verb in verbs] for size in (tenth, whole)
            )
            for verb, (base, _), (seconds, mib) in zip(verbs, small, large, strict=True):
                growth = against_goal(seconds / base, 13)
                print(
                    f"{verb[0]} {title:24}{seconds:6.2f} s{mib:4.0f} MiB; a tenth {base:.2f} s: {growth}",
                    flush=True,
                )

        def ratio(first: list[str | Path], second: list[str | Path]) -> float:
            return statistics.median(cost(folder, *first)[0] / cost(folder, *second)[0] for _ in range(5))

        rules = "".join(
            f'[[rule]]\nmatch = "/step_*/x{number or ""}"\nrtol = 1e-9\n' for number in range(4000)
        )
        (folder / "rules.toml").write_text(rules)
        run: list[str | Path] = ["--", probe, "steps=500:0:99"]
        cost(folder, assay, "record", "g.h5", *run)
        verify: list[str | Path] = [assay, "verify", "g.h5"]
        print(
            "4,000 rules against none:",
            against_goal(ratio([*verify, "--rules", "rules.toml", *run], verify + run), 1.5),
        )

        solver: list[str | Path] = [
            "mpiexec",
            "-n",
            "2",
            build / "examples/hydro",
            "--cells",
            "240x176",
            "--steps",
            "1500",
        ]
        cost(folder, assay, "record", "g.h5", "--steps", "700", "--", *solver)
        one_step = ratio([*verify, "--steps", "700", "--", *solver], solver)
        print("verifying one step of 1,500 on two ranks, against a plain run:", against_goal(one_step, 1.05))
