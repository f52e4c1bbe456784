"""Builds programs against this build of Assay, with compilers other than the one that built it."""

import shutil
from pathlib import Path

import pytest
from support import ASSAY, SANITIZED, launch

ROOT = Path(__file__).parents[2]
BUILD = Path(ASSAY).parent
LLVM_LIBRARIES = ["-L/usr/lib/llvm-19/lib", "-Wl,-rpath,/usr/lib/llvm-19/lib"]
# In a conda environment, Assay needs a newer libstdc++ than the system's compilers know.
LINK_ASSAY = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-Wl,--allow-shlib-undefined", "-lassay"]
needs_plain_build = pytest.mark.skipif(SANITIZED, reason="it does not use this build")


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def build(folder, compiler, *arguments, name="program"):
    done = launch(tool(compiler), *arguments, "-o", name, cwd=folder, timeout=600)
    assert done.returncode == 0, done.stderr
    return folder / name


def build_against_assay(folder, compiler, source, *flags):
    return build(folder, compiler, f"-I{ROOT}/include", source, *flags, *LINK_ASSAY)
