"""What each macro of compat/my_verification.h dumps, passes and fails, under several compilers."""

import os
import re
import shutil
from fractions import Fraction

import numpy as np
import pytest
from my_verification import CC, CLANG, CXX, MACROS, build, call, dumps, passed, run

TYPES = {"RAW": "u1", "CHAR": "i1", "INT": "i4", "FLOAT": "f4", "DOUBLE": "f8"}
LONG = 300_001  # Several pieces of any type, and a ragged last one.

# Device addresses are host addresses with the top bit set, so that only the copy can read them.
RUNTIME = r"""
#define ON_DEVICE(p) ((void*)((size_t)(p) ^ ~((size_t)-1 >> 1)))
enum apiError { apiSuccess, apiErrorLaunchFailure = 719 };
enum apiMemcpyKind { apiMemcpyHostToDevice = 1, apiMemcpyDeviceToHost };
static enum apiError apiMemcpy(void* to, const void* from, size_t bytes, enum apiMemcpyKind kind) {
  static int copies;
  const char* fault = getenv("FAULT");
  ++copies;
  if (kind != apiMemcpyDeviceToHost) abort();
  if (fault && strcmp(fault, "exit") == 0) exit(0);
  memcpy(to, ON_DEVICE(from), bytes);
  return fault && atoi(fault) == copies ? apiErrorLaunchFailure : apiSuccess;
}
"""


# Usage: probe MACRO COUNT C1 C2 STATUS. It checks the file "data", or a null pointer if there is none.
PROBE = r"""
int main(int argc, char** argv) {
  struct stat status;
  FILE* file = fopen("data", "rb");
  void* data = NULL;
  long n = atol(argv[2]);
  double c1 = atof(argv[3]), c2 = atof(argv[4]);
  if (argc != 6) abort();
  if (file && stat("data", &status) == 0) {
    data = malloc((size_t)status.st_size + 1);
    if (fread(data, 1, (size_t)status.st_size, file) != (size_t)status.st_size) abort();
  }
#line 100 "some/folder/probe.c"
CALLS
  abort();
  printf("went on\n");
  if (atoi(argv[5]) >= 0) exit(atoi(argv[5]));
  return 0;
}
""".replace("CALLS", "\n".join(map(call, MACROS)))

WITHOUT_TOOLKIT = ["--cuda-host-only", "-nocudainc", "-nocudalib", "--cuda-path=none"]
BUILDS = {
    "gnu89": ("cuda", [CC, "-std=gnu89", "-O2"]),
    "fast-math": ("cuda", [CC, "-std=c11", "-O3", "-ffast-math"]),
    "c++98-hip": ("hip", [CXX, "-x", "c++", "-std=c++98", "-D_MY_IS_HIP"]),
    "clang-fast-math": ("cuda", [CLANG, "-x", "c++", "-std=c++20", "-O2", "-ffast-math"]),
    "clang-c-fast-math": ("cuda", [CLANG, "-std=c11", "-O3", "-ffast-math"]),
    "clang-cuda": ("cuda", [CLANG, "-x", "cuda", *WITHOUT_TOOLKIT]),
}


class Probe:
    def __init__(self, program, folder):
        self.program, self.folder = program, folder

    def path(self, macro):
        return self.folder / f"dumps/app/probe.c:{100 + MACROS.index(macro)}"

    def run(self, macro, values, count=None, c1=0, c2=0, status=-1, **variables):
        if values is not None:
            typed(macro, values).tofile(self.folder / "data")
        count = len(values) if count is None else count
        return run(self.folder, self.program, macro, count, c1, c2, status, **variables)

    def dump(self, macro, values, **options):
        return self.run(macro, values, MY_VERIFICATION_DUMP="1", **options)

    def verify(self, macro, reference, values, **options):
        """Against a dump that the header did not write."""
        self.path(macro).parent.mkdir(parents=True, exist_ok=True)
        typed(macro, reference).tofile(self.path(macro))
        return self.run(macro, values, **options)


def typed(macro, values):
    return np.asarray(values).astype(next(code for name, code in TYPES.items() if name in macro))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    programs = {}

    def get(name):
        if name not in programs:
            api, command = BUILDS[name]
            if not shutil.which(command[0]):
                pytest.skip(f"{command[0]} is not installed")
            source = {"probe.c": RUNTIME.replace("api", api) + PROBE}
            programs[name] = build(tmp_path_factory.mktemp("probe"), command, source)
        return programs[name]

    return get


@pytest.fixture
def probe(built, tmp_path):
    return Probe(built("gnu89"), tmp_path)


@pytest.fixture(params=BUILDS)
def each(request, built, tmp_path):
    return Probe(built(request.param), tmp_path)


