"""The assembly suite in Firedrake, with blocked matrices and with assemblers that are set up once."""

import functools

import firedrake as fd
import numpy as np
from firedrake.assemble import get_assembler
from scipy.spatial import KDTree

import peer
import problems
import ufl_forms

# These are its own flags for GCC, which it does not recognise under conda-forge's name.
fd.parameters["pyop2_options"]["cflags"] = "-O3 -march=native -ffast-math -std=gnu11 -fPIC"
fd.parameters["pyop2_options"]["ldflags"] = "-shared"


def curved_mesh(arrays):
    """It cannot read quadratic cells from Gmsh, so it gets straight ones, and then their edges' midpoints are moved."""
    points, cells = arrays["points"], arrays["cells"]
    vertices, corners = np.unique(cells[:, :4], return_inverse=True)
    mesh = fd.Mesh(fd.mesh.plex_from_cell_list(3, corners.reshape(-1, 4), points[vertices], fd.COMM_WORLD))
    straight = points.copy()
    for node, edge in enumerate([(0, 1), (1, 2), (0, 2), (0, 3), (2, 3), (1, 3)], start=4):
        straight[cells[:, node]] = points[cells[:, edge]].mean(axis=1)
    x = fd.Function(fd.VectorFunctionSpace(mesh, "CG", 2)).interpolate(fd.SpatialCoordinate(mesh))
    x.dat.data[:] = points[KDTree(straight).query(x.dat.data_ro)[1]]
    return fd.Mesh(x)


@functools.lru_cache(1)
def make_mesh(description):
    case = dict(description)
    if "order" in case:
        return curved_mesh(np.load(case["arrays"]))
    if "file" in case:
        return fd.Mesh(case["file"])
    divisions = [case["divisions"]] * case["dimension"]
    if "hexahedra" not in case:
        return (fd.UnitSquareMesh if case["dimension"] == 2 else fd.UnitCubeMesh)(*divisions)
    # Extrusion gives it sum factorisation and direct addressing along the columns.
    mesh = fd.ExtrudedMesh(fd.UnitSquareMesh(*divisions[:2], quadrilateral=True), divisions[2])
    x = mesh.coordinates.dat.data
    x += problems.displacement(x.T, np.sin)[:, None]
    return mesh


def make_space(case, mesh):
    form, degree = case["form"], case["degree"]
    if form == "stokes":
        return fd.VectorFunctionSpace(mesh, "CG", degree) * fd.FunctionSpace(mesh, "CG", degree - 1)
    if form == "cahn_hilliard":
        return fd.VectorFunctionSpace(mesh, "CG", degree, dim=2)
    if form in problems.VECTOR_FORMS:
        return fd.VectorFunctionSpace(mesh, "CG", degree)
    return fd.FunctionSpace(mesh, {"sipg": "DG", "maxwell": "N1curl"}.get(form, "CG"), degree)


@functools.lru_cache(2)
def node_positions(mesh, element):
    return fd.Function(fd.VectorFunctionSpace(mesh, element)).interpolate(fd.SpatialCoordinate(mesh)).dat.data_ro.T


def polynomial(space, degree, seed):
    """Values at nodes come from NumPy, which spares compiling a kernel for each function."""
    function, mesh, first = fd.Function(space), space.mesh().unique(), 0
    for part in function.subfunctions:
        element = part.ufl_element()
        components = range(first, first + part.function_space().value_size)
        first = components.stop
        if element.mapping() != "identity":
            x = fd.SpatialCoordinate(mesh)
            part.interpolate(fd.as_vector([problems.polynomial(x, c, degree, seed) for c in components]))
            continue
        x = node_positions(mesh, element.sub_elements[0] if part.ufl_shape else element)
        values = np.array([problems.polynomial(x, c, degree, seed) for c in components]).T
        if element.family() == "Discontinuous Lagrange":
            nodes = space.cell_node_list
            values[nodes, 0] *= problems.step(x[:, nodes].mean(axis=2, keepdims=True), seed, np.sin)
        part.dat.data[:] = values.reshape(part.dat.data.shape)
    return function


def try_matrix(trials, a, right, left, kind):
    assembler = get_assembler(a, mat_type=kind)
    matrix = assembler.allocate()

    def value():
        with right.dat.vec_ro as x, left.dat.vec_ro as y:
            product = y.duplicate()
            matrix.petscmat.mult(x, product)
            return product.dot(y)

    trials.add(kind, lambda: assembler.assemble(tensor=matrix), value)
    matrix.petscmat.destroy()


def try_vector(trials, F, left):
    assembler = get_assembler(F)
    vector = assembler.allocate()
    trials.add("assembler", lambda: assembler.assemble(tensor=vector), lambda: vector.dat.inner(left.dat))


def measure(case):
    mesh = make_mesh(problems.mesh_of(case))
    space, degree = make_space(case, mesh), problems.held_degree(case)
    state, right, left = (polynomial(space, degree, seed) for seed in problems.SEEDS)
    coefficients = [polynomial(fd.FunctionSpace(mesh, "CG", degree), degree, s) for s in problems.coefficient_seeds(case)]
    a, F = ufl_forms.forms(case, fd.TrialFunction(space), fd.TestFunction(space), state, right, coefficients)
    matrices, vectors = peer.Trials(case, "matrix"), peer.Trials(case, "vector")
    kind = "nest" if len(space) > 1 else "baij" if space.block_size > 1 else "aij"
    try_matrix(matrices, a, right, left, kind)
    if "matrix_only" not in case:
        try_vector(vectors, F, left)
    return {"cells": fd.FunctionSpace(mesh, "DG", 0).dim(), "matrix": matrices.results, "vector": vectors.results}


peer.serve(measure)
