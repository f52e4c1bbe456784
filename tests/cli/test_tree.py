"""Pairing by name: groups, attributes, links, selection and FILE:/path."""

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, dataset, h5

TREE = {"a/x": [1.0], "a/y": [1.0], "b/x": [1.0]}


def with_attributes(**attributes):
    return lambda file: file.attrs.update(attributes)


def test_anything_on_one_side_only_fails_in_either_direction(diff):
    def more(file):
        file.update(TREE | {"c/deep/z": 1, "w": 1})
        file.create_group("empty")

    for sides, reason in (((more, TREE), "missing"), ((TREE, more), "extra")):
        failed = {
            entry["name"]: entry["reasons"] for entry in diff(*sides).report["arrays"] if entry["reasons"]
        }
        assert failed == {name: [reason] for name in ("/c/deep/z", "/empty", "/w")}


def test_an_array_against_a_group_fails(diff):
    assert diff({"x": 1}, {"x/y": 1}, "--allow-type-change").x["reasons"] == ["type"]


def test_attributes_are_compared_on_arrays_and_groups(diff):
    assert diff(with_attributes(n=1, s="a"), with_attributes(n=1, s=np.bytes_("a"))).status == SAME
    for other in ({"n": 2}, {"n": 1.0}, {"n": [1]}, {}, {"n": 1, "m": 1}):
        assert diff(with_attributes(n=1), with_attributes(**other), "--rtol", 9)["/"]["reasons"] == [
            "attributes"
        ]
    sides = dataset([1], {"date": "a", "n": 1}), dataset([1], {"date": "b", "n": 2})
    assert [entry["name"] for entry in diff(*sides, "--ignore-attr", "da*").x["attributes"]] == ["n"]
    assert (
        diff(
            *sides, rules="[default]\nignore_attr = ['date']\n[[rule]]\nmatch = 'x'\nignore_attr = 'n'"
        ).status
        == SAME
    )


def test_links_are_followed_and_cycles_end(diff):
    def linked(value):
        def write(file):
            file.update({"g/x": value, "soft": h5py.SoftLink("g/x"), "g/up": h5py.SoftLink("/")})
            file["g/self"] = file["g"]

        return write

    assert diff(linked(1), linked(2)).verdicts == {"/g/x": "different", "/soft": "different"}
    assert diff({"x": 1, "y": h5py.SoftLink("/x")}, {"x": 1, "y": 1}).status == SAME


def test_a_cycle_on_one_side_only_is_followed_into_the_other(diff):
    result = diff({"x": 1, "up": h5py.SoftLink("/")}, {"x": 1, "up/x": 2, "up/up": h5py.SoftLink("/up")})
    assert result.verdicts == {"/up/x": "different", "/x": "same"}


def test_exponentially_many_routes_end_and_a_rule_for_the_last_still_applies(diff):
    def ladder(value):
        def write(file):
            for level in range(40):
                file.update({f"n{level}/{name}": h5py.SoftLink(f"/n{level + 1}") for name in "ab"})
            file["n40/x"] = value

        return write

    assert diff(ladder(1.0), ladder(1.5), "--atol", 1).status == SAME
    rules = f"[[rule]]\nmatch = '/n0{'/b' * 40}/x'\natol = 0"
    assert diff(ladder(1.0), ladder(1.5), "--atol", 1, rules=rules).status == DIFFERENT


def test_only_the_same_dangling_link_is_a_warning(diff):
    dangling = {"x": 1, "gone": h5py.SoftLink("/nowhere"), "loop": h5py.SoftLink("/loop")}
    result = diff(dangling, dangling)
    assert (result.status, len(result.report["warnings"])) == (SAME, 2)
    for other in (h5py.SoftLink("/elsewhere"), 1):
        assert diff(dangling, dangling | {"gone": other}).status == DIFFERENT


def test_external_links_lead_from_beside_their_file(diff, folders):
    for value, folder in enumerate(folders):
        h5(folder / "target.h5", {"g/x": value, "g/back": h5py.ExternalLink("main.h5", "/")})
        h5(folder / "main.h5", {"far": h5py.ExternalLink("target.h5", "/g"), "x": h5py.SoftLink("/far/x")})
    paths = [folder / "main.h5" for folder in folders]
    assert diff(*paths, cwd=folders[0]).verdicts == {"/far/x": "different", "/x": "different"}
    (folders[1] / "target.h5").unlink()
    assert diff(*paths, cwd=folders[0]).status == ERROR
    assert diff(paths[1], paths[1]).status == ERROR


def test_absolute_links_that_lead_both_sides_to_one_file(diff, folders):
    for folder in folders:
        h5(folder / "main.h5", {"x": h5py.ExternalLink(str(folders[1] / "part.h5"), "/x")})
    h5(folders[1] / "part.h5", [1])
    paths = [folder / "main.h5" for folder in folders]
    result = diff(*paths)
    assert result.status == SAME
    assert "compared with itself" in result.report["warnings"][0]
    h5(folders[0] / "part.h5", [2])
    assert diff(*paths).status == ERROR
    assert diff(*folders, "--only", "main.h5").status == ERROR
    assert diff(*(f"{path}:/x" for path in paths)).status == ERROR