def test_every_macro_dumps_raw_bytes_and_sees_a_change_in_the_last_element(each):
    for macro in MACROS:
        values = np.arange(LONG) % 101
        done = each.dump(macro, values)
        assert done.returncode == 0
        assert not re.search("PASS|FAIL", done.stderr)
        assert each.path(macro).read_bytes() == typed(macro, values).tobytes()
        assert passed(each.run(macro, values))
        values[-1] = 7
        done = each.run(macro, values)
        assert not passed(done)
        assert f"probe.c:{100 + MACROS.index(macro)}: index 300000: expected 30, got 7\n" in done.stderr


def test_the_report_is_bounded_and_its_statistics_cover_every_element(probe):
    reference, values = np.full(LONG, 100.0), np.full(LONG, 101.0)
    reference[-3:], values[-3:] = [5000, 0, 1], [1000, 2, -0.0]
    reference[-4], values[-4] = 1, 19
    done = probe.verify("MY_VERIFY_DOUBLE_EXACT", reference, values)
    assert done.stderr.splitlines() == [
        "my_verification: verifying data, double[300001], file dumps/app/probe.c:104",
        *(f"  probe.c:104: index {index}: expected 100, got 101" for index in range(10)),
        "  mismatches: 300001 of 300001",
        "  largest absolute error: 4000",
        "  largest relative error: 1",
        "  largest relative error between non-zero values: 0.9",
        "  result: FAIL",
    ]


def test_a_pass_has_statistics_too(probe):
    done = probe.verify("MY_VERIFY_FLOAT_CUSTOM", [1, 3], [1, 5], c1=2.5)
    assert passed(done)
    assert "absolute error: 2\n  largest relative error: 0.25\n" in done.stderr


def test_integers_are_exact(probe):
    assert not passed(probe.verify("MY_VERIFY_INT", [2**31 - 1], [2**31 - 2]))
    assert "absolute error: 4.29497e+09" in probe.verify("MY_VERIFY_INT", [2**31 - 1], [-(2**31)]).stderr


@pytest.mark.parametrize(
    ("macro", "custom"),
    [
        (macro, custom)
        for macro in MACROS
        if re.search("FLOAT|DOUBLE", macro)
        for custom in ([(0, 1), (0, 0), (0.5, 4)] if "CUSTOM" in macro else [None])
    ],
)
def test_floats_follow_the_formula_at_its_edges_and_at_the_ends_of_the_range(each, macro, custom):
    limits = np.finfo(typed(macro, []).dtype)
    eps, tiny, top = float(limits.eps), float(limits.tiny), float(limits.max)
    c1, c2 = custom or (tiny, 1)
    steps = [0, 1, 255, 256, 257, 511, 512, 513, 2047, 2049]
    pairs = [(x, x * (1 - step * eps)) for x in (1, -1e6, top, top / 4, tiny, 3 * tiny) for step in steps]
    pairs += [(0, y) for y in (-0.0, tiny * eps, tiny / 2, tiny, 0.25, 0.5)]
    pairs += [(top, -top), (top, top / 2), (tiny / 2, -tiny / 2), (tiny / 4, tiny / 2), (1, -1)]
    pairs = typed(macro, pairs + [pair[::-1] for pair in pairs])

    def agree(x, y):
        return x == y or abs(x - y) < max(c1, c2 * 256 * Fraction(eps) * min(abs(x) + abs(y), Fraction(top)))

    good = np.array([agree(Fraction(float(x)), Fraction(float(y))) for x, y in pairs])
    assert passed(each.verify(macro, *pairs[good].T, c1=c1, c2=c2))
    done = each.verify(macro, *pairs[~good].T, c1=c1, c2=c2)
    assert not passed(done)
    assert f"mismatches: {sum(~good)} of {sum(~good)}\n" in done.stderr


@pytest.mark.parametrize("macro", ["MY_VERIFY_FLOAT_CUSTOM", "MY_VERIFY_DOUBLE_CUSTOM"])
def test_nan_matches_nothing_and_an_infinity_only_itself(each, macro):
    nan, inf, loose = np.nan, np.inf, {"c1": 1e308, "c2": 1e308}
    assert passed(each.verify(macro, [inf, -inf, 1], [inf, -inf, 2], **loose))
    assert not passed(each.verify(macro, [nan], [nan], **loose))
    done = each.verify(macro, [1, nan, nan, inf, inf, 1, inf], [nan, 1, -nan, -inf, 1, inf, nan], **loose)
    assert not passed(done)
    assert "index 0: expected 1, got nan" in done.stderr
    assert "mismatches: 7 of 7, 7 with NaN or infinity" in done.stderr
    for tolerance in ({"c1": nan}, {"c2": nan}, {"c1": inf}):
        assert not passed(each.verify(macro, [1], [2], **tolerance))


