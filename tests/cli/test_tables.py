"""Text files with a header, which give an array for each column."""

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, h5, run

TABLE = "step,drag,seconds\n1,0.5,3.1\n2,-0.25,2.9\n3,1e-7,3\n"
SAVED = {
    "semicolons": "step;drag;seconds\n1;0,5;3,1\n2;-0,25;2,9\n3;1,00E-07;3\n",
    "semicolons and points": TABLE.replace(",", ";"),
    "quoted decimal commas": 'step,drag,seconds\n1,"0,5","3,1"\n2,"-0,25","2,9"\n3,1E-07,3\n',
    "tabs": TABLE.replace(",", "\t"),
    "tabs and decimal commas": TABLE.replace(",", "\t").replace(".", ","),
    "spaces": TABLE.replace(",", "   "),
    "padded": TABLE.replace(",", " , "),
    "commented": "# " + TABLE.replace(",", " "),
    "commented with commas": "#" + TABLE,
    "labelled header": "% columns: " + TABLE.replace(",", " "),
    "touching": "step drag seconds\n1 5.0D-01 3.1\n2-2.5D-01 2.9\n3 1.0D-07 3\n",
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in TABLE.splitlines()),
    "mark and CR LF": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "CR": TABLE.replace("\n", "\r"),
    "no last end": TABLE.rstrip(),
    "empty rows": "\n,,\n" + TABLE.replace("\n", "\n,,\n\n"),
    "trailing delimiters": TABLE.replace("\n", ",,\n"),
    "named separator": "sep=;\n" + TABLE.replace(",", ";"),
    "other order": "seconds,step,drag\n3.1,1,0.5\n2.9,2,-0.25\n3.0,3,1e-7\n",
}
COLUMNS = {"/step": "same", "/drag": "same", "/seconds": "same"}


@pytest.mark.parametrize("form", SAVED)
def test_however_it_was_saved_it_is_the_same_table(diff_texts, form):
    assert diff_texts(TABLE, SAVED[form]).verdicts == COLUMNS
    result = diff_texts(TABLE.replace("0.25", "0.26"), SAVED[form], "--rtol", "1e-6")
    assert result.verdicts == COLUMNS | {"/drag": "different"}
    assert "at [1] (line=3): reference -0.26, candidate -0.25" in result.text


@pytest.mark.parametrize(
    "title", ["Run 7\n\n", "Drag, as measured\nmesh,64\n", "# dt = 0.5\n# a b c\n", '"Run, 7",,\n']
)
def test_a_title_is_compared_apart_from_the_columns(diff_texts, title):
    assert diff_texts(title + TABLE, title + TABLE).verdicts == COLUMNS | {"/(text)": "same"}
    result = diff_texts(TABLE, title + TABLE)
    assert result.verdicts == COLUMNS | {"/(text)": "different"}
    assert "candidate line 1 only: " in result.text


@pytest.mark.parametrize("between", ["-,N,s\n", "[-],[N],[s]\n", "-----\n", "# from the solver\n"])
def test_units_and_rules_below_a_header_are_no_names(diff_texts, between):
    table = TABLE.replace("\n", "\n" + between, 1).replace("-,N,s", "-,N,N")
    assert diff_texts(table, table).verdicts == COLUMNS | {"/(text)": "same"}


def test_text_among_the_rows_keeps_its_place(diff_texts):
    result = diff_texts(TABLE.replace("\n2,", "\n# restart\n2,"), TABLE.replace("\n3,", "\n# restart\n3,"))
    assert result.verdicts == COLUMNS | {"/(text)": "different"}
    assert "between other rows" in result.text


def test_a_row_that_does_not_fit_is_still_compared(diff_texts):
    result = diff_texts(TABLE + "4,0.1\n", TABLE + "4,0.2\n")
    assert result.verdicts == COLUMNS | {"/(text)": "different"}
    assert "line 5 has 2 cells, and the header has 3" in result.text


@pytest.mark.parametrize(
    ("reference", "candidate", "flags", "status"),
    [
        ("0 1", "1e-17 1", "--atol 1e-12", SAME),
        ("100 200", "100.0001 200", "--rtol 1e-5", SAME),
        ("1000000001 2", "1000000002 2", "--rtol 1e-6", DIFFERENT),
        ("1000000001 0.5", "1000000002 0.5", "--rtol 1e-6", DIFFERENT),
        ("1000000001 0.5 _", "1000000001 0.5000001 _", "--rtol 1e-6", SAME),
        ("1000000001 0.5", "1000000002 0.5", "--atol 1", SAME),
        ("18446744073709551615 1", "18446744073709551614 1", "", DIFFERENT),
        ("0 1.5", "_ 1.5", "--atol 1", DIFFERENT),
        ("nan 1.5", "_ 1.5", "", DIFFERENT),
        ("_ _", "_ _", "", SAME),
        ("NA 1.5", "NA 1.5000001", "--rtol 1e-6", SAME),
        ("NA 1.5", "N/A 1.5", "--rtol 1e-6", DIFFERENT),
        ("NA 1.5", "_ 1.5", "", DIFFERENT),
        ("0 1.5", "**** 1.5", "--atol 9", DIFFERENT),
        ("a bc", "a bcd", "", DIFFERENT),
        ("a b", "a 0", "", DIFFERENT),
    ],
)
def test_cells_are_judged_whatever_their_columns_hold(diff_texts, reference, candidate, flags, status):
    tables = (
        "n,x\n" + "".join(f"1,{cell.strip('_')}\n" for cell in cells.split())
        for cells in (reference, candidate)
    )
    result = diff_texts(*tables, *flags.split())
    assert result.verdicts == {"/n": "same", "/x": ["same", "different"][status]}


