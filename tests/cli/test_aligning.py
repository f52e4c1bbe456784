"""The rules rename, transpose, crop and key."""

import itertools

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, dataset, h5, needs_mpi
from writers import netcdf, npz

RANDOM = np.random.default_rng(3)
CUBE = RANDOM.normal(size=(9, 50, 70))


def rule(match, *lines):
    return "\n".join(["[[rule]]", f'match = "{match}"', *lines, ""])


def renames(*pairs):
    return "".join(rule(match, f'rename = "{name}"') for match, name in pairs)


def test_rename_in_every_group(diff):
    result = diff(
        {"a/rho": [1], "b/rho": [2]}, {"a/density": [1], "b/density": [3]}, rules=renames(("rho", "density"))
    )
    assert result.verdicts == {"/a/rho": "same", "/b/rho": "different"}


@pytest.mark.parametrize(
    ("reference", "candidate", "pairs"),
    [
        ({"f/rho": [1], "t": [2]}, {"data/0/d": [1], "t": [2]}, [("/f/rho", "/data/0/d")]),
        ({"k": [1]}, {"k/array": [1]}, [("k", "k/array")]),
        ({"k/array": [1]}, {"k": [1]}, [("/k/array", "/k")]),
        ({"s/rho": [1]}, {"s/f/d": [1]}, [("rho", "f/d")]),
        ({"u": [1], "v": [2]}, {"u": [2], "v": [1]}, [("u", "v"), ("v", "u")]),
        ({"f/rho": [1]}, {"g/d": [1]}, [("f", "g"), ("/f/rho", "d")]),
        ({"f/p": [2], "rho": [1]}, {"g/d": [1], "g/p": [2]}, [("/f", "/g"), ("/rho", "/g/d")]),
    ],
)
def test_rename_moves_swaps_and_nests(diff, reference, candidate, pairs):
    assert diff(reference, candidate, rules=renames(*pairs)).verdicts == {
        f"/{name}": "same" for name in reference
    }


def test_rename_hides_nothing(diff):
    rules = renames(("rho", "d"))
    assert diff({"rho": [1]}, {"rho": [5], "d": [1]}, rules=rules)["/rho (not renamed)"]["reasons"] == [
        "extra"
    ]
    assert diff({"x": [1]}, {"x": [1], "d": [1]}, rules=rules)["/rho"]["reasons"] == ["extra"]
    assert diff({"rho": [1]}, {"g/d": [1], "g/e": [1]}, rules=renames(("rho", "/g/d")))["/g/e"][
        "reasons"
    ] == ["extra"]
    assert diff({"rho": [1]}, {"d": [1], "e": [1]}, rules=rules + renames(("rho", "e")))["/d"]["reasons"] == [
        "extra"
    ]


def test_rename_a_file_and_inside_it(diff, folders):
    h5(folders[0] / "out.h5", {"f/rho": [1.0]})
    npz(folders[1] / "out.npz", {"d": [1.0]})
    rules = renames(("out.h5", "out.npz"), ("out.h5:/f/rho", "/d"))
    assert diff(*folders, rules=rules).verdicts == {"out.h5:/f/rho": "same"}


@pytest.mark.parametrize("axes", itertools.permutations(range(3)))
@pytest.mark.parametrize("storage", [{}, {"chunks": (4, 7, 5), "compression": "gzip"}])
def test_transpose(diff, axes, storage):
    stored = changed(CUBE, (8, 3, 60), 9).transpose(np.argsort(axes))
    result = diff(CUBE, dataset(stored, **storage), rules=rule("x", f"transpose = {list(axes)}"))
    assert (result.x["mismatches"], result.x["worst"]["index"]) == (1, [8, 3, 60])


