"""`assay calibrate`, and the warning about limits that an all-zero array would pass."""

import itertools

import numpy as np
import pytest
import tomllib
from support import DIFFERENT, ERROR, SAME, changed, dataset, example, h5, launcher, needs_mpi, run

ZEROS_PASS = "an all-zero array would pass"
WAVE = np.sin(np.arange(1000.0))
DECADES = np.logspace(-30, 30, 1000)


def noise(seed, size=1000):
    return np.random.default_rng(seed).uniform(-1, 1, size)


@pytest.fixture
def calibrate(tmp_path):
    """Calibrates from paths, or from content for `h5`. The result has `runs`, and `rules` if it succeeds."""

    def do(contents, *flags, status=SAME):
        paths = [
            content if hasattr(content, "exists") else h5(tmp_path / f"run{i}.h5", content)
            for i, content in enumerate(contents)
        ]
        done = run("calibrate", *paths, *flags)
        assert done.returncode == status, done.stderr
        assert (done.stdout == "") == (status == ERROR)
        done.runs, done.rules = paths, tomllib.loads(done.stdout).get("rule", [])
        return done

    return do


def limits(diff, done):
    """Those that each array gets, once the rules have accepted each run against each other."""
    for reference, candidate in itertools.permutations(done.runs, 2):
        result = diff(reference, candidate, rules=done.stdout)
        assert result.status == SAME, result.text
        assert "matches nothing" not in result.text
    return {entry["name"]: entry["limits"] for entry in result.report["arrays"]}


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        ("scaled", lambda seed: WAVE + 1e-9 * noise(seed)),
        ("scaled", lambda seed: WAVE * 1j + 1e-9 * noise(seed)),
        ("scaled", lambda seed: changed(DECADES * (1 + 1e-9 * noise(seed)), 0, seed * 1e-40)),
        ("rtol", lambda seed: DECADES * (1 + 1e-9 * noise(seed))),
        ("ulp", lambda seed: DECADES * (1 + 3e-16 * noise(seed))),
        ("ulp", lambda seed: (WAVE + 1e-7 * WAVE * noise(seed)).astype("f4")),
        ("atol", lambda seed: seed * 1e-17 * noise(seed)),
    ],
)
def test_the_kind_of_limit_fits_the_errors(calibrate, diff, kind, make):
    done = calibrate([make(seed) for seed in range(3)])
    assert list(limits(diff, done)["/x"]) == [kind]
    assert (ZEROS_PASS in done.stderr, ZEROS_PASS in done.stdout) == (kind == "atol",) * 2


@pytest.mark.parametrize("margin", [1, 2.5, 100])
def test_the_limit_is_the_worst_of_all_pairs_times_the_margin(calibrate, diff, margin):
    values = [WAVE + 1e-6 * size for size in (0, -1.234, 3)]
    done = calibrate(values, "--margin", margin)
    need = max(abs(a - b).max() / abs(a).max() for a, b in itertools.permutations(values, 2))
    assert need * margin <= limits(diff, done)["/x"]["scaled"] <= 1.1 * need * margin
    assert (
        diff(values[0], changed(WAVE, 7, WAVE[7] + 1.2 * need * margin), rules=done.stdout).status
        == DIFFERENT
    )


def test_the_smaller_reference_decides_a_relative_limit(calibrate, diff):
    assert 0.25 <= limits(diff, calibrate([1.0, 0.8], "--margin", 1))["/x"]["rtol"] <= 0.26


@pytest.mark.parametrize("size", [5e-324, 1e-310, 1e-300, 1e300])
def test_extreme_sizes_give_rules_that_can_be_read(calibrate, diff, size):
    limits(diff, calibrate([[0.0, 100 * size], [70 * size, 0.0]], "--margin", 1))


@pytest.mark.parametrize(
    ("name", "steps"),
    [("step_{}/u", range(120)), ("Step#{:04}/u", range(95, 2500, 20)), ("u_iter{}", range(1, 1300, 11))],
)
def test_limits_grow_with_the_steps_and_early_ones_stay_tight(calibrate, diff, name, steps):
    sizes = [0, 0, *np.logspace(-13, -4, len(steps) - 2)]
    names = [name.format(step) for step in steps]
    trusted = [{n: WAVE[:20] + seed * size for n, size in zip(names, sizes, strict=True)} for seed in (0, 1)]
    done = calibrate(trusted, "--margin", 2)
    given = limits(diff, done)
    assert 9 <= len(done.rules) <= 12
    assert given["/" + names[0]] == given["/" + names[1]] == {"atol": 0}
    for n, size in list(zip(names, sizes, strict=True))[2:]:
        assert 1.99 * size <= given["/" + n]["scaled"] <= 23 * size
    unseen = [name.format(steps[-1] + 1), name.format(steps[5]) + "_old"]
    later = diff(dict.fromkeys(unseen, 1.0), dict.fromkeys(unseen, 1 + 1e-15), rules=done.stdout)
    assert set(later.verdicts.values()) == {"different"}


