"""The `assay` command of a wheel."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the program and its children would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(os.path.dirname(__file__)), "assay", "assay")
    os.execv(program, [program, *sys.argv[1:]])
