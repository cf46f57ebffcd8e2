"""Has Gmsh, meshio and DOLFINx write the files of this folder, and Gmsh measure them for manifest.json.

Usage: write.py [--every-format]. Each Gmsh file takes the next of the four formats, unless all are asked for.
"""
import itertools
import json
import pathlib
import sys
import tempfile

import dolfinx
import gmsh
import meshio
import numpy as np
from mpi4py import MPI

FOLDER = pathlib.Path(__file__).parent
FORMATS = [(4.1, False), (2.2, True), (4.1, True), (2.2, False)]
geo, mesh = gmsh.model.geo, gmsh.model.mesh


def strip(kinds, rows=1):
    """Unit squares in a row, of quadrilaterals (q) or triangles (t). Returns the surfaces."""
    points = [[geo.addPoint(x, y, 0) for y in (0, 1)] for x in range(len(kinds) + 1)]
    rungs = [geo.addLine(*pair) for pair in points]
    surfaces = []
    for i, kind in enumerate(kinds):
        low, high = (geo.addLine(points[i][y], points[i + 1][y]) for y in (0, 1))
        surfaces.append(geo.addPlaneSurface([geo.addCurveLoop([low, rungs[i + 1], -high, -rungs[i]])]))
        for line, cells in ((low, 1), (high, 1), (rungs[i], rows), (rungs[i + 1], rows)):
            geo.mesh.setTransfiniteCurve(line, cells + 1)
        geo.mesh.setTransfiniteSurface(surfaces[-1])
        if kind == "q":
            geo.mesh.setRecombine(2, surfaces[-1])
    return [(2, surface) for surface in surfaces]


def build(shape, kinds, periodic, overlapping):
    if shape == "line":
        geo.mesh.setTransfiniteCurve(geo.addLine(geo.addPoint(0, 0, 0), geo.addPoint(1, 0, 0)), 4)
    else:
        surfaces = strip(kinds, 3 if periodic else 1)
        if shape in ("tetrahedra", "layer"):
            geo.extrude(surfaces, 0, 0, 1, [1], recombine=shape == "layer")
    geo.synchronize()
    dim = gmsh.model.getDimension()
    if periodic:
        side = lambda y: [tag for _, tag in gmsh.model.getEntitiesInBoundingBox(-1, y - 0.1, -1, 9, y + 0.1, 9, dim - 1)]
        mesh.setPeriodic(dim - 1, side(1), side(0), [1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1])
    cells = gmsh.model.getEntities(dim)
    members = cells if overlapping else cells[1:]
    if members:
        gmsh.model.addPhysicalGroup(dim, [tag for _, tag in members], 1, "all")
    gmsh.model.addPhysicalGroup(dim, [cells[0][1]], 2, "first")
    gmsh.model.addPhysicalGroup(dim - 1, [abs(tag) for _, tag in gmsh.model.getBoundary(cells)], 3, "boundary")
    if overlapping:
        gmsh.model.addPhysicalGroup(dim - 1, [gmsh.model.getEntities(dim - 1)[1][1]], 4, "second")
    mesh.generate(dim)


def bend(shape):
    """Moves each node in its own way, so that any two that are mixed up change the measures."""
    axes = {"line": 1, "plane": 2}.get(shape, 3)
    for tag in mesh.getNodes()[0]:
        x = mesh.getNode(tag)[0]
        phase = 1.3 * x[0] + 0.9 * x[2] + 2 * np.pi * x[1] + 0.7 * x[0] * x[2]
        x[:axes] += (0.06 * np.sin(phase + np.arange(3) * (2 + x[0])))[:axes]
        mesh.setNode(tag, x.round(6), [])


def integrals(dim, entities):
    """The count of elements, their measure, and the sum of the means of |x|^2 over their reference cells."""
    count = measure = moment = 0
    for entity in entities:
        for code, tags in zip(*mesh.getElements(dim, entity)[:2]):
            count += len(tags)
            if dim == 0:
                measure += len(tags)
                continue
            points, weights = mesh.getIntegrationPoints(code, "CompositeGauss40")
            _, determinants, x = mesh.getJacobians(code, points, entity)
            measure += (np.abs(determinants).reshape(len(tags), -1) @ weights).sum()
            moment += ((x.reshape(len(tags), -1, 3) ** 2).sum(axis=2) @ weights).sum() / weights.sum()
    return count, measure, moment


def describe(shape, order, periodic):
    dim = gmsh.model.getDimension()
    count, measure, moment = integrals(dim, [tag for _, tag in gmsh.model.getEntities(dim)])
    groups = []
    for group_dim, tag in gmsh.model.getPhysicalGroups():
        members, size, _ = integrals(group_dim, gmsh.model.getEntitiesForPhysicalGroup(group_dim, tag))
        groups.append({"dimension": group_dim, "tag": tag, "name": gmsh.model.getPhysicalName(group_dim, tag),
                       "element_count": members, "measure": size})
    copies = [tag for _, tag in gmsh.model.getEntities(dim - 1) if mesh.getPeriodic(dim - 1, [tag])[0] != tag]
    return {"periodic": periodic, "joined_facets": 2 * integrals(dim - 1, copies)[0], "topological_dimension": dim, "geometric_dimension": 3 if shape == "surface" else dim,
            "geometric_order": order, "num_distinct_cells": count, "total_measure": measure, "reference_moment": moment,
            "num_nodes_in_no_cell": 0, "physical_groups": groups}


