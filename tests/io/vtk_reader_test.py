"""Opens Weft's files with VTK's own readers. Usage: vtk_reader_test.py WRITE_VTK_SAMPLES MPIEXEC NUMPROC_FLAG

With WEFT_ALL_VTK_CELLS set, it also tries every cell type at degrees 1 to 5, which takes minutes.
"""

import json
import math
import os
import pathlib
import random
import subprocess
import sys
import tempfile
import time
import unittest
from xml.etree import ElementTree

try:
    from vtkmodules.vtkCommonCore import reference
    from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
    from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader, vtkXMLUnstructuredGridReader
except ImportError:
    print("VTK's Python modules are not installed")
    sys.exit(77)

program, *mpiexec = sys.argv[1:]
public_meshes = pathlib.Path(__file__).resolve().parents[3] / "shared" / "reference" / "public_meshes"


def tuples(array):
    return [array.GetTuple(i) for i in range(array.GetNumberOfTuples())]


def signed_measure(corners):
    dim = len(corners) - 1
    edges = [[p[i] - corners[0][i] for i in range(3)] for p in corners[1:]]
    a, b, c = edges + [[0, 1, 0], [0, 0, 1]][dim - 1 :]
    return sum(a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) for i in range(3)) / math.factorial(dim)


def corner_weights(cell, r, s, t):
    """Those of the straight cell with the same corners."""
    triangle, square = [1 - r - s, r, s], [(1 - r) * (1 - s), r * (1 - s), r * s, (1 - r) * s]
    if cell.GetCellDimension() == 2:
        return {3: triangle, 4: square}[cell.GetNumberOfEdges()]
    if cell.GetNumberOfFaces() == 4:
        return [1 - r - s - t, r, s, t]
    base = {5: triangle, 6: square}[cell.GetNumberOfFaces()]
    return [w * height for height in (1 - t, t) for w in base]


def cell_sizes(grid, dim):
    sizes = vtkCellSizeFilter()
    sizes.SetInputData(grid)
    sizes.Update()
    return [size for size, in tuples(sizes.GetOutput().GetCellData().GetArray(["Length", "Area", "Volume"][dim - 1]))]


