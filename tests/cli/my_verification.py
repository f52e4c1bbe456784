"""Builds and runs small programs with compat/my_verification.h force-included."""

import os
from pathlib import Path

from support import launch

HEADER = Path(__file__).parents[2] / "compat" / "my_verification.h"
CC, CXX, FC = os.environ.get("CC", "cc"), os.environ.get("CXX", "c++"), os.environ.get("FC")
# The newest one assumes the most under -ffast-math.
CLANG = max(map(str, Path("/usr/bin").glob("clang-[0-9][0-9]")), default="clang")
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wcast-qual", "-Wpedantic", "-Werror"]
HOST = ["RAW", "CHAR", "INT", "FLOAT_EXACT", "DOUBLE_EXACT", "FLOAT_CUSTOM", "DOUBLE_CUSTOM"]
MACROS = [f"MY_VERIFY_{name}" for name in HOST]
MACROS += [f"MY_DEVICE_VERIFY_{name.removesuffix('_EXACT')}" for name in HOST]


def call(macro):
    pointer = "ON_DEVICE(data)" if "DEVICE" in macro else "data"
    return f'if (!strcmp(argv[1], "{macro}")) {macro}({pointer}, n{", c1, c2" * ("CUSTOM" in macro)}); else'


def build(folder, command, sources, output="program", flags=STRICT):
    for name, text in sources.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text + "\n")
    units = [name for name in sources if not name.endswith(".h")]
    done = launch(command[0], *flags, "-include", HEADER, *command[1:], *units, "-o", output, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    return folder / output


def run(folder, *command, **variables):
    """A variable that is None is unset."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MY_")}
    environment |= {"MY_VERIFICATION_DIR": "dumps", "MY_APP_NAME": "app"} | variables
    return launch(*command, cwd=folder, env={k: v for k, v in environment.items() if v is not None})


def passed(done):
    """The status and the text must tell the same story."""
    if done.returncode == 0:
        assert "result: PASS" in done.stderr
        assert "FAIL" not in done.stderr
    else:
        assert done.returncode == 1, done.stderr
        assert "result: FAIL" in done.stderr
    return done.returncode == 0


def dumps(folder):
    return {path.name: path.read_bytes() for path in (folder / "dumps/app").iterdir()}
