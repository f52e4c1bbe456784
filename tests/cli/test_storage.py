"""Storage never matters: chunks, filters, holes, user blocks and external files."""

import ctypes
import ctypes.util
import subprocess
import zlib

import h5py
import numpy as np
import pytest
from support import ASSAY, DIFFERENT, ERROR, SAME, SANITIZED, changed, dataset, h5

FIELD = np.round(np.random.default_rng(1).standard_normal((23, 61, 47)), 2)
UNKNOWN_FILTER = 32999


def zstd(data):
    library, packed = (
        ctypes.CDLL(ctypes.util.find_library("zstd")),
        ctypes.create_string_buffer(len(data) + 512),
    )
    size = library.ZSTD_compress(packed, ctypes.c_size_t(len(packed)), data, ctypes.c_size_t(len(data)), 3)
    return packed.raw[:size]


def blosc(data):
    library, packed = (
        ctypes.CDLL(ctypes.util.find_library("blosc")),
        ctypes.create_string_buffer(len(data) + 16),
    )
    size_t = ctypes.c_size_t
    size = library.blosc_compress_ctx(
        5, 1, size_t(8), size_t(len(data)), data, packed, size_t(len(packed)), b"lz4", size_t(0), 1
    )
    return packed.raw[:size]


def encoded(values, filter_id, encode, skipped=0):
    """One chunk for each slice of the first axis."""

    def write(file):
        target = file.create_dataset(
            "x",
            values.shape,
            values.dtype,
            chunks=(1, *values.shape[1:]),
            compression=filter_id,
            allow_unknown_filter=True,
        )
        for i, part in enumerate(values):
            target.id.write_direct_chunk((i,) + (0,) * (values.ndim - 1), encode(part.tobytes()), skipped)

    return write


def created(values, configure):
    """With creation properties that h5py has no option for."""

    def write(file):
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        configure(properties)
        space = h5py.h5s.create_simple(values.shape)
        h5py.Dataset(h5py.h5d.create(file.id, b"x", h5py.h5t.IEEE_F64LE, space, properties))[...] = values

    return write


def checksum_first(properties):
    properties.set_chunk((5, 7, 9))
    properties.set_fletcher32()
    properties.set_shuffle()
    properties.set_deflate(1)


