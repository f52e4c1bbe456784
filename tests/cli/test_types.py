"""Every kind of element and shape that HDF5 and .npy files hold."""

import h5py
import numpy as np
import pytest
from support import DIFFERENT, ERROR, SAME, changed, dataset, h5, raw

NUMBERS = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "g", "c8", "c16", "G"]


def float_type(size, exponent_bits, mantissa_bits):
    result = h5py.h5t.IEEE_F64LE.copy()
    result.set_size(16)
    result.set_precision(128)
    result.set_fields(exponent_bits + mantissa_bits, mantissa_bits, exponent_bits, 0, mantissa_bits)
    result.set_ebias(2 ** (exponent_bits - 1) - 1)
    result.set_precision(8 * size)
    result.set_size(size)
    return result


def integer_type(size, precision):
    result = h5py.h5t.STD_I64LE.copy()
    result.set_size(size)
    result.set_precision(precision)
    return result


def words(size, *values):
    return b"".join(value.to_bytes(size, "little", signed=value < 0) for value in values)


def ragged(dtype, *rows, **options):
    def write(file):
        target = file.create_dataset("x", (len(rows),), h5py.vlen_dtype(dtype), **options)
        for i, row in enumerate(rows):
            target[i] = np.array(row, dtype)

    return write


def strings(values, **options):
    return dataset(values, dtype=h5py.string_dtype(), **options)


@pytest.mark.parametrize("code", NUMBERS)
def test_numbers_in_either_byte_order_and_container(diff, tmp_path, code):
    values = np.arange(60).reshape(3, 4, 5).astype(code)
    swapped = values.astype(values.dtype.newbyteorder(">"))
    np.save(tmp_path / "x.npy", np.asfortranarray(swapped))
    operand = f"{h5(tmp_path / 'x.h5', values)}:/x"
    assert diff(operand, tmp_path / "x.npy").status == SAME
    entry = diff(values if code in "gG" else swapped, changed(values, (2, 1, 3), 99)).x
    assert (entry["mismatches"], entry["max_abs"], entry["worst"]["index"]) == (1, 51, [2, 1, 3])


def test_long_double_keeps_its_last_bit(diff):
    one = np.ones(1, "g")
    entry = diff(one, np.nextafter(one, 2 * one)).x
    assert entry["max_ulp"] == 1
    assert np.longdouble(entry["worst"]["candidate"]) == np.nextafter(one, 2 * one)


def test_quad_keeps_its_last_bit(diff):
    quad, one = float_type(16, 15, 112), 0x3FFF << 112
    entry = diff(raw(quad, words(16, one)), raw(quad, words(16, one + 1))).x
    assert (entry["reference"]["type"], entry["max_ulp"], entry["max_abs"]) == ("f128", 1, 2.0**-112)
    assert entry["worst"]["candidate"] == "1.0000000000000000000000000000000002"


@pytest.mark.parametrize(
    ("stored", "values"),
    [
        (raw(float_type(2, 8, 7), words(2, 0x3FC0, 0xFF80)), [1.5, -np.inf]),
        (raw(float_type(1, 4, 3), words(1, 0x7E, 0x78, 0x7F)), [448, 256, np.nan]),
        (raw(integer_type(3, 24), words(3, -2, 2**23 - 1)), [-2, 2**23 - 1]),
        (raw(integer_type(4, 20), words(4, 0xFFFFF, 0xABC00005)), [-1, 5]),
        (raw(integer_type(16, 128), words(16, -(2**62))), [-(2**62)]),
    ],
)
def test_unusual_widths_hold_the_right_values(diff, stored, values):
    assert diff(stored, values, "--allow-type-change").status == SAME


def test_the_top_half_of_a_128_bit_integer_counts(diff):
    wide = integer_type(16, 128)
    assert diff(raw(wide, words(16, 2**100)), raw(wide, words(16, 2**101))).x["worst"]["candidate"] == str(
        2**101
    )


def test_complex_as_h5py_and_matlab_store_it(diff):
    matlab = np.array([(4.0, 3.0)], [("imag", "f8"), ("real", "f8")])
    assert diff([3 + 4j], matlab).status == SAME
    assert diff([3 + 5j], matlab).x["worst"] == {"index": [0], "reference": [3, 5], "candidate": [3, 4]}


@pytest.mark.skipif(not hasattr(h5py.h5t, "COMPLEX_IEEE_F64LE"), reason="needs HDF5 2")
def test_complex_as_hdf5_2_stores_it(diff):
    result = diff([3 + 5j], raw(h5py.h5t.COMPLEX_IEEE_F64LE, np.array([3 + 4j]).tobytes()))
    assert (result.x["reasons"], result.x["max_abs"]) == (["values"], 1)


