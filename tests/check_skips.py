"""Lists the tests that a run of CTest skipped, and exits 1 if allowed_skips.txt does not allow them all.

Usage: check_skips.py PRESET REPORT, where `ctest --output-junit` wrote REPORT with each test's whole output.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree import ElementTree

UNEXPLAINED = "no reason was given"


def allowed_reasons(preset: str) -> list[str]:
    reasons: list[str] = []
    presets: list[str] = []
    for line in Path(__file__).with_name("allowed_skips.txt").read_text().splitlines():
        if line.startswith("["):
            presets = line.strip("[]").split()
        elif line and not line.startswith("#") and preset in presets:
            reasons.append(line)
    return reasons


def is_allowed(reason: str, allowed: list[str]) -> bool:
    return any(fnmatchcase(reason, pattern) for pattern in allowed)


def pytest_skips(output: str) -> Iterator[str]:
    listed = 0
    for count, reason in re.findall(r"^SKIPPED \[(\d+)\] \S+: (.*)$", output, re.MULTILINE):
        listed += int(count)
        yield from [reason] * int(count)
    totals = re.findall(r"\b(\d+) skipped\b.* in [\d.]+s", output)
    yield from [UNEXPLAINED] * (sum(map(int, totals)) - listed)


def googletest_skips(output: str, allowed: list[str]) -> Iterator[str]:
    """A reason has a line of its own, which MPI may part from its skip by another rank's lines."""
    next_lines = re.findall(r":\d+: Skipped\n(?=(.*))", output)
    totals = re.findall(r"^\[  SKIPPED \] (\d+) tests?\b", output, re.MULTILINE)
    count = max(len(next_lines), sum(map(int, totals)))
    reasons = [line for line in output.splitlines() if is_allowed(line, allowed)]
    reasons += [line for line in next_lines if line and not is_allowed(line, allowed)]
    yield from (reasons + [UNEXPLAINED] * count)[:count]


def skips_in(report: Path, allowed: list[str]) -> Iterator[tuple[str, str]]:
    """The name of a CTest test and a reason, once for each skip."""
    for case in ElementTree.parse(report).iter("testcase"):
        name, output = case.attrib["name"], case.findtext("system-out") or ""
        reasons = [*pytest_skips(output), *googletest_skips(output, allowed)]
        if not reasons and case.attrib["status"] not in ("run", "fail"):
            reasons = [f"{name} was skipped"]
        yield from ((name, reason) for reason in reasons)


def main(preset: str, report: str) -> int:
    allowed = allowed_reasons(preset)
    skips = Counter(skips_in(Path(report), allowed))
    for (name, reason), count in sorted(skips.items()):
        print(f"{name}: {count} skipped{'' if is_allowed(reason, allowed) else ', NOT ALLOWED'}: {reason}")
    return 0 if all(is_allowed(reason, allowed) for _, reason in skips) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
