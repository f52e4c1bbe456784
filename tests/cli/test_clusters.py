"""Shared file systems, launchers, and programs that bring other libraries than Assay's."""

import errno
import fcntl
import re

import pytest
from support import (
    DIFFERENT,
    ENVIRONMENT,
    ERROR,
    SAME,
    example,
    h5,
    launch,
    launcher,
    needs_mpi,
    program,
    run,
)
from toolchains import BUILD, build, build_against_assay, needs_plain_build

pytestmark = needs_plain_build

FAULTY = ENVIRONMENT | {"LD_PRELOAD": str(program("compilers/libfile_system_faults.so"))}
C_PROBE = program("c_probe")
CRAY_DVS_ERRNO = 524


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS, errno.EINVAL, CRAY_DVS_ERRNO])
def test_a_file_system_needs_neither_flock_nor_fallocate(runs, number):
    environment = FAULTY | {"FAULT_ERRNO": str(number)}
    runs.record([C_PROBE], env=environment)
    runs.record([C_PROBE], env=environment)
    assert runs.verify([C_PROBE, 1], "--keep", env=environment).status == DIFFERENT
    assert run("diff", runs.golden, runs.candidate, env=environment).returncode == DIFFERENT
    assert run("accept", runs.golden, env=environment).returncode == SAME
    assert runs.verify([C_PROBE, 1], env=environment).status == SAME


def test_a_full_disk_is_still_an_error(runs):
    done = runs.assay("record", [C_PROBE], env=FAULTY | {"FAULT_ERRNO": str(errno.ENOSPC)})
    assert (done.returncode, "No space left" in done.stderr) == (ERROR, True)


def test_another_program_is_blamed_when_it_holds_the_lock(tmp_path):
    path = h5(tmp_path / "a.h5", [1])
    with path.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "another program has it open" in run("ls", path).stderr


@needs_mpi
def test_ranks_write_through_the_cache_of_nfs_and_keep_no_page(runs):
    log = runs.folder / "log"
    variables = {"NFS_LOG": str(log), "ASSAY_MODE": "record", "ASSAY_GOLDEN": str(runs.golden)}
    done = launch(
        example("heat"), ranks=2, env=FAULTY | variables | {"ASSAY_OPTIONS": "--only temperature --steps 1"}
    )
    assert done.returncode == 0, done.stderr
    assert re.match("DDT+DD", log.read_text())
    assert runs.verify([*launcher(1), example("heat")], "--only", "temperature", "--steps", 1).status == SAME


def test_a_single_task_of_slurm_is_no_parallel_job(runs):
    runs.record([C_PROBE])
    task = ENVIRONMENT | {"PMIX_RANK": "0", "SLURM_STEP_NUM_TASKS": "1"}
    assert runs.verify([C_PROBE], env=task).status == SAME
    for many in ({"SLURM_STEP_NUM_TASKS": "2"}, {"OMPI_COMM_WORLD_SIZE": "2"}):
        assert runs.assay("verify", [C_PROBE], env=task | many).returncode == ERROR


def test_checks_load_no_library_that_only_files_need(runs):
    runs.record([C_PROBE])
    loaded = runs.by_hand("verify", ["env", "LD_DEBUG=files", C_PROBE]).stderr
    assert "libhdf5" in loaded
    assert re.findall(r"libnetcdf|libzip|libblosc", loaded) == []


def test_another_release_of_hdf5_is_named(runs):
    (runs.folder / "other.c").write_text(
        "int H5get_libversion(unsigned* a, unsigned* b, unsigned* c) { *a = 1, *b = 8, *c = 23; return 0; }"
    )
    other = build(runs.folder, "gcc", "-shared", "-fPIC", "other.c")
    done = runs.assay("record", ["env", f"LD_PRELOAD={other}", C_PROBE])
    assert done.returncode == ERROR
    assert "the program uses HDF5 1.8.23, and Assay was built with" in done.stderr


@needs_mpi
@pytest.mark.parametrize("comes_first", [False, True], ids=["the program's first", "Assay's first"])
def test_another_mpi_is_named(runs, comes_first):
    own = re.search(r"libmpi(?:ch)?\.so\S* => (\S+)", launch("ldd", BUILD / "libassay_mpi.so").stdout)[1]
    (runs.folder / "main.cpp").write_text(
        "#include <assay/mpi.hpp>\nint main() { MPI_Init(nullptr, nullptr);"
        "assay::use_communicator(MPI_COMM_WORLD);"
        'assay::check("x", 1); MPI_Finalize(); }'
    )
    wrapper = "mpicxx.openmpi" if "mpich" in own else "mpicxx.mpich"
    probe = build_against_assay(runs.folder, wrapper, "main.cpp", "-std=c++17", "-lassay_mpi")
    command = ["env", f"LD_PRELOAD={own if comes_first else ''}", probe]
    done = runs.assay("record", command)
    assert done.returncode == ERROR
    assert re.search(r"the program uses another MPI \(\S+\) than Assay was built with \(\S+\)", done.stderr)
    assert launch(*command).returncode == (ERROR if comes_first else 0)
