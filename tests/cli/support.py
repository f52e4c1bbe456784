"""Runs the program that the ASSAY variable names, on files that a test writes."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pytest

ASSAY = os.environ["ASSAY"]
MPIEXEC = os.environ.get("ASSAY_MPIEXEC")
SANITIZED = bool(os.environ.get("ASSAY_SANITIZE"))
SAME, DIFFERENT, ERROR = 0, 1, 2
# A sanitizer's own exit status would pass for a verdict.
ENVIRONMENT = os.environ | {f"{tool}_OPTIONS": "exitcode=99" for tool in ("ASAN", "UBSAN", "LSAN", "TSAN")}
ENVIRONMENT["LSAN_OPTIONS"] += f":print_suppressions=0:suppressions={os.path.dirname(__file__)}/leaks.supp"
needs_mpi = pytest.mark.skipif(not MPIEXEC, reason="this build has no MPI")


def program(name):
    """One that the build made for the tests."""
    return Path(ASSAY).parent / "tests" / name


def example(name):
    return Path(ASSAY).parent / "examples" / name


def launcher(ranks):
    """What goes before a command to run it on so many ranks. MPI leaks, so leaks are not looked for."""
    return ["env", "ASAN_OPTIONS=exitcode=99:detect_leaks=0", MPIEXEC, "-n", ranks] if ranks else []


def launch(*command, ranks=None, **options):
    options = {"capture_output": True, "text": True, "timeout": 120, "env": ENVIRONMENT} | options
    return subprocess.run(list(map(str, [*launcher(ranks), *command])), **options)


def run(*arguments, **options):
    done = launch(ASSAY, *arguments, **options)
    assert done.returncode in (SAME, DIFFERENT, ERROR), done.stderr
    return done


def h5(path, content, **options):
    """Writes an array as /x, a dict of objects by name, or whatever `content(file)` does."""
    with h5py.File(path, "w", **options) as file:
        if callable(content):
            content(file)
        else:
            file.update(content if isinstance(content, dict) else {"x": content})
    return path


def dataset(values=None, attrs=None, **options):
    """Content whose /x has these attributes and h5py options."""
    return lambda file: file.create_dataset("x", data=values, **options).attrs.update(attrs or {})


def raw(type_id, payload):
    """Content whose /x has exactly this HDF5 type and these bytes."""

    def write(file):
        space = h5py.h5s.create_simple((len(payload) // type_id.get_size(),))
        target = h5py.h5d.create(file.id, b"x", type_id, space)
        target.write(h5py.h5s.ALL, h5py.h5s.ALL, np.frombuffer(payload, f"V{type_id.get_size()}"), type_id)

    return write


def changed(values, index, value):
    result = np.array(values)
    result[index] = value
    return result


@dataclass
class Result:
    status: int
    text: str
    report: dict

    def __getitem__(self, name):
        return next(entry for entry in self.report["arrays"] if entry["name"] == name)

    @property
    def x(self):
        return self["/x"]

    @property
    def verdicts(self):
        return {entry["name"]: entry["verdict"] for entry in self.report["arrays"]}
