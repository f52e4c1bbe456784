"""Assay reads some of HDF5's structures by itself, and must never disagree with libhdf5 about the values."""

import contextlib
import ctypes
import faulthandler
import json
import multiprocessing
import os
import signal

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, SANITIZED, changed, dataset, h5, run

RAMP = np.arange(1, 25, dtype="i4")


def read_with_libhdf5(path):
    with h5py.File(path) as file:
        return file["x"][...]


@pytest.mark.parametrize("chunk", range(3))
@pytest.mark.parametrize("offset", [1, 4, 256])
def test_a_chunk_key_whose_last_offset_is_not_zero(diff, tmp_path, chunk, offset):
    path = h5(tmp_path / "damaged.h5", dataset(RAMP, chunks=(8,)), libver="earliest")
    data = bytearray(path.read_bytes())
    # After the node's head, each entry has a size, a filter mask, two offsets and an address.
    start = data.index(b"TREE\x01") + 24 + 32 * chunk + 16
    data[start : start + 8] = offset.to_bytes(8, "little")
    path.write_bytes(data)
    try:
        values = read_with_libhdf5(path)
    except OSError:
        assert diff({"x": RAMP}, path).status == ERROR
        return
    assert diff({"x": values}, path).status in (SAME, ERROR)
    assert (values == RAMP).all() or diff({"x": RAMP}, path).status != SAME


def test_chunks_that_are_shorter_than_their_shape_are_an_error(diff, tmp_path):
    path = h5(tmp_path / "damaged.h5", dataset(RAMP, chunks=(8,), maxshape=(None,)), libver="earliest")
    data = path.read_bytes()
    # The layout message has the B-tree's address, and then the chunk's length.
    address = data.index(b"TREE\x01").to_bytes(8, "little")
    path.write_bytes(data.replace(address + b"\x08", address + b"\x18"))
    result = diff({"x": RAMP}, path)
    assert (result.status, "values" in result.x["reasons"]) == (ERROR, False)


def test_a_group_that_lists_one_name_twice_is_an_error(diff, tmp_path):
    path = h5(tmp_path / "damaged.h5", {"first": RAMP, "later": -RAMP}, libver="earliest")
    path.write_bytes(path.read_bytes().replace(b"later", b"first"))
    result = diff({"first": RAMP}, path)
    assert (result.status, 'lists "first" twice' in result.text) == (ERROR, True)


class CacheImageConfig(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_int),
        ("generate_image", ctypes.c_bool),
        ("save_resize_status", ctypes.c_bool),
        ("entry_ageout", ctypes.c_int),
    )


def open_with_cache_image(path):
    """On closing, libhdf5 puts changed headers and B-tree nodes into one block, not at their addresses."""
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_libver_bounds(h5py.h5f.LIBVER_V18, h5py.h5f.LIBVER_LATEST)
    config = CacheImageConfig(1, True, False, -1)
    library = ctypes.CDLL(h5py.h5p.__file__)
    assert library.H5Pset_mdc_image_config(ctypes.c_int64(access.id), ctypes.byref(config)) >= 0
    return h5py.File(h5py.h5f.open(bytes(path), h5py.h5f.ACC_RDWR, access))


def test_a_metadata_cache_image_makes_the_structures_at_their_addresses_stale(diff, tmp_path):
    old = {"x": np.zeros(512, "i4")} | {f"v{i}": RAMP + i for i in range(5)}
    new = old | {"x": np.arange(512, dtype="i4") ** 3, "v4": -RAMP}

    def write(file):
        file.create_dataset("x", data=old["x"], chunks=(256,), compression="gzip")
        file.update({name: values for name, values in old.items() if name != "x"})

    path = h5(tmp_path / "image.h5", write, libver=("v108", "latest"))
    before = path.read_bytes()
    with open_with_cache_image(path) as file:
        file["x"][...] = new["x"]
        del file["v4"]
        file["v4"] = new["v4"]
    node = slice(before.index(b"TREE\x01"), before.index(b"TREE\x01") + 112)
    assert b"MDCI" in path.read_bytes()
    assert path.read_bytes()[node] == before[node]
    assert diff(new, path).status == SAME
    result = diff(old, path)
    assert result.status == DIFFERENT
    assert {name for name, verdict in result.verdicts.items() if verdict != "same"} == {"/x", "/v4"}


