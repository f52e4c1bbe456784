"""Says where an array of this process lies in a larger, global one."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assay import _engine


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    """One block of a global array. The block's shape and strides are those of the array, ghosts included."""

    global_shape: Sequence[int] = ()
    """Left out, it is the block's own shape without ghosts."""
    offset: Sequence[int] = ()
    """The global index of the first cell that is no ghost."""
    ghosts: int = 0
    """Layers of ghost cells on each side of each axis, unless the next two say otherwise."""
    ghosts_low: Sequence[int] = ()
    ghosts_high: Sequence[int] = ()
    shared_high: Sequence[int] = ()
    """For each axis, how many of the last layers are copies of the next block's first layers."""
    halo: int = 0
    """How many layers of ghosts must be current."""
    halo_corners: bool = False
    periodic: Sequence[int] | Sequence[bool] = ()
    """The axes along which the halo wraps round, from 0; or True or False for each axis."""
    partial: bool = False
    """Whether the blocks may leave cells uncovered, as on a refined level."""
    mask: ArrayLike | None = None
    """It has the array's shape. Cells where it is 0 or False are left out, unlike in `numpy.ma`."""
    ids: ArrayLike | None = None
    """The global index of each row along the first axis, in place of `offset`."""
    owned: ArrayLike | None = None
    """For each of `ids`: 0 or False marks a copy of a row that another block owns."""


WHOLE_ARRAY = Layout()


def _per_axis(layout: Layout, member: str, rank: int) -> list[int]:
    values = [operator.index(value) for value in getattr(layout, member)]
    if len(values) not in (0, rank):
        raise ValueError(f"the layout's {member} has {len(values)} values, for an array of {rank} axes")
    return values


def _periodic_axes(given: Sequence[int], rank: int) -> list[int]:
    if not any(isinstance(value, bool | np.bool_) for value in given):
        return [operator.index(axis) for axis in given]
    if len(given) != rank:
        raise ValueError(f"the layout's periodic has {len(given)} flags, for an array of {rank} axes")
    return [axis for axis, wraps in enumerate(given) if wraps]


def _dense(values: ArrayLike | None, member: str, shape: tuple[int, ...], dtype: type) -> NDArray[Any] | None:
    if values is None:
        return None
    array = np.asarray(values)
    if array.size > 0 and array.dtype.kind not in "biu":
        raise TypeError(f"the layout's {member} must hold integers or booleans, not {array.dtype}")
    if array.shape != shape:
        raise ValueError(f"the layout's {member} has the shape {array.shape}, and needs {shape}")
    return np.asarray(array, dtype, order="C")


def engine_layout(layout: Layout, shape: tuple[int, ...], kept: NDArray[Any] | None) -> _engine.Layout:
    """`kept` is false where the array masks a cell by itself."""
    if not isinstance(layout, Layout):
        raise TypeError(f"layout must be an assay.Layout, but is {layout!r}")
    rank = len(shape)
    if layout is WHOLE_ARRAY:  # Most checks have no layout, and some programs make millions.
        return _engine.Layout((), (), shape, (), (), (), 0, False, (), False, kept, None, None)
    low = _per_axis(layout, "ghosts_low", rank) or [operator.index(layout.ghosts)] * rank
    high = _per_axis(layout, "ghosts_high", rank) or [operator.index(layout.ghosts)] * rank
    extent = [length - before - after for length, before, after in zip(shape, low, high, strict=True)]
    for axis, length in enumerate(shape):
        if extent[axis] < 0 < length:
            raise ValueError(f"axis {axis} has {length} cells, which is fewer than its ghosts")
    mask = _dense(layout.mask, "mask", shape, bool)
    if kept is not None:
        mask = kept if mask is None else np.asarray(mask & kept, order="C")
    return _engine.Layout(
        _per_axis(layout, "global_shape", rank),
        _per_axis(layout, "offset", rank),
        [max(length, 0) for length in extent],
        low,
        high,
        _per_axis(layout, "shared_high", rank),
        operator.index(layout.halo),
        bool(layout.halo_corners),
        _periodic_axes(layout.periodic, rank),
        bool(layout.partial),
        mask,
        _dense(layout.ids, "ids", shape[:1], np.int64),
        _dense(layout.owned, "owned", shape[:1], bool),
    )
