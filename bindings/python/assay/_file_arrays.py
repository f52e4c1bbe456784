"""Where h5py's and netCDF4's slices would hide a difference that their files have."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _is_netcdf(source: Any) -> bool:
    return hasattr(type(source), "ncattrs")


def _netcdf_attributes(source: Any) -> set[str]:
    return set(source.ncattrs()) if _is_netcdf(source) else set()


def refuse_packing(source: Any) -> None:
    if _netcdf_attributes(source) & {"scale_factor", "add_offset"} and source.scale:
        raise TypeError(f"the netCDF variable {source.name} is packed; assay.diff unpacks and compares it")


def masks_a_range(source: Any) -> bool:
    """netCDF4 masks what lies outside a valid range, which is just where a run that blows up goes."""
    return bool(_netcdf_attributes(source) & {"valid_min", "valid_max", "valid_range"} and source.mask)


def with_only_fill_masked(variable: Any, key: tuple[slice, ...]) -> NDArray[Any]:
    variable.set_auto_mask(False)
    try:
        values = np.asarray(variable[key])
    finally:
        variable.set_auto_mask(True)
    mask = np.zeros(values.shape, bool)
    for name in _netcdf_attributes(variable) & {"_FillValue", "missing_value"}:
        for fill in np.ravel(variable.getncattr(name)):
            mask |= (values == fill) if fill == fill else (values != values)
    return np.ma.MaskedArray(values, mask)


def _enums_in(dtype: np.dtype[Any], path: tuple[str, ...]) -> dict[tuple[str, ...], Mapping[str, int]]:
    metadata: Mapping[str, Any] = dtype.base.metadata or {}
    found = {path: metadata["enum"]} if "enum" in metadata else {}
    for name in dtype.base.names or ():
        found |= _enums_in(dtype.base[name], (*path, name))
    return found


def _enums_of(source: Any) -> dict[tuple[str, ...], Mapping[str, int]]:
    if _is_netcdf(source) and hasattr(source.datatype, "enum_dict"):
        return {(): source.datatype.enum_dict}
    dtype = getattr(source, "dtype", None)
    is_plain = not isinstance(dtype, np.dtype) or (dtype.metadata is None and dtype.kind != "V")
    return {} if is_plain else _enums_in(source.dtype, ())


def refuse_unlike_enums(reference: object, candidate: object) -> None:
    first, second = _enums_of(reference), _enums_of(candidate)
    for path in first.keys() & second.keys():
        if first[path] != second[path]:
            raise TypeError(
                f"the enums {first[path]} and {second[path]} number their names differently; "
                "assay.diff compares them by name"
            )
