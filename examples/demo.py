"""Records a heat solver on one rank, verifies it on others and in Fortran, and catches a halo bug.

Usage: demo.py BUILD_FOLDER FOLDER
"""

import os
import subprocess
import sys
from pathlib import Path

STORY = [
    ("Record a trusted run, on one rank", "assay record heat.h5 -- heat", 0),
    ("The same code on four ranks gives the same bits", "assay verify heat.h5 -- mpiexec -n 4 heat", 0),
    ("So does its Fortran port, on three", "assay verify heat.h5 -- mpiexec -n 3 heat_fortran", 0),
    (
        "A bug skips one halo exchange from step 10 on",
        "assay verify heat.h5 --keep -- mpiexec -n 4 heat 10",
        1,
    ),
    (
        "Goldens are plain HDF5, and files compare too",
        "assay diff heat.h5 heat.candidate.h5 --only step_10",
        1,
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
        f"\nThe solvers are in examples/heat, the files in {folder}, and the program is {sys.argv[1]}/assay."
    )


if __name__ == "__main__":
    main()
