"""SciPy's and PyTorch's sparse matrices, whose stored pattern is no part of their value."""

from __future__ import annotations

import math
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay import _arrays

# A matrix of up to so many cells is made dense, which gives it findings and pictures.
DENSE_CELLS = 1 << 24


class Entries(NamedTuple):
    """Cells of a matrix. The values of a PyTorch tensor may have dense axes after those of `shape`."""

    shape: tuple[int, ...]
    positions: NDArray[np.int64]
    """Flat indices, in rising order."""
    values: Any


def _is_tensor(value: object) -> bool:
    return _arrays.is_instance(value, "torch", "Tensor")


def is_sparse(value: Any) -> bool:
    if _is_tensor(value):
        return str(value.layout).startswith("torch.sparse")
    return _arrays.is_instance(value, "scipy.sparse", "sparray", "spmatrix")


def is_large(value: Any) -> bool:
    return is_sparse(value) and math.prod(value.shape) > DENSE_CELLS


def dense(value: Any) -> Any:
    return value.detach().to_dense() if _is_tensor(value) else value.toarray()


def zeros_like(value: Any) -> Any:
    """It takes no memory."""
    if _is_tensor(value):
        return sys.modules["torch"].zeros((), dtype=value.dtype).expand(value.shape)
    return np.broadcast_to(np.zeros((), value.dtype), value.shape)


def entries_of(value: Any) -> Entries:
    """Repeated entries are added up, and zeros are left out."""
    if _is_tensor(value):
        matrix = value.detach().cpu().to_sparse_coo().coalesce()
        shape, indices, values = (
            matrix.shape[: matrix.sparse_dim()],
            matrix.indices().numpy(),
            matrix.values(),
        )
        is_kept = (values != 0).reshape(len(values), math.prod(values.shape[1:])).any(1).numpy()
    else:
        matrix = value.tocoo(copy=True)
        matrix.sum_duplicates()
        shape, indices, values = (
            matrix.shape,
            getattr(matrix, "coords", None) or (matrix.row, matrix.col),
            matrix.data,
        )
        is_kept = values != 0
    positions = np.asarray(np.ravel_multi_index(tuple(indices), shape), np.int64)
    order = np.flatnonzero(is_kept)[np.argsort(positions[is_kept])]
    return Entries(tuple(shape), positions[order], values[order])


def spread_over(entries: Entries, positions: NDArray[np.int64]) -> Any:
    """The values at these positions, which include its own."""
    values = entries.values
    shape = (len(positions), *values.shape[1:])
    spread = values.new_zeros(shape) if _is_tensor(values) else np.zeros(shape, values.dtype)
    spread[np.searchsorted(positions, entries.positions)] = values
    return spread
