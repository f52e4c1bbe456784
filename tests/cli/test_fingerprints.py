"""`assay diff` with a fingerprint on either side."""

import netCDF4
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, dataset, h5, needs_mpi, run

WAVE = np.sin(np.arange(6000.0)).reshape(60, 100) + 2
NOISE = np.random.default_rng(8).standard_normal(WAVE.shape)
LOOSE = ("--rel-l2", 0.5)


def true_error(reference, candidate):
    reference, candidate = (side.astype(np.clongdouble) for side in (reference, candidate))
    return float(np.sqrt(np.sum(abs(candidate - reference) ** 2) / np.sum(abs(reference) ** 2)))


@pytest.mark.parametrize("kind", ["f8", "f4", "c16", "g"])
@pytest.mark.parametrize("sides", [(0,), (1,), (0, 1)])
def test_the_estimate_decides(diff, fingerprint, kind, sides):
    pair = [WAVE.astype(kind), (WAVE + 1e-5 * NOISE).astype(kind)]
    error = true_error(*pair)
    operands = [fingerprint(side) if i in sides else side for i, side in enumerate(pair)]
    result = diff(*operands, "--rel-l2", 2 * error)
    estimate = result.x["estimate"]
    assert estimate["low"] < error < estimate["high"]
    assert estimate["rel_l2"] == pytest.approx(error, rel=0.15)
    assert (result.status, "estimated at" in result.text, result.x["rel_l2"]) == (SAME, True, None)
    for limit, words in ((error, "may exceed"), (error / 2, ") exceeds")):
        result = diff(*operands, "--rel-l2", limit)
        assert (result.status, result.x["reasons"], words in result.text) == (DIFFERENT, ["norm"], True)


def test_equal_values_pass_under_any_limit_and_others_need_one(diff, fingerprint):
    stored = fingerprint(WAVE)
    for flags in ((), ("--bits",), ("--atol", 1), ("--rel-l2", 1e-30)):
        result = diff(stored, WAVE, *flags)
        assert (result.status, "estimate" in result.x) == (SAME, False)
    nudged = changed(WAVE, (5, 5), np.nextafter(WAVE[5, 5], 9))
    for flags in ((), ("--bits",), ("--rel-l2", 0), ("--atol", 0), ("--ulp", 0, *LOOSE)):
        assert diff(stored, nudged, *flags).x["reasons"] == ["values"]
    for flag in ("--atol", "--rtol", "--scaled", "--ulp"):
        result = diff(stored, nudged, flag, 1, *LOOSE)
        assert (result.status, f"cannot judge {flag[2:]}" in result.text) == (ERROR, True)
    result = diff(stored, nudged, "--rel-l2", 1e-16)
    assert (result.status, "below the fingerprint's resolution" in result.text) == (DIFFERENT, True)
    assert diff(stored, nudged, "--rel-l2", 1e-14).status == SAME


@pytest.mark.parametrize(
    "candidate",
    [
        WAVE[::-1],
        np.roll(WAVE, 64),
        -WAVE,
        0 * WAVE,
        1e300 * WAVE,
        changed(WAVE, ([0, 0], [0, 64]), WAVE[0, [0, 64]] + [100, -100]),
    ],
    ids=range(6),
)
def test_moved_and_cancelling_errors_are_seen(diff, fingerprint, candidate):
    error = true_error(WAVE, candidate)
    result = diff(fingerprint(WAVE), candidate, "--rel-l2", 0.95 * error)
    assert (result.status, result.x["estimate"]["rel_l2"]) == (DIFFERENT, pytest.approx(error, rel=0.25))


@pytest.mark.parametrize("scale", [5e307, 1e-310, np.longdouble("1e4900"), np.longdouble("1e-4900")], ids=str)
def test_norms_neither_overflow_nor_underflow(diff, fingerprint, scale):
    values = WAVE.astype(type(scale)) * scale
    stored = fingerprint(values)
    for limit, status in ((0.02, SAME), (0.01, DIFFERENT)):
        assert diff(stored, values * 1.01, "--rel-l2", limit).status == status


def test_an_error_beyond_any_ratio_or_below_all_digits_never_passes_wrongly(diff, fingerprint):
    assert diff(fingerprint(WAVE * 1e-300), WAVE * 1e300, "--rel-l2", 1e300).status == DIFFERENT
    assert diff(fingerprint(0 * WAVE), WAVE * 5e-324, "--rel-l2", 1e300).x["estimate"]["rel_l2"] == "inf"
    peaked = changed(WAVE, (0, 0), 1e200)
    assert diff(fingerprint(peaked), changed(peaked, (9, 9), 0), "--rel-l2", 1e-100).status == DIFFERENT
    assert "all-zero array would pass" in diff(fingerprint(WAVE), WAVE, "--rel-l2", 1).text


