import math

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, h5, needs_mpi, run
from writers import FORMATS, bp, needs_adios

NAMES = [f"{name}_kl_crust_mantle" for name in ("rhonotprime", "kappa", "beta", "bulk_c")]
VALUES = np.random.default_rng(1).normal(size=400_000).astype("f4") * np.float32(1e-22)


def kernels(**others):
    return {f"{name}/array": others.get(name.split("_kl")[0], VALUES) for name in NAMES}


@pytest.fixture
def compare(tmp_path):
    def both(candidate, *flags, reference=None, **options):
        paths = h5(tmp_path / "ref", reference or kernels()), h5(tmp_path / "new", candidate)
        return run("kernels", "--reference", paths[0], "--kernels", paths[1], *flags, **options)

    return both


def lines(done, label):
    return [line.split() for line in done.stdout.splitlines() if line.startswith(label)]


def test_it_prints_its_parameters_and_both_measures(compare):
    done = compare(kernels(kappa=VALUES * 0.5, beta=-VALUES))
    assert done.returncode == DIFFERENT
    assert "tolerance: 0.01" in done.stdout
    assert [line[1] for line in lines(done, "ok")] == [NAMES[0], NAMES[3]]
    measures = {line[1]: (float(line[-5]), float(line[-1])) for line in lines(done, "FAIL")}
    assert measures == {
        NAMES[1]: pytest.approx((math.log(4), 0.5), rel=1e-3),
        NAMES[2]: pytest.approx((0, 2)),
    }


def test_each_measure_must_be_within_the_tolerance(compare):
    assert compare(kernels(beta=VALUES * 1.004)).returncode == SAME
    assert compare(kernels(beta=VALUES * 1.007)).returncode == DIFFERENT
    assert compare(kernels(beta=VALUES * 1.007), "--tolerance", 0.02).returncode == SAME
    assert compare(kernels(beta=VALUES.astype("f8"))).returncode == SAME


@pytest.mark.parametrize(
    "bad", [VALUES * 0, changed(VALUES, 7, np.nan), changed(VALUES, 7, np.inf), VALUES[1:]]
)
def test_zeros_nans_and_other_shapes_fail_on_either_side(compare, bad):
    assert compare(kernels(beta=bad), "--tolerance", 5).returncode == DIFFERENT
    assert compare(kernels(), "--tolerance", 5, reference=kernels(beta=bad)).returncode == DIFFERENT


def test_nan_on_both_sides_fails(compare):
    both = kernels(beta=changed(VALUES, 7, np.nan))
    assert compare(both, reference=both).returncode == DIFFERENT


def test_what_is_missing_is_named_and_the_rest_is_checked(compare, tmp_path):
    done = compare(
        {"a": [1.0], "c": [2.0], "d": np.zeros(0)},
        "--kernel-names",
        "a",
        "b",
        "c",
        "d",
        reference={"a/array": [1.0], "b": [1.0], "c": [1.0], "d": np.zeros(0)},
    )
    assert done.returncode == ERROR
    assert [[line[1] for line in lines(done, label)] for label in ("ok", "ERROR", "FAIL")] == [
        ["a"],
        ["b", "d"],
        ["c"],
    ]
    done = run("kernels", "--reference", tmp_path / "ref", "--kernels", tmp_path / "absent")
    assert (done.returncode, "absent: No such file" in done.stderr) == (ERROR, True)
    assert compare(kernels(), "--tolerance", "nan").returncode == ERROR


def test_help_lists_the_defaults():
    assert all(word in run("kernels", "--help").stdout for word in [*NAMES, "0.01"])


@pytest.mark.parametrize("write", FORMATS)
def test_any_format(write, tmp_path):
    paths = [write(tmp_path / name, {"k": VALUES[:99] * sign}) for name, sign in (("a", 1), ("b", -1))]
    statuses = [
        run("kernels", "--reference", paths[0], "--kernels", path, "--kernel-names", "k").returncode
        for path in paths
    ]
    assert statuses == [SAME, DIFFERENT]


@needs_adios
def test_padding_that_was_never_written_is_left_out(tmp_path):
    def padded(name, factor):
        def content(step):
            for rank in (0, 1):
                step.put("k/array", VALUES[:10] * factor, [24], [12 * rank])

        return bp(tmp_path / name, [content])

    done = run("kernels", "--reference", padded("a", 1), "--kernels", padded("b", 2), "--kernel-names", "k")
    assert float(lines(done, "FAIL")[0][-5]) == pytest.approx(math.log(4), rel=1e-3)


@needs_mpi
def test_three_ranks_say_what_one_does(compare):
    candidate = kernels(kappa=VALUES * 0.5, beta=-VALUES)
    del candidate[f"{NAMES[0]}/array"]
    alone, shared = compare(candidate), compare(candidate, ranks=3)
    assert (shared.returncode, shared.stdout) == (ERROR, alone.stdout)
