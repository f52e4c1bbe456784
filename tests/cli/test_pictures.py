"""What the pictures of failures hold, against NumPy and against the comparison's own counts."""

import json
import os
import pty

import h5py
import netCDF4
import numpy as np
import pytest
from pages import EQUAL, PASSING, TOO_HIGH, TOO_LOW, UNMATCHED, UNSEEN, Page, cells_of, pooled, states_of
from runs import probe
from support import DIFFERENT, ENVIRONMENT, SAME, changed, dataset, example, h5, launcher, needs_mpi, run

LIMITS = [[], ["--bits"], ["--ulp", 3], ["--rtol", 1e-3, "--atol", 1e-3], ["--scaled", 1e-3, "--ulp", 1]]
LIMITS += [["--atol", 1, "--forbid-nan"]]


def failing_count(pictures):
    histogram = pictures["histogram"]
    return sum(histogram["failing"]) + histogram["unsized"] + histogram["unmatched"]


def worst_indices(pictures):
    """In C order."""
    return [
        json.loads(element["index"])[:: -1 if pictures["reversed"] else 1] for element in pictures["worst"]
    ]


def assert_agree(pictures, entry):
    histogram = pictures["histogram"]
    assert failing_count(pictures) == entry["mismatches"]
    assert histogram["unmatched"] == entry["nonfinite_mismatches"] + entry["fill_mismatches"]
    rest = sum(histogram["passing"]) + histogram["equal"] + histogram["unseen"]
    assert rest == entry["compared"] - entry["mismatches"]
    assert worst_indices(pictures)[0] == pictures["focus"] == entry["worst"]["index"]


def faulty_pair(dtype, rng):
    reference = rng.standard_normal(3000) * 50
    if dtype.kind == "c":
        reference = reference + 1j * rng.standard_normal(3000)
    errors = 10 ** rng.uniform(-17, 0, 3000) * rng.choice([-1, 0, 1], 3000)
    if dtype.kind in "iu":
        reference = np.abs(reference).astype(dtype)
        reference[:9] = np.iinfo(dtype).max - 5
        return reference, (reference + rng.integers(0, 4, 3000).astype(dtype)).astype(dtype)
    reference, candidate = reference.astype(dtype), (reference * (1 + errors)).astype(dtype)
    reference[:7] = np.nan, np.nan, np.inf, np.inf, 0.0, 0.0, np.finfo(dtype).max
    candidate[:7] = np.nan, 1, np.inf, -np.inf, -0.0, np.finfo(dtype).tiny, -np.finfo(dtype).max
    return reference, candidate


@pytest.mark.parametrize("limits", LIMITS)
def test_pictures_count_what_the_comparison_counts(page, limits):
    rng = np.random.default_rng(5)
    types = ["f2", "f4", ">f8", "longdouble", "c8", "c16", "u1", ">i2", "i8", "u8"]
    pairs = {name: faulty_pair(np.dtype(name), rng) for name in types}
    pairs["mixed"] = pairs[">f8"][0], pairs["f4"][1]
    sides = ({name: pair[side].reshape(50, 60) for name, pair in pairs.items()} for side in (0, 1))
    made = page(*sides, *limits)
    assert len(made.pictures) == len(pairs)
    for name, pictures in made.pictures.items():
        assert_agree(pictures, made.result[name])
        assert (states_of(pictures["overview"]) > PASSING).sum() == made.result[name]["mismatches"]