def test_what_is_not_finite_must_match(diff, fingerprint):
    values = changed(WAVE, (0, slice(3)), [np.nan, np.inf, 0])
    stored = fingerprint(values)
    for start in ([0, np.inf, np.nan], [np.nan, -np.inf, 0], [np.inf, np.nan, 0], [0, np.inf, 0]):
        assert diff(stored, changed(values, (0, slice(3)), start), *LOOSE).x["reasons"] == ["values"]
    assert "1 NaN, with NaN forbidden" in diff(stored, values, "--forbid-nan").text
    for start in ([-np.nan, np.inf, 0], [np.nan, np.inf, -0.0]):
        other = changed(values, (0, slice(3)), start)
        assert (diff(stored, other).status, diff(stored, other, "--bits").status) == (SAME, DIFFERENT)


SPECIAL = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 5e-324, 1e-200, 1e30, -1.7e308, 1]


def random_pair(random):
    """Floats of any type and size, with special values, and a candidate that has one kind of change."""
    kind = random.choice(["f2", "f4", "f8", "g", "c8", "c16"])
    parts = np.dtype(kind).type().real.dtype
    count = 2 * random.choice([1, 5, 64, 65, 128, 129, 700])
    span = 0.9 * np.finfo(parts).maxexp
    size = np.ldexp(parts.type(1), int(random.choice([0, random.uniform(-span, span)])))
    reference = random.standard_normal(count).astype(parts) * size * (random.random() < 0.9)
    for _ in range(random.choice([0, 0, 1, 4])):
        reference[random.integers(count)] = random.choice(SPECIAL)
    first, second = random.integers(count, size=2)
    noise = 10.0 ** random.uniform(-9, -1) * random.standard_normal(count)
    candidates = [
        reference,
        reference * (1 + noise),
        changed(reference, first, reference[first] * (1 + noise[0])),
        changed(reference, first, random.choice(SPECIAL)),
        changed(reference, [first, second], reference[[second, first]]),
        np.roll(reference, first),
    ]
    return [side.astype(parts).view(kind) for side in (reference, candidates[random.integers(6)])]


@pytest.mark.parametrize("flags", [(), ("--bits",), ("--forbid-nan", *LOOSE), ("--rel-l2", 1e-5)], ids=str)
def test_verdicts_are_those_of_the_values_but_near_the_limit(diff, fingerprint, flags):
    random = np.random.default_rng(8)
    with np.errstate(all="ignore"):
        pairs = [random_pair(random) for _ in range(600)]
    reference, candidate = ({str(i): pair[side] for i, pair in enumerate(pairs)} for side in (0, 1))
    exact = diff(reference, candidate, "--no-explain", *flags)
    verdicts = diff(fingerprint(reference), candidate, *flags).verdicts
    for entry in exact.report["arrays"]:
        is_near = (
            entry["verdict"] == "same" and "--rel-l2" in flags and float(entry["rel_l2"]) > flags[-1] / 2
        )
        assert is_near or verdicts[entry["name"]] == entry["verdict"], entry
    assert 50 < list(verdicts.values()).count("same") < 550


def test_a_long_double_is_not_taken_for_the_double_with_its_high_word(diff, fingerprint):
    huge, double = np.ldexp(np.longdouble(1), 1024), np.uint64(0x43FF << 48).view("f8")
    assert diff(fingerprint(np.array([huge, 1])), np.array([double, 1], "g")).status == DIFFERENT


def test_a_huge_member_hides_no_other(diff, fingerprint):
    rows = np.zeros(WAVE.size, [("big", "f8"), ("small", "f4"), ("id", "i8")])
    rows["big"], rows["small"], rows["id"] = 1e30 * WAVE.ravel(), WAVE.ravel(), range(WAVE.size)
    stored = fingerprint(rows)
    for member, reason in (("small", "norm"), ("id", "values")):
        other = rows.copy()
        other[member][7] += 1
        failed = diff(stored, other, "--rel-l2", 1e-6).x["members"]
        assert [(entry["name"], entry["reasons"]) for entry in failed] == [(member, [reason])]