@pytest.mark.parametrize("storage", [{}, {"chunks": (4, 7, 5), "compression": "gzip"}])
def test_crop_leaves_out_only_the_margins(diff, storage):
    def haloed(values, widths):
        return dataset(np.pad(values, widths, constant_values=RANDOM.normal()), **storage)

    assert diff(haloed(CUBE, 2), haloed(CUBE, 2), rules=rule("x", "crop = 2")).x["compared"] == CUBE.size
    for index in ((0, 0, 0), (8, 49, 69)):
        result = diff(haloed(CUBE, 2), changed(CUBE, index, 9), rules=rule("x", "reference.crop = 2"))
        assert (result.x["mismatches"], result.x["worst"]["index"]) == (1, [i + 2 for i in index])
    rules = rule("x", "transpose = true", "candidate.crop = [0, [1, 2], 3]")
    assert diff(CUBE, haloed(CUBE.T, ((3, 3), (1, 2), (0, 0))), rules=rules).status == SAME


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("crop = 5", "crop leaves nothing of axis 0"),
        ("crop = [1, 1]", "crop lists 2 axes"),
        ("transpose = [1, 0]", "transpose lists 2 axes"),
        ('key = "id"', "the key id is no array"),
        ("crop = -1", "rules.toml:3: crop must be"),
        ("transpose = [0, 0, 2]", "each axis once"),
        ("key = 3", "key must be text"),
        ('rename = "/"', "rename must be"),
        ("candidate.corp = 1", 'did you mean "crop"'),
        ("candidate.atol = 1", "belongs under"),
        ('byte_order = "middle"', "is not little or big"),
    ],
)
def test_a_rule_that_does_not_fit_is_an_error(diff, line, words):
    result = diff(CUBE, CUBE, rules=rule("x", line))
    assert (result.status, words in result.text) == (ERROR, True), result.text


def test_layout_keys_need_a_rule_and_rename_a_plain_name(diff):
    assert "belongs under a [[rule]]" in diff(CUBE, CUBE, rules="[default]\ncrop = 1").text
    assert "the same wildcards" in diff(CUBE, CUBE, rules=renames(("x*", "y"))).text


def particles(count, seed, ids=None, change=None):
    ids = np.arange(count) * 3 - 7 if ids is None else np.array(ids)
    ids = np.random.default_rng(seed).permutation(ids)
    position = np.stack([ids * 1.0, ids * 2.0, ids * 3.0], axis=1)
    position[ids == change, 1] = 0.5
    return {
        "p/id": ids,
        "p/more/position": position,
        "p/by_column": position.T,
        "p/time": 1.5,
        "p/box": [1, 2],
    }


@pytest.mark.parametrize(("count", "memory"), [(10, "256M"), (60_000, "1M")])
def test_key_matches_rows_by_id(diff, count, memory):
    rules, reference = rule("/p", 'key = "id"'), particles(count, 1)
    assert diff(reference, particles(count, 2), "--memory", memory, rules=rules).status == SAME
    result = diff(reference, particles(count, 2, change=8), "--memory", memory, rules=rules)
    row = int(np.flatnonzero(reference["p/id"] == 8)[0])
    assert result["/p/more/position"]["worst"]["index"] == [row, 1]
    assert result["/p/by_column"]["worst"]["index"] == [1, row]
    assert "(id=8): reference 16, candidate 0.5" in result.text


@pytest.mark.parametrize(
    ("ids", "words"),
    [([1, 2, 4], "3 is only in the reference"), ([1, 2, 3, 9], "9 is only in the candidate")],
)
def test_other_ids_fail_even_if_they_are_not_selected(diff, ids, words):
    sides = [{"id": given, "x": np.ones(len(given))} for given in ([1, 2, 3], ids)]
    result = diff(*sides, "--only", "x", "--atol", 99, rules=rule("x", 'key = "/id"'))
    assert (result.status, "ids" in result.x["reasons"], words in result.text) == (DIFFERENT, True, True)


def test_rows_that_are_flattened_are_an_error(diff):
    sides = [{"id": ids, "x": np.arange(9.0)} for ids in ([1, 2, 3], [3, 2, 1])]
    assert "no axis of that length" in diff(*sides, rules=rule("*", 'key = "id"')).text


def test_rows_for_the_ids_on_one_side_only_fail(diff):
    sides = [{"id": ids, "x": np.ones(3)} for ids in ([1, 2, 3], [1, 2])]
    assert diff(*sides, "--only", "x", rules=rule("x", 'key = "id"')).x["reasons"] == ["ids"]


