"""The rules up_to and fit."""

import json

import h5py
import numpy as np
import pytest
from equivalence import OTHER, PAIR, RANDOM, REAL, TURN, WAVE, factor, halves, rule, shared, up_to
from support import DIFFERENT, ERROR, SAME, changed, dataset, needs_mpi, run
from writers import netcdf, npz


@pytest.mark.parametrize(
    ("values", "carried", "accepted_by"),
    [
        (REAL, -1, "sign phase factor"),
        (WAVE, -1, "sign phase factor"),
        (WAVE, TURN, "phase factor"),
        (REAL, -2.5, "factor"),
        (WAVE, 3 * TURN, "factor"),
        (WAVE, 0, ""),
    ],
)
def test_each_kind_accepts_its_own_factors_and_no_others(diff, values, carried, accepted_by):
    for kind in ("sign", "phase", "factor"):
        result = diff(values, values * carried, rules=up_to(kind))
        assert result.status == (SAME if kind in accepted_by else DIFFERENT)
        if result.status == SAME:
            assert (result.x["fit"]["up_to"], factor(result.x)) == (kind, pytest.approx(carried, rel=1e-14))


def test_every_report_says_that_a_pass_relied_on_a_fit(diff, tmp_path):
    result = diff(WAVE, WAVE * TURN, "--junit", tmp_path / "junit.xml", rules=up_to("phase"))
    said = "up to a phase: the candidate was divided by exp(0.7i)"
    assert f"ok   /x  {said}" in result.text
    assert "1 matched up to a phase" in result.text
    assert said in (tmp_path / "junit.xml").read_text()
    assert said in diff(WAVE, WAVE * TURN, "-v", rules=up_to("phase")).text
    assert "up to" not in diff(WAVE, WAVE, rules=up_to("phase")).text
    many = [{f"x{i}": REAL * (i + 2) ** power for i in range(40)} for power in (0, 1)]
    assert "30 more arrays up to a fit" in diff(*many, rules=up_to("factor")).text


def test_a_failure_is_shown_after_the_division(diff):
    result = diff(REAL, changed(-REAL, (3, 4), 0.5), rules=up_to("sign"))
    assert (result.x["mismatches"], result.x["worst"]["candidate"]) == (1, -0.5)
    assert "compared up to a sign: the candidate was divided by -1" in result.text


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        (0 * REAL, REAL),
        (REAL, 0 * REAL),
        (REAL, np.nan * REAL),
        (REAL, np.inf * REAL),
        (REAL, OTHER),
        (REAL, 1e-200 * OTHER),
        (WAVE, WAVE.conj()),
        ([1.0, 0], [0, 1.0]),
        ([1, 2, np.inf], [-1, -2, np.inf]),
        ([1, 2, np.nan], [-1, -2.0, 3]),
        ([1, 2, complex(np.nan, np.inf)], [1j, 2j, complex(np.inf, 0)]),
    ],
)
def test_no_factor_excuses_another_array(diff, reference, candidate):
    assert diff(reference, candidate, rules=up_to("factor", limit="rel_l2 = 0.9")).status == DIFFERENT


def test_zeros_and_values_that_are_not_finite_leave_the_fit_alone(diff):
    assert factor(diff(0 * REAL, 0 * REAL, rules=up_to("factor")).x) == 1
    values = changed(changed(REAL, 0, np.nan), 1, np.inf)
    result = diff(values, -4 * values, rules=up_to("factor", limit=""))
    assert (result.status, factor(result.x)) == (SAME, -4)
    assert diff(values, -values, "--forbid-nan", rules=up_to("sign")).status == DIFFERENT


@pytest.mark.parametrize(("size", "carried"), [(2.0**1020, 2), (2.0**-1040, 8), (2.0**-500, 2.0**1000)])
def test_the_sums_neither_overflow_nor_underflow(diff, size, carried):
    values = np.round(WAVE, 1) * size
    result = diff(values, values * carried * 1j, rules=up_to("factor", limit=""))
    assert (result.status, factor(result.x)) == (SAME, carried * 1j)


