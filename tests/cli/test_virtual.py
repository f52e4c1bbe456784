"""Virtual datasets hold their sources' values, and never fill in for a missing one."""

import resource

import h5py
import numpy as np
import pytest
from h5py import h5d, h5p, h5s, h5t
from support import DIFFERENT, ERROR, SAME, changed, dataset, h5

VALUES = np.arange(1200.0).reshape(30, 40)
ALL = slice(None)


def virtual(shape, *mappings, dtype="f8"):
    """Each mapping is (where it goes, file, the source's shape, which of its elements)."""

    def write(file):
        layout = h5py.VirtualLayout(shape, dtype)
        for target, name, source_shape, part in mappings:
            source = h5py.VirtualSource(name, "x", source_shape)
            layout[target] = source if part is ALL else source[part]
        file.create_virtual_dataset("x", layout, fillvalue=None if dtype != "f8" else -1)

    return write


def unlimited(*mappings):
    """Rows of 4. Each mapping is (first row, rows between two, file, whether the source grows too)."""

    def space(start=0, stride=1):
        result = h5s.create_simple((0, 4), (h5s.UNLIMITED, 4))
        result.select_hyperslab((start, 0), (h5s.UNLIMITED, 1), (stride, 1), (1, 4))
        return result

    def write(file):
        properties = h5p.create(h5p.DATASET_CREATE)
        for start, stride, name, grows in mappings:
            properties.set_virtual(
                space(start, stride), name, b"x", space() if grows else h5s.create_simple((4,))
            )
        h5d.create(file.id, b"x", h5t.IEEE_F64LE, h5s.create_simple((0, 4), (h5s.UNLIMITED, 4)), properties)

    return write


@pytest.mark.parametrize(
    ("shape", "target", "part"),
    [
        ((30, 40), np.s_[:], ALL),
        ((50, 50), np.s_[5:35, 7:47], ALL),
        ((60, 80), np.s_[::2, 1::2], ALL),
        ((10, 20), np.s_[:], np.s_[::3, ::2]),
        ((3, 1200), np.s_[1], ALL),
        ((2, 30, 40), np.s_[1], ALL),
    ],
)
@pytest.mark.parametrize("dtype", ["f8", ">f4"])
def test_selections_and_types_map_as_numpy_does(diff, tmp_path, shape, target, part, dtype):
    h5(tmp_path / "source.h5", dataset(VALUES.astype(dtype), chunks=(7, 9), compression="lzf"))
    wanted = np.full(shape, -1.0)
    wanted[target] = VALUES[part].reshape(wanted[target].shape)
    path = h5(tmp_path / "virtual.h5", virtual(shape, (target, "source.h5", VALUES.shape, part)))
    assert diff(wanted, path).status == SAME
    assert diff(changed(wanted, (-1,) * len(shape), 0.5), path).x["mismatches"] == 1


def test_sources_are_found_beside_each_file(diff, folders):
    for folder, values in zip(folders, (VALUES, VALUES + 1), strict=True):
        h5(folder / "source.h5", values)
        h5(folder / "inner.h5", virtual(VALUES.shape, (ALL, "source.h5", VALUES.shape, ALL)))
        h5(folder / "outer.h5", virtual(VALUES.shape, (ALL, "inner.h5", VALUES.shape, ALL)))
    paths = [folder / "outer.h5" for folder in folders]
    assert diff(*paths, cwd=folders[0]).status == DIFFERENT
    (folders[1] / "source.h5").unlink()
    assert "virtual source source.h5:x is missing" in diff(*paths, cwd=folders[0]).x["message"]


@pytest.mark.parametrize(
    "source", [{"y": VALUES}, VALUES[:20], virtual(VALUES.shape, (ALL, "virtual.h5", VALUES.shape, ALL))]
)
def test_absent_short_and_circular_sources_are_errors(diff, tmp_path, source):
    h5(tmp_path / "source.h5", source)
    path = h5(tmp_path / "virtual.h5", virtual((30, 20), (ALL, "source.h5", VALUES.shape, np.s_[:, :20])))
    assert diff(path, path).status == ERROR


def test_growing_sources_interleave(diff, tmp_path):
    h5(tmp_path / "even.h5", dataset(np.full((3, 4), 2.0), maxshape=(None, 4)))
    h5(tmp_path / "odd.h5", dataset(np.ones((1, 4)), maxshape=(None, 4)))
    path = h5(tmp_path / "virtual.h5", unlimited((0, 2, b"even.h5", True), (1, 2, b"odd.h5", True)))
    assert diff(np.repeat([[2.0], [1], [2], [0], [2]], 4, axis=1), path).status == SAME
    (tmp_path / "even.h5").unlink()
    assert diff(path, path).status == ERROR


def test_a_gap_in_numbered_sources_is_an_error(diff, tmp_path):
    for i in range(4):
        h5(tmp_path / f"part{i}.h5", VALUES[i, :4])
    path = h5(tmp_path / "virtual.h5", unlimited((0, 1, b"part%b.h5", False)))
    assert diff(VALUES[:4, :4], path).status == SAME
    (tmp_path / "part2.h5").unlink()
    assert "part2.h5:x is missing" in diff(path, path).x["message"]


def test_more_sources_than_open_files_are_all_read(diff, tmp_path):
    values = np.arange(1.0, 301).reshape(150, 2)
    for i, row in enumerate(values):
        h5(tmp_path / f"{i}.h5", row)
    path = h5(
        tmp_path / "virtual.h5", virtual(values.shape, *((i, f"{i}.h5", (2,), ALL) for i in range(150)))
    )
    assert (
        diff(values, path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))).status
        == SAME
    )


def test_virtual_strings(diff, tmp_path):
    text = h5py.string_dtype()
    for name in "ab":
        h5(tmp_path / f"{name}.h5", dataset([name, name * 2], dtype=text))
    path = h5(
        tmp_path / "virtual.h5",
        virtual((4,), (np.s_[::2], "a.h5", (2,), ALL), (np.s_[1::2], "b.h5", (2,), ALL), dtype=text),
    )
    assert diff(np.array([b"a", b"b", b"aa", b"bb"]), path).status == SAME
