"""Fields and rules for the tests of equivalent answers."""

import numpy as np

RANDOM = np.random.default_rng(7)
REAL, OTHER = RANDOM.normal(size=(2, 12, 10))
WAVE = REAL + 1j * OTHER
TURN = np.exp(0.7j)
PAIR = 'pair = [".r", ".i"]'


def rule(*lines, match="*"):
    return "\n".join(["[[rule]]", f'match = "{match}"', *lines, ""])


def up_to(kind, *lines, limit="scaled = 1e-12", **options):
    return rule(f'up_to = "{kind}"', limit, *lines, **options)


def shared(kind, *lines, **options):
    return up_to(kind, 'fit = "group"', *lines, **options)


def halves(**arrays):
    return {
        name + ending: part
        for name, values in arrays.items()
        for ending, part in ((".r", values.real), (".i", values.imag))
    }


def factor(entry):
    return complex(*entry["fit"]["factor"])
