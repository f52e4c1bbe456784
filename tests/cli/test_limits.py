"""What "the same" means for numbers."""

import numpy as np
import pytest
from support import DIFFERENT, SAME, changed, dataset

NAN, INF = np.nan, np.inf
I64 = np.iinfo("i8")
QUIET_NANS = np.array([0x7FF8 << 48, (0x7FF8 << 48) + 1], "u8").view("f8")


@pytest.mark.parametrize(
    ("reference", "candidate", "flags", "status"),
    [
        ([1.0], [1.0 + 2**-52], "", DIFFERENT),
        ([4.0], [6.0], "--atol 1 --rtol 0.25", SAME),
        ([4.0], [6.001], "--atol 1 --rtol 0.25", DIFFERENT),
        ([1.0], [2.0], "--rtol 0.6", DIFFERENT),
        ([2.0], [1.0], "--rtol 0.6", SAME),
        ([3e-30], [6e-30], "--rtol 0.5", DIFFERENT),
        ([100.0, 0], [100.0, 1], "--scaled 0.01", SAME),
        ([100.0, 0], [100.0, 1.01], "--scaled 0.01", DIFFERENT),
        ([INF, 1, 0], [INF, 1, 0.5], "--scaled 0.01", DIFFERENT),
        ([1.0, 0], [100.0, 0], "--scaled 1", DIFFERENT),
        ([1.0], [1 + 3 * 2**-52], "--ulp 3", SAME),
        ([1.0], [1 + 3 * 2**-52], "--ulp 2", DIFFERENT),
        ([1e9, 0], [np.nextafter(1e9, 0), 1e-20], "--ulp 1 --atol 1e-19", SAME),
        ([3.0, 4, 0], [3.0, 4, 0.5], "--rel-l2 0.11", SAME),
        ([3.0, 4, 0], [3.0, 4, 0.5], "--rel-l2 0.09", DIFFERENT),
        ([3.0, 4, 0], [3.0, 4, 0.5], "--rel-l2 0.11 --atol 0.1", DIFFERENT),
        ([3.0, 4, 0], [3.0, 4, 0.5], "--rel-l2 0.09 --atol 1", DIFFERENT),
        ([0.0], [1e-300], "--rel-l2 1e300", DIFFERENT),
        ([1e300, 1e-300], [1e300, 2e-300], "--rel-l2 0", DIFFERENT),
        ([1.0, 2], [1.0, NAN], "--rel-l2 1e9", DIFFERENT),
        ([1.0], [INF], "--atol 1e308 --rtol 1e308 --ulp 9000000000000000000", DIFFERENT),
        ([NAN, -INF], [NAN, -INF], "", SAME),
        ([NAN], [NAN], "--forbid-nan", DIFFERENT),
        (QUIET_NANS[:1], QUIET_NANS[1:], "", SAME),
        (QUIET_NANS[:1], QUIET_NANS[1:], "--bits", DIFFERENT),
        ([-0.0], [0.0], "", SAME),
        ([-0.0], [0.0], "--bits", DIFFERENT),
        (np.array([1.5, NAN], ">f8"), [1.5, NAN], "--bits", SAME),
        (np.float16([65504]), np.float16([INF]), "--rtol 9", DIFFERENT),
        ([2**62], [2**62 + 1], "--rtol 0.5 --scaled 0.5 --ulp 9", DIFFERENT),
        ([1000, 1], [1000, 2], "--rel-l2 0.5", DIFFERENT),
        ([2**62], [2**62 + 1], "--atol 1", SAME),
        ([0], [2**53 + 1], f"--atol {2**53}", DIFFERENT),
        ([I64.min], [I64.max], "--atol 1e18", DIFFERENT),
        ([2**60 + 1], [2.0**60], "--allow-type-change", DIFFERENT),
        ([-1], np.uint64([2**64 - 1]), "--allow-type-change --atol 9", DIFFERENT),
        (np.int32([7]), [7], "--allow-type-change", SAME),
        ([0.1], np.float32([0.1]), "--allow-type-change", DIFFERENT),
        ([0.1], np.float32([0.1]), "--allow-type-change --ulp 0", SAME),
        ([3 + 4j], [3.3 + 4.3j], "--rtol 0.09", SAME),
        ([3 + 4j], [3.3 + 4.3j], "--atol 0.4", DIFFERENT),
        ([1 + 0j], [1 + 1e-200j], "--ulp 1000", DIFFERENT),
        ([complex(NAN, 1)], [complex(NAN, 2)], "", DIFFERENT),
        ([complex(NAN, 1)], [complex(1, NAN)], "--atol 9", DIFFERENT),
        ([2.0], [2 + 1j], "--allow-type-change", DIFFERENT),
        ([True], [False], "--atol 5", DIFFERENT),
    ],
)
def test_verdict(diff, reference, candidate, flags, status):
    assert diff(reference, candidate, *flags.split()).status == status