@pytest.mark.parametrize("length", [0, 4, 11, 13, 16])
def test_a_short_or_long_dump_fails(probe, length):
    assert passed(probe.verify("MY_VERIFY_INT", [0, 0, 0], [0, 0, 0]))
    os.truncate(probe.path("MY_VERIFY_INT"), length)
    done = probe.run("MY_VERIFY_INT", [0, 0, 0])
    assert not passed(done)
    assert f"the dump has {length} bytes, and the array has 12" in done.stderr


def test_a_missing_dump_exits_at_once(probe):
    done = probe.run("MY_VERIFY_INT", [1])
    assert not passed(done)
    assert done.stdout == ""
    assert not (probe.folder / "dumps").exists()


def test_a_folder_is_not_a_dump(probe):
    probe.path("MY_VERIFY_RAW").mkdir(parents=True)
    assert not passed(probe.run("MY_VERIFY_RAW", []))
    assert not passed(probe.dump("MY_VERIFY_RAW", []))


def test_bad_counts_and_null_pointers_fail_but_an_empty_array_is_an_array(probe):
    assert passed(probe.verify("MY_VERIFY_INT", [], None, count=0))
    assert not passed(probe.verify("MY_VERIFY_INT", [1], None, count=0))
    assert not passed(probe.verify("MY_VERIFY_INT", [1], None, count=1))
    for count in (-1, -(2**62), 2**62):  # The last two wrap to 0 bytes.
        assert not passed(probe.verify("MY_VERIFY_INT", [], [1], count=count))
        assert not passed(probe.dump("MY_VERIFY_INT", [1], count=count))


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize(("count", "step"), [(1, "close"), (LONG, "write")])
def test_a_failed_write_fails_and_leaves_no_dump(probe, count, step):
    probe.path("MY_VERIFY_INT").parent.mkdir(parents=True)
    probe.path("MY_VERIFY_INT").symlink_to("/dev/full")
    done = probe.dump("MY_VERIFY_INT", np.zeros(count))
    assert not passed(done)
    assert f"cannot {step} the dump: No space left" in done.stderr
    assert dumps(probe.folder) == {}


@pytest.mark.parametrize("copy", ["1", "3"])
def test_a_failed_copy_fails_though_the_bytes_arrive(each, copy):
    macro, values = "MY_DEVICE_VERIFY_FLOAT", np.zeros(LONG)
    for done in (each.verify(macro, values, values, FAULT=copy), each.dump(macro, values, FAULT=copy)):
        assert not passed(done)
        assert "cannot copy from the device: error 719" in done.stderr
    assert dumps(each.folder) == {}


def test_exiting_during_a_check_fails(probe):
    assert not passed(probe.verify("MY_DEVICE_VERIFY_INT", [1], [1], FAULT="exit"))


@pytest.mark.parametrize("off", [None, "", "0", "no", "OFF", "False"])
def test_switches_that_are_off_neither_dump_nor_halt(probe, off):
    switches = {"MY_VERIFICATION_DUMP": off, "MY_VERIFICATION_HALT_WHEN_INCORRECT": off}
    done = probe.verify("MY_VERIFY_RAW", [1], [2], **switches)
    assert not passed(done)
    assert done.stdout == "went on\n"
    assert dumps(probe.folder) == {"probe.c:100": b"\1"}


def test_halting_stops_at_a_failure_only(probe):
    for value, status, output in ((1, 0, "went on\n"), (2, 1, "")):
        done = probe.verify("MY_VERIFY_INT", [1], [value], MY_VERIFICATION_HALT_WHEN_INCORRECT="1")
        assert (done.returncode, done.stdout) == (status, output)


@pytest.mark.parametrize(("own", "expected"), [(-1, 1), (0, 1), (256, 1), (7, 7)])
def test_a_failure_replaces_only_a_status_of_zero(each, own, expected):
    done = each.verify("MY_VERIFY_INT", [1], [2], status=own)
    assert (done.returncode, done.stdout) == (expected, "went on\n")


@pytest.mark.parametrize("folder", [None, ""])
def test_without_a_folder_nothing_happens(probe, folder):
    done = probe.dump("MY_VERIFY_INT", [1], MY_VERIFICATION_DIR=folder)
    assert (done.returncode, done.stderr, os.listdir(probe.folder)) == (0, "", ["data"])


def test_an_unset_app_is_empty_with_a_notice(probe):
    assert "MY_APP_NAME is not set" in probe.dump("MY_VERIFY_RAW", [5], MY_APP_NAME=None).stderr
    assert (probe.folder / "dumps/probe.c:100").read_bytes() == b"\5"


def test_a_path_that_is_too_long_fails(probe):
    long = {"MY_APP_NAME": "./" * 5000 + "app"}
    assert not passed(probe.dump("MY_VERIFY_RAW", [5], **long))
    assert not passed(probe.verify("MY_VERIFY_RAW", [5], [5], **long))