@pytest.mark.parametrize(
    "shape", [(250_007,), (701, 903), (70_001, 3), (9, 1, 5000), (61, 67, 71), (3,) * 12]
)
def test_a_cell_fails_if_any_of_its_elements_does(page, shape):
    rng = np.random.default_rng(len(shape))
    reference = rng.standard_normal(shape)
    candidate = reference + rng.uniform(-1e-9, 1e-9, shape)
    bad = np.append(rng.integers(reference.size - 1, size=30), reference.size - 1)
    candidate.flat[bad] += rng.uniform(1e-3, 1, bad.size)
    chunked = dataset(candidate, chunks=tuple(-(-length // 3) for length in shape[:3]) + shape[3:])
    pictures = page(dataset(reference), chunked, "--atol", 1e-6).pictures["/x"]
    error = np.abs(candidate - reference)
    assert np.prod(pictures["overview"]["cell"]) > 1
    for raster in pictures["overview"], pictures["closeUp"]:
        assert np.array_equal(states_of(raster), np.where(pooled(error > 1e-6, raster), TOO_HIGH, PASSING))
        assert raster["failing"][1] == pytest.approx(error.max())
    worst = np.argsort(-error, axis=None)[:8]
    assert [float(element["candidate"]) for element in pictures["worst"]] == list(candidate.flat[worst])


def test_levels_stand_for_values(page):
    reference = np.linspace(-3, 5, 600).reshape(20, 30)
    errors = np.geomspace(1e-8, 1e-1, 600).reshape(20, 30)
    raster = page(reference, reference - errors).pictures["/x"]["overview"]
    shares = cells_of(raster) / 251
    assert raster["reference"] == raster["candidate"]
    assert np.interp(shares[..., 0], [0, 1], raster["reference"]) == pytest.approx(reference, abs=0.02)
    sizes = np.interp(shares[..., 2], [0, 1], np.log10(raster["failing"]))
    assert sizes == pytest.approx(np.log10(errors), abs=0.02)
    assert np.all(states_of(raster) == TOO_LOW)


def test_a_wild_value_leaves_the_reference_its_own_scale(page):
    reference = np.linspace(0, 1, 100)
    raster = page(reference, changed(reference, 7, 1e300)).pictures["/x"]["overview"]
    assert (raster["reference"], raster["candidate"]) == ([0, 1], [0, 1e300])


def test_an_error_at_its_limit_is_left_of_it(page):
    histogram = page(np.zeros(5), np.array([0, 0.25, 1, 1.5, 8]), "--atol", 1).pictures["/x"]["histogram"]
    assert (histogram["firstExponent"], histogram["equal"]) == (-3, 1)
    assert (histogram["passing"], histogram["failing"]) == ([1, 0, 1, 0, 0, 0], [0, 0, 0, 1, 0, 1])


def test_one_bad_element_in_ten_billion(page):
    def content(value):
        return lambda file: file.create_dataset("x", (10**5, 10**5), "f4", chunks=(64, 64)).__setitem__(
            (99_999, 31_415), value
        )

    made = page(content(1), content(2))
    assert_agree(made.pictures["/x"], made.result.x)
    raster = made.pictures["/x"]["overview"]
    states = states_of(raster)
    assert np.argwhere(states != EQUAL).tolist() == [
        [99_999 // raster["cell"][0], 31_415 // raster["cell"][1]]
    ]


def test_a_compound_shows_the_member_that_fails(page):
    reference = np.zeros(40, [("name", "S4"), ("mass", "f4"), ("position", "f8", 3)])
    candidate = reference.astype([("name", "S4"), ("mass", ">f4"), ("position", ">f8", 3)])
    candidate["position"][17, 2] = -4
    candidate["mass"][3] = 1
    pictures = page(reference, candidate).pictures["/x"]
    assert pictures["member"] == "position"
    assert [element["index"] for element in pictures["worst"]] == ["[17].position[2]"]
    assert np.array_equal(states_of(pictures["overview"]), changed([EQUAL] * 40, 17, TOO_LOW))


def test_fill_matches_fill(page, tmp_path):
    for name, fill, holes in (("a.nc", -999, [1, 2]), ("b.nc", 1e20, [1, 3])):
        with netCDF4.Dataset(tmp_path / name, "w") as file:
            file.createDimension("lat", 5)
            file.createVariable("lat", "f4", "lat")[:] = [10, 20, 30, 40, 50]
            file.createVariable("x", "f4", "lat", fill_value=fill)[:] = changed(np.ones(5), holes, fill)
    made = page(tmp_path / "a.nc", tmp_path / "b.nc")
    pictures = made.pictures["/x"]
    assert_agree(pictures, made.result.x)
    assert list(states_of(pictures["overview"])) == [EQUAL, EQUAL, UNMATCHED, UNMATCHED, EQUAL]
    assert pictures["overview"]["reference"] == [1, 1]
    assert [element["coordinates"] for element in pictures["worst"]] == ["lat=30", "lat=40"]


def test_passes_and_text_have_no_pictures(page):
    made = page(
        {"a": np.ones(99), "b": [b"x", b"y"]}, {"a": np.ones(99) + 1e-9, "b": [b"x", b"z"]}, "--atol", 1
    )
    assert (made.result.verdicts, made.pictures) == ({"/a": "same", "/b": "different"}, {})


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=needs_mpi)])
def test_the_first_failures_get_the_same_pictures_on_any_threads_and_ranks(page, ranks):
    rng = np.random.default_rng(2)
    reference = {f"a{i}": rng.integers(9, size=(3 + i % 2 * 90, 50)).astype(float) for i in range(60)}
    reference["a0"] = rng.integers(9, size=(1100, 1000)).astype(float)
    candidate = {name: values + (rng.random(values.shape) < 0.05) for name, values in reference.items()}
    alone = page(reference, candidate, "--threads", 1)
    assert list(alone.pictures) == [f"/a{i}" for i in range(40)]
    assert page(reference, candidate, "--threads", 4, ranks=ranks).pictures == alone.pictures


def verified(runs, command, *flags, **options):
    result = runs.verify(command, *flags, "--html", "report.html", **options)
    return Page(runs.folder / "report.html", result)


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=needs_mpi)])
@pytest.mark.parametrize("limits", [["--atol", 9e-4], ["--scaled", 9e-7]])
def test_pieces_of_a_run_make_the_picture_of_the_whole(runs, page, ranks, limits):
    runs.record("boxes=12:1 particles=300:1")
    made = verified(runs, "boxes=12:2:1e-3 particles=300:2:1e-3", *limits, "--keep", ranks=ranks)
    whole = page(runs.golden, runs.candidate, *limits)
    assert made.pictures.keys() == whole.pictures.keys() >= {"/particles", "/masked_particles", "/boxes_2"}
    for name, pictures in made.pictures.items():
        assert_agree(pictures, made.result[name])
        assert worst_indices(pictures) == worst_indices(whole.pictures[name])
        states, expected = states_of(pictures["overview"]), states_of(whole.pictures[name]["overview"])
        assert np.array_equal(np.where(states == UNSEEN, np.minimum(expected, PASSING), states), expected)


