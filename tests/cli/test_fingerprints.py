"""`assay fingerprint`, and `assay diff` with a fingerprint on either side."""

import json
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from fingerprint_recipe import part_of, sealed
from support import DIFFERENT, ERROR, SAME, changed, dataset, h5, needs_mpi, run

VERSION_1 = Path(__file__).parent / "version_1.fp"
WAVE = np.sin(np.arange(6000.0)).reshape(60, 100) + 2
NOISE = np.random.default_rng(8).standard_normal(WAVE.shape)
LOOSE = ("--rel-l2", 0.5)


@pytest.fixture
def fingerprint(tmp_path):
    """Of a path, or of content for `h5`."""

    def take(content, *flags):
        output = tmp_path / f"{len(list(tmp_path.glob('*.fp')))}.fp"
        source = content if isinstance(content, Path | str) else h5(tmp_path / "source.h5", content)
        done = run("fingerprint", source, "-o", output, *flags)
        assert done.returncode == SAME, done.stderr
        return output

    return take


def true_error(reference, candidate):
    reference, candidate = (side.astype(np.clongdouble) for side in (reference, candidate))
    return float(np.sqrt(np.sum(abs(candidate - reference) ** 2) / np.sum(abs(reference) ** 2)))


@pytest.mark.parametrize(
    "values",
    [
        WAVE[:7],
        WAVE[:7].astype("f4") * -1e20,
        WAVE[:3].astype("f2"),
        WAVE[0, :5],
        WAVE[:5] * 10.0 ** np.linspace(-30, 30, 100),
        WAVE[:5] * 1e-315,
        WAVE[:5] * 5e307,
        WAVE[:2] + 1j * NOISE[:2],
        changed(WAVE[:4], (0, slice(4)), [np.nan, np.inf, -np.inf, -0.0]),
        np.arange(-300, 300),
    ],
    ids=range(10),
)
def test_a_line_is_what_the_manual_says(fingerprint, values):
    assert part_of(values) in fingerprint(values).read_text()


def test_the_file_does_not_depend_on_storage_or_threads(fingerprint):
    values = np.tile(WAVE * 10.0 ** (20 * NOISE), (12, 9))
    texts = {
        fingerprint(dataset(values, **options), "--threads", threads).read_text()
        for threads, options in (
            (1, {}),
            (3, {"dtype": ">f8"}),
            (2, {"chunks": (50, 7)}),
            (4, {"chunks": (33, 130), "compression": "gzip"}),
        )
    }
    assert len(texts) == 1
    assert 2048 < len(texts.pop()) < 2500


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


def every_kind(change=None, repacked=False):
    """A tree with each kind of type and object. `change` names the one that is to differ."""

    def pick(name, usual, other):
        return other if name == change else usual

    def write(file):
        members = [("id", "i4"), ("at", "f8", (3,)), ("tag", "S4")]
        rows = np.zeros(100, members[::-1] if repacked else members)
        rows["id"], rows["at"] = np.arange(100), pick("rows", 1, -1) * np.arange(300).reshape(100, 3) / 8
        file["rows"] = rows
        texts = pick("text", [b"ab", b"", b"a longer text"], [b"", b"ab", b"a longer text"])
        file.create_dataset("text", data=texts, dtype="S20" if repacked else h5py.string_dtype())
        red, blue = (5, 2) if repacked else (0, 1)
        colours = h5py.enum_dtype({"RED": red, "BLUE": blue}, "i2")
        file.create_dataset("enum", data=pick("enum", [red, blue], [blue, red]), dtype=colours)
        file["flags"] = pick("flags", [True, False], [False, True])
        file["opaque"] = np.void(pick("opaque", b"ab\0", b"a\0b"))
        ragged = file.create_dataset("ragged", (2,), h5py.vlen_dtype("f4"))
        ragged[0], ragged[1] = pick("ragged", ([1, 2], [3]), ([1, 3], [2]))
        file["a b%\n/é"] = pick("a b%\n/é", np.zeros((0, 2)), np.zeros((2, 0)))
        file["null"] = pick("null", h5py.Empty("f4"), np.float32(0))
        file.create_group("empty").attrs["dt"] = pick("empty", 0.25, 0.5)
        file["lost"] = h5py.SoftLink(pick("lost", "/nowhere", "/elsewhere"))
        file["loop/back"] = file.create_group("loop")
        file["field"] = pick("field", 1, 2) * (np.arange(1000) % 17 - 0.5) / 3

    return write


