"""Logs, namelists and other text that is no table."""

import random

import pytest
from support import DIFFERENT, ERROR, SAME, h5, needs_mpi

LOG = "started 2026-01-02 10:00\n cycle 7: residual=1.250000E-03 (mass 4.0)\n done\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1.50", "1.5E0"),
        ("1.5D+00", "+.15d1"),
        ("1.5Q0", "15e-1"),
        ("1.0-100", "1e-100"),
        ("-0.25+101", "-2.5E+100"),
        ("5", "5.0"),
        ("007", "7"),
        ("-0.0", "0"),
        ("1.0E+00-2.0E+00-3.5", "1 -2 -3.5"),
        ("12-1.5", "12 -1.5"),
        ("1.5-100.25", "1.5 -100.25"),
        ("NaN", "-nan"),
        ("Infinity-Infinity", "+inf -Inf"),
        ("1.000000000000000056e-01", "0.1"),
        ("0.1000000000000000055511151231257827", "0.1"),
        ("1.0e+4000", "10E3999"),
        ("a=1,b=(2.0;3)", "a = 1 , b = ( 2 ; 3.0 )"),
        ("1.50s", "1.5 s"),
        ("took 1.50.", "took 1.5."),
        ("energy.......1.50", "energy.....1.5000"),
        ("20.0\N{DEGREE SIGN}C", "20\N{DEGREE SIGN}C"),
        ("1.0*****2.0", "1 ***** 2"),
    ],
)
def test_spelling_and_space_do_not_matter(diff_texts, first, second):
    assert diff_texts(f"x = {first}\n", f"x  =\t{second}\r\n").status == SAME


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2026-01-02", "2026-01-03"),
        ("2026-01-02T10:00:01.5", "2026-01-02T10:00:01.6"),
        ("10:05", "10:06"),
        ("10:05:01.25", "10:05:01.26"),
        ("12/30/2026", "12/31/2026"),
        ("30.12.2026", "31.12.2026"),
        ("1.2.3", "1.2.4"),
        ("v1.10", "v1.1"),
        ("Version: 1.10", "Version: 1.1"),
        ("gcc-12.2", "gcc-12.3"),
        ("8123e45", "8124e45"),
        ("3fa85f64", "3fa85f65"),
        ("out_0.5.dat", "out_0.6.dat"),
        ("1,05", "1,5"),
        ("*****", "1.0"),
        ("NaN", "1.0"),
        ("inf", "-inf"),
        ("1e400", "inf"),
        ("1 2", "12"),
        ("1.0", "1.0 0"),
        ("done", "Done"),
    ],
)
def test_no_limit_excuses_another_word(diff_texts, first, second):
    assert (
        diff_texts(f"x = {first}\n", f"x = {second}\n", "--atol", "1e300", "--rtol", "0.5").status
        == DIFFERENT
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("9007199254740993", "9007199254740992"),
        ("9007199254740993", "9007199254740992.0"),
        ("1.00000000000000000001", "1.00000000000000000002"),
        ("1e-400", "0"),
        ("1e400", "2e400"),
        ("1" + "0" * 40, "1" + "0" * 39 + "1"),
    ],
)
def test_no_digit_is_lost(diff_texts, first, second):
    assert diff_texts(f"x = {first}\n", f"x = {second}\n").status == DIFFERENT
    assert diff_texts(f"x\n{first}\n1.5\n", f"x\n{second}\n1.5\n").status == DIFFERENT


