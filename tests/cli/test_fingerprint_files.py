"""The files that `assay fingerprint` writes: their format, released versions, and damage."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from fingerprint_recipe import part_of, sealed
from support import DIFFERENT, ERROR, SAME, changed, dataset, h5, run

VERSION_1 = Path(__file__).parent / "version_1.fp"
WAVE = np.sin(np.arange(6000.0)).reshape(60, 100) + 2
NOISE = np.random.default_rng(8).standard_normal(WAVE.shape)


@pytest.mark.parametrize(
    "values",
    [
        WAVE[:7],
        WAVE[:7].astype("f4") * -1e20,
        WAVE[:3].astype("f2"),
        WAVE[0, :5],
        WAVE[:5] * 10.0 ** np.linspace(-30, 30, 100),
        WAVE[:5] * 1e-315,
        WAVE[:5] * 5e307,
        WAVE[:2] + 1j * NOISE[:2],
        changed(WAVE[:4], (0, slice(4)), [np.nan, np.inf, -np.inf, -0.0]),
        np.arange(-300, 300),
    ],
    ids=range(10),
)
def test_a_line_is_what_the_manual_says(fingerprint, values):
    assert part_of(values) in fingerprint(values).read_text()


def test_the_file_does_not_depend_on_storage_or_threads(fingerprint):
    values = np.tile(WAVE * 10.0 ** (20 * NOISE), (12, 9))
    texts = {
        fingerprint(dataset(values, **options), "--threads", threads).read_text()
        for threads, options in (
            (1, {}),
            (3, {"dtype": ">f8"}),
            (2, {"chunks": (50, 7)}),
            (4, {"chunks": (33, 130), "compression": "gzip"}),
        )
    }
    assert len(texts) == 1
    assert 2048 < len(texts.pop()) < 2500


def every_kind(change=None, repacked=False):
    """A tree with each kind of type and object. `change` names the one that is to differ."""

    def pick(name, usual, other):
        return other if name == change else usual

    def write(file):
        members = [("id", "i4"), ("at", "f8", (3,)), ("tag", "S4")]
        rows = np.zeros(100, members[::-1] if repacked else members)
        rows["id"], rows["at"] = np.arange(100), pick("rows", 1, -1) * np.arange(300).reshape(100, 3) / 8
        file["rows"] = rows
        texts = pick("text", [b"ab", b"", b"a longer text"], [b"", b"ab", b"a longer text"])
        file.create_dataset("text", data=texts, dtype="S20" if repacked else h5py.string_dtype())
        red, blue = (5, 2) if repacked else (0, 1)
        colours = h5py.enum_dtype({"RED": red, "BLUE": blue}, "i2")
        file.create_dataset("enum", data=pick("enum", [red, blue], [blue, red]), dtype=colours)
        file["flags"] = pick("flags", [True, False], [False, True])
        file["opaque"] = np.void(pick("opaque", b"ab\0", b"a\0b"))
        ragged = file.create_dataset("ragged", (2,), h5py.vlen_dtype("f4"))
        ragged[0], ragged[1] = pick("ragged", ([1, 2], [3]), ([1, 3], [2]))
        file["a b%\n/é"] = pick("a b%\n/é", np.zeros((0, 2)), np.zeros((2, 0)))
        file["null"] = pick("null", h5py.Empty("f4"), np.float32(0))
        file.create_group("empty").attrs["dt"] = pick("empty", 0.25, 0.5)
        file["lost"] = h5py.SoftLink(pick("lost", "/nowhere", "/elsewhere"))
        file["loop/back"] = file.create_group("loop")
        file["field"] = pick("field", 1, 2) * (np.arange(1000) % 17 - 0.5) / 3

    return write


@pytest.mark.parametrize(
    "name",
    ["rows", "text", "enum", "flags", "opaque", "ragged", "a b%\n/é", "null", "empty", "lost", "field"],
)
def test_a_stored_version_1_file_sees_a_change_in_each_kind(diff, name):
    result = diff(VERSION_1, every_kind(name), "--rel-l2", 1e-6)
    assert [path for path, verdict in result.verdicts.items() if verdict != "same"] == [f"/{name}"]
    assert result.status == DIFFERENT


def test_version_1_is_what_is_written_and_storage_does_not_show(diff, fingerprint):
    assert diff(VERSION_1, every_kind(), "--bits").status == SAME
    for source in (every_kind(), every_kind(repacked=True), VERSION_1):
        assert fingerprint(source).read_text() == VERSION_1.read_text()
    assert "f64[1000]" in run("ls", VERSION_1).stdout


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda lines: ["assay-fingerprint 2\n", *lines[1:]], "of version 2, and this Assay reads version 1"),
        (lambda lines: ["assay-fingerprint x\n", *lines[1:]], "line 1 has no version"),
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: [*lines[:2], lines[2][:900]], "line 3: it is cut short"),
        (lambda lines: [*lines[:2], *lines[3:]], "line 4: it should be line 5"),
        (lambda lines: [*lines[:3], lines[2], *lines[4:]], "line 4: /x comes twice"),
        (lambda lines: lines + lines, "more follows the end"),
        (lambda lines: [line.replace("norm=1", "norm=9") for line in lines], "line 3: it does not match"),
        (lambda lines: [*lines[:2], "<<<<<<< HEAD\n", *lines[2:]], "merge conflict"),
        (lambda lines: [*lines[:2], sealed(lines[2][:-18]), *lines[3:]], "makes no sense"),
    ],
    ids=range(10),
)
def test_a_damaged_or_newer_file_is_an_error(diff, fingerprint, damage, words):
    content = {"x": WAVE, "y": 1}
    stored = fingerprint(content)
    stored.write_text("".join(damage(stored.read_text().splitlines(keepends=True))))
    result = diff(stored, content, "--rel-l2", 0.5)
    assert (result.status, words in result.text) == (ERROR, True), result.text


def test_no_cut_and_no_changed_byte_passes(fingerprint, folders):
    text = fingerprint(dataset([1.5, np.nan], {"dt": 2})).read_bytes()
    damaged = [text[:i] + bytes([text[i] ^ 1]) + text[i + 1 :] for i in range(len(text))]
    damaged += [text[:i] for i in range(len(text) - 1)]
    for i, content in enumerate(damaged):
        (folders[0] / str(i)).write_bytes(text)
        (folders[1] / str(i)).write_bytes(content)
    entries = json.loads(run("diff", *folders, "--json", "-").stdout)["arrays"]
    assert len(entries) >= len(damaged)
    assert [entry["name"] for entry in entries if entry["verdict"] == "same"] == []


def test_other_line_ends_and_a_clean_merge_are_no_damage(diff, fingerprint):
    stored = fingerprint({"x": WAVE, "y": 1})
    ours, theirs = (path.read_bytes().splitlines() for path in (stored, fingerprint({"x": NOISE, "y": 2})))
    stored.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([*ours[:3], *theirs[3:]]))
    assert diff(stored, {"x": WAVE, "y": 2}).status == SAME
    assert diff(stored, {"x": WAVE, "y": 1}).status == DIFFERENT


def test_nothing_is_lost_to_the_output(fingerprint, folders):
    source, stored = h5(folders[0] / "a.h5", WAVE), fingerprint(WAVE)
    other, empty = h5(folders[1] / "b.h5", NOISE), h5(folders[1] / "c.h5", {})
    before = [path.read_bytes() for path in (source, other, stored)]
    for arguments, words in (
        ((source, "-o", source), "would overwrite an input"),
        ((source, "-o", other), "is not a fingerprint"),
        ((folders[0], "-o", folders[0] / "a.fp"), "inside the input folder"),
        ((source, "-o", stored, "--only", "y"), "matches nothing"),
        ((empty, "-o", stored), "holds no arrays"),
    ):
        done = run("fingerprint", *arguments)
        assert (done.returncode, words in done.stderr) == (ERROR, True)
    assert [path.read_bytes() for path in (source, other, stored)] == before