def test_a_step_that_is_equal_by_chance_keeps_the_limit(calibrate, diff):
    given = limits(
        diff, calibrate([{f"step_{i}/e": 1 + seed * (i % 2) * 2**-52 for i in range(5)} for seed in (0, 1)])
    )
    assert list(given.values()) == [{"ulp": 4}] * 5


def test_a_residual_that_falls_to_noise_gets_an_absolute_limit(calibrate, diff):
    trusted = [{f"step_{i}/residual": 10.0**-i + seed * 1e-15 for i in range(12)} for seed in (0, 1)]
    assert {key for limit in limits(diff, calibrate(trusted)).values() for key in limit} == {"atol"}


def test_numbers_that_are_not_steps_get_limits_of_their_own(calibrate, diff):
    given = limits(diff, calibrate([{"level_1/u": WAVE + seed * 1e-3, "level_2/u": WAVE} for seed in (0, 1)]))
    assert given["/level_2/u"] == {"atol": 0}


def test_odd_names_stay_text_and_match_only_themselves(calibrate, diff):
    pairs = [
        (b"*", b"plain"),
        (b"**", b"group/x"),
        (b"a?", b"ab"),
        (b"[ab]", b"a"),
        (b"b\\c", b"bc"),
        (b"end\\", b"end"),
        (b"!d", b"d"),
        (b"caf\xe9", b"caf\xe8"),
        (b"t\\xe9", b"t\xe9"),
        (b"file:/e", b"file/e"),
        (b"f ", b"f"),
        (b"x", b"deep/x"),
        (b"*step_1/g", b"a_step_1/g"),
        (b"*step_2/g", b"a_step_2/g"),
        (b'q"\n[[rule]]\nmatch = "*"\nignore = true\n#', b"q"),
        ("\u00e9\u202e\x1b[2J\x7f\r\t\x85'''".encode(), "\u00e9".encode()),
    ]

    def content(odd_error, other_error):
        def write(file):
            for odd, other in pairs:
                for name, error in ((odd, odd_error), (other, other_error)):
                    file.create_dataset(name, data=1 + error)

        return write

    done = calibrate([content(0.0, 0.0), content(1e-6, 0.0)])
    assert done.stdout.replace("\n", "").isprintable()
    assert all(set(rule) == {"match", "rtol"} for rule in done.rules)
    limits(diff, done)
    result = diff(content(0.0, 0.0), content(1e-6, 1e-12), rules=done.stdout)
    assert sorted(entry["verdict"] for entry in result.report["arrays"]) == sorted(
        ["same", "different"] * len(pairs)
    )


def test_a_name_that_no_glob_can_single_out_is_refused(calibrate, tmp_path):
    for seed in (0, 1):
        (tmp_path / f"{seed}/step_1.h5:").mkdir(parents=True)
        h5(tmp_path / f"{seed}/step_1.h5", {"u.npy:": WAVE + seed * 1e-6})
        np.save(tmp_path / f"{seed}/step_1.h5:/u.npy", WAVE)
    assert "no glob tells" in calibrate([tmp_path / "0", tmp_path / "1"], status=ERROR).stderr


def test_the_repeat_of_a_field_in_a_golden_does_not_inherit_its_limit(calibrate, diff):
    def golden(seed):
        def write(file):
            file.attrs["_AssayFormat"] = 1
            for step in (1, 2):
                arrays = {"u": WAVE + seed * 1e-3, "u#2": WAVE, "u#3": WAVE + seed * 1e-9, "u#4": [1, 2]}
                file.create_group(f"step_{step}").update(arrays)

        return write

    given = limits(diff, calibrate([golden(0), golden(1)]))
    assert given["/step_2/u#2"] == given["/step_2/u#4"] == {"atol": 0}
    assert given["/step_2/u#3"]["scaled"] < 1e-8


def particles(seed, first_id=0):
    rows = np.zeros(1000, [("id", "i8"), ("x", "f8"), ("mass", "f8")])
    rows["id"], rows["x"], rows["mass"] = first_id + np.arange(1000), WAVE, 1e-20 * (WAVE + seed * 1e-6)
    return rows