def test_quoted_cells_hold_delimiters_quotes_and_line_ends(diff_texts):
    table = 'id,note\n1,"a, ""b""\nc"\n2,d\n'
    assert diff_texts(table, table.replace("\n", "\r\n")).verdicts == {"/id": "same", "/note": "same"}
    assert diff_texts(table, table.replace("c", "e"))["/note"]["worst"]["candidate"] == 'a, "b"\ne'


def test_every_column_gets_a_name(diff_texts):
    table = ",e,err,dE/dt,err\n0,1,2,3,4\n"
    result = diff_texts(table, table.replace("4", "5").replace("3", "9"), "--ignore", "dE/dt")
    assert result.verdicts == {"/(column 1)": "same", "/e": "same", "/err": "same", "/err#2": "different"}
    wide = "Time (s)   Mass (kg)\n0.0 1.5\n"
    assert list(diff_texts(wide, wide).verdicts) == ["/Mass (kg)", "/Time (s)"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('a,b\n1,"1,234"\n2,"5,678"\n', "1,234 in line 2 is ambiguous"),
        ("a;b\n0,5;1.234\n0,7;5.678\n", "1.234 in line 2 is ambiguous"),
        ("a;b\n1;0,5\n2;0.25\n", "both 0,5 in line 2 and 0.25 in line 3"),
        ('a,b\n1,2\n2,"open\n3,4\n', "a quotation that starts in line 3 never ends"),
    ],
)
def test_an_ambiguous_table_names_the_cause(diff_texts, table, cause):
    assert diff_texts(table, table).status == SAME
    result = diff_texts(table, table + "\n")
    assert (result.status, cause in result.text) == (ERROR, True)
    assert diff_texts(table, table + "\n", rules="[default]\ntable = false").status == SAME


def test_decimal_commas_between_commas_are_named(diff_texts):
    result = diff_texts("a,b\n1,5,2,5\n", "a,b\n1,05,2,5\n")
    assert result.status == DIFFERENT
    assert "as if commas were decimal marks too" in result.text


@pytest.mark.parametrize("broken", ["", "the run failed\n", 'step,drag,seconds\n1,"1,234",3.1\n'])
def test_a_selected_column_is_never_lost_with_its_table(diff, folders, broken):
    for folder, text in zip(folders, (TABLE, broken), strict=True):
        (folder / "good.csv").write_text(TABLE)
        (folder / "bad.csv").write_text(text)
    assert diff(*folders, "--only", "drag").status == ERROR
    assert diff(*folders).status != SAME
    assert diff(*folders, "--only", "good.csv").status == SAME


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_a_table_is_compared_with_arrays(diff, tmp_path, dtype):
    (table := tmp_path / "table.csv").write_text(TABLE)
    arrays = {
        "step": np.array([1, 2, 3], "i4"),
        "drag": np.array([0.5, -0.25, 1e-7], dtype),
        "seconds": np.array([3.1, 2.9, 3], dtype),
    }
    assert diff(table, arrays).verdicts == diff(arrays, table).verdicts == COLUMNS
    table.write_text(TABLE.replace("3.1", "3.100000001"))
    assert diff(table, arrays).verdicts == COLUMNS | {"/seconds": "different"}
    np.save(tmp_path / "drag.npy", arrays["drag"])
    assert diff(f"{table}:/drag", tmp_path / "drag.npy").status == SAME


def test_rules_match_rows_by_a_key_and_rename_columns(diff_texts):
    other = "step,cd,seconds\n3,1e-7,9\n1,0.5,9\n2,-0.25,9\n"
    rules = '[[rule]]\nmatch = "*"\nkey = "step"\n[[rule]]\nmatch = "drag"\nrename = "cd"'
    assert diff_texts(TABLE, other, "--ignore", "seconds", rules=rules).status == SAME


@pytest.mark.parametrize(("rows", "columns"), [(40000, 5), (70, 4000)])
def test_long_and_wide_tables_hold_what_numpy_wrote(diff, tmp_path, rows, columns):
    values = np.random.default_rng(0).standard_normal((rows, columns))
    names = [f"c{i}" for i in range(columns)]
    np.savetxt(tmp_path / "table.dat", values, header=" ".join(names))
    values[rows - 2, columns - 1] += 1
    result = diff(tmp_path / "table.dat", dict(zip(names, values.T, strict=True)))
    (failure,) = (entry for entry in result.report["arrays"] if entry["reasons"])
    assert (failure["name"], failure["mismatches"], failure["worst"]["index"]) == (
        f"/{names[-1]}",
        1,
        [rows - 2],
    )


def test_findings_calibration_and_listing_see_the_columns(diff, tmp_path):
    drag = 2 + np.sin(np.arange(200) / 9)
    paths = [tmp_path / f"{name}.csv" for name in "abc"]
    for path, factor in zip(paths, (1, 1 + 1e-9, 2), strict=True):
        np.savetxt(path, np.c_[np.arange(200), drag * factor], "%d,%.17g", header="step,drag", comments="")
    rules = run("calibrate", *paths[:2]).stdout
    assert 'match = "/drag"' in rules
    assert diff(*paths[:2], rules=rules).status == SAME
    assert [finding["kind"] for finding in diff(paths[0], paths[2], rules=rules)["/drag"]["findings"]] == [
        "scaled"
    ]
    assert run("ls", paths[0]).stdout.split()[:2] == ["/drag", "f64[200]"]


def test_text_against_arrays_says_what_is_wrong(diff, tmp_path):
    (tmp_path / "log.txt").write_text("x = 1\n")
    result = diff(tmp_path / "log.txt", h5(tmp_path / "x.h5", [1]))
    assert (result.status, "no table with a header" in result.text) == (ERROR, True)
