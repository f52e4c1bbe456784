"""Races assay.assert_close against numpy.testing.assert_allclose. It needs the package in PYTHONPATH."""

import statistics
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np

import assay

LARGE, SMALL = (1 << 30) // 8, 100
MAX_EXTRA_MIB = 16


def status_mib(key: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(key)) / 1024


def extra_mib(call: Callable[[], object]) -> float:
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = status_mib("VmRSS")
    call()
    return status_mib("VmHWM") - before


def race(count: int, calls: int, rounds: int, wanted: float) -> None:
    reference = np.random.default_rng(1).random(count) + 1
    candidate = reference * (1 + 1e-14)
    contenders: list[Callable[[], object]] = [
        lambda: assay.assert_close(candidate, reference, rtol=1e-12),
        lambda: np.testing.assert_allclose(candidate, reference, rtol=1e-12),
    ]
    our_mib, their_mib = map(extra_mib, contenders)
    times = [[timeit.timeit(call, number=calls) / calls for call in contenders] for _ in range(rounds)]
    ours, theirs = (statistics.median(seconds) for seconds in zip(*times, strict=True))
    speed_up = statistics.median(peer / own for own, peer in times)
    print(
        f"assert_close, {count:,} f64: {ours:.3g} s, assert_allclose {theirs:.3g} s;",
        f"{speed_up:.1f}x as fast, wanted {wanted}x{'' if speed_up >= wanted else '  MISSED'}",
    )
    if count == LARGE:
        print(
            f"  {our_mib:.0f} MiB extra, assert_allclose {their_mib:.0f} MiB;",
            f"wanted under {MAX_EXTRA_MIB}{'' if our_mib < MAX_EXTRA_MIB else '  MISSED'}",
        )


race(LARGE, calls=1, rounds=int(sys.argv[1]), wanted=20)
race(SMALL, calls=2000, rounds=int(sys.argv[1]), wanted=1)