@pytest.mark.parametrize("first_id", [0, 10**9])
def test_each_member_has_its_limit_and_ids_stay_exact(calibrate, diff, first_id):
    done = calibrate([particles(0, first_id), particles(1, first_id)])
    assert diff(particles(0, first_id), particles(1, first_id), rules=done.stdout).status == SAME
    assert diff(particles(0, first_id), particles(0, first_id + 1), rules=done.stdout).status == DIFFERENT


def test_noise_in_a_groups_attribute_loosens_nothing_below_it(calibrate, diff):
    def content(seed):
        def write(file):
            file.update({"g/same": WAVE, "g/ids": [10**12], "g/h/u": WAVE + seed * 1e-12})
            file.attrs["time"] = 1 + seed * 1e-6
            file["g/h"].attrs["time"] = 1 + seed * 1e-9

        return write

    done = calibrate([content(0), content(1)])
    assert "this tolerance is for time, and loosens" in done.stdout
    assert "a group's attributes share one tolerance" in done.stderr
    given = limits(diff, done)
    assert given["/g/same"] == given["/g/ids"] == {"atol": 0}
    assert list(given["/g/h/u"]) == ["scaled"]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (WAVE, WAVE[1:], "shape [1000] in the reference, [999] in the candidate"),
        ({"x": WAVE, "y": WAVE}, {"x": WAVE}, "/y  only in the reference"),
        (WAVE, changed(WAVE, 3, np.nan), "no tolerance excuses a NaN"),
        (WAVE, changed(WAVE, 3, np.inf), "at [3]"),
        ([1, 2], [1, 3], "integers are not calibrated"),
        (particles(0), particles(1, 1), "member id"),
        ({"x": "one"}, {"x": "two"}, "only numbers take a tolerance"),
        (WAVE, WAVE.astype("f4"), "--allow-type-change"),
        ([1.7e308], [-1.7e308], "larger than any tolerance"),
        ([1e308], [0.0], "too large for a double"),
        (dataset(WAVE, {"dt": 1.0}), dataset(WAVE, {"dt": 1 + 1e-9}), "--ignore-attr"),
        (lambda f: f.attrs.update(seconds=1.0), lambda f: f.attrs.update(seconds=1.2), "attribute seconds"),
    ],
)
def test_runs_that_no_limit_reconciles_are_refused(calibrate, first, second, message):
    assert message in calibrate([first, first, second], status=ERROR).stderr


def test_a_fault_in_every_step_is_told_once_and_names_its_runs(calibrate):
    done = calibrate([{f"step_{i}/n": seed for i in range(50)} for seed in (0, 0, 1)], status=ERROR)
    assert done.stderr.count("\n") == 2
    assert "run0.h5 (the reference) and" in done.stderr
    assert "run2.h5 (the candidate)" in done.stderr


def test_bad_usage_is_refused(calibrate, tmp_path):
    assert "at least two runs" in calibrate([WAVE], status=ERROR).stderr
    assert "absent.h5" in calibrate([WAVE, tmp_path / "absent.h5"], status=ERROR).stderr
    for margin in ("0.5", "nan", "wide", "1e300"):
        assert "--margin" in calibrate([WAVE, WAVE], "--margin", margin, status=ERROR).stderr
    assert "matches nothing" in calibrate([WAVE, WAVE], "--only", "y", status=ERROR).stderr


def test_equal_runs_ask_for_equality(calibrate, diff):
    done = calibrate([changed(WAVE, 3, np.nan)] * 2)
    assert limits(diff, done) == {"/x": {"atol": 0}}
    assert "perturbed input" in done.stderr
    assert "NaN" in calibrate(done.runs, "--forbid-nan", status=ERROR).stderr


def test_folders_and_flags_carry_over_into_the_rules(calibrate, diff, folders):
    for seed, folder in enumerate(folders):
        values = WAVE + seed * 1e-5
        h5(folder / "[a].h5", dataset(values.astype(["f8", "f4"][seed]), {"date": f"day {seed}"}))
        h5(folder / "a.h5", WAVE)
        np.save(folder / "!u.npy", values)
        np.savez(folder / "both.npz", u=values, v=WAVE)
        (folder / "raw.bin").write_bytes(b"head" + values.astype(">f8").tobytes())
        (folder / "run.log").write_text(f"seed {seed}")
    raw = ["--type", "f64", "--shape", "10,-1", "--byte-order", "big", "--offset", 4, "--order", "F"]
    flags = ["--ignore", "*.log", "--ignore-attr", "date", "--allow-type-change", "--records", "none"]
    given = limits(diff, calibrate(folders, *raw, *flags))
    loosened = {name for name, limit in given.items() if "scaled" in limit}
    assert loosened == {"[a].h5:/x", "!u.npy:/", "both.npz:/u", "raw.bin:/"}


