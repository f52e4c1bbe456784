"""The solver's `fluxes` kernel in NumPy, tested alone on every recorded call:

    assay replay hydro.h5 --scaled 1e-12 -- python replay_fluxes.py

There is no solver here, and no walls: Assay loads the inputs and their ghosts from the golden.
With the argument --bug, the slopes are not limited.
"""

import sys

import numpy as np
from numpy.typing import NDArray

import assay

Array = NDArray[np.float64]


def slopes(rows: Array) -> Array:
    """Van Leer's slope along each row, for all cells but the first and the last."""
    differences = np.diff(rows)
    below, above = differences[:, :-1], differences[:, 1:]
    if "--bug" in sys.argv:
        return np.asarray((below + above) / 2)
    limited = np.zeros_like(below)
    np.divide(2 * below * above, below + above, out=limited, where=below * above > 0)
    return limited


def flux(field: Array, courant: Array) -> Array:
    """What crosses the faces along each row. The field has two layers of ghosts."""
    rows = field[2:-2]
    cells, slope = rows[:, 1:-1], slopes(rows)
    from_below = cells[:, :-1] + (1 - courant) / 2 * slope[:, :-1]
    from_above = cells[:, 1:] - (1 + courant) / 2 * slope[:, 1:]
    return np.asarray(courant * np.where(courant > 0, from_below, from_above))


ny, nx = assay.recorded_shape("fluxes/inputs/density")
stencil = assay.Layout(ghosts=2, halo=2)

while assay.replay_next("fluxes"):
    with assay.scope("fluxes"):
        dt = assay.input("dt", 0.0)
        density = assay.input("density", np.zeros((ny + 4, nx + 4)), layout=stencil)
        energy = assay.input("energy", np.zeros((ny + 4, nx + 4)), layout=stencil)
        courant_x = assay.input("velocity_x", np.zeros((ny, nx + 1))) * dt * nx
        courant_y = assay.input("velocity_y", np.zeros((ny + 1, nx))) * dt * ny
        assay.output("mass_flux_x", flux(density, courant_x))
        assay.output("mass_flux_y", flux(density.T, courant_y.T).T)
        assay.output("energy_flux_x", flux(energy, courant_x))
        assay.output("energy_flux_y", flux(energy.T, courant_y.T).T)