def cases():
    """Shape, kinds of squares, order, whether it is complete, and whether it is periodic."""
    for order in (1, 2, 3):
        for shape, kinds in (("line", ""), ("plane", "qt"), ("surface", "tq"), ("tetrahedra", "t"), ("layer", "qt")):
            yield shape, kinds, order, True, False
    for shape in ("surface", "layer"):
        yield shape, "qt", 2, False, False
        yield shape, "qq", 3, False, False
    yield from (("plane", "qt", 3, True, True), ("tetrahedra", "t", 1, True, True), ("layer", "qt", 1, True, True),
                ("plane", "tq", 2, True, True))


def make(shape, kinds, order, complete, periodic=False, overlapping=False):
    """Returns the name and the description of a new mesh."""
    gmsh.clear()
    build(shape, kinds, periodic, overlapping)
    gmsh.option.setNumber("Mesh.SecondOrderIncomplete", not complete)
    mesh.setOrder(order)
    bend(shape)
    name = f"{shape}_{order}" + ("" if complete else "_incomplete") + ("_periodic" if periodic else "")
    return name, describe(shape, order, periodic)


def save(file, version=4.1, binary=False):
    gmsh.option.setNumber("Mesh.MshFileVersion", version)
    gmsh.option.setNumber("Mesh.Binary", binary)
    gmsh.write(str(file))


def write_msh():
    formats = itertools.cycle(FORMATS)
    for case in cases():
        name, description = make(*case, overlapping=True)
        for version, binary in FORMATS if "--every-format" in sys.argv else [next(formats)]:
            file = f"{name}_v{int(version)}{'_binary' if binary else ''}.msh"
            save(FOLDER / file, version, binary)
            yield {"file": file} | description


def write_by_meshio(file):
    """One Mixed topology, with the cells and the facets."""
    with tempfile.NamedTemporaryFile(suffix=".msh") as source:
        save(source.name)
        read = meshio.read(source.name, "gmsh")
    for block in read.cells:
        if block.type == "wedge18":  # meshio keeps Gmsh's order for these; this is VTK's
            block.data = block.data[:, [0, 1, 2, 3, 4, 5, 6, 9, 7, 12, 14, 13, 8, 10, 11, 15, 17, 16]]
    tags = {"tags": read.cell_data["gmsh:physical"]}
    meshio.write(file, meshio.Mesh(read.points, read.cells, cell_data=tags), data_format="XML")


def write_by_dolfinx(file, description):
    """A grid each for the mesh, the tags of cells and those of facets."""
    data = dolfinx.io.gmsh.model_to_mesh(gmsh.model, MPI.COMM_SELF, 0, description["geometric_dimension"])
    all_tags = [data.cell_tags, data.facet_tags]
    if (description["topological_dimension"], description["geometric_order"]) == (2, 3):  # it cannot write cubic lines
        all_tags.pop()
        description["physical_groups"] = [group for group in description["physical_groups"] if group["dimension"] == 2]
    with dolfinx.io.XDMFFile(MPI.COMM_SELF, file, "w", encoding=dolfinx.io.XDMFFile.Encoding.ASCII) as out:
        out.write_mesh(data.mesh)
        for tags in all_tags:
            out.write_meshtags(tags, data.mesh.geometry)


def write_xdmf():
    meshio._mesh.topological_dimension.setdefault("wedge15", 3)  # its table lacks them
    for writer, *case in (
            ("meshio", "plane", "qt", 1, True), ("meshio", "layer", "qt", 1, True), ("meshio", "layer", "qt", 2, True),
            ("meshio", "layer", "qt", 2, False), ("meshio", "surface", "qt", 2, False),
            ("meshio", "tetrahedra", "t", 2, True), ("dolfinx", "line", "", 2, True), ("dolfinx", "plane", "qq", 2, True),
            ("dolfinx", "plane", "qq", 3, True), ("dolfinx", "surface", "tt", 2, True), ("dolfinx", "surface", "tt", 3, True),
            ("dolfinx", "layer", "qq", 2, True), ("dolfinx", "tetrahedra", "t", 3, True)):
        name, description = make(*case)
        file = FOLDER / f"{name}_{writer}.xdmf"
        if writer == "meshio":
            write_by_meshio(file)
        else:
            write_by_dolfinx(file, description)
        for group in description["physical_groups"]:
            group["name"] = ""
        yield {"file": file.name} | description


gmsh.initialize()
gmsh.option.setNumber("General.Verbosity", 2)
entries = ",\n".join(json.dumps(entry) for entry in [*write_msh(), *write_xdmf()])
(FOLDER / "manifest.json").write_text(f'{{"gmsh": "{gmsh.__version__}", "meshes": [\n{entries}\n]}}\n')
