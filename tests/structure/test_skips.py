"""tests/check_skips.py, on what CTest really reports of each kind of test."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD_OF_TESTS = Path(os.environ["ASSAY"]).parent / "tests"
PYTEST = f"{sys.executable} -B -m pytest -q -p no:cacheprovider"


def checked(folder, preset, tests):
    (folder / "CTestTestfile.cmake").write_text(tests)
    subprocess.run(["ctest", "--output-junit", "report.xml"], cwd=folder, capture_output=True, check=True)
    command = [sys.executable, "-B", ROOT / "tests/check_skips.py", preset, folder / "report.xml"]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("preset", "flags", "status", "line"),
    [
        ("no-mpi", f"-c {ROOT}/pyproject.toml", 0, "1 skipped: this build has no MPI"),
        ("dev", f"-c {ROOT}/pyproject.toml", 1, "1 skipped, NOT ALLOWED: this build has no MPI"),
        ("no-mpi", "-rN", 1, "1 skipped, NOT ALLOWED: no reason was given"),
    ],
    ids=["listed", "listed for another preset", "without its reason"],
)
def test_a_skip_in_pytest(tmp_path, preset, flags, status, line):
    (tmp_path / "test_it.py").write_text(
        "import pytest\ndef test_a(): pass\ndef test_b(): pytest.skip('this build has no MPI')\n"
    )
    assert checked(tmp_path, preset, f"add_test(it {PYTEST} {flags} test_it.py)") == (status, f"it: {line}\n")


def test_a_skip_in_googletest(tmp_path):
    test = f"add_test(it {BUILD_OF_TESTS}/store_tests --gtest_brief=1 --gtest_filter=*OfRanksThatDisagree*)"
    assert checked(tmp_path, "dev", test) == (0, "it: 1 skipped: it needs several ranks\n")
    assert checked(tmp_path, "unknown", test) == (1, "it: 1 skipped, NOT ALLOWED: it needs several ranks\n")


@pytest.mark.parametrize("how", ["SKIP_RETURN_CODE 1", "DISABLED ON"])
def test_a_skip_in_ctest(tmp_path, how):
    tests = f"add_test(other true)\nadd_test(it false)\nset_tests_properties(it PROPERTIES {how})"
    assert checked(tmp_path, "dev", tests) == (1, "it: 1 skipped, NOT ALLOWED: it was skipped\n")
