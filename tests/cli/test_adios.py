import os

import numpy as np
import pytest
from support import DIFFERENT, ENVIRONMENT, ERROR, SAME, changed, needs_mpi, run
from writers import ENGINES, bp, needs_adios

pytestmark = needs_adios
GRID = np.arange(1.0, 25.0).reshape(4, 6)


@pytest.fixture(params=ENGINES)
def write(request, tmp_path):
    return lambda name, *steps: bp(tmp_path / name, steps, request.param)


def test_steps_are_groups_and_may_lack_or_reshape_a_variable(diff, write):
    steps = [{"x": GRID}, {"y": GRID * 2, "t": np.array(1.5)}, {"x": GRID[:3] * 3, "t": np.array(2.5)}]
    path = write("a", *steps)
    same = {f"step_{i}/{name}": values for i, step in enumerate(steps) for name, values in step.items()}
    assert diff(path, same).status == SAME
    assert diff(f"{path}:/step_2/x", f"{write('one', steps[2])}:/x").status == SAME
    assert diff(path, write("b", *steps[:2]))["/step_2/x"]["reasons"] == ["missing"]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "c8", "c16"])
def test_types(diff, tmp_path, dtype):
    arrays = {"x": GRID.astype(dtype), "value": np.array(3, dtype)}
    assert diff(bp(tmp_path / "a", [arrays]), arrays).status == SAME


def blocks(*rows, values=GRID):
    def content(step):
        for first, end in rows:
            step.put("x", values[first:end], values.shape, [first, 0])

    return content


@pytest.mark.parametrize("dtype", ["i2", "f8", "c16"])
def test_a_hole_matches_only_a_hole(diff, write, dtype):
    values = changed(GRID, 1, 0).astype(dtype)
    holed = write("a", blocks((0, 1), (2, 4), values=values))
    assert diff(holed, write("b", blocks((0, 1), (2, 3), (3, 4), values=values))).status == SAME
    result = diff(holed, write("c", {"x": values}), "--atol", 99)
    assert (result.status, result.x["fill_mismatches"], result.x["worst"]["index"]) == (DIFFERENT, 6, [1, 0])
    assert "reference unwritten, candidate 0" in result.text
    other = write("d", blocks((0, 1), (2, 4), values=changed(values, (3, 5), 7)))
    assert diff(holed, other).x["worst"]["index"] == [3, 5]
    assert "6 cells never written" in run("ls", holed).stdout


def test_a_huge_array_with_few_blocks_is_quick(diff, write):
    def sparse(start):
        return lambda step: step.put("x", GRID, (10**6, 10**6), (start, 5))

    assert diff(write("a", sparse(0)), write("b", sparse(1))).x["fill_mismatches"] == 12


def test_local_arrays_go_block_by_block(diff, write):
    def local(*parts):
        return lambda step: [step.put("p", part, shape=[]) for part in parts]

    first, second = local(GRID[:1], GRID[1:]), local(GRID + 1, GRID[:2] + 2)
    path = write("a", first, second)
    expected = {"step_0/p/block_0": GRID[:1], "step_0/p/block_1": GRID[1:]}
    assert (
        diff(path, expected | {"step_1/p/block_0": GRID + 1, "step_1/p/block_1": GRID[:2] + 2}).status == SAME
    )


@pytest.mark.parametrize("engine", ["BP3", "BP4"])  # BP5 keeps one value for each writing process.
def test_every_writers_value_counts(diff, tmp_path, engine):
    def write(name, step):
        return bp(tmp_path / name, [step], engine)

    def values(*numbers):
        return lambda step: [step.put("n", np.array(number)) for number in numbers]

    assert diff(write("a", values(1, 1)), write("b", values(1))).status == SAME
    assert diff(write("c", values(1, 2, 3)), write("d", values(1, 5, 3))).status == DIFFERENT