@needs_mpi
def test_blocks_that_pass_are_drawn_from_the_golden(runs):
    runs.record([*launcher(1), example("heat")])
    made = verified(runs, [*launcher(4), example("heat"), 10], "--atol", 1.7)
    assert [name for name in made.pictures if name.endswith("temperature")] == [
        f"/step_{9 + failure}/temperature" for failure in (1, 2, 4, 8, 16)
    ]
    pictures = made.pictures["/step_10/temperature"]
    assert_agree(pictures, made.result["/step_10/temperature"])
    raster = pictures["overview"]
    assert 0 < (states_of(raster) == UNSEEN).sum() == pictures["histogram"]["unseen"]
    with h5py.File(runs.golden) as golden:
        drawn = np.interp(cells_of(raster)[..., 0], [0, 251], raster["reference"])
        assert drawn == pytest.approx(golden["step_10/temperature"][:], abs=np.ptp(raster["reference"]) / 500)


@needs_mpi
def test_the_worst_copy_of_a_whole_array_is_drawn(runs):
    runs.record("integers=n:1:2:3")
    made = verified(runs, "0@integers=n:1:2:4 1@integers=n:1:2:3 2@integers=n:-9:2:3", ranks=3)
    assert list(states_of(made.pictures["/n"]["overview"])) == [TOO_LOW, EQUAL, EQUAL]


@pytest.mark.parametrize("ranks", [None, pytest.param(2, marks=needs_mpi)])
def test_a_candidate_is_drawn_as_it_was_fitted(runs, ranks):
    (runs.folder / "rules.toml").write_text('[[rule]]\nmatch = "large"\nup_to = "sign"\n')
    runs.record("large=50:2")
    made = verified(runs, "0@large=50:-2.5 1@large=50:-3", "--rules", "rules.toml", ranks=ranks)
    raster = made.pictures["/large"]["overview"]
    assert (raster["candidate"], set(states_of(raster))) == ([2, 3 if ranks else 2.5], {TOO_HIGH})