PARTICLE = np.dtype([("id", "i4"), ("at", [("position", "f8", (3,)), ("label", "S4")]), ("mass", "f4")])


def particles():
    values = np.zeros(5, PARTICLE)
    values["id"], values["mass"], values["at"]["position"] = 10**6, 1e-9, 1
    return values


def test_members_go_by_name_whatever_their_order_and_padding(diff):
    other = np.zeros(5, np.dtype([("mass", ">f4"), ("at", PARTICLE["at"]), ("id", "i4")], align=True))
    for name in PARTICLE.names:
        other[name] = particles()[name]
    assert diff(particles(), other).status == SAME
    other["at"]["position"][3, 2] = 2
    entry = diff(particles(), other).x
    assert entry["worst"] == {"index": [3], "member": "at.position[2]", "reference": 1, "candidate": 2}
    assert [member["name"] for member in entry["members"]] == ["at.position"]


@pytest.mark.parametrize("flags", ["--scaled 1e-3", "--rel-l2 1e-3", "--rtol 1e-3"])
@pytest.mark.parametrize(("member", "value"), [("mass", 2e-9), ("id", 10**6 + 1)])
def test_one_member_does_not_excuse_another(diff, flags, member, value):
    other = particles()
    other[member][1] = value
    assert diff(particles(), other, *flags.split()).status == DIFFERENT


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        (np.zeros(1, [("a", "f8"), ("b", "f8")]), np.zeros(1, [("a", "f8")])),
        (np.zeros(1, [("a", "f8", (2,))]), np.zeros(1, [("a", "f8", (3,))])),
        (np.zeros(1, [("a", "f8")]), np.zeros(1)),
        (np.array([b"1"]), [1]),
        (np.zeros(1, "V4"), np.zeros(1, "V8")),
    ],
)
def test_values_without_a_counterpart_fail_even_if_types_may_change(diff, reference, candidate):
    assert diff(reference, candidate, "--allow-type-change").x["reasons"] == ["type"]


def test_enums_go_by_name(diff):
    def phases(values, **names):
        return dataset(values, dtype=h5py.enum_dtype(names, basetype="i1"))

    reference = phases([0, 1], gas=0, ice=1)
    assert diff(reference, phases([5, 0], gas=5, ice=0)).status == SAME
    assert diff(reference, phases([0, 1], gas=1, ice=0)).x["worst"]["candidate"] == "ice"
    assert diff(reference, phases([1, 1], gas=0, ice=1), "--atol", 5).status == DIFFERENT
    assert diff(phases([7], gas=0, ice=1), phases([8], gas=1, ice=0)).status == DIFFERENT


def test_strings_ignore_their_storage_but_no_character(diff, tmp_path):
    spaces = h5py.h5t.FORTRAN_S1.copy()
    spaces.set_size(4)
    terminated = h5py.h5t.C_S1.copy()
    terminated.set_size(4)
    reference = strings(["é", ""], chunks=(1,), compression="lzf")
    assert diff(reference, np.array(["é".encode(), b""], "S9")).status == SAME
    assert diff(reference, raw(spaces, "é      ".encode())).status == SAME
    assert diff(reference, raw(terminated, "é\0x\0abc".encode())).status == SAME
    np.save(tmp_path / "x.npy", np.array(["é", ""], ">U3"))
    assert diff(f"{h5(tmp_path / 'x.h5', reference)}:/x", tmp_path / "x.npy").status == SAME
    assert diff(strings(["a"]), strings(["a "])).status == DIFFERENT
    assert diff(np.array([b"a\0b"]), np.array([b"a\0c"])).status == DIFFERENT


def test_a_long_string_is_shown_where_it_differs(diff):
    worst = diff(strings(["a" * 5000 + "X"]), strings(["a" * 5000 + "Y"])).x["worst"]
    assert worst["candidate"].endswith("aY")
    assert len(worst["candidate"]) < 200


def test_variable_length_data_goes_by_length_and_items(diff):
    reference = ragged("f8", [1, 2], [], [3])
    assert diff(reference, ragged("f8", [1, 2.1], [], [3], chunks=(2,)), "--rtol", 0.1).status == SAME
    assert diff(reference, ragged("f8", [1], [2], [3]), "--rtol", 0.1).x["mismatches"] == 2
    worst = diff(reference, ragged("f8", [1, 2], [], [4])).x["worst"]
    assert (worst["index"], worst["member"]) == ([2], "[0]")


