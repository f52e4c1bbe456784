"""What x86-64 wrote verifies on Arm, and the other way round. arm.sh runs this."""

import os
from pathlib import Path

import numpy as np
import pytest
from support import ASSAY, DIFFERENT, SAME, changed, h5, launch

NATIVE = Path(os.environ["NATIVE_BUILD"])
PROBE = "tests/languages/scopes_cpp"
X86 = (NATIVE / "assay", [NATIVE / PROBE])
ARM = (ASSAY, ["qemu-aarch64", Path(ASSAY).parent / PROBE])


@pytest.mark.parametrize("flags", [[], ["--fingerprint"]], ids=["golden", "fingerprint"])
@pytest.mark.parametrize(("recorder", "verifier"), [(X86, ARM), (ARM, X86)], ids=["to Arm", "from Arm"])
def test_a_run_verifies_on_the_other_processor(tmp_path, recorder, verifier, flags):
    golden = tmp_path / "golden"
    assert launch(recorder[0], "record", golden, *flags, "--", *recorder[1], "forms", 0).returncode == SAME
    for error, limits, status in ((0, [], SAME), (1, ["--rel-l2", 1e-9], DIFFERENT)):
        done = launch(verifier[0], "verify", golden, *limits, "--", *verifier[1], "forms", error)
        assert done.returncode == status, done.stdout + done.stderr


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8", "c16", "i1", "u2", "i4", "i8", ">f8"])
def test_both_processors_take_the_same_fingerprint_and_count_the_same_errors(tmp_path, dtype):
    values = (np.random.default_rng(1).random((61, 1009)) * 100).astype(dtype)
    if values.dtype.kind in "fc":
        values[0, :4] = [np.nan, np.inf, -0.0, np.finfo(dtype).tiny / 4]
    reference = h5(tmp_path / "reference.h5", values)
    candidate = h5(tmp_path / "candidate.h5", changed(values, np.s_[7, ::3], 101))
    prints = [launch(assay, "fingerprint", reference, "-o", "-") for assay, _ in (X86, ARM)]
    assert (prints[1].returncode, prints[1].stdout) == (SAME, prints[0].stdout)
    reports = [
        launch(assay, "diff", reference, candidate).stdout.splitlines()[:-1] for assay, _ in (X86, ARM)
    ]
    assert "337 of 61,549 differ" in reports[1][0]
    assert reports[1] == reports[0]
