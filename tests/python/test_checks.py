"""assay.check and assay.step, in programs that are recorded and verified."""

import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import python

BUILD = Path(os.environ.get("ASSAY_BUILD", "(no build)"))
EXAMPLES = Path(__file__).parents[2] / "examples"

# What tests/capture/c_probe.c checks.
AS_THE_PROBES = """
    grid = np.asfortranarray([[1.0, 2, 3], [4, 5, 6 + float(sys.argv[1])]])
    assay.step(1)
    assay.check("grid", grid.astype(">f8"))
    assay.check("loose", grid, atol=0.5)
    assay.check("count", np.int32(7))
    assay.check("flags", np.array([True, False]))
    assay.check("wave", np.array(1 + 2j, ">c8"))
    assay.check("masses", np.array([30, 20, 10], "i2")[::-1])
    assay.check("depths", np.ma.masked_array([99.0, 6, 5], [1, 0, 0])[::-1])
"""


def built(name, *arguments):
    if not (BUILD / name).exists():
        pytest.skip(f"it needs the build's {name}")
    return [BUILD / name, *arguments]


@pytest.mark.parametrize(
    "probe", [["tests/c_probe"], ["tests/fortran_probe", "shared"]], ids=["c", "fortran"]
)
def test_goldens_are_shared_with_other_languages(run, probe):
    run("record", built(*probe))
    run("verify", python(AS_THE_PROBES, "0"))
    text = run("verify", python(AS_THE_PROBES, "0.25"), status=1)
    assert "first divergence: step 1, grid at [1,2], checked at <string>:5" in text
    assert "1 of 7 arrays differ" in text
    run("record", python(AS_THE_PROBES, "0"))
    run("verify", built(*probe))


@pytest.mark.parametrize("port", ["heat", "heat_fortran"])
def test_the_prototype_is_the_reference_for_its_ports(run, port):
    run("record", [sys.executable, EXAMPLES / "heat/heat.py"])
    assert "80 arrays are the same" in run("verify", built(f"examples/{port}"))


@pytest.mark.parametrize("flags", [[], ["--fingerprint"]])
def test_values_and_masks_are_verified(run, flags):
    code = """
        values = np.arange(300_000, dtype=">f8").reshape(500, -1).T
        values[7, 9] = float(sys.argv[1])
        assay.check("x", np.ma.masked_equal(values, float(sys.argv[2])))
    """
    run("record", python(code, "-1", "0"), *flags)
    run("verify", python(code, "-1", "0"))
    run("verify", python(code, "-2", "0"), status=1)
    run("verify", python(code, "-1", "-5"), status=1)


def test_a_stream_is_recorded_with_its_mask(run, tmp_path):
    code = """
        class Lazy:
            shape, dtype, chunks = (1200, 1000), np.dtype("f8"), (1200, 300)
            def __getitem__(self, key):
                return np.ma.masked_equal(np.arange(1.2e6).reshape(self.shape)[key], 999)
        assay.check("x", Lazy())
    """
    run("record", python(code))
    with h5py.File(tmp_path / "golden.h5") as file:
        expected = np.arange(1.2e6).reshape(1200, 1000)
        assert np.array_equal(file["x#mask"], expected != 999)
        assert np.array_equal(file["x"], np.where(expected != 999, expected, 0))


def test_checks_that_are_off_touch_nothing():
    code = "assay.step(None); assay.check('x', object(), rtol='no'); sys.exit(assay.finish())"
    assert subprocess.run(python(code)).returncode == 0


@pytest.mark.parametrize(
    "misuse",
    [
        "assay.check('y', {1.0})",
        "assay.check('y', np.array(['a']))",
        "assay.check('y', np.zeros((1,) * 16))",
        "assay.check('y', 1.0, rtol=-1)",
        "assay.check(1.0, 'y')",
        "assay.check('y', 1.0, 1e-3)",
        "assay.step(1.5)",
        "assay.finish(); assay.check('y', 1.0)",
        "os.wait() if os.fork() else assay.check('y', 1.0)",
    ],
)
def test_catching_a_misuse_does_not_save_the_run(run, tmp_path, misuse):
    code = f"""
        assay.check("x", 1.0)
        try:
            {misuse}
        except Exception:
            pass
    """
    run("record", python(code), status=2)
    assert not os.listdir(tmp_path)


def test_a_check_may_have_no_caller(run):
    assert "recorded 1 array" in run(
        "record", python("import atexit; atexit.register(assay.check, 'x', 1.0)")
    )


def test_a_check_in_a_forked_child_alone_fails_the_run(run):
    code = """
        import multiprocessing
        child = multiprocessing.get_context("fork").Process(target=assay.check, args=("y", 1.0))
        child.start()
        child.join()
        assay.check("x", 1.0)
    """
    assert "forked" in run("record", python(code), status=2)


@pytest.mark.parametrize("start", ["fork", "spawn", "forkserver"])
def test_a_pool_cannot_lose_a_check(tmp_path, start):
    code = f"""
        import multiprocessing
        assay.check("x", 1.0)
        with multiprocessing.get_context("{start}").Pool(1) as pool:
            pool.apply(assay.check, ("y", 1.0))
    """
    environment = os.environ | {"ASSAY_MODE": "record", "ASSAY_GOLDEN": "golden.h5"}
    done = subprocess.run(python(code), cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode != 0, "worker cannot make checks" in done.stderr) == (True, True)
    assert not (tmp_path / "golden.h5").exists()


def test_a_program_that_raises_records_nothing(run, tmp_path):
    run("record", python("assay.check('x', 1.0); raise OSError"), status=2)
    assert not os.listdir(tmp_path)


def test_fail_fast_unwinds_the_program(run):
    code = """
        try:
            for step in range(3):
                assay.step(step)
                assay.check("x", float(sys.argv[1]))
        finally:
            print("left at", step)
    """
    run("record", python(code, "1"))
    assert "left at 1" in run("verify", python(code, "2"), "--fail-fast", status=1)


def test_the_variables_alone_set_the_exit_status(tmp_path):
    def status(mode, code):
        environment = os.environ | {"ASSAY_MODE": mode, "ASSAY_GOLDEN": "golden.h5"}
        return subprocess.run(python(code), cwd=tmp_path, env=environment, capture_output=True).returncode

    assert status("record", "import h5py; assay.check('x', 1.0)") == 0
    assert status("verify", "assay.check('x', 1.0)") == 0
    assert status("verify", "assay.check('x', 2.0)") == 1
    assert status("verify", "pass") == 2


@pytest.mark.parametrize("flags", [[], ["--fingerprint"]])
def test_the_blocks_of_a_partial_layout_must_cover_the_cells_of_the_golden(run, flags):
    code = """
        level = np.arange(64.0).reshape(8, 8) + float(sys.argv[2])
        for row, rows in eval(sys.argv[1]):
            layout = assay.Layout(global_shape=(8, 8), offset=(row, 2), partial=True)
            assay.check("level", level[row : row + rows, 2:6], layout=layout)
    """
    run("record", python(code, "(0, 2), (4, 2)", "0"), *flags)
    run("verify", python(code, "(5, 1), (0, 2), (4, 1)", "0"))
    run("verify", python(code, "(0, 2), (4, 2)", "1"), status=1)
    for blocks in ("(0, 2), (4, 1)", "(0, 2), (4, 3)"):
        run("verify", python(code, blocks, "0"), "--rel-l2", "0.1", status=1)
    run("verify", python(code, "(0, 2), (1, 1), (4, 2)", "0"), status=1)