def test_references_go_by_their_targets_path(diff):
    def pointing(order, target, rows=slice(0, 2)):
        def write(file):
            for name in order:
                file[name] = np.zeros(4)
            file.create_dataset("x", (2,), h5py.ref_dtype)[0] = file[target].ref
            file.create_dataset("region", (1,), h5py.regionref_dtype)[0] = file["a"].regionref[rows]
            file.attrs["favourite"] = file[target].ref

        return write

    assert diff(pointing("ab", "a"), pointing("ba", "a")).status == SAME
    result = diff(pointing("ab", "a"), pointing("ba", "b", slice(0, 3)))
    assert result.x["worst"] == {"index": [0], "reference": "/a", "candidate": "/b"}
    assert (result["/region"]["verdict"], result["/"]["reasons"]) == ("different", ["attributes"])


def test_scalar_empty_and_null_shapes_are_all_distinct(diff):
    shapes = [np.float64(0), np.zeros(1), np.zeros((1, 1)), np.zeros(0), np.zeros((0, 3)), h5py.Empty("f8")]
    for i, reference in enumerate(shapes):
        for j, candidate in enumerate(shapes[: i + 1]):
            assert diff(reference, candidate).x["reasons"] == ([] if i == j else ["shape"])


def test_named_datatypes_are_compared(diff):
    assert diff({"x": np.dtype("f8")}, {"x": np.dtype("f4")}).x["reasons"] == ["type"]


def test_npy_records_dates_and_booleans(diff, tmp_path):
    for values, other in [
        (particles(), changed(particles(), 2, np.ones((), PARTICLE))),
        (np.array(["2020-01-01"], "M8[s]"), np.array(["2020-01-02"], "M8[s]")),
        (np.array([1], "m8[s]"), np.array([1], "m8[ms]")),
        (np.array(True), np.array(False)),
    ]:
        np.save(tmp_path / "a.npy", values)
        np.save(tmp_path / "b.npy", other)
        assert diff(tmp_path / "a.npy", tmp_path / "a.npy").verdicts == {"/": "same"}
        assert diff(tmp_path / "a.npy", tmp_path / "b.npy", "--atol", 1e9).verdicts == {"/": "different"}


def test_dates_ignore_byte_order_and_container(diff, tmp_path):
    dates = np.array(["2020-01-01"], "M8[s]")
    np.save(tmp_path / "x.npy", dates.astype(">M8[s]"))
    path = h5(tmp_path / "x.h5", dates.astype(h5py.opaque_dtype(dates.dtype)))
    assert diff(f"{path}:/x", tmp_path / "x.npy").status == SAME


def test_types_nested_past_the_limit_are_refused(diff):
    nested = np.dtype("f8")
    for _ in range(40):
        nested = np.dtype([("a", nested)])
    result = diff(np.zeros(1, nested), np.zeros(1, nested))
    assert result.status == ERROR
    assert "deeper than the limit of 32" in result.text


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        (
            np.array(["1969-12-31T23:59:59", "NaT"], "M8[s]"),
            np.array(["1969-12-31T23:59:59", "NaT"], "M8[ns]"),
            SAME,
        ),
        (np.array(["1600-03"], "M8[M]"), np.array(["1600-03-01"], "M8[10s]"), SAME),
        (np.array(["2011-05-06"], "M8[D]"), np.array(["2011-05-06T00:00:00.000000001"], "M8[ns]"), DIFFERENT),
        (np.array([2], "m8[W]"), np.array([336], "m8[h]"), SAME),
        (np.array([1], "m8[M]"), np.array([1], "m8[D]"), DIFFERENT),
        (np.array([1], "m8[D]"), np.array([1], "M8[D]"), DIFFERENT),
    ],
)
def test_dates_are_compared_across_units(diff, tmp_path, first, second, status):
    paths = tmp_path / "a.npy", tmp_path / "b.npy"
    np.save(paths[0], first)
    np.save(paths[1], second)
    assert (diff(*paths).status, diff(*paths, "--allow-type-change").status) == (DIFFERENT, status)


@pytest.mark.parametrize("date", ["1969-07-20T20:17:40.25", "0800-12-25", "2400-02-29T00:00:01", "NaT"])
def test_dates_are_shown_as_dates(diff, tmp_path, date):
    np.save(tmp_path / "a.npy", np.array([date], "M8" if date != "NaT" else "M8[s]"))
    np.save(tmp_path / "b.npy", np.zeros_like(np.load(tmp_path / "a.npy")))
    assert f"reference {date}," in diff(tmp_path / "a.npy", tmp_path / "b.npy").text
