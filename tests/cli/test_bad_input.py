"""Bad input exits 2 with one message that names the cause, and nothing is lost."""

import io
import os
import re

import numpy as np
import pytest
from support import ERROR, SANITIZED, dataset, h5, run


def npy_bytes(*arrays):
    stream = io.BytesIO()
    for array in arrays:
        np.save(stream, array)
    return stream.getvalue()


def npy_header(text):
    return b"\x93NUMPY\x02\x00" + len(text).to_bytes(4, "little") + text.encode()


def refusal(*arguments):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (ERROR, "", 1), done.stderr
    return done.stderr


@pytest.fixture
def good(tmp_path):
    return h5(tmp_path / "good.h5", np.arange(999.0))


BAD_FILES = {
    "is empty": b"",
    "is in no format that Assay knows": b"\0\1\2\3\4",
    "is truncated: its array needs 72 bytes": npy_bytes(np.zeros(9))[:-1],
    "ends inside its .npy header": npy_bytes(np.zeros(9))[:30],
    "after its array": npy_bytes(np.zeros(9), np.ones(9)),
    "pickled": npy_bytes(np.array([{}])),
    "is a Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
    "format 9": b"\x93NUMPY\x09\x00" + bytes(99),
    "the limit is 1.0 MiB": b"\x93NUMPY\x02\x00\xff\xff\xff\xff",
    "limit of 2^63": npy_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': ({2**40}, {2**40})}}"),
    "the limit is 64": npy_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {(1,) * 65}}}"),
    '"<f3" is not one': npy_header("{'descr': '<f3', 'fortran_order': False, 'shape': ()}"),
    "cannot open it as HDF5": b"\x89HDF\r\n\x1a\n" + b"?" * 99,
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_files(tmp_path, good, cause):
    path = tmp_path / "bad"
    path.write_bytes(BAD_FILES[cause])
    for message in (refusal("diff", path, path), refusal("diff", good, path), refusal("ls", path)):
        assert f"{path}: " in message
        assert cause in message


def test_missing_truncated_and_special_files(tmp_path, good):
    assert "absent.h5: No such file" in refusal("diff", good, f"{tmp_path}/absent.h5:/x")
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in refusal("diff", good, tmp_path / "pipe")
    os.truncate(good, good.stat().st_size - 8)
    assert "truncated" in refusal("diff", good, good)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--atol", "1e-3x"], "--atol needs a number"),
        (["--rtol", "1,5"], "--rtol needs a number"),
        (["--rtol", ""], "--rtol needs a value"),
        (["--atol=-1"], "not negative"),
        (["--scaled", "inf"], "finite"),
        (["--rel-l2", "nan"], "finite"),
        (["--ulp=-1"], "whole number"),
        (["--ulp", "1.5"], "whole number"),
        (["--bits", "--atol", "0"], "cannot go with another tolerance"),
        (["--rtol", "1", "--rtol", "2"], "--rtol"),
        (["--threads", "0"], "from 1 to"),
        (["--memory", "lots"], "needs a size"),
        (["--ignore", ""], "cannot be empty"),
        (["--profile", "gpu"], "needs a rules file"),
        (["--rules", "absent.toml"], "absent.toml: No such file"),
        (["--rules", "."], "Is a directory"),
        (["--rtoll", "1"], "--rtoll"),
        (["--json", "-", "--junit", "-"], "cannot both"),
        (["--json", "absent/report.json"], "absent/report.json: No such file"),
    ],
)
def test_bad_flags(good, flags, cause):
    assert cause in refusal("diff", good, good, *flags)


def test_a_report_never_overwrites_an_input(tmp_path, good, folders):
    rules, alias, outside = tmp_path / "rules.toml", tmp_path / "alias", tmp_path / "values.bin"
    rules.write_text("[default]\n")
    os.link(rules, alias)
    other = h5(tmp_path / "other.h5", [1])
    external = h5(tmp_path / "external.h5", dataset([1.0], external=[(str(outside), 0, 8)]))
    before = {path: path.read_bytes() for path in (good, rules, other, outside)}
    for target in (good, rules, alias, other):
        assert "would overwrite" in refusal(
            "diff", f"{good}:/x", f"{good}:/x", "--rules", rules, "--json", target
        )
    assert "would overwrite" in refusal("diff", good, external, "-q", "--junit", outside)
    assert "inside the input folder" in refusal("diff", *folders, "--json", folders[1] / "report.json")
    assert before == {path: path.read_bytes() for path in before}


def test_a_report_that_cannot_be_written_is_an_error(tmp_path, good):
    other = h5(tmp_path / "other.h5", [1])
    assert "No space left" in refusal("diff", good, other, "-q", "--json", "/dev/full")


@pytest.mark.skipif(SANITIZED, reason="libhdf5 itself misbehaves on damaged files")
def test_each_failed_metadata_checksum_is_reported_and_the_program_ends(tmp_path):
    def content(file):
        file.update({f"v{i}": i for i in range(12)})
        for i in range(5):
            file.attrs[f"a{i}"] = file["v0"].attrs[f"a{i}"] = "text"

    reference = h5(tmp_path / "reference.h5", content, libver=("v110", "v110"))
    original = reference.read_bytes()
    for block in re.finditer(b"OHDR|OCHK|FRHP|FHDB|BTHD|BTLF", original):
        damaged = bytearray(original)
        damaged[block.end() + 12] ^= 1
        (tmp_path / "damaged.h5").write_bytes(damaged)
        done = run("diff", reference, tmp_path / "damaged.h5")
        assert done.returncode == ERROR
        assert "probably damaged" not in done.stderr


@pytest.mark.skipif(SANITIZED, reason="libhdf5 itself misbehaves on damaged files")
def test_random_damage_never_crashes_or_prints_a_stack(tmp_path):
    def content(file):
        file.create_dataset("g/x", data=np.arange(50.0), chunks=(9,), compression="gzip").attrs["units"] = "m"
        file["rows"] = np.zeros(3, [("a", "i4"), ("b", "f8", (2,))])

    reference = h5(tmp_path / "reference.h5", content)
    original = np.fromfile(reference, "u1")
    random = np.random.default_rng(7)
    statuses = set()
    for place in random.choice(np.flatnonzero(original), 120):
        damaged = original.copy()
        damaged[place] = random.integers(256)
        damaged.tofile(tmp_path / "damaged.h5")
        done = run("diff", reference, tmp_path / "damaged.h5", errors="replace")
        assert "HDF5-DIAG" not in done.stderr
        statuses.add(done.returncode)
    assert ERROR in statuses
