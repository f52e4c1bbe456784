"""Races assay.assert_close against torch.testing.assert_close. It needs the package in PYTHONPATH."""

import sys
from functools import partial

import torch
from in_process import race

import assay

for dtype in (torch.float32, torch.bfloat16):
    reference = torch.empty((1 << 30) // dtype.itemsize, dtype=dtype).uniform_(1, 2)
    candidate = reference * (1 + torch.finfo(dtype).eps)
    own = partial(assay.assert_close, candidate, reference, tolerance="dtype")
    peer = partial(torch.testing.assert_close, candidate, reference)
    race(f"1 GiB of {dtype}", own, peer, int(sys.argv[1]), wanted=10)
