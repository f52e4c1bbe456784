"""`assay diff` under an MPI launcher gives the report of one process."""

import json
import os
import re

import h5py
import numpy as np
import pytest
from support import ASSAY, DIFFERENT, ERROR, MPIEXEC, SAME, changed, dataset, h5, launch, needs_mpi, run

VALUES = np.random.default_rng(5).normal(size=(1100, 1000))
NOISY = VALUES * (1 + 1e-12 * np.cos(np.arange(VALUES.size)).reshape(VALUES.shape))


def agreed(folder, *arguments, ranks=(2, 3)):
    """The serial report, once each rank count has given the same."""
    results = []
    for count in (None, *ranks):
        done = run("diff", *arguments, "--json", folder / "report.json", ranks=count)
        report = json.loads((folder / "report.json").read_text())
        (folder / "report.json").unlink()
        messages = [line for line in done.stderr.splitlines() if line.startswith("assay:")]
        results.append(
            (done.returncode, re.sub(r"in [\d.]+ s", "", done.stdout), messages, report | {"seconds": 0})
        )
        assert results[-1] == results[0]
    return results[0][0], results[0][-1]


@needs_mpi
@pytest.mark.parametrize("flags", ["--rtol 1e-11", "--scaled 1e-13 --rtol 1e-13", "--rel-l2 1e-3"])
def test_one_large_array_is_split_and_its_summaries_merged(tmp_path, flags):
    wrong = changed(changed(NOISY, (1099, 999), 50), (3, 3), 40)
    status, report = agreed(
        tmp_path, h5(tmp_path / "a.h5", VALUES), h5(tmp_path / "b.h5", wrong), *flags.split()
    )
    assert (status, report["arrays"][0]["worst"]["index"]) == (DIFFERENT, [1099, 999])


@needs_mpi
def test_every_kind_of_storage_is_split(tmp_path):
    def side(values, other_chunks):
        def write(file):
            file.create_dataset("equal", data=VALUES, chunks=(128, 256), compression="lzf")
            file.create_dataset(
                "one_chunk",
                data=changed(VALUES, (-1, -1), values[0, 0]),
                chunks=(128, 256),
                compression="lzf",
            )
            file.create_dataset("crossing", data=values, chunks=other_chunks)
            file.create_dataset("sparse", (20000, 20000), "f8", chunks=(500, 500))[9000:10100, 19000:] = (
                values
            )
            file["records"] = np.rec.fromarrays([values.ravel(), np.arange(values.size)], names="x,id")

        return write

    status, report = agreed(
        tmp_path,
        h5(tmp_path / "a.h5", side(VALUES, (10, 1000))),
        h5(tmp_path / "b.h5", side(NOISY, (550, 40))),
        ranks=(3,),
    )
    assert status == DIFFERENT
    assert {entry["name"]: entry["mismatches"] > 1 for entry in report["arrays"] if entry["mismatches"]} == {
        "/one_chunk": False,
        "/crossing": True,
        "/sparse": True,
        "/records": True,
    }


@needs_mpi
def test_trees_of_small_and_medium_arrays_are_shared_out(tmp_path, folders):
    for side, folder in enumerate(folders):

        def write(file, side=side):
            file.attrs["side"] = side
            for i in range(100):
                file[f"wide/step_{i}/x"] = [i, side * (i % 17 == 0)]
                file[f"wide/step_{i}"].attrs["dt"] = side * (i == 50)
            for i in range(9):
                file[f"wide/step_{7 * i}/medium"] = (NOISY if side and i == 4 else VALUES)[:140]
            file[f"only_{side}/a/b"] = file[f"wide/only_{side}"] = 1
            file.create_group(f"empty_{side}")
            file["timers/t"] = side
            file["kind" if side else "kind/x"] = 1
            file["loop"] = file["/"]
            file["wide/dangling"] = file["dangling"] = h5py.SoftLink("/nowhere")
            file["gone"] = h5py.ExternalLink("gone.h5", "/")
            file["wide/common"] = h5py.ExternalLink(str(tmp_path / "common.h5"), "/x")

        h5(folder / "tree.h5", write)
        (folder / "many").mkdir()
        for i in range(70):
            h5(folder / f"many/{i}.h5", np.arange(3) + side * (i == 33))
        (folder / "notes.txt").write_text(str(side))
        (folder / "run.log").write_text(str(side))
    h5(tmp_path / "common.h5", np.arange(3))
    (tmp_path / "rules.toml").write_text(
        '[[rule]]\nmatch = "step_99"\natol = 1\n[[rule]]\nmatch = "unused"\natol = 1\n'
    )
    flags = ["--ignore", "timers", "--ignore", "*.log", "--ignore", "absent", "--rules"]
    status, report = agreed(tmp_path, *folders, *flags, tmp_path / "rules.toml", ranks=(2, 5))
    assert (status, report["ignored"], len(report["warnings"])) == (ERROR, 2, 5)
    assert agreed(tmp_path, *folders, "--only", "step_98", "--ignore", "gone", ranks=(3,))[0] == SAME


