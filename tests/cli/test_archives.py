"""npz and safetensors."""

import io
import pickle
import zipfile

import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, run
from writers import npz, tensors

GRID = np.arange(600.0).reshape(20, 30)


def archive(path, members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as file:
        for name, content in members:
            with file.open(name, "w", force_zip64=True) as member:
                member.write(content) if isinstance(content, bytes) else np.save(member, content)
    return path


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz_holds_whatever_npy_does(diff, tmp_path, save):
    table = np.array([(1, b"ab", [2.5, 3])], [("id", ">i4"), ("tag", "S4"), ("p", "f4", 2)])
    arrays = {"g/x": np.asfortranarray(GRID), "table": table, "none": np.zeros((0, 3))}
    path = npz(tmp_path / "a", arrays | {"names": np.array(["é", "bc"])}, save)
    assert diff(path, arrays | {"names": ["é", "bc"]}).status == SAME


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_failed_checksum_is_an_error_even_within_the_limit(diff, tmp_path, method):
    path = archive(tmp_path / "a", [("x.npy", np.random.default_rng(0).normal(size=5000))], method)
    data = bytearray(path.read_bytes())
    data[20_000] ^= 1
    path.write_bytes(data)
    result = diff(path, path, "--atol", 1e300)
    assert (result.status, "x.npy is damaged" in result.text) == (ERROR, True)


def test_a_member_larger_than_the_memory_goes_through_the_temporary_folder(diff, tmp_path):
    large = np.arange(1e6)
    path = npz(tmp_path / "a", {"x": large}, np.savez_compressed)
    assert diff(path, large, "--memory", "1M").status == SAME


def test_other_members_are_compared_as_bytes(diff, tmp_path):
    pair = [archive(tmp_path / name, [("notes.txt", name.encode()), ("x.npy", GRID)]) for name in "ab"]
    assert diff(*pair).verdicts == {"/notes.txt": "different", "/x": "same"}


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_members_of_one_name_are_both_compared(diff, tmp_path):
    for changed in (0, 1):
        members = [("x.npy", GRID + (changed == 0)), ("x.npy", GRID + (changed == 1))]
        assert (
            diff(archive(tmp_path / "a", [("x.npy", GRID)] * 2), archive(tmp_path / "b", members)).status
            != SAME
        )


def test_pickles_are_refused_and_not_run(diff, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    objects = io.BytesIO()
    np.save(objects, np.array([Trap()]))
    (tmp_path / "bare").write_bytes(pickle.dumps(Trap()))
    for path in (
        archive(tmp_path / "npz", [("x.npy", objects.getvalue())]),
        archive(tmp_path / "torch", [("model/data.pkl", pickle.dumps(Trap()))]),
        tmp_path / "bare",
    ):
        result = diff(path, path)
        assert (result.status, "pickled Python objects" in result.text) == (ERROR, True)
    assert not (tmp_path / "ran").exists()


def tensor(path, dtype, data, count=None, **more):
    entry = {"dtype": dtype, "shape": [count or len(data)], "data_offsets": [0, len(data)]}
    return tensors(path, {"x": entry} | more, bytes(data))


@pytest.mark.parametrize(
    ("dtype", "data", "values"),
    [
        ("BF16", [0x80, 0x3F, 0x80, 0xFF], [1, -np.inf]),
        ("F8_E4M3", [0x38, 0x7E, 0x7F, 0x01, 0x80], [1, 448, np.nan, 2**-9, 0]),
        ("F8_E5M2", [0x3C, 0x7B, 0x7C, 0x7D], [1, 57344, np.inf, np.nan]),
        ("F8_E4M3FNUZ", [0x40, 0x7F, 0x80, 0x01], [1, 240, np.nan, 2**-10]),
        ("F8_E5M2FNUZ", [0x40, 0x7F, 0x80], [1, 57344, np.nan]),
    ],
)
def test_small_floats_have_their_values(diff, tmp_path, dtype, data, values):
    path = tensor(tmp_path / "a", dtype, data, len(values))
    assert diff(path, np.array(values), "--allow-type-change").status == SAME
    assert diff(path, np.array(values) * 1.001, "--allow-type-change").status == DIFFERENT


def test_float8_counts_its_own_ulps(diff, tmp_path):
    pair = tensor(tmp_path / "a", "F8_E4M3", [0x38, 0x01]), tensor(tmp_path / "b", "F8_E4M3", [0x3A, 0x81])
    assert [diff(*pair, "--ulp", ulps).status for ulps in (1, 2)] == [DIFFERENT, SAME]


def test_an_unknown_dtype_is_compared_exactly(diff, tmp_path):
    path = tensor(tmp_path / "a", "F4", [1, 2], 4)
    assert diff(path, tensor(tmp_path / "b", "F4", [1, 2], 4)).status == SAME
    assert diff(path, tensor(tmp_path / "b", "F4", [1, 3], 4), "--atol", 9).status == DIFFERENT
    assert diff(path, tensor(tmp_path / "b", "F6_E2M3", [1, 2], 4)).status == DIFFERENT


def test_metadata_is_compared_as_attributes(diff, tmp_path):
    pair = [tensor(tmp_path / name, "U8", [1], __metadata__={"format": name}) for name in ("pt", "np")]
    assert diff(*pair)["/"]["reasons"] == ["attributes"]
    assert diff(*pair, "--ignore-attr", "format").status == SAME


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ([([2], [0, 2])], "byte 2 of its data belongs to no tensor"),
        ([([4], [0, 4]), ([2], [2, 4])], "belongs to two tensors"),
        ([([3], [0, 4])], "its type and shape need 3"),
        ([([8], [0, 8])], "is truncated"),
        ([([-4], [0, 4])], "whole numbers as its shape"),
        ([([4], [4, 0])], "malformed data_offsets"),
        ([([2**40, 2**40], [0, 4])], "2^63"),
    ],
)
def test_a_bad_header_is_explained(tmp_path, entries, words):
    header = {
        f"t{i}": {"dtype": "U8", "shape": shape, "data_offsets": at} for i, (shape, at) in enumerate(entries)
    }
    done = run("ls", tensors(tmp_path / "a", header, b"abcd"))
    assert (done.returncode, words in done.stderr) == (ERROR, True), done.stderr