def test_subnormal_and_normal_values_weigh_by_their_size(diff):
    least_normal = 2.0**-1022
    result = diff([0.75 * least_normal, least_normal], [3.0, 4.0], rules=up_to("factor"))
    assert "must fit a double" in result.x["message"]
    assert (
        factor(diff([0.75 * least_normal, least_normal], [1.0, 0.75], rules=up_to("factor")).x) == 2.0**1022
    )


@pytest.mark.parametrize(
    ("reference", "candidate", "cause"),
    [
        (REAL * 1e300, REAL * 1e-300, "must fit a double"),
        ([1, 2, np.inf], [1e-9, 2e-9, 1e305], "overflows"),
        (np.float32([1, 2, np.inf]), np.float32([1e-9, 2e-9, 1e35]), "overflows"),
        (3.0, 5.0, "one value would accept any"),
        (np.ones(3, [("a", "f8")]), np.ones(3, [("a", "f8")]), "up_to = false"),
        (REAL.astype(np.longdouble), REAL.astype(np.longdouble), "up_to = false"),
    ],
)
def test_what_cannot_be_fitted_is_an_error(diff, reference, candidate, cause):
    for rules in (up_to("factor"), shared("factor")):
        result = diff(reference, candidate, rules=rules)
        assert result.status == ERROR
        assert cause in result.x["message"]


@pytest.mark.parametrize("kind", ["f2", ">f4", "c8", ">f8"])
def test_a_sign_is_exact_in_any_float_type(diff, kind):
    values = REAL.astype(kind)
    assert diff(values, (-values).astype(kind), rules=up_to("sign", limit="")).status == SAME


def test_types_are_judged_as_they_are_stored(diff):
    assert diff(REAL.astype("f2").astype("f4"), -REAL.astype("f2"), rules=up_to("sign")).x["reasons"] == [
        "type"
    ]
    rules = up_to("phase", "allow_type_change = true")
    assert diff(REAL, REAL * TURN, rules=rules).status == SAME
    assert diff(REAL * TURN, REAL, rules=rules).status == SAME


def test_integers_and_attributes_take_no_factor(diff):
    result = diff([1, 2], [-1, -2], rules=up_to("sign"))
    assert (result.status, "fit" in result.x) == (DIFFERENT, False)
    assert "up_to does not apply to integers" in result.text
    sides = [dataset(sign * REAL, attrs={"dt": sign * 0.5}) for sign in (1, -1)]
    assert diff(*sides, rules=up_to("sign")).x["reasons"] == ["attributes"]


def test_fill_values_are_not_fitted_or_divided(diff, tmp_path):
    def side(name, values, fill=-999.0):
        return netcdf(tmp_path / name, {"x": np.array(values)}, fill_value=fill)

    reference, rules = side("a.nc", [1, 2, -999.0]), up_to("factor")
    result = diff(reference, side("b.nc", [-2, -4, 77.0], 77), "--ignore-attr", "*", rules=rules)
    assert (result.status, factor(result.x)) == (SAME, -2)
    assert diff(reference, side("b.nc", [-1, -2, 999.0]), rules=rules).x["fill_mismatches"] == 1
    result = diff(side("b.nc", [-1, -2, 999.0]), reference, rules=rules)
    assert (result.status, result.x["worst"]["candidate"]) == (DIFFERENT, "fill")
    sides = [side(f"{sign}.nc", [sign, 2 * sign, np.nan], np.nan) for sign in (1, -1)]
    assert diff(*sides, rules=rules).status == SAME
    assert diff(*sides, "--forbid-nan", rules=rules).status == DIFFERENT


def test_cells_that_were_never_written_weigh_in_the_fit(diff):
    def side(sign):
        def write(file):
            file.create_dataset("x", (1 << 40,), "f8", chunks=(64,), fillvalue=sign)[:64] = 1000

        return write

    result = diff(side(1), side(-1), rules=up_to("sign"))
    assert (factor(result.x), result.x["mismatches"]) == (-1, 64)


