"""Keywords that go through to the engine."""

import numpy as np
import pytest

import assay


def test_outliers_are_a_count_or_a_share():
    reference, candidate = np.ones(100), np.r_[2.0, 2.0, np.ones(98)]
    verdicts = [assay.compare(reference, candidate, outliers=n).verdict for n in (1, 2, "1%", "2%")]
    assert verdicts == ["different", "same", "different", "same"]
    with pytest.raises(ValueError, match="outliers must be"):
        assay.compare(reference, candidate, outliers=0.5)


def test_diff_takes_the_flags_for_text(tmp_path):
    paths = tmp_path / "a.log", tmp_path / "b.log"
    for stamp, path in enumerate(paths):
        path.write_text(f"at {stamp}\nx = 1.5\n")
    assert [assay.diff(*paths, ignore_lines=lines).verdict for lines in ((), "^at")] == ["different", "same"]
