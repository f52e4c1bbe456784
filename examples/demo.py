"""Records a shock solver on one rank, finds three bugs in its port on four, and replays a kernel in Fortran.

Usage: demo.py BUILD_FOLDER FOLDER
"""

import os
import subprocess
import sys
from pathlib import Path

BUGS = "float-literal,wrong-coefficient,dropped-exchange"
UNSTABLE = "hydro --deck vortices --cells 30x22 --steps 700"

# What each command shows, the command, and its exit status.
STORY = [
    ("Record a trusted run, on one rank", "assay record hydro.h5 -- hydro", 0),
    ("The same code on four ranks gives the same bits", "assay verify hydro.h5 -- mpiexec -n 4 hydro", 0),
    (
        "A port has three bugs. In a free run, the first one spoils everything after it",
        f"assay verify hydro.h5 --scaled 1e-12 -- mpiexec -n 4 hydro --port --bug {BUGS}",
        1,
    ),
    (
        "With --resync, every kernel starts from the golden's values, so one run names all three",
        f"assay verify hydro.h5 --scaled 1e-12 --resync -- mpiexec -n 4 hydro --port --bug {BUGS}",
        1,
    ),
    (
        "One kernel, rewritten in Fortran, runs alone on every recorded call",
        "assay replay hydro.h5 --scaled 1e-12 -- mpiexec -n 3 replay_accelerate",
        0,
    ),
    ("Record a long run of an unstable flow", f"assay record vortices.h5 -- {UNSTABLE}", 0),
    (
        "Rounding errors grow in it, until even the correct port fails",
        f"assay verify vortices.h5 --scaled 1e-12 -- {UNSTABLE} --port",
        1,
    ),
    (
        "With --resync they cannot grow, and the same tight tolerance holds to the end",
        f"assay verify vortices.h5 --scaled 1e-12 --resync -- {UNSTABLE} --port",
        0,
    ),
]


def main() -> None:
    build, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {
        "PATH": os.pathsep.join([str(build), str(build / "examples"), os.environ["PATH"]]),
        # Open MPI otherwise refuses to run as root, and with more ranks than cores.
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    }
    for title, command, wanted_status in STORY:
        print(f"\n# {title}\n$ {command}", flush=True)
        status = subprocess.run(command.split(), cwd=folder, env=environment, check=False).returncode
        if status != wanted_status:
            sys.exit(f"demo: the exit status was {status}, not {wanted_status}")
    print(
        f"\nThe solver is in examples/hydro, the files in {folder}, and the program is {sys.argv[1]}/assay."
    )


if __name__ == "__main__":
    main()