def test_packed_values_are_unpacked(diff, fingerprint, tmp_path):
    def packed(name, step):
        with netCDF4.Dataset(tmp_path / name, "w") as file:
            file.createDimension("n", WAVE.size)
            variable = file.createVariable("x", "i2", "n")
            variable.scale_factor = step
            variable.set_auto_scale(False)
            variable[:] = np.round(1000 * WAVE.ravel())
        return tmp_path / name

    stored, flags = fingerprint(packed("a.nc", 1e-3)), ("--ignore-attr", "*", "--rel-l2", 1e-3)
    assert diff(stored, WAVE.ravel(), *flags).status == SAME
    assert diff(stored, packed("b.nc", 2e-3), *flags).x["estimate"]["rel_l2"] == pytest.approx(1, rel=0.2)


def test_fill_matches_fill_and_nothing_else(diff, fingerprint, tmp_path):
    def netcdf(name, fill, hole, kind="NETCDF4"):
        with netCDF4.Dataset(tmp_path / name, "w", format=kind) as file:
            file.createDimension("n", 600)
            file.step = 0.5
            values = np.ma.masked_array(changed(WAVE.flat[:600], 3, 0), np.arange(600) == hole)
            file.createVariable("x", "f8", "n", fill_value=fill)[:] = values
        return tmp_path / name

    stored = fingerprint(netcdf("a.nc", 1e36, 3))
    flags = ("--ignore-attr", "_FillValue", *LOOSE)
    assert "max=2.99" in stored.read_text()
    assert diff(stored, netcdf("b.nc", -9, 3, "NETCDF3_CLASSIC"), *flags).status == SAME
    assert "in other places" in diff(stored, netcdf("c.nc", 1e36, 4), *flags).text
    assert "fill values: 1 in the reference, 0" in diff(stored, netcdf("d.nc", 1e36, -1), *flags).text


def test_types_and_shapes(diff, fingerprint):
    narrow = WAVE.astype("f4")
    stored = fingerprint(narrow)
    assert diff(stored, narrow.reshape(100, 60)).x["reasons"] == ["shape"]
    assert diff(stored, narrow.astype("f8")).x["reasons"] == ["type"]
    assert diff(stored, narrow.astype("g"), "--allow-type-change").status == SAME
    assert diff(stored, WAVE, "--allow-type-change", "--rel-l2", 1e-7).status == SAME
    assert diff(stored, WAVE, "--allow-type-change", "--rel-l2", 1e-8).status == DIFFERENT
    assert diff(stored, narrow.astype("f8").view("i8"), "--allow-type-change").status == ERROR
    integers = fingerprint(np.array([-1, 5], "i2"))
    assert diff(integers, np.array([-1, 5], "i8"), "--allow-type-change").status == SAME
    for kind in ("u2", "u8"):
        assert diff(integers, np.array([-1, 5]).astype(kind), "--allow-type-change").status == DIFFERENT


def test_integers_go_by_hash(diff, fingerprint):
    ids = 2**60 + np.arange(1000)
    stored, other = fingerprint(ids), changed(ids, 7, ids[7] + 1)
    assert diff(stored, other, *LOOSE, "--rtol", 1).status == DIFFERENT
    assert diff(stored, other, "--atol", 1).status == ERROR
    assert diff(stored, other, rules='[[rule]]\nmatch = "x"\nrel_l2 = 0.1').status == ERROR


def test_attributes_take_no_estimate(diff, fingerprint):
    stored, other = fingerprint(dataset(WAVE, {"dt": 0.1})), dataset(WAVE, {"dt": 0.1001})
    result = diff(stored, other, *LOOSE)
    assert (result.status, "dt: reference 0.1, candidate 0.1001" in result.text) == (DIFFERENT, True)
    assert diff(stored, other, "--rtol", 0.1).status == ERROR
    assert diff(stored, other, "--ignore-attr", "dt").status == SAME
    assert diff(stored, WAVE).x["reasons"] == ["attributes"]


def test_selection_and_what_is_on_one_side_only(diff, fingerprint):
    both = {"g/x": WAVE, "y": NOISE}
    assert diff(fingerprint(both), {"g/x": WAVE})["/y"]["reasons"] == ["missing"]
    partial = fingerprint(both, "--ignore", "y")
    assert diff(partial, both)["/y"]["reasons"] == ["extra"]
    assert diff(partial, both, "--only", "x").status == SAME
    assert diff(f"{partial}:/g", {"x": WAVE}).status == SAME


def test_one_array_and_a_renamed_one(diff, fingerprint, tmp_path):
    source = h5(tmp_path / "both.h5", {"g/x": WAVE, "y": NOISE})
    stored = fingerprint(f"{source}:/g/x")
    assert [diff(stored, f"{source}:{path}").status for path in ("/g/x", "/y")] == [SAME, DIFFERENT]
    rules = '[[rule]]\nmatch = "x"\nrename = "y"'
    for renamed, status in ((WAVE, SAME), (NOISE, DIFFERENT)):
        assert diff(WAVE, fingerprint({"y": renamed}), rules=rules).status == status


