"""Small meshes of hexahedra, and writers of VTK files that follow the format's specification."""

import base64
import itertools
import lzma
import struct
import zlib
from dataclasses import dataclass, replace

import numpy as np

CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]
HEXAHEDRON = 12


@dataclass(frozen=True)
class Mesh:
    points: np.ndarray
    cells: np.ndarray
    point_data: dict
    cell_data: dict

    @property
    def centres(self):
        return self.points[self.cells].mean(axis=1)

    def part(self, cells, points=None):
        """These cells in this order, with the points that they use."""
        cells = np.arange(len(self.cells))[cells]
        points = np.unique(self.cells[cells]) if points is None else points
        numbers = np.zeros(len(self.points), int)
        numbers[points] = np.arange(len(points))
        return Mesh(
            self.points[points],
            numbers[self.cells[cells]],
            {name: values[points] for name, values in self.point_data.items()},
            {name: values[cells] for name, values in self.cell_data.items()},
        )

    def shuffled(self, seed=0):
        random = np.random.default_rng(seed)
        return self.part(random.permutation(len(self.cells)), random.permutation(len(self.points)))

    def split(self, count):
        return [self.part(cells) for cells in np.array_split(np.arange(len(self.cells)), count)]

    def with_pressure_raised(self, where):
        """`where` takes x, y and z."""
        pressure = self.point_data["pressure"] + where(*self.points.T)
        return replace(self, point_data=self.point_data | {"pressure": pressure})


def block(side=4):
    """A cube of so many cells along each edge, each of length 1."""
    points = np.indices((side + 1,) * 3).reshape(3, -1).T.astype(float)
    ids = np.arange(len(points)).reshape((side + 1,) * 3)
    cells = np.stack([ids[i : side + i, j : side + j, k : side + k].ravel() for i, j, k in CORNERS], axis=1)
    density = 1 + np.random.default_rng(1).random(len(cells))
    return Mesh(points, cells, {"pressure": 2 + np.sin(points @ [1, 2, 3])}, {"density": density})


def joined(first, second):
    """One mesh in which the two share no point."""
    return Mesh(
        np.concatenate([first.points, second.points]),
        np.concatenate([first.cells, second.cells + len(first.points)]),
        *(
            {name: np.concatenate([a[name], b[name]]) for name in a}
            for a, b in ((first.point_data, second.point_data), (first.cell_data, second.cell_data))
        ),
    )


def lz4_literals(data):
    """A valid LZ4 block that compresses nothing."""
    if len(data) < 15:
        return bytes([len(data) << 4]) + data
    whole, rest = divmod(len(data) - 15, 255)
    return b"\xf0" + b"\xff" * whole + bytes([rest]) + data


COMPRESSORS = {"ZLib": zlib.compress, "LZMA": lzma.compress, "LZ4": lz4_literals}


class XmlWriter:
    """`form` is ascii, binary, or raw or base64 for appended data."""

    def __init__(self, form="binary", compressor=None, header="UInt32", order="<"):
        self.form, self.compressor, self.header, self.order = form, compressor, header, order
        self.appended = b""

    def sizes(self, *numbers):
        return struct.pack(self.order + {"UInt32": "I", "UInt64": "Q"}[self.header] * len(numbers), *numbers)

    def encoded(self, data):
        parts = [self.sizes(len(data)) + data]
        if self.compressor:
            blocks = [COMPRESSORS[self.compressor](data[i : i + 320]) for i in range(0, len(data), 320)]
            parts = [self.sizes(len(blocks), 320, len(data) % 320, *map(len, blocks)), b"".join(blocks)]
        return b"".join(parts if self.form == "raw" else map(base64.b64encode, parts))

    def array(self, name, values):
        kind = {"f": "Float", "i": "Int", "u": "UInt"}[values.dtype.kind] + str(8 * values.itemsize)
        components = np.prod(values.shape[1:], dtype=int)
        start = f'<DataArray type="{kind}" Name="{name}" NumberOfComponents="{components}"'
        if self.form == "ascii":
            return f'{start} format="ascii">{" ".join(map(str, values.ravel()))}</DataArray>'
        data = self.encoded(values.astype(values.dtype.newbyteorder(self.order)).tobytes())
        if self.form == "binary":
            return f'{start} format="binary">\n{data.decode()}\n</DataArray>'
        self.appended += data
        return f'{start} format="appended" offset="{len(self.appended) - len(data)}"/>'

    def sections(self, **sections):
        return "\n".join(
            f"<{tag}>{''.join(itertools.starmap(self.array, arrays.items()))}</{tag}>"
            for tag, arrays in sections.items()
        )

    def write(self, path, kind, attributes, body):
        order = "LittleEndian" if self.order == "<" else "BigEndian"
        compressor = f' compressor="vtk{self.compressor}DataCompressor"' if self.compressor else ""
        text = (
            f'<VTKFile type="{kind}" version="1.0" byte_order="{order}" '
            f'header_type="{self.header}"{compressor}>\n'
            f"<{kind} {attributes}>\n{body}\n</{kind}>\n"
        ).encode()
        if self.appended:
            text += (
                f'<AppendedData encoding="{self.form}">\n_'.encode() + self.appended + b"\n</AppendedData>\n"
            )
        path.write_bytes(text + b"</VTKFile>\n")
        return path


