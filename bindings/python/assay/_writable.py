"""Finds memory in which the engine may overwrite an input or an output, whatever kind of array it is."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay import _arrays, _sparse
from assay._streams import Stream


class Target(NamedTuple):
    memory: object
    """The program's own array if that can be written, and else a copy."""
    result: Callable[[], Any]
    """Once `memory` has been overwritten, this gives what the program goes on with."""


def _native_copy(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(array.dtype if array.dtype.isnative else array.dtype.newbyteorder(), order="C")


def _numpy_target(value: Any, array: NDArray[Any]) -> Target:
    if isinstance(value, np.generic):
        copy = array.copy()
        return Target(copy, lambda: copy[()])
    if isinstance(value, int | float | complex):
        return Target(array, array.item)
    repeats_cells = any(step == 0 and n > 1 for step, n in zip(array.strides, array.shape, strict=True))
    is_writable = array.size == 0 or (not repeats_cells and array.flags.writeable)
    if is_writable and array.dtype.isnative:
        return Target(array, lambda: value)
    copy = _native_copy(array)

    def result() -> Any:
        if is_writable:
            np.copyto(np.asarray(array), np.asarray(copy))
            return value
        new = copy.astype(array.dtype, copy=False)
        if isinstance(value, np.ndarray):
            return new
        return bytes(new.data) if isinstance(value, bytes) else new.data

    return Target(copy, result)


def _dlpack_target(value: Any) -> Target:
    # JAX's arrays are immutable and may share their memory, but its exports need not say so.
    if _arrays.library_of(value) in ("jax", "jaxlib"):
        copy = np.array(value)
        return Target(copy, lambda: sys.modules["jax"].device_put(copy, value.sharding))
    if _arrays.is_lazy_view(value):
        resolved = value.resolve_conj().resolve_neg()
        return Target(resolved, lambda: resolved)
    if hasattr(type(value), "__setitem__") and _arrays.from_dlpack(value).is_writable:
        return Target(value, lambda: value)
    if _arrays.library_of(value) in ("torch", "cupy"):
        new = value.clone() if _arrays.library_of(value) == "torch" else value.copy()
        return Target(new, lambda: new)
    if not hasattr(value, "__array_namespace__"):
        raise TypeError(
            f"Assay can neither overwrite this {_arrays.type_name(value)} nor make a new one; "
            "pass a NumPy array, or use check()"
        )
    copy = np.from_dlpack(value).copy()
    return Target(copy, lambda: value.__array_namespace__().asarray(copy))


def _widened_target(value: Any, overwrites: bool) -> Target:
    """HDF5 cannot describe most kinds of float8, so a golden holds their values as f32."""
    is_tensor = _arrays.is_instance(value, "torch", "Tensor")
    wide = target_for(value.float() if is_tensor else value.astype(np.float32), overwrites)
    if not overwrites:
        return Target(wide.memory, lambda: value)
    return Target(
        wide.memory, lambda: wide.result().to(value.dtype) if is_tensor else wide.result().astype(value.dtype)
    )


def target_for(value: Any, overwrites: bool = True) -> Target:
    """Unless the run overwrites, nothing is copied and the result is `value` itself."""
    if _arrays.is_float8(value) and not _sparse.is_sparse(value):
        return _widened_target(value, overwrites)
    if not overwrites:
        return Target(value, lambda: value)
    array = _arrays.numpy_array(value)
    if array is not None:
        return _numpy_target(value, array)
    if _arrays.has_dlpack(value):
        return _dlpack_target(value)
    library = _arrays.library_of(value)
    if library == "xarray" and hasattr(value, "data"):
        data = value.data
        inner = target_for(data)
        return Target(
            inner.memory, lambda: value if (new := inner.result()) is data else value.copy(data=new)
        )
    # A dataset in a file is never written: that file may be the program's only copy of its input.
    copy = _native_copy(Stream(value).spooled())
    if library == "dask":
        return Target(copy, lambda: sys.modules["dask.array"].from_array(copy, chunks=value.chunks))
    if library == "zarr":
        return Target(copy, lambda: sys.modules["zarr"].array(copy, chunks=value.chunks))
    return Target(copy, lambda: copy)