# The third and later datasets of one kind are not opened, and chunks are found through the B-tree.
CONTENT = {"a": RAMP, "b": RAMP + 30, "c": RAMP + 60, "x": (RAMP + 90).reshape(4, 6)}
REFUSALS = (OSError, KeyError, ValueError, TypeError, RuntimeError, AttributeError)


def metadata_positions(path):
    """All but the arrays' values, and the middles of the runs of zeros that are room for later entries."""
    data = np.fromfile(path, "u1")
    is_metadata = np.convolve(data != 0, np.ones(25), "same") > 0
    with h5py.File(path) as file:
        chunks = [file["x"].id.get_chunk_info(i) for i in range(file["x"].id.get_num_chunks())]
        stored = [(file[name].id.get_offset(), RAMP.nbytes) for name in "abc"]
    for start, size in stored + [(chunk.byte_offset, chunk.size) for chunk in chunks]:
        is_metadata[start : start + size] = False
    return np.flatnonzero(is_metadata)


def read_each(path):
    """What libhdf5 reads, by name: None where it refuses. A name that it lists but cannot look up is left
    out, since its object still opens by address, as in Assay."""
    arrays = dict.fromkeys(CONTENT)
    with contextlib.suppress(*REFUSALS), h5py.File(path) as file:
        for name in CONTENT:
            if not can_look_up(file, name):
                del arrays[name]
                continue
            with contextlib.suppress(*REFUSALS):
                found = file[name]
                arrays[name] = found[...] if found.size <= 1000 else None
    return arrays


def can_look_up(file, name):
    with contextlib.suppress(*REFUSALS):
        return file.id.links.exists(name.encode())
    return False


def read_in_a_child(paths):
    """Yields each path with what `read_each` gives, but for those on which libhdf5 crashes or loops."""
    done = 0
    while done < len(paths):
        receiver, sender = multiprocessing.Pipe(duplex=False)
        child = os.fork()
        if child == 0:
            try:
                faulthandler.disable()
                for path in paths[done:]:
                    signal.setitimer(signal.ITIMER_VIRTUAL, 1)
                    sender.send(read_each(path))
            finally:
                os._exit(0)
        sender.close()
        with contextlib.suppress(EOFError):
            for path in paths[done:]:
                yield path, receiver.recv()
                done += 1
        os.waitpid(child, 0)
        done += 1


@pytest.mark.skipif(SANITIZED, reason="libhdf5 itself misbehaves on damaged files")
def test_each_flipped_byte_of_metadata_gives_an_error_or_the_values_that_libhdf5_reads(tmp_path, folders):
    def write(file):
        for name, values in CONTENT.items():
            file.create_dataset(name, data=values, chunks=(2, 3) if name == "x" else None, track_times=False)

    path = h5(tmp_path / "whole.h5", write, libver="earliest")
    original = np.fromfile(path, "u1")
    random = np.random.default_rng(14)
    paths = []
    for position in metadata_positions(path):
        paths.append(folders[1] / str(position))
        changed(original, position, original[position] ^ (1 << random.integers(8))).tofile(paths[-1])
    refused = set()
    for damaged, arrays in read_in_a_child(paths):
        # Assay is made to read the refused arrays too, and must not find them to be as they were.
        refused |= {f"{damaged.name}:/{name}" for name, values in arrays.items() if values is None}
        with (folders[0] / damaged.name).open("wb") as file:
            np.savez(
                file, **(CONTENT | {name: values for name, values in arrays.items() if values is not None})
            )
    for damaged in paths:
        if not (folders[0] / damaged.name).exists():
            damaged.unlink()

    done = run("diff", *folders, "--no-explain", "--json", "-", errors="replace", timeout=600)
    report = json.loads(done.stdout)
    assert report["errors"] == []
    entries = report["arrays"]
    assert [e["name"] for e in entries if e["verdict"] == "same" and e["name"] in refused] == []
    assert [e["name"] for e in entries if "values" in e["reasons"] and e["name"] not in refused] == []
    assert sum(entry["verdict"] == "same" for entry in entries) > 2000
    assert sum(entry["verdict"] == "error" for entry in entries) > 200
