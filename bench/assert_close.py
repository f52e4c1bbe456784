"""Times torch.testing.assert_close on the first GPU, beside what bench/devices.cpp printed for it."""

import re
import sys
import time
from pathlib import Path

import torch

TYPES = {"f64": torch.float64, "f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


def race(name: str, size_mib: int, assay_ms: float) -> None:
    dtype = TYPES[name]
    reference = 1 + torch.rand((size_mib << 20) // dtype.itemsize, dtype=dtype, device="cuda")
    candidate = reference * (1 + torch.finfo(dtype).eps)
    torch.cuda.reset_peak_memory_stats()
    held = torch.cuda.memory_allocated()
    times = []
    for _ in range(5):
        torch.cuda.synchronize()
        start = time.perf_counter()
        torch.testing.assert_close(candidate, reference, rtol=0.02, atol=0)
        times.append(1e3 * (time.perf_counter() - start))
    extra_mib = (torch.cuda.max_memory_allocated() - held) >> 20
    print(
        f"{name}: assert_close {min(times):.3f} ms and {extra_mib} MiB more;",
        f"Assay is {min(times) / assay_ms:.1f}x as fast, wanted 5x",
    )


for name, size, taken in re.findall(r"^(\w+) (\d+) MiB: ([\d.]+) ms", Path(sys.argv[1]).read_text(), re.M)[
    :4
]:
    race(name, int(size), float(taken))
