"""Counts the instructions that the CUDA screens take for a pair that passes.

It needs nvcc and cuobjdump, but no GPU.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = Path(__file__).parents[1] / "src"
#: The pairs in a load of 128 bits, and the most instructions that are wanted for each.
TYPES = {"f32": (4, 40), "f16": (8, 20), "bf16": (8, 20)}


def main_loop(cubin: Path, kernel: str) -> list[str]:
    """Of the innermost loops, the one with the most wide loads."""
    text = subprocess.check_output(["cuobjdump", "-sass", "-fun", kernel, cubin], text=True)
    code = [(int(place, 16), words) for place, words in re.findall(r"/\*([0-9a-f]{4,})\*/\s+(.*?);", text)]
    jumps = [
        (int(found[1], 16), place) for place, words in code if (found := re.search(r"BRA.* 0x(\w+)", words))
    ]
    loops = [(start, end) for start, end in jumps if start < end]
    innermost = [
        loop for loop in loops if not any(loop[0] <= other[0] and other[1] < loop[1] for other in loops)
    ]
    bodies = [[words for place, words in code if start <= place <= end] for start, end in innermost]
    return max(bodies, key=wide_loads)


def wide_loads(body: list[str]) -> int:
    return sum("LDG.E.128" in words for words in body)


def main(architectures: list[str]) -> None:
    for architecture in architectures or ["sm_80", "sm_90"]:
        with tempfile.TemporaryDirectory() as folder:
            cubin = Path(folder) / "kernels.cubin"
            flags = ["-cubin", f"-arch={architecture}", "-std=c++17", "-fmad=false", f"-I{SOURCES}"]
            subprocess.run(["nvcc", *flags, "-o", cubin, SOURCES / "device/cuda/kernels.cu"], check=True)
            for name, (pairs, wanted) in TYPES.items():
                body = main_loop(cubin, f"screen_rough_{name}")
                each = len(body) / (wide_loads(body) / 2 * pairs)
                doubles = sum(bool(re.search(r"\bD(ADD|MUL|FMA|SETP|MNMX)|\.F64", words)) for words in body)
                verdict = "" if each <= wanted and doubles == 0 else "  MISSED"
                label = f"{architecture} {name:5}"
                print(f"{label}{each:5.1f} for a pair, wanted {wanted}; {doubles} in fp64{verdict}")


if __name__ == "__main__":
    main(sys.argv[1:])
