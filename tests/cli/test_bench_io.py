import json

import pytest
from support import ERROR, MPIEXEC, needs_mpi, run

PARALLEL = "parallel" in run("--version").stdout


def bench(folder, *arguments, **options):
    done = run("bench-io", *arguments, "--rounds", 1, "--json", "io.json", cwd=folder, **options)
    assert done.returncode == 0, done.stderr
    assert [path.name for path in folder.iterdir()] == ["io.json"]
    return done.stdout, json.loads((folder / "io.json").read_text())


@pytest.mark.parametrize("ranks", [None, 2, 4] if MPIEXEC else [None])
def test_times_each_strategy_on_both_axes_with_uneven_and_empty_shares(tmp_path, ranks):
    text, report = bench(tmp_path, 5, 3000, "--fsync", "--hint", "cb_nodes=1", ranks=ranks)
    strategies = ["auto", "independent", "collective"][: 3 if PARALLEL or not ranks else 2]
    assert [(row["axis"], row["strategy"]) for row in report["results"]] == [
        (axis, strategy) for axis in ("fast", "slow") for strategy in strategies
    ]
    assert (
        min(
            report["raw_write_gbs"],
            *(row[key] for row in report["results"] for key in ("write_gbs", "read_gbs")),
        )
        > 0
    )
    assert report["results"][0]["smallest_run_bytes"] == {None: 120000, 2: 16, 4: 8}[ranks]
    assert text.count(f"best strategy: {report['best_strategy']}") == 1


@pytest.mark.parametrize(
    ("word", "strategy"), [("T", "collective"), ("F", "independent"), (".true.", "collective")]
)
def test_a_third_argument_picks_one_strategy(tmp_path, word, strategy):
    assert {row["strategy"] for row in bench(tmp_path, 8, 8, word)[1]["results"]} == {strategy}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("0 5", "LONG"),
        ("5 5 maybe", "T for collective"),
        ("5 5 --dir nowhere", "nowhere: is not a folder"),
        ("5 5 --hint x", "KEY=VALUE"),
        ("4000000000 4000000000", "limit of 2^63"),
        ("40000000 4000000", "of memory"),
    ],
)
def test_bad_arguments_are_refused(tmp_path, arguments, cause):
    done = run("bench-io", *arguments.split(), cwd=tmp_path)
    assert done.returncode == ERROR
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


@needs_mpi
def test_an_error_is_told_once(tmp_path):
    done = run("bench-io", 5, 5, "--dir", "nowhere", cwd=tmp_path, ranks=3)
    assert (done.returncode, done.stderr.count("assay: error")) == (ERROR, 1)
