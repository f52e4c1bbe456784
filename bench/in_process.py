"""Races two Python calls in turn, and measures how far each raises the process's peak memory."""

import statistics
import timeit
from collections.abc import Callable
from pathlib import Path

MAX_EXTRA_MIB = 16


def status_mib(key: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(key)) / 1024


def extra_mib(call: Callable[[], object]) -> float:
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = status_mib("VmRSS")
    call()
    return status_mib("VmHWM") - before


def race(
    label: str,
    own: Callable[[], object],
    peer: Callable[[], object],
    rounds: int,
    wanted: float,
    calls: int = 1,
) -> None:
    our_mib, their_mib = extra_mib(own), extra_mib(peer)
    times = [[timeit.timeit(call, number=calls) / calls for call in (own, peer)] for _ in range(rounds)]
    ours, theirs = (statistics.median(seconds) for seconds in zip(*times, strict=True))
    speed_up = statistics.median(second / first for first, second in times)
    print(
        f"{label}: {ours:.3g} s and {our_mib:.0f} MiB extra,",
        f"the peer {theirs:.3g} s and {their_mib:.0f} MiB;",
        f"{speed_up:.1f}x as fast, wanted {wanted}x in under {MAX_EXTRA_MIB} MiB",
        "" if speed_up >= wanted and our_mib < MAX_EXTRA_MIB else " MISSED",
    )
