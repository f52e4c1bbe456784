"""Races assay.assert_close against numpy.testing.assert_allclose. It needs the package in PYTHONPATH."""

import sys
from functools import partial

import numpy as np
from in_process import race

import assay

for count, calls, wanted in (((1 << 30) // 8, 1, 20), (100, 2000, 1)):
    reference = np.random.default_rng(1).random(count) + 1
    candidate = reference * (1 + 1e-14)
    own = partial(assay.assert_close, candidate, reference, rtol=1e-12)
    peer = partial(np.testing.assert_allclose, candidate, reference, rtol=1e-12)
    race(f"{count:,} f64", own, peer, int(sys.argv[1]), wanted, calls)
