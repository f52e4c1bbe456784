"""The calls of probe.cpp, from Python."""

import sys

import numpy as np
from numpy.typing import NDArray

import assay
from assay import Layout

RIGHT = np.array([10.0 * (cell // 5) + (cell % 5 + 2) % 3 + 1 for cell in range(20)])


class Cells:
    def __init__(self, error: float, only: int | slice) -> None:
        self.error = error
        self.wrong = RIGHT.copy()
        self.wrong[only] += error
        self.values = self.wrong.copy()

    def print(self, form: str) -> None:
        marks = np.select([self.values == RIGHT, self.values == RIGHT + self.error], ["#", "."], "?")
        print(form, "".join(marks))
        self.values[:] = self.wrong


def forms(cells: Cells) -> None:
    m = cells.values
    grid = m.reshape(4, 5)
    with assay.scope("forms"):
        m[0] = assay.input("scalar", m[0])
        cells.print("scalar")
        assay.input("whole", m[:6].reshape(2, 3))
        cells.print("whole")
        assay.output("loose", m[:2], atol=1)
        cells.print("loose")
        assay.check("checked", m[:2])
        cells.print("checked")
        assay.output("ghosts", grid, layout=Layout(ghosts=1))
        cells.print("ghosts")
        for form, layout in {
            "halo": Layout(ghosts=1, halo=1),
            "corners": Layout(ghosts=1, halo=1, halo_corners=True),
            "periodic": Layout(ghosts=1, halo=1, periodic=[1]),
            "wrapped": Layout(ghosts=1, halo=1, halo_corners=True, periodic=[False, True]),
        }.items():
            assay.input(form, grid, layout=layout)
            cells.print(form)
        assay.input("deep", m[:4], layout=Layout(ghosts_low=[2], halo=1))
        cells.print("deep")
        assay.output("masked", m[:4], layout=Layout(mask=[1, 0, 1, 1]))
        cells.print("masked")
        assay.output("ids", m[:4], layout=Layout(global_shape=[3], ids=[2, 0, 1, 2], owned=[1, 1, 1, 0]))
        cells.print("ids")
        assay.output("nodes", m[2:4], layout=Layout(global_shape=[3], shared_high=[1]))
        assay.output("nodes", m[:2], layout=Layout(global_shape=[3], offset=[1], shared_high=[1]))
        cells.print("nodes")
        assay.output("strided", grid[::2, ::-2], layout=Layout())
        cells.print("strided")
        with assay.scope("inner"):
            assay.output("member", m[:4].view([("position", "f8"), ("mass", "f8")])["mass"], layout=Layout())
            cells.print("member")


def own_forms(cells: Cells) -> None:
    m = cells.values
    with assay.scope("own"):
        assay.input("numpy_mask", np.ma.masked_array(m[:4], [0, 1, 0, 0]))
        cells.print("numpy_mask")
        assay.input("both_masks", np.ma.masked_array(m[:4], [0, 1, 0, 0]), layout=Layout(mask=[1, 1, 0, 1]))
        cells.print("both_masks")
        assay.input("buffer", m[:3].data)
        cells.print("buffer")
        assay.input("column_major", m.reshape(4, 5).T, layout=Layout(ghosts=1))
        cells.print("column_major")


def scale(x: NDArray[np.float32], factor: np.int32, error: float) -> None:
    with assay.scope("scale"):
        assay.input("x", x)
        x *= np.float32(assay.input("factor", factor))
        x[-1, -1] += error
        assay.output("x", x)


def solver() -> None:
    x = np.arange(1, 7, dtype=np.float32).reshape(2, 3)
    for step in (1, 2):
        assay.step(step)
        for factor in (2, 3):
            scale(x, np.int32(factor), 0)


def driver(error: float, path: str = "scale/inputs/x") -> None:
    x = np.zeros(assay.recorded_shape(path), assay.recorded_type(path))
    print(f"{x.shape[0]} rows of {x.shape[1]}, {'f32' if x.dtype == np.float32 else x.dtype}")
    while assay.replay_next("scale"):
        scale(x, np.int32(0), error)
        print("last", int(x[-1, -1]))


match sys.argv[1:]:
    case ["forms", error, *only]:
        forms(Cells(float(error), int(only[0]) if only else slice(None)))
    case ["own", error]:
        own_forms(Cells(float(error), slice(None)))
    case ["solver"]:
        solver()
    case ["driver", error, *path]:
        driver(float(error), *path)