def test_a_rule_can_loosen_integers_and_a_default_cannot(diff):
    assert diff([1000], [1001], rules="[default]\nrtol = 0.01").status == DIFFERENT
    assert diff([1000], [1001], rules="[[rule]]\nmatch = 'x'\nrtol = 0.01").status == SAME


def test_integer_errors_are_exact(diff):
    entry = diff([I64.min], [I64.max]).x
    assert entry["max_abs"] == 2**64 - 1
    assert entry["worst"] == {"index": [0], "reference": I64.min, "candidate": I64.max}


def test_a_type_change_fails_and_the_values_are_still_compared(diff):
    entry = diff([1.0, 2.0], np.float32([1, 3])).x
    assert (entry["reasons"], entry["mismatches"]) == (["values", "type"], 1)


@pytest.mark.parametrize("scale", [1e-310, 1e-170, 1, 1e170, 4e307])
def test_norms_hold_at_every_scale(diff, scale):
    entry = diff(np.array([3.0, 4]) * scale, np.array([3.0, -4]) * scale).x
    assert entry["rel_l2"] == pytest.approx(1.6)


@pytest.mark.parametrize(
    ("flags", "used"),
    [
        ("--atol 2", 0.25),
        ("--rtol 1", 0.125),
        ("--atol 1 --rtol 1", 0.1),
        ("--scaled 0.25", 0.5),
        ("--rel-l2 1", 0.1),
    ],
)
def test_a_pass_shows_how_much_of_the_limit_it_used(diff, flags, used):
    entry = diff([3.0, 4.0], [3.0, 4.5], *flags.split()).x
    assert (entry["max_abs"], entry["limit_used"]) == (0.5, pytest.approx(used))


@pytest.mark.parametrize(
    ("flags", "status"),
    [("--atol 1", DIFFERENT), ("--scaled 1", DIFFERENT), ("--rel-l2 1", DIFFERENT), ("--rtol 0.2", SAME)],
)
def test_attributes_take_only_rtol_and_ulp(diff, flags, status):
    assert diff(dataset([1e5], {"dt": 1.0}), dataset([1e5], {"dt": 1.1}), *flags.split()).status == status


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f4", "f8", "c8", ">c16"])
def test_statistics_agree_with_numpy_on_any_threads(diff, dtype):
    random = np.random.default_rng(3)
    shape = (5, 301, 407)
    values = random.standard_normal(shape) + (1j * random.standard_normal(shape) if "c" in dtype else 0)
    reference = changed(values, (0, 0), 0).astype(dtype)
    candidate = (values * (1 + 1e-2 * random.standard_normal(shape))).astype(dtype)
    size = np.abs(reference.astype("c16"))
    error = np.abs(candidate.astype("c16") - reference)
    excess = error - (1e-3 + 1e-2 * size + 1e-4 * size.max())
    flags = ["--atol", "1e-3", "--rtol", "1e-2", "--scaled", "1e-4"]

    entry = diff(reference, candidate, *flags, "--threads", 1).x
    assert entry["mismatches"] == (excess > 0).sum()
    assert tuple(entry["worst"]["index"]) == np.unravel_index(excess.argmax(), shape)
    assert entry["max_abs"] == pytest.approx(error.max(), rel=1e-14)
    assert entry["max_rel"] == pytest.approx((error[size > 0] / size[size > 0]).max(), rel=1e-14)
    assert entry["rel_l2"] == pytest.approx(np.linalg.norm(error) / np.linalg.norm(size), rel=1e-12)
    assert diff(reference, candidate, *flags, "--threads", 5).x == entry