def test_a_norm_that_fails_has_a_picture(runs):
    runs.record("particles=300:1")
    made = verified(runs, "particles=300:2:1e-3", "--rel-l2", 1e-9)
    assert_agree(made.pictures["/particles"], made.result["/particles"])
    assert states_of(made.pictures["/particles"]["overview"]).max() == PASSING


def test_a_run_by_hand_writes_its_page(runs):
    runs.record("step=1 integers=n:1:2")
    for values, status, painted in (("1:3", DIFFERENT, ["/step_1/n"]), ("1:2", SAME, [])):
        done = runs.by_hand("verify", f"step=1 integers=n:{values}", options="--html report.html")
        assert (done.returncode, list(Page(runs.folder / "report.html").pictures)) == (status, painted)


def test_a_piece_that_cannot_be_kept_costs_only_its_picture(runs):
    runs.record("large=3000000:1 integers=n:1:2")
    command = ["env", f"TMPDIR={runs.folder / 'absent'}", *probe("large=3000000:2 integers=n:1:3")]
    made = verified(runs, command)
    assert (made.result.verdicts, list(made.pictures)) == ({"/large": "different", "/n": "different"}, ["/n"])


def on_a_terminal(command):
    screen, terminal = pty.openpty()
    command(capture_output=False, stdout=terminal, env=ENVIRONMENT | {"TERM": "xterm", "NO_COLOR": "1"})
    os.close(terminal)
    with open(screen, "rb", buffering=0) as output:
        return [line.strip() for line in output.read(9999).decode().splitlines()]


def map_in(lines):
    first = next(i for i, line in enumerate(lines) if line.startswith("map of"))
    return [lines[first], *(line for line in lines[first:] if line and set(line) <= set(".+-#!o"))]


def test_a_terminal_gets_a_map(tmp_path):
    candidate = np.ones((2, 3, 4000))
    candidate[0, 0, :100], candidate[1, 1, 3999], candidate[0, 2, 2000] = 0, np.nan, 2
    pair = h5(tmp_path / "a.h5", np.ones((2, 3, 4000))), h5(tmp_path / "b.h5", candidate)

    def lines(*flags):
        return on_a_terminal(lambda **options: run("diff", *pair, *flags, **options))

    assert map_in(lines()) == [
        "map of [all, 0..2 down, 0..3999 across]:  - too low  + too high  ! NaN, infinity or fill",
        "--" + "." * 60,
        "." * 61 + "!",
        "." * 30 + "+" + "." * 31,
    ]
    assert "map of" not in "".join(lines("--no-explain"))
    assert "map of" not in run("diff", *pair, "--html", tmp_path / "report.html").stdout


def test_a_run_on_a_terminal_gets_a_map(runs):
    runs.record("integers=n" + ":1" * 16)
    lines = on_a_terminal(lambda **options: runs.assay("verify", "integers=n:5" + ":1" * 15, **options))
    assert map_in(lines) == ["map of [0..15 across]:  + too high", "+" + "." * 15]


@pytest.mark.parametrize(
    ("count", "flags", "drawn"),
    [(2**20, [], True), (2**20 + 1, [], False), (2**20 + 1, ["--html", "report.html"], True)],
)
def test_a_large_array_gets_a_map_only_beside_a_page(runs, tmp_path, count, flags, drawn):
    pair = h5(tmp_path / "a.h5", np.ones(count)), h5(tmp_path / "b.h5", changed(np.ones(count), -1, 2))
    lines = on_a_terminal(lambda **options: run("diff", *pair, *flags, cwd=tmp_path, **options))
    assert lines[0].startswith("FAIL /x")
    assert "".join(map_in(lines)[1:]).lstrip(".") == "+" if drawn else "map of" not in "".join(lines)

    runs.record(f"large={count}:1")
    lines = on_a_terminal(lambda **options: runs.assay("verify", f"large={count}:2", *flags, **options))
    assert ("FAIL /large" in "".join(lines), "map of" in "".join(lines)) == (True, drawn)
