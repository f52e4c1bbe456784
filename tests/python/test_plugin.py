"""The `golden` fixture, in suites that are run as a user runs them."""

import os
import subprocess
import sys
import textwrap

import pytest

SOLVER = """
    def test_solver(golden):
        for step in (1, 2):
            golden.step(step)
            golden.check("rho", np.arange(1.0, 9) * step * VALUE, rtol=1e-3)
"""


class Suite:
    def __init__(self, folder):
        self.folder = folder

    def write(self, code, name="test_it.py"):
        head = "import os, pytest, numpy as np\nVALUE = float(os.environ['VALUE'])\n"
        (self.folder / name).write_text(head + textwrap.dedent(code))

    def run(self, *flags, value=1, status=0, python=()):
        command = [sys.executable, "-B", *python, "-m", "pytest", "-q", *flags]
        environment = os.environ | {"VALUE": str(value), "COLUMNS": "200"}
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def goldens(self):
        paths = (self.folder / "assay-goldens").rglob("*")
        return {path.name: path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture
def suite(tmp_path):
    return Suite(tmp_path)


@pytest.mark.parametrize(("flags", "suffix"), [([], ".h5"), (["--assay-fingerprint"], ".fp")])
def test_record_then_verify(suite, flags, suffix):
    suite.write(SOLVER.replace("rtol", "rel_l2"))
    assert "`pytest --assay-record` writes it" in suite.run(status=1)
    assert "recorded 1 golden\n" in suite.run("--assay-record", *flags)
    suite.run(value=1.0001)
    assert "FAIL /step_1/rho" in suite.run(value=1.1, status=1, python=["-O"])
    suite.run("--assay-record", value=1.1)
    suite.run(value=1.1)
    assert list(suite.goldens()) == ["test_solver" + suffix]


KERNELS = """
    import assay

    def test_kernels(golden):
        x = np.arange(1.0, 7)
        for step in (1, 2):
            golden.step(step)
            for name, factor in {"first": 2 * VALUE, "second": 3, "third": 5 * VALUE}.items():
                with golden.scope(name):
                    golden.input("x", x, layout=assay.Layout(ghosts=1))
                    x *= golden.input("factor", 1.0) * factor
                    golden.output("x", x, layout=assay.Layout(ghosts=1))
        assert golden.output("sum", x[1:-1].sum() * VALUE) == 14 * 30**2
"""


def test_resync_names_every_faulty_kernel_and_no_other(suite):
    suite.write(KERNELS)
    suite.run("--assay-record")
    suite.run()
    suite.run("--assay-resync")
    text = suite.run(value=2, status=1)
    assert ("/step_1/first/x" in text, "/step_1/third/x" in text) == (True, False)
    text = suite.run("--assay-resync", value=2, status=1)
    assert [f"/step_1/{name}/" in text for name in ("first", "second", "third")] == [True, False, True]
    assert "test_it.py:11" in text


def test_resync_is_refused_where_there_are_no_values_to_write(suite):
    suite.write(SOLVER.replace("rtol", "rel_l2"))
    suite.write(KERNELS, "test_kernels.py")
    suite.run("--assay-record", "--assay-resync", status=pytest.ExitCode.USAGE_ERROR)
    suite.run("--assay-record", "--assay-fingerprint")
    suite.run()
    text = suite.run("--assay-resync", status=1)
    assert ("a fingerprint cannot resync" in text, "1 failed, 1 passed" in text) == (True, True)
    assert "FAIL /step_1/rho" in suite.run("--assay-resync", "test_it.py", value=2, status=1)


def test_resync_leaves_a_test_of_plain_checks_its_verdict(suite):
    suite.write(SOLVER)
    suite.run("--assay-record")
    assert "warning" not in suite.run("--assay-resync")
    assert "/step_1/rho" in suite.run("--assay-resync", value=2, status=1)


def test_a_step_inside_a_scope_is_the_error_that_is_shown(suite):
    suite.write("""
        def test_it(golden):
            with golden.scope("kernel"):
                golden.output("x", 1.0)
                golden.step(1)
    """)
    text = suite.run("--assay-record", status=1)
    assert ("kernel" in text.splitlines()[-2], "the run is over" in text) == (True, False)


def test_a_golden_is_not_traded_for_a_fingerprint_unasked(suite):
    suite.write(SOLVER)
    suite.run("--assay-record")
    assert "remove" in suite.run("--assay-record", "--assay-fingerprint", status=1)
    suite.run("--assay-fingerprint", status=pytest.ExitCode.USAGE_ERROR)
    assert list(suite.goldens()) == ["test_solver.h5"]


def test_every_way_of_not_comparing_fails(suite):
    suite.write("""
        import contextlib, threading
        def test_swallows(golden):
            with contextlib.suppress(BaseException):
                golden.check("x", VALUE)
        def test_swallows_a_misuse(golden):
            golden.check("x", 1.0)
            with contextlib.suppress(TypeError):
                golden.check("y", 1.0 if VALUE == 1 else [1.0])
        def test_in_a_thread(golden):
            thread = threading.Thread(target=golden.check, args=("x", VALUE))
            thread.start()
            thread.join()
        @pytest.mark.parametrize("count", [0, 1, 3])
        def test_checks_another_number_of_arrays(golden, count):
            for i in range(2 if VALUE == 1 else count):
                golden.check("x", 1.0)
        def test_steps_back(golden):
            golden.step(2)
            golden.check("x", 1.0)
            golden.step(3 if VALUE == 1 else 1)
    """)
    suite.run("--assay-record")
    assert "7 passed" in suite.run()
    assert "\n7 failed" in suite.run(value=2, status=1)


def test_only_a_test_that_passes_replaces_its_golden(suite):
    suite.write("""
        import contextlib, unittest
        BAD = VALUE != 1
        @pytest.fixture
        def breaks_at_teardown():
            yield
            assert not BAD
        @pytest.fixture
        def checks_at_teardown(golden):
            yield
            with contextlib.suppress(Exception):
                BAD and golden.check("late", 1.0)
        def test_fails(golden):
            golden.check("x", VALUE)
            assert not BAD
        def test_skips(golden):
            golden.check("x", VALUE)
            BAD and pytest.skip()
        @pytest.mark.xfail(BAD, reason="known to be wrong")
        def test_is_known_to_be_wrong(golden):
            golden.check("x", VALUE)
        def test_teardown(breaks_at_teardown, golden):
            golden.check("x", VALUE)
        def test_late(golden, checks_at_teardown):
            golden.check("x", VALUE)
        def test_never_checks(golden):
            BAD or golden.check("x", VALUE)
        class TestOldStyle(unittest.TestCase):
            @pytest.fixture(autouse=True)
            def take(self, golden):
                self.golden = golden
            def test_fails(self):
                self.golden.check("x", VALUE)
                self.assertFalse(BAD)
        def test_is_interrupted(golden):
            golden.check("x", VALUE)
            if BAD:
                raise KeyboardInterrupt
    """)
    assert "recorded 8 goldens" in suite.run("--assay-record")
    before = suite.goldens()
    text = suite.run("--assay-record", value=2, status=pytest.ExitCode.INTERRUPTED)
    assert "recorded 0 goldens" in text
    assert "2 errors" in text
    assert suite.goldens() == before


def test_each_test_has_a_file_of_its_own_under_xdist(suite):
    suite.write("""
        NAMES = ["a/b", "a_b", "a%2Fb", "a b", "../../x", "a::b", "A", "a", "é", "x" * 300, "x" * 301, "a.h5"]
        @pytest.mark.parametrize("name", NAMES)
        def test_it(golden, name):
            golden.check("x", NAMES.index(name) * VALUE + 1)
        class TestGroup:
            def test_it(self, golden):
                golden.check("x", -1.0)
    """)
    assert "recorded 13 goldens" in suite.run("--assay-record", "-n", "2")
    assert len(suite.goldens()) == 13
    (suite.folder / "assay-goldens/test_it/test_old.h5").touch()
    text = suite.run("-n", "2", value=2, status=1)
    assert "11 failed, 2 passed" in text
    assert text.count("test_old.h5") == 1


def test_tests_that_would_share_a_file_fail(suite):
    suite.write(SOLVER)
    (suite.folder / "conftest.py").write_text(
        "import pytest\n"
        "@pytest.hookimpl(hookwrapper=True)\n"
        "def pytest_pycollect_makeitem(name):\n"
        "    found = (yield).get_result()\n"
        "    if name == 'test_solver':\n"
        "        found.append(pytest.Function.from_parent(found[0].parent, name=name))\n"
    )
    assert "would share the golden" in suite.run("--assay-record", status=1)
    assert not suite.goldens()


def test_stale_goldens_are_listed_and_kept(suite):
    def stale(*flags):
        return sorted(line for line in suite.run(*flags).splitlines() if line.startswith("assay-goldens/"))

    kept = """
    def test_asks_late(request):
        request.getfixturevalue("golden").check("x", 1)
    @pytest.mark.skipif(VALUE == 1, reason="")
    def test_skipped(golden):
        golden.check("x", 1)
    """
    suite.write(SOLVER + kept + SOLVER.replace("test_solver", "test_renamed"))
    suite.write(SOLVER, "test_gone.py")
    suite.write(SOLVER, "test_other.py")
    suite.run("--assay-record", value=2)
    suite.run("--assay-record")
    suite.write(SOLVER + kept)
    (suite.folder / "test_gone.py").unlink()
    expected = ["assay-goldens/test_gone/test_solver.h5", "assay-goldens/test_it/test_renamed.h5"]
    assert stale() == stale("test_it.py", "-k", "not solver") == stale("-k", "not late") == expected
    assert stale("test_it.py::test_solver") == []
    assert all((suite.folder / path).exists() for path in expected)
    suite.write("def test_solver():\n    pass", "test_other.py")
    assert stale("-n", "2") == [*expected, "assay-goldens/test_other/test_solver.h5"]


@pytest.mark.parametrize(
    "misuse", ["os.wait() if os.fork() else golden.check('y', 1.0)", "golden.check('y', 1.0, 1e-3)"]
)
def test_a_check_that_was_not_made_fails_the_test_unseen(suite, misuse):
    suite.write(f"""
    def test_it(golden):
        golden.check("x", 1.0)
        parent = os.getpid()
        try:
            {misuse}
        except Exception:
            if os.getpid() != parent:
                os._exit(0)
    """)
    suite.run("--assay-record", status=1)
    assert suite.goldens() == {}


@pytest.mark.parametrize(
    ("values", "warning"),
    [
        ("np.zeros(0)", "test_it.py:4: UserWarning: the check 'x' has no value to compare"),
        ("np.ma.masked_all(3)", "UserWarning: the mask leaves no value to compare in /x"),
    ],
)
def test_a_check_of_no_value_warns(suite, values, warning):
    suite.write(f"def test_it(golden):\n    golden.check('x', {values})")
    assert warning in suite.run("--assay-record")


def test_a_suite_without_goldens_imports_nothing(suite):
    code = "import sys\ndef test_it():\n    assert not {'assay', 'numpy'} & set(sys.modules)"
    (suite.folder / "test_it.py").write_text(code)
    assert "1 passed" in suite.run("-p", "no:zarr")  # Zarr's plug-in imports NumPy.