def test_given_rules_line_the_runs_up_and_keep_their_limits(calibrate, diff, tmp_path):
    given = tmp_path / "given.toml"
    given.write_text('[[rule]]\nmatch = "p"\nkey = "id"\n[[rule]]\nmatch = ["count", "step_2"]\natol = 2')

    def content(seed):
        steps = {f"step_{i}/u": 10 + seed * 1e-6 for i in (1, 2, 3)}
        return {"p": particles(seed)[:: 1 - 2 * seed], "count": 10 + seed} | steps

    found = limits(diff, calibrate([content(0), content(1)], "--rules", given))
    assert found["/count"] == found["/step_2/u"] == {"atol": 2}
    assert list(found["/step_3/u"]) == ["rtol"]
    refused = calibrate([content(0), content(0) | {"count": 20}], "--rules", given, status=ERROR)
    assert "has a tolerance in --rules" in refused.stderr
    given.write_text('rule = [{match = "count", atol = 2}]')
    assert "write each as a [[rule]]" in calibrate([WAVE, WAVE], "--rules", given, status=ERROR).stderr


def test_pairs_are_calibrated_after_their_phase_is_fitted(calibrate, diff, tmp_path):
    given = tmp_path / "given.toml"
    given.write_text('[[rule]]\nmatch = "z.[ri]"\npair = [".r", ".i"]\nup_to = "phase"\n')
    fields = [(WAVE + 1e-8 * noise(seed)) * np.exp(1j * seed) for seed in range(3)]
    done = calibrate([{"z.r": z.real, "z.i": z.imag} for z in fields], "--rules", given)
    assert limits(diff, done)["/z"]["scaled"] < 1e-7


@needs_mpi
def test_calibrated_heat_accepts_a_further_trusted_run_and_rejects_the_halo_bug(calibrate, runs, tmp_path):
    def heat(ranks, *arguments):
        return [*launcher(ranks), example("heat"), *arguments]

    for seed in (1, 2):
        runs.record(heat(seed, "--perturb", seed))
        runs.golden.rename(tmp_path / f"{seed}.h5")
    runs.record(heat(1))
    done = calibrate([runs.golden, tmp_path / "1.h5", tmp_path / "2.h5"])
    assert done.stderr == ""
    (tmp_path / "rules.toml").write_text(done.stdout)
    assert runs.verify(heat(3, "--perturb", 3)).status == DIFFERENT
    further = runs.verify(heat(3, "--perturb", 3), "--rules", "rules.toml")
    assert (further.status, further.report["warnings"]) == (SAME, [])
    bug = runs.verify(heat(2, "--perturb", 3, 40), "--rules", "rules.toml")
    assert (bug.status, bug.report["first_divergence"]["step"]) == (DIFFERENT, 40)
    loose = runs.verify(heat(2), "--atol", 400, "--only", "temperature")
    assert (loose.status, loose.text.count(ZEROS_PASS)) == (SAME, 1)
    assert "and 39 other arrays" in loose.text


@pytest.mark.parametrize("dtype", ["f8", "f2", "c8", "i4"])
def test_diff_warns_exactly_when_zeros_would_pass(diff, dtype):
    values = np.array([1, -8, 3], dtype)
    seen = set()
    for flags in (
        "",
        "--atol 7.9",
        "--atol 8",
        "--rtol 0.99",
        "--rtol 1",
        "--scaled 1",
        "--atol 4 --rtol 0.25 --scaled 0.25",
        "--atol 4 --rtol 0.25 --scaled 0.2",
        "--rel-l2 1",
        "--rel-l2 1 --atol 1",
        "--rel-l2 0.9 --atol 9",
        "--ulp 18431",
        "--ulp 18432",
        "--ulp 2000000000",
    ):
        result = diff(values, values, *flags.split())
        zeros_pass = diff(values, 0 * values, *flags.split()).status == SAME
        assert (result.status, ZEROS_PASS in result.text) == (SAME, zeros_pass), flags
        seen.add(zeros_pass)
    assert seen == {False, True}


def test_the_warning_is_one_line_and_spares_arrays_of_zeros(diff):
    arrays = {f"tiny{i}": 1e-9 * WAVE for i in range(30)} | {
        "large": WAVE,
        "zero": 0 * WAVE,
        "empty": WAVE[:0],
    }
    result = diff(arrays, arrays, "--atol", 1e-6, "-q")
    assert (result.status, result.text.count("\n")) == (SAME, 1)
    assert "/tiny0 (largest magnitude 1.0e-09) and 29 other arrays" in result.report["warnings"][0]
