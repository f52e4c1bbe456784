"""Runs Python code under the `assay` command."""

import os
import re
import subprocess
import sys
import textwrap


def python(code, *arguments):
    return [sys.executable, "-c", "import os, sys, assay, numpy as np\n" + textwrap.dedent(code), *arguments]


def under_assay(folder, verb, command, *flags, status=0):
    words = [os.environ["ASSAY"], verb, "golden.h5", *flags, "--", *command]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


# Each kind is a function that wraps a NumPy array. A line tells whether the result is the argument itself,
# whether it is of that type, and whether the result and the argument now hold the golden's values.
_AS_INPUTS = """
right = np.arange(6, dtype="f4").reshape(2, 3)
with assay.scope("kernel"):
    for name, make in kinds.items():
        given = make(right + np.float32(sys.argv[1]))
        result = assay.input(name, given)
        facts = [result is given, type(result) is type(given)]
        facts += [assay.compare(make(right.copy()), array).same for array in (result, given)]
        print(name, *map(int, facts))
"""
_OUTCOMES = {
    "1 1 0 0": "untouched",
    "1 1 1 1": "in place",
    "0 1 1 0": "new",
    "0 0 1 0": "new, of another type",
}


def outcomes_as_inputs(folder, code, *flags):
    """What verifying does to wrong arrays of the `kinds` that `code` defines."""
    code = textwrap.dedent(code) + _AS_INPUTS
    if not (folder / "golden.h5").exists():
        under_assay(folder, "record", python(code, "0"))
    text = under_assay(folder, "verify", python(code, "1"), *flags, status=1)
    lines = re.findall(r"^(\w+) (\d \d \d \d)$", text, re.MULTILINE)
    return {name: _OUTCOMES.get(facts, facts) for name, facts in lines}