def vtu(path, *pieces, **options):
    writer, body = XmlWriter(**options), ""
    for mesh in pieces:
        count = len(mesh.cells)
        cells = {
            "connectivity": mesh.cells.ravel(),
            "offsets": np.arange(1, count + 1) * 8,
            "types": np.full(count, HEXAHEDRON, "u1"),
        }
        sections = writer.sections(
            PointData=mesh.point_data, CellData=mesh.cell_data, Points={"Points": mesh.points}, Cells=cells
        )
        body += f'<Piece NumberOfPoints="{len(mesh.points)}" NumberOfCells="{count}">\n{sections}\n</Piece>'
    return writer.write(path, "UnstructuredGrid", "", body)


def vti(path, pressure, origin="0 0 0"):
    """The axes of `pressure` are z, y and x."""
    writer = XmlWriter()
    extent = " ".join(f"0 {length - 1}" for length in pressure.shape[::-1])
    body = f'<Piece Extent="{extent}">{writer.sections(PointData={"pressure": pressure.ravel()})}</Piece>'
    return writer.write(path, "ImageData", f'WholeExtent="{extent}" Origin="{origin}" Spacing="1 1 1"', body)


def pvtu(path, pieces):
    names = [vtu(path.with_name(f"{path.stem}_{i}.vtu"), mesh).name for i, mesh in enumerate(pieces)]
    return XmlWriter().write(
        path, "PUnstructuredGrid", "", "".join(f'<Piece Source="{name}"/>' for name in names)
    )


def pvd(path, steps):
    """`steps` gives the mesh for each time."""
    names = {time: vtu(path.with_name(f"{path.stem}_{time}.vtu"), mesh).name for time, mesh in steps.items()}
    body = "".join(f'<DataSet timestep="{time}" file="{name}"/>' for time, name in names.items())
    return XmlWriter().write(path, "Collection", "", body)


def legacy(path, mesh, version="4.2", binary=False):
    def numbers(values, dtype):
        if binary:
            return np.asarray(values, dtype).tobytes() + b"\n"
        return " ".join(map(str, np.ravel(values))).encode() + b"\n"

    count = len(mesh.cells)
    parts = [
        f"# vtk DataFile Version {version}\ntitle\n{'BINARY' if binary else 'ASCII'}\n",
        "DATASET UNSTRUCTURED_GRID\n",
        f"POINTS {len(mesh.points)} double\n",
        numbers(mesh.points, ">f8"),
    ]
    if version == "4.2":
        parts += [f"CELLS {count} {9 * count}\n", numbers(np.insert(mesh.cells, 0, 8, axis=1), ">i4")]
    else:
        parts += [
            f"CELLS {count + 1} {8 * count}\nOFFSETS vtktypeint64\n",
            numbers(np.arange(count + 1) * 8, ">i8"),
            "CONNECTIVITY vtktypeint64\n",
            numbers(mesh.cells, ">i8"),
        ]
    parts += [
        f"CELL_TYPES {count}\n",
        numbers([HEXAHEDRON] * count, ">i4"),
        f"POINT_DATA {len(mesh.points)}\n",
    ]
    for name, values in mesh.point_data.items():
        parts += [f"SCALARS {name} double\nLOOKUP_TABLE default\n", numbers(values, ">f8")]
    parts += [f"CELL_DATA {count}\nFIELD data {len(mesh.cell_data)}\n"]
    for name, values in mesh.cell_data.items():
        parts += [f"{name} 1 {count} double\n", numbers(values, ">f8"), "METADATA\nINFORMATION 0\n\n"]
    path.write_bytes(b"".join(part.encode() if isinstance(part, str) else part for part in parts))
    return path