def test_a_group_has_one_factor(diff):
    def modes(*signs):
        names = ("a/u", "a/deep/v", "b/u", "b/deep/v")
        return {
            name: sign * REAL * (2 if name.endswith("u") else 1)
            for name, sign in zip(names, signs, strict=True)
        }

    reference, rules = modes(1, 1, 1, 1), shared("sign", match="/[ab]")
    result = diff(reference, modes(-1, -1, 1, 1), rules=rules)
    assert list(result.verdicts) == ["/a/deep/v", "/a/u", "/b/deep/v", "/b/u"]
    assert (result.status, result["/a/u"]["fit"]["arrays"], result.report["warnings"]) == (SAME, 2, [])
    assert diff(reference, modes(1, -1, 1, 1), rules=rules).verdicts["/a/deep/v"] == "different"
    assert diff(reference, modes(1, -1, 1, 1), rules=up_to("sign")).status == SAME
    assert diff(reference, modes(-1, -1, 1, 1), rules=shared("sign", match="/")).status == DIFFERENT
    assert (
        diff(reference, modes(-1, -1, 1, 1), rules=rules + rule("up_to = false", match="v")).status
        == DIFFERENT
    )


def test_a_group_of_one_array_warns(diff):
    result = diff({"a/u": REAL, "b/u": REAL}, {"a/u": REAL, "b/u": -REAL}, rules=shared("sign", match="u"))
    assert '/b/u has fit = "group", but no other array in /b shares its factor' in result.text


def test_a_real_array_in_a_group_must_carry_its_phase_too(diff):
    result = diff({"u": 1e9 * WAVE, "v": REAL}, {"u": 1e9 * WAVE * TURN, "v": REAL}, rules=shared("phase"))
    assert result.verdicts == {"/u": "same", "/v": "different"}


def test_arrays_that_cannot_be_compared_stay_out_of_their_group(diff):
    reference = {"u": REAL, "v": OTHER, "shape": REAL, "gone": REAL, "text": "a"}
    result = diff(reference, {"u": -REAL, "v": -OTHER, "shape": REAL.T, "text": "a"}, rules=shared("sign"))
    assert [name for name, verdict in result.verdicts.items() if verdict != "same"] == ["/gone", "/shape"]
    assert result["/u"]["fit"]["arrays"] == 2


def test_links_to_one_group_cannot_escape_the_factors_above_them(diff):
    def side(last_sign):
        def write(file):
            for step in range(20):
                file[f"step_{step}/u"] = REAL * (last_sign if step == 19 else 1)
                file[f"step_{step}/common"] = file["step_0/common"] if step else file.create_group(None)
            file["step_0/common/v"] = OTHER

        return write

    assert diff(side(1), side(-1), rules=shared("sign", match="/step_*")).status == ERROR
    assert diff(side(1), side(-1), rules=shared("sign")).status == SAME


def test_a_factor_is_fitted_after_rows_are_matched(diff, tmp_path):
    order = RANDOM.permutation(12)
    sides = [
        npz(
            tmp_path / f"{sign}.npz",
            halves(z=sign * WAVE[rows]) | {"w": sign * REAL[rows], "id": rows},
            np.savez_compressed,
        )
        for sign, rows in ((1, np.arange(12)), (-1, order))
    ]
    result = diff(*sides, rules=shared("sign", PAIR, 'key = "id"'))
    assert (result.status, factor(result["/z"])) == (SAME, -1)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (rule('up_to = "scale"'), 'up_to must be "sign", "phase", "factor" or false'),
        (rule("up_to = true"), "up_to must be"),
        (rule('fit = "group"'), "fit needs up_to"),
        (up_to("sign", 'fit = "file"'), 'fit must be "array" or "group"'),
        (up_to("sign", limit="bits = true"), "cannot go with up_to"),
        ("[default]\nbits = true\n" + up_to("sign", limit=""), "cannot go with up_to"),
        ('[default]\nup_to = "sign"', "up_to"),
        (rule('pair = [".r"]'), "pair must be false, or the endings"),
        (rule('pair = ["", "_i"]'), "tell the parts apart"),
        (rule('pair = ["/r", "/i"]'), "cannot have a slash"),
    ],
)
def test_bad_rules_are_errors(diff, rules, cause):
    result = diff(REAL, REAL, rules=rules)
    assert result.status == ERROR
    assert cause in result.text