def labelled(unit, title="run"):
    def content(step):
        step.put("g/x", GRID)
        step.io.DefineAttribute("unit", unit, "g/x")
        step.io.DefineAttribute("title", title)
        step.io.DefineAttribute("levels", np.array([1.0, 2.0]))

    return content


@pytest.mark.parametrize("later", [(), ({"g/x": GRID},), ({"y": GRID},)])
def test_attributes_go_with_their_variable(diff, write, later):
    path = write("a", labelled("K"), *later)
    assert diff(path, write("b", labelled("K"), *later)).status == SAME
    result = diff(path, write("c", labelled("C"), *later))
    assert result["/step_0/g/x" if later else "/g/x"]["reasons"] == ["attributes"]
    assert diff(path, write("d", labelled("K", "other"), *later))["/"]["reasons"] == ["attributes"]


def test_empty_steps_hide_no_later_one(diff, write):
    def steps(last):
        return [{"x": GRID}, {}, {}, {"x": GRID}, {}, {"x": GRID + last}]

    assert diff(write("a", *steps(0)), write("b", *steps(1))).status != SAME


@pytest.mark.parametrize("engine", ["BP4", "BP5"])
def test_appended_steps_count_and_a_wider_type_is_not_misread(diff, tmp_path, engine):
    def write(name, appended):
        bp(tmp_path / name, [{"x": GRID.astype("f4")}], engine)
        return bp(tmp_path / name, [{"x": appended}], engine, mode="Append")

    other = changed(GRID, (3, 5), 0)
    assert diff(write("a", GRID.astype("f4")), write("b", other.astype("f4"))).verdicts == {
        "/step_0/x": "same",
        "/step_1/x": "different",
    }
    assert diff(write("c", GRID), write("d", other)).status == ERROR


def test_a_variable_may_have_others_below_it(diff, write):
    result = diff(
        *(write(name, {"x": GRID + shift, "x/size": np.array(3)}) for name, shift in (("a", 0), ("b", 1)))
    )
    assert result.verdicts == {"/x/(array)": "different", "/x/size": "same"}


def test_another_file_in_the_folder_is_compared(diff, tmp_path):
    pair = [bp(tmp_path / name, [{"x": GRID}]) for name in "ab"]
    for path in pair:
        (path / "notes").write_text(path.name)
    assert diff(*pair)["/notes"]["verdict"] == "different"


@pytest.mark.parametrize("engine", ["BP4", "BP5"])
@pytest.mark.parametrize("part", ["md.0", "md.idx", "data.0"])
@pytest.mark.parametrize("damage", ["cut", "gone"])
def test_a_damaged_part_never_passes(diff, tmp_path, engine, part, damage):
    good, bad = (bp(tmp_path / name, [{"x": GRID}] * 3, engine) for name in "ab")
    if damage == "cut":
        os.truncate(bad / part, (bad / part).stat().st_size * 3 // 4 - 1)
    else:
        (bad / part).unlink()
    assert diff(good, bad).status != SAME
    if (part, damage) != ("md.idx", "gone"):
        assert diff(bad, bad).status == ERROR


def test_a_reader_that_is_missing_or_dies_is_an_error(diff, tmp_path):
    path = bp(tmp_path / "a", [{"x": GRID}])
    for reader, words in (
        ("/nonexistent", "cannot run /nonexistent"),
        ("/bin/true", "the ADIOS reader ended"),
    ):
        result = diff(path, path, env=ENVIRONMENT | {"ASSAY_ADIOS_READER": reader})
        assert (result.status, words in result.text) == (ERROR, True)


@needs_mpi
def test_holes_and_steps_on_three_ranks(diff, write):
    large = np.arange(4e5).reshape(4, -1)
    steps = [blocks((0, 1), (2, 4), values=large + step) for step in range(3)]
    result = diff(write("a", *steps), write("b", *steps[:2], blocks((0, 4), values=large + 2)), ranks=3)
    assert [entry["fill_mismatches"] for entry in result.report["arrays"]] == [0, 0, 100_000]
