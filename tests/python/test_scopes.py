"""What Python adds to scopes. tests/cli/test_language_scopes.py has what all languages share."""

import os
import shutil
import subprocess

import pytest
from programs import outcomes_as_inputs, python

import assay

KINDS = """
    import array, h5py, io

    def read_only(values):
        values.flags.writeable = False
        return values

    def in_a_file(values):
        return h5py.File(io.BytesIO(), "w").create_dataset("x", data=values)

    kinds = {
        "plain": np.array,
        "reversed": lambda values: values.T[::-1],
        "no_axes": lambda values: np.array(values[0, 0]),
        "swapped": lambda values: values.astype(">f4"),
        "booleans": lambda values: values % 2 == 0,
        "masked": lambda values: np.ma.masked_array(values, [[0, 1, 0], [0, 0, 0]]),
        "buffer": lambda values: array.array("f", values.ravel()),
        "read_only": read_only,
        "read_only_swapped": lambda values: read_only(values.astype(">f4")),
        "read_only_masked": lambda values: np.ma.masked_array(read_only(values), [[0, 1, 0], [0, 0, 0]]),
        "broadcast": lambda values: np.broadcast_to(values, (2, 2, 3)),
        "bytes": lambda values: values.astype("u1").tobytes(),
        "scalar": lambda values: values[0, 0],
        "float": lambda values: float(values[0, 0]),
        "int": lambda values: int(values[0, 0]),
        "bool": lambda values: bool(values[0, 0]),
        "complex": lambda values: complex(1, values[0, 0]),
        "dataset": in_a_file,
    }
"""
IN_PLACE = ["plain", "reversed", "no_axes", "swapped", "booleans", "masked", "buffer"]
NEW = ["read_only", "read_only_swapped", "read_only_masked", "broadcast", "bytes"]
NEW += ["scalar", "float", "int", "bool", "complex"]


def test_resync_writes_in_place_where_it_may_and_else_returns_a_new_array(tmp_path):
    assert outcomes_as_inputs(tmp_path, KINDS) == dict.fromkeys([*IN_PLACE, *NEW, "dataset"], "untouched")
    assert outcomes_as_inputs(tmp_path, KINDS, "--resync") == {
        **dict.fromkeys(IN_PLACE, "in place"),
        **dict.fromkeys(NEW, "new"),
        "dataset": "new, of another type",
    }


def test_an_array_that_can_be_neither_written_nor_made_fails_only_resync(run):
    code = """
        class Frozen:
            def __dlpack__(self):
                return np.ones(3).__dlpack__()
        with assay.scope("kernel"):
            assay.input("x", Frozen())
    """
    run("record", python(code))
    run("verify", python(code))
    assert "can neither overwrite this __main__.Frozen" in run("verify", python(code), "--resync", status=2)


def test_scopes_that_are_off_touch_nothing():
    code = """
        given = object()
        with assay.scope(None):
            assert assay.input(1, given, rtol="no") is assay.output(1, given, layout=2) is given
    """
    assert subprocess.run(python(code)).returncode == 0


def test_a_star_import_leaves_pythons_own_input():
    names = {}
    exec("from assay import *", names)
    assert ("input" in names, "output" in names) == (False, True)


def test_an_exception_ends_its_scope(run, tmp_path):
    code = """
        try:
            with assay.scope("kernel"):
                assay.output("x", 1.0)
                raise KeyError
        except KeyError:
            assay.step(1)
            assay.check("y", 2.0)
    """
    run("record", python(code))
    report = assay.diff(tmp_path / "golden.h5", shutil.copy(tmp_path / "golden.h5", tmp_path / "copy.h5"))
    assert {entry["name"] for entry in report.arrays} == {"/kernel/x", "/step_1/y"}


@pytest.mark.parametrize(
    ("misuse", "complaint"),
    [
        ("assay.scope(1).__enter__()", "is a str, and this is a int"),
        ("assay.input('y', {1.0})", "a set is not an array"),
        ("assay.input('y', np.ones(3), assay.Layout())", "takes its layout and its tolerance by name"),
        ("assay.input('y', np.ones(3), layout={})", "must be an assay.Layout"),
        ("assay.output('y', np.ones(3), layout=assay.Layout(offset=[0, 0]))", "2 values, for an array of 1"),
        ("assay.output('y', np.ones(3), layout=assay.Layout(ghosts=2))", "fewer than its ghosts"),
        ("assay.output('y', np.ones(3), layout=assay.Layout(mask=[1]))", "shape (1,), and needs (3,)"),
        ("assay.output('y', np.ones(1), layout=assay.Layout(ids=[0.0]))", "must hold integers"),
        ("assay.check('y', np.ones(3), layout=assay.Layout(periodic=[True, False]))", "2 flags"),
        ("assay.recorded_shape('x')", "replay"),
    ],
)
def test_catching_a_misuse_does_not_save_the_run(run, tmp_path, misuse, complaint):
    code = f"""
        assay.check("x", 1.0)
        try:
            {misuse}
        except Exception:
            pass
    """
    assert complaint in run("record", python(code), status=2)
    assert not os.listdir(tmp_path)


def test_a_driver_is_told_each_recorded_dtype(run):
    head = 'dtypes = [np.dtype(code) for code in "?bhilBHILefdgFDG"]\n'
    kernel = """
with assay.scope("kernel"):
    for number, dtype in enumerate(dtypes):
        assay.input(f"x{number}", np.ones((2, number), dtype) if number else np.True_)
    assay.output("y", 1.0)
"""
    driver = """
for number, dtype in enumerate(dtypes):
    assert assay.recorded_type(f"kernel/inputs/x{number}") == dtype
    assert assay.recorded_shape(f"kernel/inputs/x{number}") == ((2, number) if number else ())
assert assay.replay_next("kernel")
"""
    run("record", python(head + kernel))
    run("replay", python(head + driver + kernel + 'assert not assay.replay_next("kernel")'))


def test_a_report_on_two_goldens_lists_their_scopes_in_the_order_of_recording(run, tmp_path):
    code = """
        for step in (1, 2):
            assay.step(step)
            with assay.scope("predict"):
                assay.output("x", 1.0)
            with assay.scope("correct"):
                assay.output("x", float(sys.argv[1]) ** (step - 1))
    """
    run("record", python(code, "2"))
    reference = (tmp_path / "golden.h5").rename(tmp_path / "reference.h5")
    run("record", python(code, "3"))
    scopes = assay.diff(reference, tmp_path / "golden.h5").scopes
    assert [(scope["name"], scope["failed_calls"], scope["failed_outputs"]) for scope in scopes] == [
        ("predict", 0, []),
        ("correct", 1, ["x"]),
    ]
    assert assay.compare(1.0, 1.0).scopes == []
