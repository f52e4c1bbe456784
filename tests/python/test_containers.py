"""Mappings, sequences and dataclasses."""

import subprocess
import sys
from collections import namedtuple
from dataclasses import dataclass

import numpy as np
import pytest
from programs import python

import assay

ONES = np.ones(3)


@dataclass(frozen=True)
class State:
    rho: object
    steps: object


def failures(reference, candidate, **options):
    report = assay.compare(reference, candidate, **options)
    failed = {entry["name"]: entry["reasons"] for entry in report.arrays if entry["verdict"] != "same"}
    assert report.same == (not failed)
    return failed


def test_each_array_is_named_by_its_path():
    reference = {"runs": [State(ONES, 3), State(ONES, 4)], "title": "a"}
    assay.assert_close({"title": "a", "runs": (State(ONES, 3), {"rho": ONES, "steps": 4})}, reference)
    candidate = {"runs": [State(ONES, 3), State(ONES * 2, 4)], "title": "a"}
    assert failures(reference, candidate) == {"/runs/1/rho": ["values"]}
    assert failures(reference, candidate, name="out") == {"/out/runs/1/rho": ["values"]}
    assert failures(reference, candidate, rtol=1) == {}


def test_one_array_takes_the_name():
    with pytest.raises(AssertionError, match="FAIL /pressure"):
        assay.assert_close(ONES, ONES * 2, name="pressure")


@pytest.mark.parametrize("value", [ONES, None, "text", {}, [], [ONES]], ids=repr)
def test_a_key_on_one_side_fails(value):
    small, large = {"a": ONES}, {"a": ONES, "b": value}
    assert list(failures(large, small).values()) == [["missing"]]
    assert list(failures(small, large).values()) == [["extra"]]


@pytest.mark.parametrize(
    "pair",
    [
        ([ONES], {"0": ONES}),
        ({1: ONES}, {"1": ONES}),
        ({"a/b": ONES}, {"a": {"b": ONES}}),
        ([ONES], [ONES, ONES]),
        ([None], [0]),
        ([None], ["None"]),
        (["adam"], ["adamw"]),
        ([2**70], [2**70 + 1]),
        ([ONES], [[1.0, 1.0, 1.0]]),
        ([True], [False]),
    ],
    ids=repr,
)
def test_no_tolerance_excuses_another_structure_or_setting(pair):
    assert failures(*pair, atol=100)
    assert failures(*pair[::-1], atol=100)
    assert not failures(pair[0], pair[0])


def test_a_named_tuple_is_a_sequence():
    assay.assert_close(namedtuple("Pair", "a b")(ONES, 2), (ONES, 2))


def test_what_cannot_be_compared_is_an_error():
    with pytest.raises(assay.Error, match="nothing to compare"):
        assay.assert_close({"a": []}, {"a": []})
    with pytest.raises(TypeError, match="/a/0: a object is not an array"):
        assay.assert_close({"a": [object()]}, {"a": [object()]})
    with pytest.raises(TypeError, match="spelt alike"):
        assay.assert_close({1: ONES, "1": ONES}, {1: ONES})
    cycle = []
    cycle.append(cycle)
    with pytest.raises(ValueError, match="holds itself"):
        assay.assert_close(cycle, cycle)


def test_each_array_gets_the_tolerance_of_its_own_dtype():
    reference = {name: np.ones(2, name) * 100 for name in ("f2", "f4", "f8", "i8")}
    candidate = {name: values + (1 if name == "i8" else 1e-4) for name, values in reference.items()}
    assert list(failures(reference, candidate, tolerance="dtype")) == ["/f8", "/i8"]
    assert list(failures(reference, candidate, tolerance="dtype", rtol=0)) == ["/f4", "/f8", "/i8"]
    with pytest.raises(ValueError, match="bits"):
        assay.compare(ONES, ONES, tolerance="dtype", bits=True)
    with pytest.raises(ValueError, match="rtol or atol"):
        assay.compare(ONES, ONES, tolerance=1e-3)


def test_files_and_checks_take_the_tolerance_of_a_dtype(run, tmp_path):
    for name, value in (("a", 1), ("b", 1 + 1e-6)):
        np.savez(tmp_path / name, single=np.float32(value), double=np.float64(value))
    report = assay.diff(tmp_path / "a.npz", tmp_path / "b.npz", tolerance="dtype")
    assert {entry["name"]: entry["verdict"] for entry in report.arrays} == {
        "/double": "different",
        "/single": "same",
    }
    code = 'assay.check("x", np.float32(sys.argv[1]), tolerance="dtype")'
    run("record", python(code, "1"))
    run("verify", python(code, "1.00001"))
    run("verify", python(code, "1.0001"), status=1)


def test_hints_name_keywords():
    text = str(assay.compare({"--atol": np.zeros(2)}, {"--atol": np.full(2, 1e-9)}, rtol=1))
    assert "FAIL /--atol" in text
    assert "only atol or scaled can apply" in text
    assert "allow_type_change=True lets" in str(assay.compare(ONES, ONES.astype("f4")))


def test_checks_take_containers_and_resync_returns_them(run):
    code = """
        value = float(sys.argv[1])
        state = {"rho": np.full(3, value), "clock": (value, 7), "scheme": sys.argv[2]}
        with assay.scope("advance"):
            new = assay.input("state", state)
            print("got", new["rho"] is state["rho"], new["rho"][0], new["clock"])
            assay.check("extra", dict.fromkeys(sys.argv[3], 1.0))
    """
    run("record", python(code, "1", "rk4", "ab"))
    run("verify", python(code, "1", "rk4", "ba"))
    assert "got True 1.0 (1.0, 7)" in run("verify", python(code, "2", "rk4", "ab"), "--resync", status=1)
    assert "state/scheme" in run("verify", python(code, "1", "rk2", "ab"), status=1)
    assert "state/scheme" in run("verify", python(code, "1", "rk2", "ab"), "--atol", "100", status=1)
    assert "extra/b" in run("verify", python(code, "1", "rk4", "a"), status=1)
    assert "is empty" in run("verify", python(code, "1", "rk4", ""), status=2)


def test_importing_assay_imports_no_library_of_arrays():
    code = "import sys, assay; print({'torch', 'xarray', 'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_named_tuples_must_have_the_same_fields():
    point = namedtuple("Point", "x y")(1.0, 2.0)
    others = (namedtuple("Other", "x y")(*point), tuple(point), namedtuple("Point", "y x")(*point))
    assert [assay.compare(point, other).same for other in others] == [True, True, False]
