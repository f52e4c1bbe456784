"""Hands arrays in memory to the engine as they are, and refuses what it would have to convert."""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from assay import _engine

FLOAT8 = ("float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz")


def type_name(value: object) -> str:
    kind = type(value)
    return f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")


def library_of(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def is_instance(value: object, module: str, *classes: str) -> bool:
    """It imports nothing: without its library, no such value can exist."""
    library = sys.modules.get(module)
    return isinstance(value, tuple(getattr(library, name) for name in classes if hasattr(library, name)))


def is_float8(value: object) -> bool:
    dtype = getattr(value, "dtype", None)
    return getattr(dtype, "itemsize", 0) == 1 and str(dtype).removeprefix("torch.") in FLOAT8


def is_lazy_view(value: Any) -> bool:
    """PyTorch conjugates and negates by a flag, so the memory of such a tensor holds other values."""
    return is_instance(value, "torch", "Tensor") and (value.is_conj() or value.is_neg())


def hidden_meaning(value: object) -> TypeError:
    return TypeError(
        f"a {type_name(value)} may have a unit or a mask that Assay would miss; "
        "if only its numbers matter, pass numpy.asarray() of it"
    )


def refuse_unit(value: object) -> None:
    if hasattr(type(value), "units"):  # As Pint's quantities have.
        raise hidden_meaning(value)


def has_dlpack(value: object) -> bool:
    """A wrapper that forwards all attributes would export its contents, without what it adds to them."""
    return hasattr(type(value), "__dlpack__")


@lru_cache(maxsize=256)
def engine_type(dtype: np.dtype[Any]) -> _engine.Type:
    if dtype.hasobject:
        raise TypeError(
            f"the elements of dtype {dtype} are Python objects or point elsewhere; convert the array"
        )
    if dtype.itemsize == 0 or dtype.names == ():
        raise TypeError(f"the elements of dtype {dtype} hold nothing to compare")
    if dtype.subdtype is not None:
        return _engine.array_type(engine_type(dtype.base), dtype.shape)
    if dtype.names is not None and dtype.fields is not None:
        members = [(name, dtype.fields[name][1], engine_type(dtype[name])) for name in dtype.names]
        return _engine.struct_type(members, dtype.itemsize)
    # Other libraries' types pass for bytes, or for floats of their size, and would then be misread.
    if dtype.type.__module__ != "numpy":
        if dtype.name in ("bfloat16", *FLOAT8) and dtype.isnative:
            return _engine.simple_type(dtype.name)
        raise TypeError(f"Assay does not know the dtype {dtype}; convert the array")
    return _engine.simple_type(dtype.str)


def mask_of(array: NDArray[Any]) -> NDArray[Any]:
    """It has no axes where the array has no mask."""
    return np.asarray(array.mask if isinstance(array, np.ma.MaskedArray) else False)


def from_numpy(array: NDArray[Any]) -> _engine.Array:
    """Whatever mask it has is left out."""
    return _engine.from_buffer(array, engine_type(array.dtype))


def can_have_mask(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "iufc"


def from_masked(array: NDArray[Any]) -> _engine.Array:
    if not can_have_mask(array.dtype):
        raise TypeError(
            f"only numbers can be compared with a mask, and these are {array.dtype}; use filled()"
        )
    mask = np.broadcast_to(mask_of(array), array.shape)
    return _engine.masked(from_numpy(array), from_numpy(mask))


def hides_cells(array: NDArray[Any]) -> bool:
    if not isinstance(array, np.ma.MaskedArray):
        return False
    mask = mask_of(array)
    # A struct's mask has a flag for each member.
    return bool(mask.any()) if mask.dtype.names is None else any(mask.tobytes())


def numpy_array(value: object) -> NDArray[Any] | None:
    """A view of a NumPy array, a scalar or a buffer. None for anything else."""
    if isinstance(value, np.ndarray):
        inner = value.data if isinstance(value, np.ma.MaskedArray) else value
        for layer in (value, inner):
            if type(layer).__module__.partition(".")[0] != "numpy":
                raise hidden_meaning(layer)
        return value
    if isinstance(value, np.generic | int | float | complex):
        return np.asarray(value)
    refuse_unit(value)
    if has_dlpack(value):
        return None
    try:
        return np.asarray(memoryview(value))  # type: ignore[arg-type]
    except TypeError:
        return None


def on_own_device(value: Any) -> AbstractContextManager[object]:
    """PyTorch exports a tensor only while its GPU is the current one."""
    if is_instance(value, "torch", "Tensor") and value.is_cuda:
        return cast("AbstractContextManager[object]", sys.modules["torch"].cuda.device(value.device))
    return nullcontext()


def from_dlpack(value: Any) -> _engine.Array:
    if getattr(value, "requires_grad", False):
        value = value.detach()
    if is_lazy_view(value):
        value = value.resolve_conj().resolve_neg()
    meaning = None
    if is_float8(value):  # Only the latest DLPack has these types.
        meaning = _engine.simple_type(str(value.dtype).removeprefix("torch."))
        value = value.view(sys.modules["torch"].uint8 if is_instance(value, "torch", "Tensor") else np.uint8)
    with on_own_device(value):
        try:
            capsule = value.__dlpack__(max_version=(1, 0), copy=False)
        except TypeError:  # Before DLPack 1.0, which never copied.
            capsule = value.__dlpack__()
    return _engine.from_dlpack(capsule, meaning)