class VtkReader(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = random.Random(1)

    def write(self, ranks, *arguments):
        subprocess.run([*mpiexec, str(ranks), program, *map(str, arguments)], cwd=self.folder, check=True)

    def read(self, name):
        reader = vtkXMLPUnstructuredGridReader() if name.endswith(".pvtu") else vtkXMLUnstructuredGridReader()
        complaints = []
        for event in "ErrorEvent", "WarningEvent":
            reader.AddObserver(event, lambda *_: complaints.append(name))
        reader.SetFileName(str(self.folder / name))
        reader.Update()
        self.assertEqual(complaints, [])
        return reader.GetOutput()

    def probe(self, grid, cell):
        """A random reference point of a cell, and the position and the value of f there."""
        dim = cell.GetCellDimension()
        inside = [self.random.random() / dim if axis < dim else 0 for axis in range(3)]
        x, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
        cell.EvaluateLocation(reference(0), inside, x, weights)
        values = grid.GetPointData().GetArray("f")
        return inside, x, sum(w * values.GetValue(cell.GetPointId(i)) for i, w in enumerate(weights))

    def check_polynomial(self, grid, dim, degree):
        for index in range(grid.GetNumberOfCells()):
            cell = grid.GetCell(index)
            corners = [cell.GetPoints().GetPoint(i) for i in range(dim + 1)]
            self.assertGreater(signed_measure(corners), 0)
            for _ in range(5):
                inside, x, value = self.probe(grid, cell)
                # A misplaced node carries its own position along, and so shows only as a bent cell.
                for i in range(3):
                    straight = corners[0][i] + sum(s * (p[i] - corners[0][i]) for s, p in zip(inside, corners[1:]))
                    self.assertAlmostEqual(x[i], straight, delta=1e-11)
                self.assertAlmostEqual(value, (0.3 * x[0] - 0.5 * x[1] + 0.7 * x[2] + 0.2) ** degree, delta=1e-11)
        self.assertAlmostEqual(sum(cell_sizes(grid, dim)), 2, delta=1e-6)

    def check_bent(self, grid, dim, space, bend, degree):
        def straightened(p):
            return p[0] - (p[1] ** bend / 5 if bend > 1 else 0), p[1], p[2] if dim == 3 else 0

        for index in range(grid.GetNumberOfCells()):
            cell = grid.GetCell(index)
            nodes = [straightened(cell.GetPoints().GetPoint(i)) for i in range(cell.GetNumberOfPoints())]
            if space == 2:
                self.assertGreater(signed_measure(nodes[:3]), 0)
            for _ in range(5):
                inside, position, value = self.probe(grid, cell)
                x, y, z = straightened(position)
                expected = [sum(w * p[i] for w, p in zip(corner_weights(cell, *inside), nodes)) for i in range(3)]
                self.assertLess(math.dist((x, y, z), expected), 1e-11)
                self.assertAlmostEqual(value, (0.3 * x - 0.5 * y + 0.7 * z + 0.2) ** degree, delta=1e-11)
        # VTK measures straight pieces of the cells, whose sizes a shear along x does not change.
        sizes = cell_sizes(grid, dim)
        self.assertGreater(min(sizes), 0)
        self.assertAlmostEqual(sum(sizes), 1.25 if space > dim else 1, delta=1e-6)

    def check_bent_files(self, count):
        files = sorted(file for file in self.folder.glob("bent_*") if "piece" not in file.name)
        self.assertEqual(len(files), 2 * count)
        for file in files:
            with self.subTest(file=file.name):
                self.check_bent(self.read(file.name), *map(int, file.stem.split("_")[2:]))

    def check_shapes(self, grid):
        data = grid.GetPointData()
        self.assertEqual(grid.GetNumberOfCells(), 32)
        self.assertEqual(grid.GetFieldData().GetArray("TimeValue").GetValue(0), 0.25)
        self.assertEqual([data.GetArrayName(i) for i in range(3)], ['<μ> & "v"', "T", "T (2)"])
        for i, (x, y, _) in enumerate(tuples(grid.GetPoints().GetData())):
            self.assertLess(math.dist(data.GetVectors().GetTuple(i), (x, y, 0)), 1e-14)
            self.assertLess(math.dist(data.GetTensors().GetTuple(i), (x, 2 * x, 0, y, 2 * y, 0, 0, 0, 0)), 1e-14)

    def check_jumps(self):
        grid = self.read("jumps.vtu")
        points, data = tuples(grid.GetPoints().GetData()), grid.GetPointData()
        self.assertEqual(len(points), 3 * 18)
        for index in range(18):
            nodes = [grid.GetCell(index).GetPointId(i) for i in range(3)]
            self.assertGreater(signed_measure([points[node] for node in nodes]), 0)
            for node in nodes:
                self.assertAlmostEqual(data.GetArray("centre").GetValue(node), sum(points[k][0] for k in nodes) / 3)
                self.assertLess(math.dist(data.GetArray("x").GetTuple(node), points[node]), 1e-13)

    def check_raw_sets(self):
        grid = self.read("raw.vtu")
        self.assertEqual(grid.GetNumberOfCells(), 288)
        self.assertEqual(grid.GetPointData().GetArray("uses (2)").GetRange(), (1, 1))
        for index, centre in enumerate(tuples(grid.GetCellData().GetArray("centre"))):
            corners = [grid.GetCell(index).GetPoints().GetPoint(i)[:2] for i in range(3)]
            self.assertLess(math.dist(centre, [sum(axis) / 3 for axis in zip(*corners)]), 1e-14)
        tiles = self.read("tiles.vtu")
        self.assertGreater(tiles.GetCellData().GetArray("tile 0 average").GetRange()[1], 2)
        self.assertGreater(tiles.GetPointData().GetArray("colour 1 count").GetRange()[1], 1)

    def check_raw_cells(self):
        for shape, dim, size in ("hexahedron", 3, 2), ("prism", 3, 1), ("tetrahedron", 3, 1 / 3), ("quadrilateral", 2, 2):
            self.assertAlmostEqual(sum(cell_sizes(self.read(f"raw_{shape}.vtu"), dim)), size)

    def listed_steps(self):
        index = self.folder / "u.pvd"
        return list(ElementTree.parse(index).iter("DataSet")) if index.exists() else []

    def check_series(self):
        """Returns the number of steps."""
        steps = self.listed_steps()
        for number, step in enumerate(steps):
            grid = self.read(step.get("file"))
            self.assertEqual(float(step.get("timestep")), number)
            self.assertEqual(grid.GetNumberOfCells(), 3200)
            self.assertEqual(grid.GetPointData().GetArray("u").GetRange(), (number, number))
        return len(steps)

    def test_cells_and_values(self):
        for ranks, extension in (1, "vtu"), (3, "pvtu"):
            self.write(ranks)
            for dim in 1, 2, 3:
                for degree in range(1, 9):
                    with self.subTest(ranks=ranks, dim=dim, degree=degree):
                        self.check_polynomial(self.read(f"p{degree}_{dim}d.{extension}"), dim, degree)
            self.check_shapes(self.read("shapes.vtu"))
            self.check_shapes(self.read("shapes.pvtu"))
            self.check_jumps()
            self.check_raw_sets()
            self.check_raw_cells()
            self.check_bent_files(4)

    @unittest.skipUnless(os.environ.get("WEFT_ALL_VTK_CELLS"), "it takes minutes")
    def test_all_cells(self):
        self.write(2, "cells")
        self.check_bent_files(60)

    @unittest.skipUnless(public_meshes.exists(), "the public meshes are not here")
    def test_public_meshes_keep_their_volume(self):
        meshes = json.loads((public_meshes / "manifest.json").read_text())["meshes"]
        volumes = {mesh["file"]: mesh.get("total_measure") for mesh in meshes}
        # The hexahedra fill 60 degrees of a ring, with the volume pi / 4. VTK measures four straight sectors of it.
        volumes["petsc_gmsh-hex-20node.msh"] = 3 * math.sin(math.pi / 12)
        for name in "petsc_cube_q2.msh", "petsc_gmsh-hex-20node.msh", "petsc_hybrid_3d_cube.msh":
            with self.subTest(name):
                self.write(2, public_meshes / name)
                sizes = cell_sizes(self.read("mesh.vtu"), 3)
                self.assertGreater(min(sizes), 0)
                self.assertAlmostEqual(sum(sizes) / volumes[name], 1, delta=1e-6)

    def test_restart_on_other_rank_counts(self):
        self.write(3, 0, 1)
        first_step = {file: file.read_bytes() for file in self.folder.glob("*/step_000000*")}
        self.write(2, 1, 2)
        self.write(1, 3, 3)
        self.assertEqual(self.check_series(), 4)
        self.assertEqual(len(first_step), 4)
        self.assertEqual({file: file.read_bytes() for file in first_step}, first_step)

    def test_every_listed_step_opens_after_a_kill(self):
        steps = 0
        for _ in range(4):
            with subprocess.Popen([program, str(max(steps - 2, 0)), "5000"], cwd=self.folder) as job:
                try:
                    while len(self.listed_steps()) < steps + 3:
                        self.assertIsNone(job.poll())
                        time.sleep(0.005)
                    time.sleep(self.random.random() / 100)
                finally:
                    job.kill()
            self.assertGreaterEqual(steps_after := self.check_series(), steps + 3)
            steps = steps_after


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
