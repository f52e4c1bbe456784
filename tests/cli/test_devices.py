"""Checks on devices: OpenCL for real, and CUDA and HIP against a stand-in."""

import pytest
from support import DIFFERENT, ENVIRONMENT, ERROR, SAME, program, run


def probe(name):
    path = program("device") / name
    if not path.exists():
        pytest.skip(f"this build has no {name}")
    return path


@pytest.fixture(params=["cuda", "hip", "opencl"])
def runtime(request):
    return request.param


@pytest.mark.parametrize(("recorded", "verified"), [("host", "device"), ("device", "host")])
def test_one_golden_serves_host_and_device(runs, runtime, recorded, verified):
    path = probe(f"probe_{runtime}")
    runs.record([path, recorded])
    result = runs.verify([path, verified])
    assert result.verdicts == dict.fromkeys(["/rho", "/dense", "/view", "/masses"], "same")
    result = runs.verify([path, verified, 4], "--scaled", 1e-9)
    assert (result.status, result["/rho"]["mismatches"], result["/rho"]["worst"]["index"]) == (
        DIFFERENT,
        1,
        [299, 7],
    )


def test_from_fortran(runs, runtime):
    path = probe(f"fortran_probe_{runtime}")
    runs.record([path])
    assert runs.verify([path, 0]).status == SAME
    result = runs.verify([path, 1])
    assert "at (2,2): reference 7, candidate 8" in result.text
    assert result["/kernel/grid"]["verdict"] == "different"
    result = runs.verify([path, 1], "--resync")
    assert result.verdicts == {"/kernel/inputs/before": "different", "/kernel/grid": "same"}


def test_only_resync_writes_to_a_device_and_only_what_it_compared(runs, runtime):
    path = probe(f"probe_{runtime}")
    runs.record([path, "kernel", 0])
    untouched = "".join(f"{form} {'.' * 20}\n" for form in ("halo", "view", "listed"))
    assert untouched in runs.verify([path, "kernel", 0.5]).text
    result = runs.verify([path, "kernel", 0.5], "--resync")
    assert set(result.verdicts.values()) == {"different"}
    assert (
        "halo .###.##########.###.\nview #.#.#.....#.#.#.....\nlisted .#.#................\n" in result.text
    )


@pytest.mark.parametrize("runtime", ["cuda", "hip"])
def test_a_failing_device_neither_passes_nor_records(runs, runtime):
    path = probe(f"probe_{runtime}")
    for calls in range(0, 30, 3):
        done = runs.assay("record", [path, "device", 0, calls])
        if done.returncode == SAME:  # Only the wait for a read that nobody needed can fail unseen.
            assert runs.verify([path, "host"]).status == SAME
            runs.golden.unlink()
        else:
            assert (done.returncode, runs.files()) == (ERROR, [])
    runs.record([path, "host"])
    results = [runs.verify([path, "device", 4, calls]) for calls in range(0, 30, 3)]
    assert SAME not in [result.status for result in results]
    assert (results[0].status, "the stand-in failed" in results[0].text) == (ERROR, True)


def test_devices_lists_what_it_finds_and_explains_the_rest(tmp_path):
    folders = ":".join(str(probe(runtime)) for runtime in ("cuda", "hip"))
    done = run("devices", env=ENVIRONMENT | {"LD_LIBRARY_PATH": folders, "OCL_ICD_VENDORS": str(tmp_path)})
    assert done.returncode == SAME
    assert "CUDA 1: Stand-in 1, 1.0 GiB\n  upload " in done.stdout
    assert "HIP 0: Stand-in 0" in done.stdout or "HIP: none" in done.stdout  # A real one comes first.
    assert "OpenCL: none; " in done.stdout


def test_devices_measures_opencl():
    probe("probe_opencl")
    lines = run("devices").stdout.splitlines()
    after = next(lines[i + 1] for i, line in enumerate(lines) if line.startswith("OpenCL 0: "))
    assert float(after.split()[1]) > 0
    assert after.endswith("runs Assay's kernels")
