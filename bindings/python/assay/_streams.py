"""Reads anything that has a shape, a dtype and slicing, a block at a time."""

import errno
import itertools
import math
import os
import tempfile
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assay import _arrays, _engine, _file_arrays

# Small beside a dataset that needs streaming, and large beside the cost of a call to Dask.
BLOCK_BYTES = 4 << 20


def _chunk_of(source: Any, shape: tuple[int, ...]) -> list[int]:
    """h5py and Zarr give a length for each axis, and Dask and xarray each chunk's."""
    chunks = getattr(source, "chunks", None)
    if not isinstance(chunks, tuple) or len(chunks) != len(shape):
        return [1] * len(shape)
    lengths = (max(chunk, default=1) if isinstance(chunk, tuple) else chunk for chunk in chunks)
    return [max(1, min(int(chunk), length)) for chunk, length in zip(lengths, shape, strict=True)]


class Stream:
    """No block is trusted to be what the source declares."""

    def __init__(self, source: Any) -> None:
        self._source = source
        self._name = _arrays.type_name(source)
        if not all(hasattr(source, name) for name in ("shape", "dtype", "__getitem__")):
            raise TypeError(
                f"a {self._name} is not an array or a number; make one with numpy.array(values, dtype)"
            )
        shape = source.shape
        if not isinstance(shape, Sequence) or not all(isinstance(n, Integral) and int(n) >= 0 for n in shape):
            raise TypeError(f"the shape of this {self._name} is not known: {shape}")
        if source.dtype is None:  # NumPy would take it for float64.
            raise TypeError(f"the dtype of this {self._name} is not known")
        _file_arrays.refuse_packing(source)
        self._masks_a_range = _file_arrays.masks_a_range(source)
        self._sliced_axes = len(shape)
        # As in NumPy, the axes of an element that is an array come last.
        declared = np.dtype(source.dtype)
        self.shape = (*map(int, shape), *declared.shape)
        self.dtype = declared.base
        self._type = _arrays.engine_type(self.dtype)
        self.block = [*_chunk_of(source, self.shape[: len(shape)]), *(max(n, 1) for n in declared.shape)]
        for axis in reversed(range(len(self.shape))):
            room = BLOCK_BYTES // (math.prod(self.block) * self.dtype.itemsize)
            self.block[axis] = max(1, min(self.block[axis] * max(room, 1), self.shape[axis]))
        self.failure: BaseException | None = None

    def read(self, start: Sequence[int], extent: Sequence[int]) -> NDArray[Any]:
        key = tuple(slice(first, first + length) for first, length in zip(start, extent, strict=True))
        key, within_element = key[: self._sliced_axes], key[self._sliced_axes :]
        if self._masks_a_range:
            block: Any = _file_arrays.with_only_fill_masked(self._source, key)
        else:
            block = self._source[key]
        # These two scalars do not keep their array's dtype.
        if block is np.ma.masked:
            block = np.ma.masked_all((), self.dtype)
        elif isinstance(block, bytes) and self.dtype.kind == "S" and len(block) <= self.dtype.itemsize:
            block = np.array(block, self.dtype)
        # Converting a Dask array would drop its mask.
        if hasattr(block, "compute"):
            block = block.compute()
        array = _arrays.numpy_array(block)
        if array is None:
            _arrays.refuse_unit(getattr(block, "data", None))  # Where xarray keeps its values.
            array = np.asarray(block)
        if within_element:
            array = array[(slice(None),) * len(key) + within_element]
        if array.shape != tuple(extent) or not np.can_cast(array.dtype, self.dtype, "equiv"):
            raise _engine.Error(
                f"this {self._name} is declared as {self.dtype} {self.shape}, "
                f"but its block of shape {tuple(extent)} at {tuple(start)} is {array.dtype} {array.shape}"
            )
        return array.astype(self.dtype, copy=False)  # Only the byte order can change.

    def engine_array(self) -> _engine.Array:
        """What reading it raises is kept in `failure`, since it cannot pass through the engine."""
        # Any block may turn out to have a mask.
        has_mask = _arrays.can_have_mask(self.dtype)

        def fetch(start: list[int], extent: list[int]) -> _engine.Array | None:
            if self.failure is not None:
                return None
            try:
                block = self.read(start, extent)
                if has_mask or _arrays.hides_cells(block):
                    return _arrays.from_masked(block)
                return _arrays.from_numpy(block)
            except BaseException as error:
                self.failure = error
                return None

        return _engine.streamed(fetch, self._type, has_mask, self.shape, self.block)

    def spooled(self) -> NDArray[Any]:
        """All of it, in a temporary file unless it is one block. A check reads in its golden's order."""
        if 0 in self.shape:
            return np.empty(self.shape, self.dtype)
        if tuple(self.block) == self.shape:
            return self.read([0] * len(self.shape), self.shape)
        values = _in_temporary_file(self.shape, self.dtype)
        mask = None
        starts = (range(0, length, step) for length, step in zip(self.shape, self.block, strict=True))
        for start in itertools.product(*starts):
            key = tuple(slice(first, first + step) for first, step in zip(start, self.block, strict=True))
            block = self.read(start, values[key].shape)
            values[key] = np.asarray(block)
            if _arrays.hides_cells(block):
                mask = _in_temporary_file(self.shape, np.dtype(bool)) if mask is None else mask
                mask[key] = _arrays.mask_of(block)
        return values if mask is None else np.ma.MaskedArray(values, mask)


def _in_temporary_file(shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    with tempfile.TemporaryFile() as file:
        try:  # Otherwise a full disk would be a bus error.
            os.posix_fallocate(file.fileno(), 0, math.prod(shape) * dtype.itemsize)
        except OSError as error:
            # File systems that cannot set space aside say so with many different errors.
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
                raise
            file.truncate(math.prod(shape) * dtype.itemsize)
        return np.memmap(file, dtype, "r+", shape=shape)
