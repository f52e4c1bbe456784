"""Whole runs through CUDA's driver, on a GPU if there is one. The stand-in runs the same tests everywhere."""

import pytest
from support import DIFFERENT, SAME, program, run


@pytest.fixture(params=["stand_in", "gpu"])
def probe(request):
    path = program("device") / "probe_driver"
    if not path.exists():
        pytest.skip("it does not use this build")
    if request.param == "stand_in":
        return ["env", f"LD_LIBRARY_PATH={path.parent / 'cuda'}", path]
    if "CUDA 0: " not in run("devices").stdout:
        pytest.skip("this machine has no GPU")
    return [path]


@pytest.mark.parametrize(("recorded", "verified"), [("host", "device"), ("device", "host")])
@pytest.mark.parametrize("flags", [[], ["--fingerprint"]])
def test_goldens_and_fingerprints_serve_both_sides(runs, probe, recorded, verified, flags):
    runs.record([*probe, recorded], *flags)
    assert runs.verify([*probe, verified]).status == SAME
    result = runs.verify([*probe, verified, 4])
    assert (result.status, result.verdicts["/rho"], result.verdicts["/view"]) == (
        DIFFERENT,
        "different",
        "same",
    )


def test_resync_writes_what_it_compared(runs, probe):
    runs.record([*probe, "kernel", 0])
    result = runs.verify([*probe, "kernel", 0.5], "--resync")
    assert result.status == DIFFERENT
    assert (
        "halo .###.##########.###.\nview #.#.#.....#.#.#.....\nlisted .#.#................\n" in result.text
    )