def test_a_selected_link_to_an_unselected_ancestor_is_followed(diff):
    sides = [{"g/x": value, "g/up": h5py.SoftLink("/"), "y": 1} for value in (1, 2)]
    assert diff(*sides, "--only", "/g/up", "--only", "/y").status == DIFFERENT


def test_unreadable_attributes_hide_no_values(diff, tmp_path):
    def content(file):
        file["x"], file.attrs["marker"] = 2, 1

    path = h5(tmp_path / "damaged.h5", content)
    data = bytearray(path.read_bytes())
    data[data.index(b"marker") - 8] = 9  # The attribute message's version.
    path.write_bytes(data)
    assert diff(1, path).verdicts == {"/": "error", "/x": "different"}
    assert diff(2, path, "--ignore-attr", "*").status == SAME


def test_nesting_past_the_limit_is_refused(diff):
    deep = {"g/" * 300 + "x": 1}
    assert "deeper than the limit of 256" in diff(deep, deep).text


@pytest.mark.parametrize(
    ("flags", "rules", "names"),
    [
        ("--only x", None, ["/a/x", "/b/x"]),
        ("--only a --ignore y", None, ["/a/x"]),
        ("--only /b --only [y]", None, ["/a/y", "/b/x"]),
        ("", "[[rule]]\nmatch = 'a'\nignore = true\n[[rule]]\nmatch = 'y'\nignore = false", ["/a/y", "/b/x"]),
        ("--ignore a", "[[rule]]\nmatch = 'y'\nignore = false", ["/b/x"]),
    ],
)
def test_selection(diff, flags, rules, names):
    result = diff(TREE, TREE, *flags.split(), rules=rules)
    assert (list(result.verdicts), result.report["ignored"]) == (names, 3 - len(names))


def test_what_is_ignored_may_be_absent_or_broken(diff):
    broken = TREE | {"extra/z": 1, "link": h5py.ExternalLink("absent.h5", "/")}
    assert diff(TREE, broken, "--ignore", "extra", "--ignore", "link").status == SAME
    assert diff(TREE, broken, "--only", "/a").status == SAME
    assert diff(TREE, broken, "--only", "x").status == ERROR


def test_comparing_nothing_is_an_error(diff):
    assert diff({}, {}).status == ERROR
    assert diff(lambda file: file.create_group("g"), lambda file: file.create_group("g")).status == ERROR
    assert diff(TREE, TREE, "--only", "x", "--only", "typo").report["errors"] == [
        '--only "typo" matches nothing'
    ]

    def with_both(file):
        file["x"], file.attrs["n"] = 1, 1

    assert diff(with_both, with_both, "--ignore", "x").status == ERROR
    with_type = {"x": 1, "type": np.dtype("f8")}
    assert diff(with_type, with_type, "--ignore", "x").status == ERROR
    assert diff(with_attributes(n=1), with_attributes(n=1), "--ignore-attr", "n").status == ERROR


def test_unused_rules_and_ignores_warn(diff):
    result = diff(TREE, TREE, "--ignore", "typo", rules="\n[[rule]]\nmatch = 'other'\natol = 1")
    assert result.status == SAME
    assert '--ignore "typo" matches nothing' in result.text
    assert 'rules.toml:2: the rule for "other" matches nothing' in result.text


def test_an_operand_picks_an_array_or_a_group(diff, tmp_path):
    path = h5(tmp_path / "odd:name.h5", TREE)
    np.save(tmp_path / "x.npy", [2.0])
    assert diff(f"{path}:/a/x", f"{path}:/b/x").verdicts == {"/a/x": "same"}
    assert diff(f"{path}:/a", f"{path}:/b/").verdicts == {"/a/x": "same", "/a/y": "different"}
    assert diff(tmp_path / "x.npy", f"{path}:/b/x", rules="[[rule]]\nmatch = 'b'\natol = 1").verdicts == {
        "/b/x": "same"
    }
    assert "pick one in" in diff(path, tmp_path / "x.npy").text
    assert "has no /a/z" in diff(f"{path}:/a/z", path).text


@pytest.mark.parametrize("rules", [None, '[[rule]]\nmatch = "g1"\nup_to = "sign"\nfit = "group"'])
def test_thousands_of_entries_keep_their_order_and_all_count(diff, tmp_path, rules):
    """They go to the reports in batches, which arrays that share a factor hold up."""
    arrays = {f"g{i // 3000}/v{i}": np.array([1.0 + i]) for i in range(9000)} | {"a": np.full(2, np.nan)}
    sides = tmp_path / "a.npz", tmp_path / "b.npz"
    np.savez(sides[0], **arrays)
    np.savez(sides[1], **(arrays | {"g0/v7": np.zeros(1)}))
    result = diff(*sides, rules=rules)
    assert list(result.verdicts) == ["/a", *(f"/{name}" for name in arrays if name != "a")]
    assert (result.status, result["/g0/v7"]["verdict"]) == (DIFFERENT, "different")
    assert result.report["warnings"] == ["only NaN, infinite, masked or fill cells were compared in /a"]
