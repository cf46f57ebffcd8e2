"""Opens Weft's files with VTK's own readers. Usage: vtk_reader_test.py WRITE_VTK_SAMPLES MPIEXEC NUMPROC_FLAG"""

import math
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


def tuples(array):
    return [array.GetTuple(i) for i in range(array.GetNumberOfTuples())]


def signed_measure(corners):
    dim = len(corners) - 1
    edges = [[p[i] - corners[0][i] for i in range(3)] for p in corners[1:]]
    a, b, c = edges + [[0, 1, 0], [0, 0, 1]][dim - 1 :]
    return sum(a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) for i in range(3)) / math.factorial(dim)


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

    def check_polynomial(self, grid, dim, degree):
        values = grid.GetPointData().GetArray("f")
        for index in range(grid.GetNumberOfCells()):
            cell = grid.GetCell(index)
            corners = [cell.GetPoints().GetPoint(i) for i in range(dim + 1)]
            self.assertGreater(signed_measure(corners), 0)
            for _ in range(5):
                inside = [self.random.random() / dim if axis < dim else 0 for axis in range(3)]
                x, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
                cell.EvaluateLocation(reference(0), inside, x, weights)
                # A misplaced node carries its own position along, and so shows only as a bent cell.
                for i in range(3):
                    straight = corners[0][i] + sum(s * (p[i] - corners[0][i]) for s, p in zip(inside, corners[1:]))
                    self.assertAlmostEqual(x[i], straight, delta=1e-11)
                value = sum(w * values.GetValue(cell.GetPointId(i)) for i, w in enumerate(weights))
                self.assertAlmostEqual(value, (0.3 * x[0] - 0.5 * x[1] + 0.7 * x[2] + 0.2) ** degree, delta=1e-11)
        sizes = vtkCellSizeFilter()
        sizes.SetInputData(grid)
        sizes.Update()
        measures = sizes.GetOutput().GetCellData().GetArray(["Length", "Area", "Volume"][dim - 1])
        self.assertAlmostEqual(sum(size for size, in tuples(measures)), 2, delta=1e-6)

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