@pytest.mark.parametrize(
    ("candidate", "flags", "status"),
    [
        ("1000.0 1.001 7", "--rtol 2e-3", SAME),
        ("1000.0 1.001 7", "--scaled 1e-4", DIFFERENT),
        ("1000.0 1.001 7", "--scaled 2e-3", SAME),
        ("1000.0 1.001 7", "--rel-l2 1e-4", DIFFERENT),
        ("1000.0 1.001 7", "--rel-l2 2e-3", SAME),
        ("1000.0 1.001 7", "--rel-l2 1e-4 --atol 1", DIFFERENT),
        ("1000.0 1.001 7", "--outliers 1", DIFFERENT),
        ("1000.0 1.0000000000000002 7", "--ulp 1", SAME),
        ("1000.0 1.0000000000000004 7", "--ulp 1", DIFFERENT),
        ("1000.0 1.0 8", "--rtol 0.5", DIFFERENT),
        ("1000.0 1.0 8", "--atol 1", SAME),
        ("1000.0 1.0 7.001", "--rtol 1e-3", SAME),
        ("1000.00 1.0 7", "--bits", DIFFERENT),
        ("1000.0 1.0 7", "--bits", SAME),
    ],
)
def test_each_number_is_an_array_of_its_own(diff_texts, candidate, flags, status):
    assert diff_texts("1000.0 1.0 7\n", candidate + "\n", *flags.split()).status == status


def test_nan_can_be_forbidden_in_equal_files(diff_texts):
    assert diff_texts("x = NaN\n", "x = NaN\n", "--forbid-nan").status == DIFFERENT


def test_a_failure_shows_both_lines_and_the_number(diff_texts):
    result = diff_texts(LOG, "\n" + LOG.replace("1.250000E-03", "1.35E-03"), "--rtol", "1e-5")
    assert "1 of 3 lines differs under rtol 1e-05" in result.text
    assert "reference line 2: cycle 7: residual=1.250000E-03 (mass 4.0)" in result.text
    assert "candidate line 3: cycle 7: residual=1.35E-03 (mass 4.0)" in result.text
    assert "reference 1.250000E-03, candidate 1.35E-03 (abs 1.0e-04, rel 8.0e-02)" in result.text
    assert result["/"]["lines"]["first"][0]["candidate"]["word"] == 1.35e-3


@pytest.mark.parametrize("seed", range(12))
def test_added_missing_and_changed_lines_are_counted_as_such(diff_texts, seed):
    chance = random.Random(seed)
    form = chance.choice(["step {}: e = {:.9f}", "{} {:.9f}"])
    reference, candidate, counts = [], [], {"changed": 0, "missing": 0, "added": 0}
    for i in range(2000):
        value = chance.random() + 1
        kind = chance.choice(list(counts)) if i % 50 == 25 else None
        if kind:
            length = chance.choice([1, 1, 3, 400])
            counts[kind] += length
            reference += [form.format(i, value + j) for j in range(length) if kind != "added"]
            extra = chance.choice([form, "restarting {} at {}"])
            candidate += [extra.format(i, -value - j) for j in range(length) if kind != "missing"]
        else:
            reference.append(form.format(i, value))
            candidate.append(form.format(i, value + 1e-8))
    lines = diff_texts("\n".join(reference), "\n".join(candidate), "--rtol", "1e-6")["/"]["lines"]
    assert {kind: lines[kind] for kind in counts} == counts


def test_an_added_line_is_found_where_every_number_has_changed(diff_texts):
    reference = [f"step {i}: e = {i}.5" for i in range(100)]
    candidate = [f"step {i}: e = {i}.7" for i in range(100)]
    candidate.insert(40, "restarting")
    lines = diff_texts("\n".join(reference), "\n".join(candidate))["/"]["lines"]
    assert (lines["changed"], lines["missing"], lines["added"]) == (100, 0, 1)


@pytest.mark.parametrize("end", ["\r\n", "\r", "\n\n"])
def test_any_line_end_serves_across_the_reads_of_a_long_file(diff_texts, end):
    lines = [f"x{i % 7 * 'y'} = {i}" for i in range(60000)]
    result = diff_texts("\n".join(lines) + "\n", "\ufeff" + end.join([*lines[:-1], "x = 0"]))
    (difference,) = result["/"]["lines"]["first"]
    assert difference["candidate"]["line"] == (119999 if end == "\n\n" else 60000)


def test_bytes_are_compared_whatever_their_encoding(diff_texts):
    assert diff_texts(b"the caf\xe9 had 1.0 \xb5m\n", b"the caf\xe9 had 1.00 \xb5m\n").status == SAME
    result = diff_texts(b"the caf\xe9 is \x1b[31mopen\n", "the café is open\n")
    assert result.status == DIFFERENT
    assert "\x1b" not in result.text
    assert "UTF-16" in diff_texts(LOG, LOG.encode("utf-16")).text


