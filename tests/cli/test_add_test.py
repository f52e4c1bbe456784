"""assay_add_test, in a CMake project that only runs programs of this build."""

from pathlib import Path

import pytest
from support import ASSAY, SANITIZED, launch, program

pytestmark = pytest.mark.skipif(SANITIZED, reason="it does not use this build")
PROBE = program("languages") / "scopes_c"


def configure(folder, calls):
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(user NONE)
        add_executable(assay::cli IMPORTED)
        set_target_properties(assay::cli PROPERTIES IMPORTED_LOCATION "{ASSAY}")
        include("{Path(__file__).parents[2] / "cmake/AssayAddTest.cmake"}")
        enable_testing()
        {calls}
    """)
    return launch("cmake", "-S", folder, "-B", folder / "build")


def test_resync_and_replay_choose_how_the_command_runs(tmp_path):
    done = configure(
        tmp_path,
        f"""
        assay_add_test(NAME free GOLDEN scale.h5 OPTIONS --atol 1 COMMAND "{PROBE}" solver 1)
        assay_add_test(NAME resync GOLDEN scale.h5 RESYNC OPTIONS --atol 1 COMMAND "{PROBE}" solver 1)
        assay_add_test(NAME right GOLDEN scale.h5 COMMAND "{PROBE}" solver)
        assay_add_test(NAME replay GOLDEN scale.h5 REPLAY COMMAND "{PROBE}" driver 0)
        assay_add_test(NAME wrong_replay GOLDEN scale.h5 REPLAY COMMAND "{PROBE}" driver 1)
        """,
    )
    assert done.returncode == 0, done.stderr

    def builds(target):
        return launch("cmake", "--build", tmp_path / "build", "--target", target).returncode == 0

    assert (builds("record_right"), builds("record_replay")) == (True, False)
    launch("ctest", "--test-dir", tmp_path / "build")
    # Each call adds an error of 1, which later calls multiply unless they start from the golden's values.
    failed = (tmp_path / "build/Testing/Temporary/LastTestsFailed.log").read_text()
    assert failed.split() == ["1:free", "5:wrong_replay"]


@pytest.mark.parametrize("other", ["RESYNC", "RECORD_OPTIONS --compress"])
def test_replay_refuses_what_it_would_ignore(tmp_path, other):
    done = configure(tmp_path, f"assay_add_test(NAME x GOLDEN x.h5 REPLAY {other} COMMAND true)")
    assert (done.returncode, "neither RESYNC nor RECORD_OPTIONS" in done.stderr) == (1, True)