@needs_mpi
@pytest.mark.parametrize("fit", ["array", "group"])
def test_threads_ranks_and_memory_change_no_bit_of_a_factor(tmp_path, fit):
    large = RANDOM.normal(size=(700, 600, 2)) @ [1, 1j] * 10.0 ** RANDOM.uniform(-3, 3, (700, 600))
    with h5py.File(tmp_path / "a.h5", "w") as reference, h5py.File(tmp_path / "b.h5", "w") as candidate:
        for name, values in halves(z=large, **{f"s{i}": WAVE**i for i in range(5)}).items():
            reference.create_dataset(name, data=values, chunks=(10, 7) if values.size < 999 else (300, 70))
        noisy = large * (1 + 1e-7 * RANDOM.normal(size=large.shape))
        candidate.update(halves(z=noisy * 3 * TURN, **{f"s{i}": WAVE**i * 3 * TURN for i in range(5)}))
    (tmp_path / "rules.toml").write_text(up_to("factor", PAIR, f'fit = "{fit}"', limit="rtol = 1e-6"))
    results = []
    for ranks, flags in ((None, "--threads 1"), (None, "--threads 3 --memory 16M"), (2, ""), (3, "")):
        command = f"diff a.h5 b.h5 --rules rules.toml --json report.json {flags}".split()
        assert run(*command, ranks=ranks, cwd=tmp_path).returncode == SAME
        entries = json.loads((tmp_path / "report.json").read_text())["arrays"]
        results.append(
            [(entry["name"], entry["fit"], entry["max_abs"], entry["compared"]) for entry in entries]
        )
        assert results[-1] == results[0]
    assert factor(entries[-1]) == pytest.approx(3 * TURN)


@pytest.mark.parametrize("ranks", [None, pytest.param(2, marks=needs_mpi)])
def test_verify_fits_a_check_that_has_no_layout(runs, ranks):
    (runs.folder / "rules.toml").write_text(up_to("sign"))
    runs.record("large=9:2")
    result = runs.verify(
        "0@large=9:2 1@large=9:-2" if ranks else "large=9:-2", "--rules", "rules.toml", ranks=ranks
    )
    assert (result.status, factor(result["/large"])) == (SAME, -1)
    assert "the candidate was divided by -1" in result.text
    assert runs.verify("large=9:-3", "--rules", "rules.toml", ranks=ranks)["/large"]["mismatches"] == 9


@pytest.mark.parametrize(
    ("actions", "rules"),
    [
        ("block=0:8", up_to("sign")),
        ("scalar=a:1 scalar=b:1", shared("sign")),
        ("scalar=z.r:1 scalar=z.i:1", rule(PAIR, match="z")),
        ("step=1 scalar=z.r:1 scalar=z.i:1", rule(PAIR, match="/step_1/*.[ri]")),
    ],
)
def test_verify_takes_pairs_shared_factors_and_factors_of_blocks(runs, actions, rules):
    (runs.folder / "rules.toml").write_text(rules)
    runs.record(actions, "--rules", "rules.toml")
    result = runs.verify(actions, "--rules", "rules.toml")
    assert (result.status, result.report["warnings"]) == (SAME, [])
    assert (
        runs.verify(actions.replace(":1", ":2").replace("0:8", "0:7"), "--rules", "rules.toml").status
        == DIFFERENT
    )


@pytest.mark.parametrize(("kind", "carried"), [("sign", -1), ("factor", 3000.0), ("factor", -1e-3)])
@pytest.mark.parametrize("wide", ["f4", "f8"])
def test_ulps_are_those_of_the_narrower_stored_type(diff, kind, carried, wide):
    values = np.geomspace(1e-6, 2, 999).astype(wide)
    halves = (values * carried).astype("f2")
    rules = f'[[rule]]\nmatch = "x"\nup_to = "{kind}"\nulp = 2\nallow_type_change = true\n'
    assert diff(values, halves, rules=rules).status == SAME
    halves.view("u2")[[3, 900]] += 6
    assert diff(values, halves, rules=rules).x["mismatches"] == 2