@pytest.mark.parametrize(
    ("ids", "words"),
    [
        ([1, 2, 1], "id 1 is on more than one row"),
        ([*range(50_000), 4], "id 4 is on more"),
        ([1, 2.5], "2.5 is not a whole"),
    ],
)
def test_ids_must_be_distinct_and_whole(diff, ids, words):
    side = {"id": ids, "x": np.ones(len(ids))}
    result = diff(side, side, "--memory", "1M", rules=rule("x", 'key = "id"'))
    assert (result.status, words in result.text) == (ERROR, True)


def test_key_of_a_table_of_strings_and_of_long_rows(diff):
    def side(order, last="c"):
        table = np.array([(2**63 + i, i * 0.5) for i in order], [("id", "u8"), ("mass", "f4")])
        names = np.array([("a", "bb", last)[i] for i in order], h5py.string_dtype())
        return {"id": np.float32(order), "table": table, "names": names, "long": CUBE[:3].repeat(4, 1)[order]}

    rules = rule("*", 'key = "id"')
    assert diff(side([0, 1, 2]), side([2, 0, 1]), "--memory", "1M", rules=rules).status == SAME
    assert diff(side([0, 1, 2]), side([2, 0, 1], "d"), rules=rules)["/names"]["mismatches"] == 1


def test_key_with_rename_fill_values_and_a_picked_array(diff, tmp_path):
    def content(file):
        file.createDimension("n", 3)
        file.createVariable("pid", "i4", "n")[:] = [3, 1, 2]
        file.createVariable("x", "f8", "n", fill_value=-9)[:] = [30, 10, -9]

    pair = h5(tmp_path / "a", {"id": [1, 2, 3], "x": [10, -8.0, 30]}), netcdf(tmp_path / "b", content)
    rules = renames(("id", "pid")) + rule("x", 'key = "id"', "atol = 5")
    result = diff(*(f"{path}:/x" for path in pair), "--ignore-attr", "*", rules=rules)
    assert (result.x["mismatches"], result.x["fill_mismatches"]) == (1, 1)


@needs_mpi
def test_three_ranks_align_alike(diff):
    large = RANDOM.normal(size=(900, 700))
    reference = particles(200_000, 1) | {"rho": large}
    candidate = particles(200_000, 2, change=8) | {"d": np.pad(changed(large, (800, 5), 9).T, 1)}
    rules = rule("/p", 'key = "id"') + rule("rho", 'rename = "d"', "transpose = true", "candidate.crop = 1")
    result = diff(reference, candidate, rules=rules, ranks=3)
    assert [entry["mismatches"] for entry in result.report["arrays"]] == [0, 1, 0, 1, 0, 1]
    assert result["/rho"]["worst"]["index"] == [800, 5]


def test_flip_reverses_the_candidates_axes_after_any_transposing(diff):
    values = np.arange(24.0).reshape(2, 3, 4)
    rules = '[[rule]]\nmatch = "x"\ntranspose = true\nflip = [0, 2]'
    result = diff(values, changed(values, (0, 1, 3), -1)[::-1, :, ::-1].T, rules=rules)
    assert (result.x["mismatches"], result.x["worst"]["index"]) == (1, [0, 1, 3])
    assert "flip lists the axis 2" in diff([1.0], [1.0], rules=rules).text


@pytest.mark.parametrize(
    ("match", "rename", "theirs"),
    [
        ("u_*_?", "v*.?", "g{0}/v{0}0.{0}"),
        ("u_[0-9]0_*", "inner/[0-9]-*", "g{0}/inner/{0}-{0}"),
        ("/g*/u_*", "/step*/data/*", "step{0}/data/{0}0_{0}"),
    ],
)
def test_a_rename_takes_the_wildcards_of_its_match(diff, match, rename, theirs):
    reference = {f"g{i}/u_{i}0_{i}": [i] for i in (1, 2)}
    candidate = {theirs.format(i): [i] for i in (1, 2)}
    result = diff(reference, candidate, rules=f'[[rule]]\nmatch = "{match}"\nrename = "{rename}"')
    assert result.verdicts == {"/g1/u_10_1": "same", "/g2/u_20_2": "same"}