@needs_mpi
def test_one_ranks_unreadable_chunk_is_the_arrays_error(tmp_path):
    paths = [
        h5(tmp_path / name, dataset(VALUES, chunks=(100, 1000), fletcher32=True)) for name in ("a.h5", "b.h5")
    ]
    with h5py.File(paths[1]) as file:
        offset = file["x"].id.get_chunk_info(10).byte_offset
    with open(paths[1], "r+b") as file:
        file.seek(offset)
        file.write(b"damage")
    status, report = agreed(tmp_path, *paths, ranks=(3,))
    assert status == ERROR
    assert "the chunk at [1000,0]" in report["arrays"][0]["message"]


@needs_mpi
@pytest.mark.parametrize("arguments", ["none.h5 a.h5", "a.h5 a.h5 --rtol x", "a.h5 a.h5 --json no/r.json"])
def test_bad_usage_is_told_once(tmp_path, arguments):
    h5(tmp_path / "a.h5", [1])
    done = run("diff", *arguments.split(), cwd=tmp_path, ranks=3)
    assert (done.returncode, done.stderr.count("assay: error")) == (ERROR, 1)


@needs_mpi
def test_ranks_that_see_different_files_under_one_name_each_compare_all(tmp_path):
    for rank, candidate in enumerate([changed(VALUES, (-1, -1), 9), changed(VALUES, (0, 0), 9)]):
        os.mkdir(tmp_path / str(rank))
        h5(tmp_path / f"{rank}/a.h5", VALUES)
        h5(tmp_path / f"{rank}/b.h5", candidate)
    command = [ASSAY, "diff", "a.h5", "b.h5"]
    done = launch("-wdir", tmp_path / "0", *command, ":", "-n", 1, "-wdir", tmp_path / "1", *command, ranks=1)
    assert (done.returncode, done.stdout.count("1 of 1 array differs")) == (DIFFERENT, 2)


@needs_mpi
def test_all_ranks_follow_rank_0s_rules(tmp_path):
    path = h5(tmp_path / "a.h5", {str(i): [np.nan] for i in range(4)})
    done = run("diff", path, path, "--rules", "/dev/stdin", input="[default]\nforbid_nan = true\n", ranks=2)
    assert "4 of 4 arrays differ" in done.stdout


@needs_mpi
def test_a_wrapper_joins_the_other_ranks_and_a_script_does_not(tmp_path):
    path = h5(tmp_path / "a.h5", [1])
    done = launch("time", ASSAY, "diff", path, path, ranks=2)
    assert (done.returncode, done.stdout.count("is the same")) == (SAME, 1)
    done = launch("sh", "-c", '"$0" "$@" && "$0" "$@"; exit', ASSAY, "diff", path, path, ranks=2)
    assert (done.returncode, done.stdout.count("is the same")) == (SAME, 4)


@pytest.mark.skipif(bool(MPIEXEC), reason="this build has MPI")
def test_a_build_without_mpi_says_so_under_a_launcher(tmp_path):
    path = h5(tmp_path / "a.h5", [1])
    done = launch("env", "PMI_RANK=0", ASSAY, "diff", path, path)
    assert done.returncode == SAME
    assert "-DASSAY_MPI=ON" in done.stderr