LAYOUTS = {
    "contiguous": dataset,
    "chunks": lambda values: dataset(values, chunks=(4, 9, 10)),
    "columns": lambda values: dataset(values, chunks=(23, 61, 1), compression="gzip", shuffle=True),
    "oversized": lambda values: dataset(values, chunks=(30, 70, 50), maxshape=(None,) * 3, shuffle=True),
    "checksum": lambda values: dataset(
        values, chunks=(7, 8, 47), compression="gzip", shuffle=True, fletcher32=True
    ),
    "checksum first": lambda values: created(values, checksum_first),
    "lzf": lambda values: dataset(values, chunks=(3, 61, 20), compression="lzf", shuffle=True),
    "zstd": lambda values: encoded(values, 32015, zstd),
    "blosc": lambda values: encoded(values, 32001, blosc),
    "skipped filter": lambda values: encoded(values, "gzip", bytes, skipped=1),
    "szip": lambda values: dataset(values, chunks=(8, 32, 16), compression="szip"),
    "big-endian": lambda values: dataset(values.astype(">f8"), chunks=(2, 30, 47), shuffle=True),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("other", ["contiguous", "checksum", "same"])
def test_any_two_layouts_show_the_same_two_changes(diff, layout, other):
    values = changed(changed(FIELD, (22, 60, 46), FIELD[22, 60, 46] + 1), (9, 3, 30), 100)
    entry = diff(LAYOUTS[layout](FIELD), LAYOUTS.get(other, LAYOUTS[layout])(values), "--threads", 3).x
    assert (entry["compared"], entry["mismatches"], entry["worst"]["index"]) == (FIELD.size, 2, [9, 3, 30])
    assert entry["rel_l2"] == pytest.approx(np.linalg.norm(values - FIELD) / np.linalg.norm(FIELD))


def test_compact_data_and_user_blocks(diff, tmp_path):
    compact = created(FIELD[0], lambda properties: properties.set_layout(h5py.h5d.COMPACT))
    for storage in ({}, {"chunks": (9, 9), "compression": "gzip"}):
        path = h5(tmp_path / "block.h5", dataset(FIELD[0], **storage), userblock_size=2048)
        assert diff(compact, path).status == SAME
    never_written = h5(
        tmp_path / "block.h5", dataset(shape=(4,), dtype="f8", fillvalue=3), userblock_size=512
    )
    assert diff(never_written, np.full(4, 3.0)).status == SAME


def test_equal_chunks_need_no_filter_and_unequal_ones_name_it(diff):
    reference = encoded(FIELD, UNKNOWN_FILTER, bytes)
    assert diff(reference, reference).x["compared"] == FIELD.size
    for result in (
        diff(reference, reference, "--forbid-nan"),
        diff(reference, encoded(FIELD + 1, UNKNOWN_FILTER, bytes)),
    ):
        assert result.status == ERROR
        assert f"(id {UNKNOWN_FILTER}), which is not installed" in result.x["message"]


def test_equal_chunks_are_no_proof_when_anything_else_differs(diff):
    values = np.arange(8.0).reshape(2, 4)
    options = {"chunks": (1, 4), "compression": "gzip"}
    assert diff(dataset(values, **options), dataset(values.view(">f8"), **options)).status == DIFFERENT
    with_nan = dataset(changed(values, (1, 1), np.nan), **options)
    assert diff(with_nan, with_nan, "--forbid-nan").status == DIFFERENT

    def half_written(fill):
        return lambda file: file.create_dataset("x", (2, 4), "f8", fillvalue=fill, **options).__setitem__(
            0, 1
        )

    assert diff(half_written(0), half_written(7)).x["mismatches"] == 4

    def words(*texts):
        return dataset(texts, dtype=h5py.string_dtype(), chunks=(2,), compression="gzip")

    assert diff(words("a", "b"), words("a", "c")).status == DIFFERENT


@pytest.mark.parametrize(
    ("filter_id", "encode", "cause"),
    [
        ("gzip", lambda data: zlib.compress(data)[:-1] + b"?", "gzip data is damaged"),
        ("gzip", lambda data: zlib.compress(data[:-8]), "it decodes to"),
        ("gzip", lambda data: zlib.compress(data * 9), "more than a chunk"),
        (32015, lambda data: zstd(data)[:-9], "zstd data is damaged"),
        (32001, lambda data: blosc(data)[:-9], "blosc header is damaged"),
        ("lzf", lambda data: b"\xff\xff\xff", "lzf data is damaged"),
    ],
)
def test_damaged_chunks_are_errors(diff, filter_id, encode, cause):
    message = diff(FIELD, encoded(FIELD, filter_id, encode)).x["message"]
    assert "candidate/data.h5: the chunk at [0,0,0]" in message
    assert cause in message


def test_a_failed_checksum_is_an_error_and_hides_no_other_array(diff, tmp_path):
    def content(file):
        file.create_dataset("x", data=np.full(9, 1.25), fletcher32=True)
        file["y"] = [1]

    path = h5(tmp_path / "damaged.h5", content)
    path.write_bytes(path.read_bytes().replace(np.float64(1.25).tobytes(), np.float64(1.5).tobytes(), 1))
    for reference in (content, path):
        result = diff(reference, path, "--atol", 9)
        assert result.verdicts == {"/x": "error", "/y": "same"}
        assert "checksum does not match" in result.text


def sparse(points, chunks=(64, 64), fill=0, **options):
    def write(file):
        target = file.create_dataset("x", (2**24, 2**23), "f8", chunks=chunks, fillvalue=fill, **options)
        for index, value in points.items():
            target[index] = value

    return write


@pytest.mark.parametrize("chunks", [(64, 64), (128, 64), (100, 30)])
def test_a_sparse_petabyte_takes_a_moment(diff, chunks):
    points = {(5, 5): 1, (2**23, 70): 2, (2**23, 130): 3, (2**24 - 1, 2**23 - 1): 4}
    reference = sparse(points, compression="gzip")
    assert diff(reference, sparse(points, chunks, compression="gzip")).x["compared"] == 2**47
    entry = diff(reference, sparse(points | {(999, 12345): 9}, chunks)).x
    assert (entry["mismatches"], entry["worst"]["index"]) == (1, [999, 12345])
    entry = diff(reference, sparse(points, chunks, fill=0.5)).x
    assert (entry["mismatches"], entry["worst"]["index"]) == (2**47 - 4, [0, 0])
    assert diff(dataset(shape=(2**24, 2**23), dtype="f8"), reference).x["mismatches"] == 4


def test_a_sparse_array_is_cropped_and_transposed_by_its_chunks(diff):
    def turned(file):
        target = file.create_dataset("x", (2**23, 2**24), "f8", chunks=(32, 100))
        target[70, 2**23], target[1, 9], target[12345, 999] = 2, 8, 9

    rules = '[[rule]]\nmatch = "x"\ntranspose = true\ncrop = 2'
    entry = diff(sparse({(2**23, 70): 2, (0, 5): 7}), turned, rules=rules).x
    assert (entry["compared"], entry["mismatches"]) == ((2**24 - 4) * (2**23 - 4), 1)
    assert entry["worst"]["index"] == [999, 12345]


@pytest.mark.parametrize("options", [{}, {"userblock_size": 512}, {"libver": ("v110", "v110")}])
def test_scattered_chunks_are_all_found(diff, tmp_path, options):
    places = np.random.default_rng(2).choice(2**40, 700, replace=False)

    def content(file):
        target = file.create_dataset("x", (2**21, 2**21), "i1", chunks=(2, 2), maxshape=(None, None))
        for place in places:
            target.id.write_direct_chunk((2 * (place >> 20), 2 * (place % 2**20)), b"\0\0\0\1")

    entry = diff(dataset(shape=(2**21, 2**21), dtype="i1"), h5(tmp_path / "a.h5", content, **options)).x
    assert entry["mismatches"] == len(places)


@pytest.mark.parametrize("maxshape", [(300, 400), (None, 400), (300, None), (None, None)])
def test_holes_are_found_in_every_kind_of_chunk_index(diff, tmp_path, maxshape):
    values = np.zeros((300, 400))
    values[[7, 150, 299], [390, 3, 200]] = 1

    def content(file):
        target = file.create_dataset("x", values.shape, "f8", chunks=(10, 10), maxshape=maxshape)
        for index in np.argwhere(values):
            target[tuple(index)] = 1

    path = h5(tmp_path / "latest.h5", content, libver=("v110", "v110"))
    assert diff(path, values).status == SAME
    assert diff(path, dataset(shape=values.shape, dtype="f8")).x["mismatches"] == 3


def test_chunks_far_along_a_later_unlimited_axis_are_found(diff, tmp_path):
    shape = (30, 10**9, 20)

    def content(file):
        target = file.create_dataset("x", shape, "f8", chunks=(10, 10, 10), maxshape=(50, None, 25))
        target[25, 10**5, 3] = target[3, 7, 15] = 1

    entry = diff(dataset(shape=shape, dtype="f8"), h5(tmp_path / "a.h5", content, libver=("v110", "v110"))).x
    assert (entry["mismatches"], entry["worst"]["index"]) == (2, [3, 7, 15])


def test_external_storage_is_read_from_beside_its_file(diff, folders):
    for folder, last in zip(folders, (3.0, 4.0), strict=True):
        np.array([9, 1.0]).tofile(folder / "a.bin")
        np.array([2, last]).tofile(folder / "b.bin")
        h5(folder / "f.h5", dataset(shape=(3,), dtype="f8", external=[("a.bin", 8, 8), ("b.bin", 0, 16)]))
    paths = [folder / "f.h5" for folder in folders]
    assert diff(*paths, cwd=folders[0]).x["worst"] == {"index": [2], "reference": 3, "candidate": 4}
    (folders[1] / "b.bin").write_bytes(bytes(8))
    assert "b.bin: is truncated" in diff(*paths).x["message"]
    (folders[1] / "b.bin").unlink()
    assert '"b.bin" that it points to is missing' in diff(*paths, cwd=folders[0]).x["message"]


def test_long_sequences_are_read_in_parts_that_fit(diff):
    def rows(last):
        def write(file):
            target = file.create_dataset("x", (40,), h5py.vlen_dtype("f8"))
            for i in range(40):
                target[i] = np.full(30_000 if i % 3 else 1, last if i == 39 else 1.0)

        return write

    entry = diff(rows(1.0), rows(2.0), "--memory", "1M").x
    assert (entry["compared"], entry["worst"]["index"]) == (26 * 30_000 + 14, [39])


@pytest.mark.skipif(SANITIZED, reason="sanitizers multiply memory")
@pytest.mark.parametrize("chunks", [(None, None), ((1, 4096), (4096, 1)), (None, (4096, 16))])
def test_memory_stays_under_the_limit(tmp_path, chunks):
    values = np.arange(4096.0 * 4096).reshape(4096, 4096)
    paths = [h5(tmp_path / f"{i}.h5", dataset(values, chunks=shape)) for i, shape in enumerate(chunks)]
    command = ["time", "-f", "%M", ASSAY, "diff", *paths, "--memory", "64M", "--threads", "16", "-q"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert int(done.stderr) < 64 * 1024
    for path in paths:
        path.unlink()


@pytest.mark.parametrize("libver", ["earliest", ("v110", "v110")])
def test_datasets_that_look_alike_each_keep_their_own_type_shape_values_and_attributes(
    diff, tmp_path, libver
):
    odd_ones = {
        "v11": ({"data": np.full(6, 12.0)}, {}, "values"),
        "v12": ({"data": np.full((2, 3), 12.0)}, {}, "shape"),
        "v13": ({"data": np.full(6, 13)}, {}, "type"),
        "v14": ({"data": np.full(6, 14.0).view(">f8")}, {}, "values"),
        "v15": ({"shape": (6,), "dtype": "f8"}, {}, "values"),
        "v16": ({}, {"units": "s"}, "attributes"),
        "v17": ({}, {"other": "m"}, "attributes"),
        "v18": ({}, {"a8": 1}, "attributes"),
    }

    def series(changes, attribute_count):
        def write(file):
            for i in range(20):
                options, attributes, _ = changes.get(f"v{i}", ({}, {}, ""))
                target = file.create_dataset(f"v{i}", **(options or {"data": np.full(6, float(i))}))
                target.attrs.update(
                    {"units": "m"} | {f"a{j}": 0 for j in range(attribute_count)} | attributes
                )

        return write

    for count in (0, 5, 12):
        paths = [
            h5(tmp_path / f"{len(side)}.h5", series(side, count), libver=libver) for side in ({}, odd_ones)
        ]
        failed = {
            entry["name"]: entry["reasons"] for entry in diff(*paths).report["arrays"] if entry["reasons"]
        }
        assert failed == {f"/{name}": [reason] for name, (_, _, reason) in odd_ones.items()}


def test_a_damaged_header_among_similar_ones_fails_its_checksum(diff, tmp_path):
    path = h5(tmp_path / "a.h5", {f"v{i}": np.zeros(6) for i in range(9)}, libver=("v110", "v110"))
    with h5py.File(path) as file:
        last, other = (file[name].id.get_offset().to_bytes(8, "little") + b"\x30" for name in ("v8", "v7"))
    path.write_bytes(path.read_bytes().replace(last, other))
    assert "checksum" in diff(path, path)["/v8"]["message"]
