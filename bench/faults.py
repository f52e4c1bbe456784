"""Seeded random faults, and how often findings name them, miss them or claim something else."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Random = np.random.Generator


@dataclass(frozen=True)
class Fault:
    """A candidate, the kind that names what was done to it, and other kinds that are true of it too."""

    candidate: Array
    kind: str | None
    also: tuple[str, ...] = ()


def random_field(random: Random) -> Array:
    """Smooth, rough or widely ranging values of f32 or f64, on one to four axes."""
    axes = int(random.integers(1, 5))
    low, high = ((500, 60_000), (64, 300), (24, 48), (12, 18))[axes - 1]
    shape = tuple(int(length) for length in random.integers(low, high, axes))
    grids = np.indices(shape, sparse=True)
    waves = sum(np.sin(random.uniform(2, 12) * grid / grid.size + random.uniform(0, 6)) for grid in grids)
    values = (
        5 + waves + 1e-3 * random.standard_normal(shape),
        random.standard_normal(shape),
        np.exp(waves + random.standard_normal(shape)),
    )[random.integers(3)]
    return np.asarray(values * 10.0 ** random.integers(-6, 7), random.choice(["f4", "f8"]))


def spoiled(random: Random, reference: Array, where: Array) -> Array:
    """With errors of either sign, from 0.1% to 10% of the largest value, where `where` is true."""
    errors = random.choice([-1, 1], reference.shape) * random.uniform(0.3, 1, reference.shape)
    size = np.abs(reference).max() * 10.0 ** random.uniform(-2.5, -1)
    return np.where(where, reference + size * errors, reference).astype(reference.dtype)


def along(reference: Array, axis: int) -> Array:
    return np.indices(reference.shape, sparse=True)[axis]


def inner_box(random: Random, reference: Array) -> Array:
    inside = np.ones(reference.shape, bool)
    for axis, length in enumerate(reference.shape):
        extent = random.integers(2, length // 2)
        start = random.integers(2, length - extent - 1)
        inside &= (along(reference, axis) >= start) & (along(reference, axis) < start + extent)
    return inside


def edges(random: Random, reference: Array) -> Fault:
    axis, depth = int(random.integers(reference.ndim)), random.integers(2, 4)
    low, high = along(reference, axis) < depth, along(reference, axis) >= reference.shape[axis] - depth
    return Fault(spoiled(random, reference, (low, high, low | high)[random.integers(3)]), "edges")


def grid(random: Random, reference: Array) -> Fault:
    axis = int(np.argmax(reference.shape))
    period = random.integers(2, min(reference.shape[axis] // 6, 100) + 1)
    where = (along(reference, axis) + random.integers(period)) % period < max(period // 8, 1)
    return Fault(spoiled(random, reference, where), "grid")


def region(random: Random, reference: Array) -> Fault:
    return Fault(spoiled(random, reference, inner_box(random, reference)), "region")


def isolated(random: Random, reference: Array) -> Fault:
    where = np.zeros(reference.shape, bool)
    where.flat[random.integers(reference.size, size=random.integers(1, 9))] = True
    return Fault(spoiled(random, reference, where), "isolated")


def nonfinite(random: Random, reference: Array) -> Fault:
    candidate = reference.copy()
    candidate[inner_box(random, reference)] = random.choice([np.nan, np.inf])
    return Fault(candidate, "nonfinite", ("region",))


def zeros(random: Random, reference: Array) -> Fault:
    candidate = reference.copy()
    candidate[random.integers(len(reference) // 4, len(reference) - 1) :] = 0
    return Fault(candidate, "zeros", ("region", "edges"))


def scaled(random: Random, reference: Array) -> Fault:
    factor = random.choice([-1, 2, 1e-3, 1.001, -random.uniform(0.1, 10)])
    return Fault((reference * factor).astype(reference.dtype), "scaled")


def offset(random: Random, reference: Array) -> Fault:
    term = np.abs(reference).max() * random.choice([-1, 1]) * 10.0 ** random.uniform(-3, 1)
    return Fault((reference + term).astype(reference.dtype), "offset")


def shifted(random: Random, reference: Array) -> Fault:
    axis, cells = int(random.integers(reference.ndim)), int(random.choice([-2, -1, 1, 2]))
    candidate = np.roll(reference, cells, axis)
    if random.integers(2):
        np.moveaxis(candidate, axis, 0)[slice(cells) if cells > 0 else slice(cells, None)] = 0
    return Fault(candidate, "shifted")


def transposed(random: Random, reference: Array) -> Fault:
    if reference.ndim == 1:
        return permuted(random, reference)
    axes = np.roll(np.arange(reference.ndim), random.integers(1, reference.ndim))
    return Fault(reference.transpose(axes).copy(), "transposed")


def permuted(random: Random, reference: Array) -> Fault:
    return Fault(random.permutation(reference.ravel()).reshape(reference.shape), "permuted")


def byteswapped(_: Random, reference: Array) -> Fault:
    return Fault(reference.byteswap(), "byteswapped")


def precision(_: Random, reference: Array) -> Fault:
    if reference.dtype == np.float64:
        return Fault(reference.astype("f4").astype("f8"), "precision")
    return Fault(((reference.view("u4") + 0x8000) & 0xFFFF0000).view("f4"), "precision")


def rounding(random: Random, reference: Array) -> Fault:
    steps = random.integers(-3, 4, reference.shape)
    return Fault((reference + steps * np.spacing(reference)).astype(reference.dtype), "rounding")


def noise(random: Random, reference: Array) -> Fault:
    """No pattern at all: any claim but that sparse cells are isolated is false."""
    share = 10.0 ** random.uniform(-2.5, 0.2)
    where = random.random(reference.shape) < share
    where.flat[random.integers(reference.size)] = True
    return Fault(spoiled(random, reference, where), None, ("isolated",) if share < 0.03 else ())


def unrelated(random: Random, reference: Array) -> Fault:
    centre = reference.mean() + reference.std() * random.choice([0, 1000])
    return Fault(random.normal(centre, reference.std(), reference.shape).astype(reference.dtype), None)


FAULTS: tuple[Callable[[Random, Array], Fault], ...] = (
    edges,
    grid,
    region,
    isolated,
    nonfinite,
    zeros,
    scaled,
    offset,
    shifted,
    transposed,
    permuted,
    byteswapped,
    precision,
    rounding,
    noise,
    unrelated,
)


@dataclass
class Score:
    """The seeds of the trials that went wrong, with what was claimed."""

    nameable: int = 0
    missed: dict[int, str] = field(default_factory=dict)
    false_claims: dict[int, str] = field(default_factory=dict)


def score(assay: Path, folder: Path, seeds: range) -> Score:
    """Each seed makes one array with one fault, and the kinds of fault take turns."""
    result = Score()
    batch = 320
    for first in range(0, len(seeds), batch):
        expected = {}
        paths = folder / "fault_reference.h5", folder / "fault_candidate.h5"
        with h5py.File(paths[0], "w") as references, h5py.File(paths[1], "w") as candidates:
            for seed in seeds[first : first + batch]:
                random = np.random.default_rng(seed)
                references[str(seed)] = reference = random_field(random)
                fault = FAULTS[seed % len(FAULTS)](random, reference)
                candidates[str(seed)] = fault.candidate
                expected[seed] = fault.kind, fault.also
        done = subprocess.run([assay, "diff", *paths, "--json", "-"], capture_output=True, check=False)
        for entry in json.loads(done.stdout)["arrays"]:
            seed = int(entry["name"][1:])
            kind, also = expected[seed]
            found = {finding["kind"] for finding in entry["findings"]}
            told = f"{FAULTS[seed % len(FAULTS)].__name__}: {[each['text'] for each in entry['findings']]}"
            result.nameable += kind is not None
            if kind is not None and kind not in found:
                result.missed[seed] = told
            if found - {kind, *also}:
                result.false_claims[seed] = told
    return result