def test_a_group_keeps_the_path_that_rules_know_it_by(diff, fingerprint, tmp_path):
    stored = fingerprint(f"{h5(tmp_path / 'a.h5', {'x': WAVE, 'run/g/x': WAVE})}:/run/g")
    candidate = f"{h5(tmp_path / 'b.h5', {'run/g/x': 1.001 * WAVE})}:/run/g"
    for match, status in (("/x", DIFFERENT), ("/run/g/x", SAME)):
        rules = f'[[rule]]\nmatch = "{match}"\nrel_l2 = 0.1'
        assert diff(f"{stored}:/run/g", candidate, rules=rules).status == status
        assert diff(stored, candidate, rules=rules).status == DIFFERENT


def test_bytes_count_by_value_and_place(diff, fingerprint, folders):
    data = bytes(range(256)) * 9
    (folders[0] / "blob").write_bytes(data)
    stored = fingerprint(folders[0])
    for other in (data, data[::-1], b"\1" + data[1:], data[:-1] + b"\0", data + b"\0", b""):
        (folders[1] / "blob").write_bytes(other)
        assert diff(stored, folders[1], "--atol", 255).status == (SAME if other == data else DIFFERENT)


def test_the_page_has_the_estimate(page, fingerprint):
    shown = page(fingerprint(WAVE), 1.5 * WAVE, "--rel-l2", 1e-3)
    causes, mismatches, _, _, rel_l2 = shown.data["rows"][0][4:9]
    assert (causes, mismatches, rel_l2) == ("norm, L2 estimated", None, pytest.approx(0.5, rel=0.2))


def test_a_folder_with_raw_and_other_files(diff, fingerprint, folders):
    for folder in folders:
        np.save(folder / "a.npy", np.asfortranarray(WAVE) if folder == folders[0] else WAVE)
        (WAVE * (1 if folder == folders[0] else 1 + 1e-9)).tofile(folder / "b.bin")
        (folder / "log.txt").write_text("done")
    plain = fingerprint(folders[0])
    assert diff(plain, folders[1], *LOOSE).verdicts == {
        "a.npy:/": "same",
        "b.bin": "different",
        "log.txt": "same",
    }
    rules = '[[rule]]\nmatch = "*.bin"\ntype = "f64"'
    assert "give the type to `assay fingerprint`" in diff(plain, folders[1], rules=rules).text
    typed = fingerprint(folders[0], "--rules", plain.parent / "rules.toml")
    assert diff(typed, folders[1], "--rel-l2", 1e-8, rules=rules).status == SAME


@pytest.mark.parametrize(
    "rule",
    ["crop = 1", "reference.transpose = true", 'key = "id"', 'up_to = "sign"', 'pair = ["_re", "_im"]'],
)
def test_rules_that_need_cells_are_refused(diff, fingerprint, tmp_path, rule):
    content = {"x_re": WAVE[:, :60], "x_im": NOISE[:, :60], "id": np.arange(60)}
    result = diff(fingerprint(content), content, rules=f'[[rule]]\nmatch = "x*"\n{rule}')
    word = rule.split()[0].split(".")[-1]
    assert (result.status, f"the rule's {word} cannot apply" in result.text) == (ERROR, True)
    if word != "up_to":
        done = run("fingerprint", tmp_path / "source.h5", "-o", "-", "--rules", tmp_path / "rules.toml")
        assert (done.returncode, done.stdout) == (ERROR, "")


def test_the_side_with_values_can_be_aligned(diff, fingerprint):
    rules = '[[rule]]\nmatch = "x"\ncandidate.crop = 1\ntranspose = true'
    assert diff(fingerprint(WAVE), np.pad(WAVE, 1).T, rules=rules).status == SAME


def test_commands_that_need_values_refuse(fingerprint, tmp_path):
    stored, source = fingerprint(WAVE), tmp_path / "source.h5"
    kernels = ("kernels", "--reference", stored, "--kernels", source, "--kernel-names", "x")
    for command in (("calibrate", stored, source), ("h5diff", stored, source), ("accept", stored), kernels):
        done = run(*command)
        words = "not an HDF5 file" if "h5diff" in command else "is a fingerprint"
        assert (done.returncode, words in done.stdout + done.stderr) == (ERROR, True)


@needs_mpi
def test_ranks_share_the_side_with_values(diff, fingerprint):
    values = np.tile(WAVE, (30, 10))
    pair = fingerprint(values), changed(values, (1700, 3), 50)
    assert diff(*pair, *LOOSE, ranks=3).x == diff(*pair, *LOOSE).x
