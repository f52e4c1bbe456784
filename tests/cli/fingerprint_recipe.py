"""A fingerprint's words, worked out from docs/stored-formats.md in exact arithmetic."""

import math
from fractions import Fraction

import numpy as np

WORD = 2**64
STEP = 0x9E3779B97F4A7C15


def mix(z):
    z %= WORD
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
    z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
    return z ^ z >> 31


def chain(index, words):
    first, second = index * STEP, index
    for word in words:
        first = mix(first + word)
        second = mix(second + first)
    return first, second


def hash_of(words_by_index):
    chains = [chain(index, words) for index, words in words_by_index]
    return f"{sum(b for _, b in chains) % WORD:016x}{sum(a ^ b for a, b in chains) % WORD:016x}"


def sealed(line):
    data = line.encode()
    words = [int.from_bytes(data[i : i + 8], "little") for i in range(0, len(data), 8)]
    return f"{line} {chain(0, [len(data), *words, 0])[1] >> 32:08x}\n"


def exponent_of(value):
    """The e with 2^(e-1) <= value < 2^e, for a fraction over a power of two."""
    return value.numerator.bit_length() - value.denominator.bit_length() + 1


def number(value, exponent=0):
    fraction, own = math.frexp(value)
    if not -1021 <= own + exponent <= 1024:
        return f"{fraction!r}*2^{own + exponent}"
    return repr(math.ldexp(value, exponent)).removesuffix(".0")


def sketch(values):
    sums = [0] * 256
    for index, value in enumerate(values):
        words = [mix((5 * (index // 64) + k + 1) * STEP) for k in range(5)]
        for row in range(4):
            place = (index - (words[4] >> 8 * row)) % 64
            sums[64 * row + place] += -value if words[row] >> place & 1 else value
    return sums


def part_of(array):
    if array.dtype.kind == "i":
        hashed = hash_of((i, [int(value)]) for i, value in enumerate(array) if value)
        return f"integers hash={hashed} min={array.min()} max={array.max()} "
    is_complex = array.dtype.kind == "c"
    doubles = np.ravel(array.view("f8") if is_complex else array.astype("f8"))
    bits = doubles.view("u8").tolist()
    finite = np.isfinite(doubles)
    values = np.where(finite, doubles, 0).tolist()
    hashed = hash_of((i, [bits[i]]) for i, x in enumerate(values) if x)
    text = f"{'complex' if is_complex else 'floats'} hash={hashed}"
    if not finite.all():
        marks = ((i, [1 if x != x else 2 if x > 0 else 3]) for i, x in enumerate(doubles) if not finite[i])
        odd = [(i, [bits[i], 0]) for i in np.flatnonzero(np.isnan(doubles)).tolist()]
        odd += [(i, [1]) for i, word in enumerate(bits) if word == 2**63]
        text += f" nans={np.isnan(doubles).sum()} infinities={np.isinf(doubles).sum()} fills=0"
        text += f" places={hash_of(marks)} bits={hash_of(odd)}"
    top = 40 * ((math.frexp(max(map(abs, values)))[1] + 19) // 40) - 20
    scaled = [Fraction(x) / Fraction(2) ** top for x in values]
    norm = math.sqrt(Fraction(sum(int(float(y) * float(y) * 2**80) for y in scaled), 2**80))
    cut = [Fraction(int(y * 2**80), 2**80) for y in scaled]
    sums = cut if len(cut) <= 256 else sketch(cut)
    shift = 51 - exponent_of(max(map(abs, sums)))
    stored = [
        int(total * Fraction(2) ** shift + Fraction(1 if total >= 0 else -1, 2)) + 2**51 for total in sums
    ]
    digits = "".join(chr(36 + total // 91**k % 91) for total in stored for k in range(7, -1, -1))
    extremes = f"min={number(doubles[finite].min() + 0.0)} max={number(doubles[finite].max())}"
    key = "values" if len(cut) <= 256 else "sums"
    return f"{text} {extremes} norm={number(norm, top)} unit={top - shift} {key}={digits} "