@pytest.mark.parametrize(
    "name",
    ["rows", "text", "enum", "flags", "opaque", "ragged", "a b%\n/é", "null", "empty", "lost", "field"],
)
def test_a_stored_version_1_file_sees_a_change_in_each_kind(diff, name):
    result = diff(VERSION_1, every_kind(name), "--rel-l2", 1e-6)
    assert [path for path, verdict in result.verdicts.items() if verdict != "same"] == [f"/{name}"]
    assert result.status == DIFFERENT


def test_version_1_is_what_is_written_and_storage_does_not_show(diff, fingerprint):
    assert diff(VERSION_1, every_kind(), "--bits").status == SAME
    for source in (every_kind(), every_kind(repacked=True), VERSION_1):
        assert fingerprint(source).read_text() == VERSION_1.read_text()
    assert "f64[1000]" in run("ls", VERSION_1).stdout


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


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda lines: ["assay-fingerprint 2\n", *lines[1:]], "of version 2, and this Assay reads version 1"),
        (lambda lines: ["assay-fingerprint x\n", *lines[1:]], "line 1 has no version"),
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: [*lines[:2], lines[2][:900]], "line 3: it is cut short"),
        (lambda lines: [*lines[:2], *lines[3:]], "line 4: it should be line 5"),
        (lambda lines: [*lines[:3], lines[2], *lines[4:]], "line 4: /x comes twice"),
        (lambda lines: lines + lines, "more follows the end"),
        (lambda lines: [line.replace("norm=1", "norm=9") for line in lines], "line 3: it does not match"),
        (lambda lines: [*lines[:2], "<<<<<<< HEAD\n", *lines[2:]], "merge conflict"),
        (lambda lines: [*lines[:2], sealed(lines[2][:-18]), *lines[3:]], "makes no sense"),
    ],
    ids=range(10),
)
def test_a_damaged_or_newer_file_is_an_error(diff, fingerprint, damage, words):
    content = {"x": WAVE, "y": 1}
    stored = fingerprint(content)
    stored.write_text("".join(damage(stored.read_text().splitlines(keepends=True))))
    result = diff(stored, content, *LOOSE)
    assert (result.status, words in result.text) == (ERROR, True), result.text


def test_no_cut_and_no_changed_byte_passes(fingerprint, folders):
    text = fingerprint(dataset([1.5, np.nan], {"dt": 2})).read_bytes()
    damaged = [text[:i] + bytes([text[i] ^ 1]) + text[i + 1 :] for i in range(len(text))]
    damaged += [text[:i] for i in range(len(text) - 1)]
    for i, content in enumerate(damaged):
        (folders[0] / str(i)).write_bytes(text)
        (folders[1] / str(i)).write_bytes(content)
    entries = json.loads(run("diff", *folders, "--json", "-").stdout)["arrays"]
    assert len(entries) >= len(damaged)
    assert [entry["name"] for entry in entries if entry["verdict"] == "same"] == []


def test_other_line_ends_and_a_clean_merge_are_no_damage(diff, fingerprint):
    stored = fingerprint({"x": WAVE, "y": 1})
    ours, theirs = (path.read_bytes().splitlines() for path in (stored, fingerprint({"x": NOISE, "y": 2})))
    stored.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([*ours[:3], *theirs[3:]]))
    assert diff(stored, {"x": WAVE, "y": 2}).status == SAME
    assert diff(stored, {"x": WAVE, "y": 1}).status == DIFFERENT


def test_nothing_is_lost_to_the_output(fingerprint, folders):
    source, stored = h5(folders[0] / "a.h5", WAVE), fingerprint(WAVE)
    other, empty = h5(folders[1] / "b.h5", NOISE), h5(folders[1] / "c.h5", {})
    before = [path.read_bytes() for path in (source, other, stored)]
    for arguments, words in (
        ((source, "-o", source), "would overwrite an input"),
        ((source, "-o", other), "is not a fingerprint"),
        ((folders[0], "-o", folders[0] / "a.fp"), "inside the input folder"),
        ((source, "-o", stored, "--only", "y"), "matches nothing"),
        ((empty, "-o", stored), "holds no arrays"),
    ):
        done = run("fingerprint", *arguments)
        assert (done.returncode, words in done.stderr) == (ERROR, True)
    assert [path.read_bytes() for path in (source, other, stored)] == before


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
