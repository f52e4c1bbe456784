"""A golden of format 2, with scopes, inputs and halos, which every later release must read.

It is never rewritten. `assay record --compress` made it from the command in HYDRO, on one rank.
"""

import shutil
from pathlib import Path

import pytest
from support import DIFFERENT, SAME, example, launcher, needs_mpi, run

GOLDEN = Path(__file__).with_name("version_2.h5")
HYDRO = ["--deck", "swirl", "--cells", "8x6", "--steps", 2]
# The first values come from the machine's sine and cosine.
ROUNDING = ["--scaled", 1e-12]


pytestmark = needs_mpi


@pytest.fixture
def verify(runs):
    shutil.copy(GOLDEN, runs.golden)
    return lambda *words: runs.verify([*launcher(4), example("hydro"), *HYDRO, *words], "--resync", *ROUNDING)


def test_it_lists_its_scopes():
    assert "inputs:  density, energy\n  outputs: pressure, sound_speed" in run("ls", GOLDEN).stdout


def test_it_verifies_the_run_that_made_it(verify):
    result = verify()
    assert (result.status, len(result.verdicts), len(result.report["scopes"])) == (SAME, 106, 8)


@pytest.mark.parametrize(("bug", "cause"), [("dropped-exchange", "halo"), ("sticky-wall", "boundary")])
def test_its_ghosts_are_compared(verify, bug, cause):
    result = verify("--bug", bug)
    assert (result.status, f"cause: {cause}" in result.text) == (DIFFERENT, True)


@pytest.mark.skipif(not example("replay_accelerate").exists(), reason="this build has no MPI for Fortran")
def test_it_feeds_a_replay(runs):
    shutil.copy(GOLDEN, runs.golden)
    assert runs.replay([*launcher(2), example("replay_accelerate")], *ROUNDING).status == SAME
