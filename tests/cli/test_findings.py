"""What `assay diff` says of where and how arrays differ, and that the rules it offers do pass."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
from support import ASSAY, DIFFERENT, SAME, SANITIZED, changed, dataset, h5, launch, needs_mpi
from writers import netcdf

sys.path.append(str(Path(__file__).parents[2] / "bench"))
import faults

ROWS, COLUMNS = np.indices((120, 200))
NOISE = np.random.default_rng(7).uniform(0.5, 1, ROWS.shape)
SIGNS = np.random.default_rng(8).choice([-1, 1], ROWS.shape)
FIELD = 5 + np.sin(ROWS / 9) * np.cos(COLUMNS / 14) + 1e-3 * NOISE[::-1]
WAVE = FIELD * np.exp(1j * ROWS / 7)
CUBE = np.random.default_rng(9).normal(size=(12, 20, 28))


def raised(where):
    return FIELD + 0.01 * NOISE * where


def kinds(entry):
    return [finding["kind"] for finding in entry["findings"]]


def only_finding(result):
    assert result.status == DIFFERENT
    (finding,) = result.x["findings"]
    return finding


PLACES = {
    "two faces": ((COLUMNS < 2) | (ROWS >= 117), "edges", {"low": [0, 2], "high": [3, 0]}),
    "warps": (COLUMNS % 32 == 31, "grid", {"axes": [1], "period": [32], "first": [31], "width": [1]}),
    "tile lines": ((ROWS % 16 == 0) | (COLUMNS % 24 == 0), "grid", {"axes": [0, 1], "period": [16, 24]}),
    "storage order": ((200 * ROWS + COLUMNS) % 128 == 5, "grid", {"period": [128], "first": [5]}),
    "checkerboard": ((ROWS + COLUMNS) % 2 == 0, "grid", {"period": [2]}),
    "box": (
        (abs(ROWS - 50) < 10) & (abs(COLUMNS - 90) < 20),
        "region",
        {"start": [41, 71], "extent": [19, 39]},
    ),
    "three cells": (np.isin(200 * ROWS + COLUMNS, [4321, 9876, 20_002]), "isolated", {}),
}


@pytest.mark.parametrize("name", PLACES)
def test_a_place_is_named_with_its_count_and_sign(diff, name):
    where, kind, details = PLACES[name]
    result = diff(FIELD, raised(where))
    finding = only_finding(result)
    assert (finding["kind"], finding["count"], finding["sign"]) == (kind, where.sum(), 1)
    assert (finding["remaining"], finding["estimated"], finding["cause"]) == (0, name == "checkerboard", None)
    assert details.items() <= finding["details"].items()
    assert f"where: {finding['text']}" in result.text
    assert only_finding(diff(raised(where), FIELD))["sign"] == -1


RELATIONS = {
    "factor": (FIELD, FIELD * 2.54, "scaled", {"factor": [2.54]}),
    "sign": (FIELD, -FIELD, "scaled", {"factor": [-1]}),
    "offset": (FIELD, FIELD + 273.15, "offset", {"offset": [273.15]}),
    "phase": (WAVE, WAVE * np.exp(0.7j), "phase", {"angle": [0.7]}),
    "conjugate": (WAVE, WAVE.conj(), "conjugate", {}),
    "two values": (1.0 + (ROWS > 40), 1.25 * (1.0 + (ROWS > 40)), "scaled", {"factor": [1.25]}),
    "one value": (0.3 * (ROWS > 40), 1.6 * 0.3 * (ROWS > 40), "scaled", {"factor": [1.6]}),
    "latitudes": (np.linspace(-90, 90, 73), np.linspace(90, -90, 73), "permuted", {"mirrored_axis": [0]}),
    "levels": (0.1 * COLUMNS, 0.1 * (199 - COLUMNS), "permuted", {"mirrored_axis": [1]}),
    "wrapped": (FIELD, np.roll(FIELD, (1, -2), (0, 1)), "shifted", {"shift": [1, -2], "wraps": [1]}),
    "slid": (FIELD, np.pad(FIELD, ((0, 0), (3, 0)))[:, :200], "shifted", {"shift": [0, 3], "wraps": [0]}),
    "square": (FIELD[:, :120], FIELD[:, :120].T, "transposed", {"axes": [1, 0]}),
    "oblong": (FIELD, FIELD.T, "transposed", {"axes": [1, 0]}),
    "three axes": (CUBE, CUBE.transpose(1, 2, 0), "transposed", {"axes": [1, 2, 0]}),
    "column-major": (FIELD, FIELD.T.reshape(FIELD.shape), "transposed", {}),
    "mirrored": (FIELD, FIELD[::-1], "permuted", {"mirrored_axis": [0]}),
    "shuffled": (FIELD, np.random.default_rng(1).permutation(FIELD), "permuted", {}),
    "bytes": (FIELD, FIELD.byteswap(), "byteswapped", {}),
    "integer bytes": (COLUMNS + 1, (COLUMNS + 1).byteswap(), "byteswapped", {}),
    "f32": (FIELD, FIELD.astype("f4").astype("f8"), "precision", {"digits": [24]}),
    "f16": (FIELD, FIELD.astype("f2").astype("f8"), "precision", {"digits": [11]}),
    "ulps": (FIELD, FIELD + 3 * SIGNS * np.spacing(FIELD), "rounding", {}),
    "ulps of the scale": (FIELD - 5, FIELD - 5 + 1e-15 * SIGNS * NOISE, "rounding", {}),
}


CAUSES = (
    dict.fromkeys(["scaled", "offset", "phase", "conjugate"], "constant")
    | dict.fromkeys(["shifted", "transposed", "permuted", "byteswapped"], "layout")
    | {"precision": "single_precision", "rounding": "rounding"}
)


@pytest.mark.parametrize("name", RELATIONS)
def test_a_relation_is_named_with_its_numbers(diff, name):
    reference, candidate, kind, details = RELATIONS[name]
    result = diff(reference, candidate)
    finding = only_finding(result)
    assert (finding["kind"], finding["remaining"]) == (kind, 0)
    for key, numbers in details.items():
        assert finding["details"][key] == pytest.approx(numbers, rel=1e-9)
    assert f"what: {finding['text']}" in result.text
    assert f"next: {finding['next_step']}" in result.text
    assert finding["cause"] == CAUSES[kind]


WITH_RULES = {name: (FIELD, raised(PLACES[name][0])) for name in ["two faces"]} | {
    name: pair
    for name, (*pair, kind, _) in RELATIONS.items()
    if kind not in ("permuted", "byteswapped", "conjugate", "precision")
    and name not in ("offset", "column-major")
}


@pytest.mark.parametrize("name", WITH_RULES)
def test_the_rule_that_is_offered_passes(diff, name):
    rule = only_finding(diff(*WITH_RULES[name]))["rule"]
    assert diff(*WITH_RULES[name], rules=f'[[rule]]\nmatch = "x"\n{rule}\n').status == SAME


def test_the_limit_that_is_offered_is_nearly_the_smallest(diff):
    pair = RELATIONS["ulps of the scale"][:2]
    key, _, limit = only_finding(diff(*pair))["rule"].split()
    assert diff(*pair, f"--{key}", 0.9 * float(limit)).status == DIFFERENT


NOT_ROUNDING = {
    "one cell": changed(FIELD, (50, 60), FIELD[50, 60] + 1e-9),
    "a box": raised(PLACES["box"][0]),
    "an offset": FIELD + 1e-3,
    "a float array": FIELD.astype("f4").astype("f8"),
    "a float literal": FIELD * float(np.float32(1.4)) / 1.4,
    "errors of the size of f32": FIELD + 1e-7 * SIGNS * NOISE,
    "errors with no pattern": FIELD + 1e-5 * SIGNS * NOISE,
}


@pytest.mark.parametrize("name", NOT_ROUNDING)
def test_no_limit_is_offered_for_what_may_be_a_bug(diff, name):
    result = diff(FIELD, NOT_ROUNDING[name])
    assert result.status == DIFFERENT
    assert not re.search(r"(atol|rtol|scaled|ulp|rel_l2) = ", result.text)


def test_files_prove_a_float_literal_but_not_errors_of_its_size(diff):
    assert only_finding(diff(FIELD, NOT_ROUNDING["a float literal"]))["cause"] == "single_precision"
    finding = only_finding(diff(FIELD, NOT_ROUNDING["errors of the size of f32"]))
    assert (finding["kind"], finding["cause"]) == ("precision", None)


def test_a_declared_narrower_type_is_rounding(diff):
    assert only_finding(diff(FIELD, FIELD.astype("f4"), "--allow-type-change"))["cause"] == "rounding"


@pytest.mark.parametrize("outlier", [300, 30_000])
def test_an_outlier_does_not_make_rounding_of_a_wrong_layer_in_f16(diff, outlier):
    values = changed(SIGNS * NOISE, (3, 3), outlier)
    wrong = diff(values.astype("f2"), changed(values * NOISE[::-1] ** 3, (3, 3), outlier).astype("f2"))
    assert (wrong.status, "rounding" in wrong.text, "limit that" in wrong.text) == (DIFFERENT, False, False)

    pair = values.astype("f2"), (values + 2e-3 * SIGNS[::-1] * (NOISE - 0.5)).astype("f2")
    noise = only_finding(diff(*pair))
    assert noise["cause"] == "rounding"
    assert diff(*pair, rules=f"[default]\n{noise['rule']}\n").status == SAME


def test_the_first_wrong_cell_is_given_beside_the_worst(diff):
    result = diff(FIELD, changed(changed(FIELD, (90, 7), 50), (4, 150), 6.5))
    assert (result.x["worst"]["index"], result.x["first_mismatch"]) == ([90, 7], [4, 150])
    assert "[4,150]" in result.text.split("where:")[0]


@pytest.mark.parametrize(("value", "kind"), [(np.nan, "nonfinite"), (-np.inf, "nonfinite"), (0, "zeros")])
def test_special_values_are_named_and_placed(diff, value, kind):
    entry = diff(FIELD, changed(FIELD, np.s_[30:70, 40:90], value)).x
    assert kinds(entry) == [kind, "region"]
    assert [(each["count"], each["remaining"]) for each in entry["findings"]] == [(2000, 0)] * 2


def test_forbidden_nans_that_both_sides_have_are_no_permutation(diff):
    values = changed(FIELD, np.s_[30:70, 40:90], np.nan)
    assert kinds(diff(values, values, "--forbid-nan").x) == ["nonfinite", "region"]


def test_fill_values_count_as_never_written(diff, tmp_path):
    def variable(rows):
        def write(file):
            file.createDimension("y", 120)
            file.createDimension("z", 200)
            file.createVariable("x", "f8", ["y", "z"], fill_value=-999)[:rows] = FIELD[:rows]

        return netcdf(tmp_path / f"{rows}.nc", write)

    first = diff(variable(120), variable(60)).x["findings"][0]
    assert (first["kind"], first["count"], "without data" in first["text"]) == ("zeros", 12_000, True)


def test_two_places_are_two_findings(diff):
    edges, corners = (COLUMNS < 2) | (COLUMNS >= 198), (ROWS % 24 == 7) & (COLUMNS % 32 == 9)
    first, second = diff(FIELD, raised(edges) - 1e-4 * corners).x["findings"]
    assert (first["kind"], first["count"], first["sign"]) == ("edges", edges.sum(), 1)
    assert (first["remaining"], first["remaining_error"]) == (corners.sum(), pytest.approx(1e-4))
    assert (second["kind"], second["count"], second["sign"]) == ("grid", corners.sum(), -1)


def test_rounding_everywhere_does_not_hide_a_few_bad_cells(diff):
    where = PLACES["warps"][0]
    entry = diff(FIELD, raised(where) + SIGNS * np.spacing(FIELD)).x
    assert [(each["kind"], each["count"]) for each in entry["findings"]] == [
        ("rounding", (~where).sum()),
        ("grid", where.sum()),
    ]


@pytest.mark.parametrize("name", ["factor", "wrapped", "oblong", "f32"])
def test_a_relation_does_not_claim_a_cell_that_breaks_it(diff, name):
    reference, candidate, kind, _ = RELATIONS[name]
    first, second = diff(reference, changed(candidate, (77, 88), 1000)).x["findings"]
    assert (first["kind"], first["remaining"], second["kind"]) == (kind, 1, "isolated")
    assert first["remaining_error"] > 900


def test_what_has_no_pattern_stays_unexplained(diff):
    scattered = (np.random.default_rng(2).random(ROWS.shape) < 0.1) & (COLUMNS >= 3)
    result = diff(FIELD, FIELD + 0.01 * SIGNS * NOISE * (scattered | (COLUMNS < 3)))
    assert (only_finding(result)["kind"], only_finding(result)["remaining"]) == ("edges", scattered.sum())
    assert f"unexplained: {scattered.sum():,}, with errors up to 1.0e-02" in result.text


def test_noise_gets_a_limit_and_no_claim(diff):
    candidate = FIELD + 1e-10 * SIGNS * NOISE
    entry = diff(FIELD, candidate).x
    key, _, limit = entry["hints"][0].split()[-3:]
    assert entry["findings"] == []
    assert diff(FIELD, candidate, f"--{key}", limit).status == SAME


def test_only_what_exceeds_the_limit_is_placed(diff):
    where = PLACES["box"][0]
    candidate = raised(where) + 1e-6 * SIGNS * NOISE
    assert only_finding(diff(FIELD, candidate, "--atol", 1e-5))["count"] == where.sum()
    assert only_finding(diff(FIELD, candidate, "--rel-l2", 1e-5))["count"] == where.sum()


def test_each_member_of_a_compound_has_its_own(diff):
    records = np.rec.fromarrays([COLUMNS, FIELD, FIELD], names="id,mass,speed")
    others = np.rec.fromarrays([COLUMNS, 1000 * FIELD, raised(COLUMNS < 2)], names="id,mass,speed")
    findings = diff(records, others).x["findings"]
    assert [(each["member"], each["kind"]) for each in findings] == [("mass", "scaled"), ("speed", "edges")]
    assert [each["rule"] for each in findings if "crop" not in (each["rule"] or "")] == [None]


@pytest.mark.parametrize("sentinel", [1e30, -9999, 9.96921e36, np.finfo("f4").max])
def test_a_sentinel_does_not_make_noise_of_unrelated_values(diff, sentinel):
    entry = diff(changed(NOISE, (0, 0), sentinel), changed(SIGNS * NOISE[::-1] / 2, (0, 0), sentinel)).x
    assert (entry["findings"], "may be a sentinel" in entry["hints"][0]) == ([], True)


def test_a_relation_in_some_cells_is_not_claimed_for_all(diff):
    finding = diff(FIELD, np.where(COLUMNS % 4 == 3, 1.5, 1) * FIELD).x["findings"][0]
    assert finding["text"] == "where they differ, the candidate is the reference times 1.5"
    assert only_finding(diff(FIELD, 1.5 * FIELD))["text"] == "the candidate is the reference times 1.5"


def test_findings_change_nothing_else(diff):
    pair = FIELD, raised(PLACES["warps"][0])
    explained, plain = diff(*pair), diff(*pair, "--no-explain")
    assert (plain.x["findings"], "where:" in plain.text) == ([], False)
    assert {key: explained.x[key] for key in plain.x} | {"findings": []} == plain.x
    assert diff(*pair, "--atol", 1).x["findings"] == []


@pytest.mark.parametrize(
    "values",
    [[], 1.0, [np.nan, 1], [1e308, -1e308] * 40, [5e-324] * 99, np.zeros((1,) * 9), [2**63 - 1] * 70],
)
def test_odd_arrays_fail_as_they_would_without_findings(diff, values):
    reference = np.asarray(values)
    for candidate in (-reference, np.ones_like(reference), np.flip(reference)):
        assert diff(reference, candidate).verdicts == diff(reference, candidate, "--no-explain").verdicts


def large_pair(folder):
    """Of 5 MiB each, so that threads and ranks share them."""
    values = np.random.default_rng(3).normal(size=(800, 800))
    rows, columns = np.indices(values.shape)
    wrong = {
        "grid": values + (rows % 64 == 0) * (columns % 64 < 2),
        "shift": np.roll(values, 1, 0),
        "t": values.T,
    }
    return h5(folder / "a.h5", dict.fromkeys(wrong, values)), h5(folder / "b.h5", wrong)


@pytest.mark.parametrize(
    "options", [("--threads", 3), ("--memory", "4M"), pytest.param(3, marks=needs_mpi)], ids=str
)
def test_threads_memory_and_ranks_change_no_finding(diff, tmp_path, options):
    pair = large_pair(tmp_path)
    alone = diff(*pair, "--threads", 1).report["arrays"]
    shared = diff(*pair, ranks=options) if isinstance(options, int) else diff(*pair, *options)
    assert [kinds(entry) for entry in alone] == [["offset", "grid"], ["shifted"], ["transposed"]]
    assert [entry["findings"] for entry in shared.report["arrays"]] == [entry["findings"] for entry in alone]


def test_storage_changes_no_finding(diff):
    candidate = raised(PLACES["tile lines"][0])
    stored = dataset(candidate.astype(">f8"), chunks=(17, 33), compression="gzip")
    assert only_finding(diff(dataset(FIELD, chunks=(120, 5)), stored)) == only_finding(diff(FIELD, candidate))


def test_counts_from_a_sample_say_so(diff):
    values = np.random.default_rng(4).normal(size=(1500, 1500)).astype("f4")
    rows, columns = np.indices(values.shape)
    result = diff(
        values,
        values + ((columns % 8 == 3) | (abs(rows - 600) < 40)) * np.float32(NOISE[0, 0]) * (1 + rows % 7),
    )
    findings = result.x["findings"]
    assert sorted(kinds(result.x)) == ["grid", "region"]
    assert all(each["estimated"] and each["text"].startswith("about ") for each in findings)
    assert sum(each["count"] for each in findings) == pytest.approx(result.x["mismatches"], rel=0.02)


@pytest.mark.skipif(SANITIZED, reason="the sanitizers add memory")
def test_findings_stay_within_the_memory_limit(tmp_path):
    values = np.random.default_rng(5).normal(size=(3000, 3000))
    pair = h5(tmp_path / "a.h5", {"x": values, "y": values}), tmp_path / "b.h5"
    h5(pair[1], {"x": values.T, "y": values + (values > 1)})
    done = launch("time", "-f", "%M", ASSAY, "diff", *pair, "--memory", "32M")
    assert "transposed" in done.stdout
    assert int(done.stderr.split()[-1]) < (32 + 20) << 10  # KiB. The program itself takes 20 MiB.


def test_random_faults_are_named_and_nothing_else_is_claimed(tmp_path):
    score = faults.score(Path(ASSAY), tmp_path, range(160))
    assert (score.false_claims, score.missed, score.nameable) == ({}, {}, 140)