def test_ignored_lines_are_counted(diff_texts):
    later = LOG.replace("10:00", "11:30")
    result = diff_texts(LOG, later, "--ignore-lines", r"^started \d+", "--ignore-lines", "absent")
    assert (result.status, result.report["ignored_lines"]) == (SAME, 2)
    assert "2 lines ignored" in result.text
    assert diff_texts(LOG, later, rules="[default]\nignore_lines = 'started'").status == SAME
    assert "every line" in diff_texts(LOG, LOG, "--ignore-lines", ".").text
    for pattern in ("(", ""):
        assert diff_texts(LOG, LOG, "--ignore-lines", pattern).status == ERROR


def test_a_line_that_is_too_long_is_refused_unless_the_bytes_are_equal(diff_texts):
    long = "1.5 " * (1 << 20) + "2\n"
    assert diff_texts(long, long).status == SAME
    result = diff_texts(long, long + "3\n")
    assert result.status == ERROR
    assert "line 1 is longer than the limit of 4.0 MiB" in result.text


def test_binary_data_between_text_is_compared_as_bytes(diff_texts):
    text = b"a header line\n" * 1000
    assert diff_texts(text + b"\0 \1" + text, text + b"\0\t\1" + text).status == DIFFERENT


@pytest.mark.parametrize(
    ("flags", "rules", "status"),
    [
        ("--atol 1", None, DIFFERENT),
        ("--scaled 0.5", None, DIFFERENT),
        ("--rel-l2 0.5", None, DIFFERENT),
        ("--rtol 0.5", None, SAME),
        ("", '[[rule]]\nmatch = "*"\natol = 1', DIFFERENT),
        ("", '[[rule]]\nmatch = "run"\natol = 1', DIFFERENT),
        ("", '[[rule]]\nmatch = "*.nml"\natol = 1', SAME),
    ],
)
@pytest.mark.parametrize(
    "form", ["&run\n dt = {}\n/\n", "Input parameters\ndt {}\nnx 100\n", "# dt = {}\nt,e\n1,2.5\n"]
)
def test_in_a_folder_a_fields_limit_does_not_excuse_a_setting(diff, folders, form, flags, rules, status):
    for folder, step in zip(folders, (0.1, 0.11), strict=True):
        (folder / "run").mkdir()
        (folder / "run/in.nml").write_text(form.format(step))
        h5(folder / "u.h5", [1.0, 2.0])
    assert diff(*folders, *flags.split(), rules=rules).status == status


def test_a_fingerprint_still_holds_text_as_bytes(diff, folders, fingerprint):
    for folder, number in zip(folders, ("1.5", "1.50"), strict=True):
        (folder / "log.txt").write_text(f"x = {number}\n")
        (folder / "table.csv").write_text(f"a,b\n1,{number}\n")
        h5(folder / "u.h5", [1.0])
    stored = fingerprint(folders[0])
    assert diff(*folders).status == diff(stored, folders[0]).status == SAME
    assert diff(stored, folders[1]).verdicts == {
        "log.txt": "different",
        "table.csv": "different",
        "u.h5:/x": "same",
    }


@needs_mpi
def test_ranks_give_the_same_report(diff, folders):
    for side, folder in enumerate(folders):
        for i in range(5):
            (folder / f"{i}.log").write_text(f"stamp {side}\nx = {1.0 + side * (i == 3)}\n")
        (folder / "long.csv").write_text(
            "a,b\n" + "".join(f"{i},{i + 0.5 + side * (i == 9)}\n" for i in range(300000))
        )
    reports = [diff(*folders, "--ignore-lines", "stamp", ranks=ranks).report for ranks in (None, 3)]
    assert reports[0] | {"seconds": 0} == reports[1] | {"seconds": 0}
    assert [entry["name"] for entry in reports[0]["arrays"] if entry["reasons"]] == ["3.log", "long.csv:/b"]
