"""The .deb depends on each library that is loaded on demand, although nothing links to it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["ASSAY"]).parent


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="this machine has no dpkg")
def test_the_deb_depends_on_what_is_loaded_on_demand():
    paths = os.environ["ASSAY_ON_DEMAND"].split(":")
    sonames = {Path(path).name for path in paths}
    if not all(path.startswith(("/usr/lib/", "/lib/")) for path in paths):
        pytest.skip("this build does not load the system's libraries on demand")
    (depends,) = re.findall(r'DEBIAN_PACKAGE_DEPENDS "(.*)"', (BUILD / "CPackConfig.cmake").read_text())
    files = subprocess.check_output(["dpkg-query", "--listfiles", *depends.split(", ")], text=True)
    assert "libexpat.so.1" in sonames
    assert sonames - {Path(line).name for line in files.splitlines()} == set()
