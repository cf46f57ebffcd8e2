"""The assembly suite in NGSolve, with integrands compiled to machine code and the least rule that each term needs."""

import itertools
import math

import netgen.meshing
import ngsolve as ng
import numpy as np
from ngsolve import Grad, Id, InnerProduct, Sym, Trace, grad

import peer
import problems

POSITION = (ng.x, ng.y, ng.z)

# The corners of a brick's cells, with a bit for each axis along which they are at its far end.
HEXAHEDRON = [[0, 1, 3, 2, 4, 5, 7, 6]]
SIMPLICES = {d: [list(itertools.accumulate((0, *steps))) for steps in itertools.permutations((1, 2, 4)[:d])] for d in (2, 3)}


def lattice(case):
    dimension, n = case["dimension"], case["divisions"]
    indices = np.indices([n + 1] * dimension).reshape(dimension, -1).T
    strides = (n + 1) ** np.arange(dimension)[::-1]
    corners = np.array(HEXAHEDRON if "hexahedra" in case else SIMPLICES[dimension])
    offsets = (corners[..., None] >> np.arange(dimension) & 1) @ strides
    cells = np.flatnonzero((indices < n).all(axis=1))[:, None, None] + offsets
    points = indices / n
    if "hexahedra" in case:
        points += problems.displacement(points.T, np.sin)[:, None]
    return points, cells.reshape(-1, corners.shape[1])


def morton_order(points):
    digits = (1023 * points.clip(0, 1)).astype(int)
    dimension = points.shape[1]
    return np.argsort(sum((digits[:, a] >> b & 1) << (dimension * b + a) for a in range(dimension) for b in range(10)))


def read_mesh(case):
    """NGSolve keeps the order that it is given, so neighbours are put close here, and vertices before edge points."""
    arrays = np.load(case["arrays"])
    points, cells = arrays["points"], arrays["cells"]
    if cells.shape[1] == 10:
        cells = cells[:, [0, 1, 2, 3, 4, 6, 7, 5, 9, 8]]
    order = morton_order(points)
    order = order[np.argsort(~np.isin(order, cells[:, : case["dimension"] + 1]), kind="stable")]
    return points[order], np.argsort(order)[cells[morton_order(points[cells].mean(axis=1))]]


def boundary_facets(simplices):
    facets = np.sort(np.concatenate([np.delete(simplices, k, axis=1) for k in range(simplices.shape[1])]), axis=1)
    facets, counts = np.unique(facets, axis=0, return_counts=True)
    return facets[counts == 1]


def make_mesh(case):
    points, cells = read_mesh(case) if "file" in case else lattice(case)
    mesh = netgen.meshing.Mesh(dim=case["dimension"])
    mesh.AddPoints(np.ascontiguousarray(points))

    def add(name, dimension, elements):
        data = np.ascontiguousarray(elements, dtype=np.int32)
        mesh.AddElements(dim=dimension, index=mesh.AddRegion(name, dim=dimension), data=data)

    add("body", case["dimension"], cells)
    if case["form"] == "sipg":  # its loop over facets crashes without these
        add("boundary", case["dimension"] - 1, boundary_facets(cells))
    return ng.Mesh(mesh)


def make_space(case, mesh):
    form, settings = case["form"], dict(order=case["degree"], low_order_space=False)
    if form == "sipg":
        return ng.L2(mesh, dgjumps=True, **settings)
    if form == "maxwell":
        return ng.HCurl(mesh, type1=True, **settings)
    if form == "stokes":
        return ng.VectorH1(mesh, **settings) * ng.H1(mesh, order=case["degree"] - 1, low_order_space=False)
    # With `dim` the matrix has dense blocks, which is faster than VectorH1.
    return ng.H1(mesh, dim=2 if form == "cahn_hilliard" else 3 if form in problems.VECTOR_FORMS else 1, **settings)


def on_cells(mesh, values):
    function = ng.GridFunction(ng.L2(mesh, order=0))
    function.vec.FV().NumPy()[:] = values
    return function


def cell_vertices(mesh):
    return mesh.ngmesh.Coordinates()[cells_of(mesh)["nodes"][:, : mesh.dim + 1] - 1]


def cells_of(mesh):
    return (mesh.ngmesh.Elements2D() if mesh.dim == 2 else mesh.ngmesh.Elements3D()).NumPy()


def polynomial(case, space, seed):
    function, first = ng.GridFunction(space), 0
    if case["degree"] == 1 and isinstance(space, ng.H1):  # Set would take longer than all the timed runs
        x = space.mesh.ngmesh.Coordinates().T
        values = [problems.polynomial(x, c, 1, seed) for c in range(function.dim)]
        function.vec.FV().NumPy()[:] = np.transpose(values).ravel()
        return function
    for part in function.components if case["form"] == "stokes" else [function]:
        components = range(first, first + part.dim)
        values = ng.CF(tuple(problems.polynomial(POSITION, c, problems.held_degree(case), seed) for c in components))
        if case["form"] == "sipg":
            values = values * on_cells(space.mesh, problems.step(cell_vertices(space.mesh).mean(axis=1).T, seed, np.sin))
        part.Set(values)
        first = components.stop
    return function


def hooke_stress(strain):
    return 2 * 1.5 * strain + 2.25 * Trace(strain) * Id(3)


def facet_coupling(u, v, mesh):
    x = cell_vertices(mesh)
    diameter = on_cells(mesh, np.linalg.norm(x[:, :, None] - x[:, None], axis=3).max(axis=(1, 2)))
    leap_u, leap_v = u - u.Other(), v - v.Other()
    flux_u, flux_v = (0.5 * (grad(w) + grad(w.Other())) * ng.specialcf.normal(mesh.dim) for w in (u, v))
    return 20 / (diameter + diameter.Other()) * leap_u * leap_v - flux_u * leap_v - leap_u * flux_v


def cell_terms(form, p, u, v, old):
    """The integrands of the residual, each with the degree of its rule."""
    if form == "mass":
        return [(u * v, 2 * p)]
    if form == "helmholtz":
        return [(grad(u) * grad(v), 2 * p - 2), (u * v, 2 * p)]
    if form == "sipg":
        return [(grad(u) * grad(v), 2 * p - 2)]
    if form == "maxwell":
        return [(ng.curl(u) * ng.curl(v), 2 * p - 2), (u * v, 2 * p)]
    if form == "stokes":
        return [(InnerProduct(Grad(u[0]), Grad(v[0])) - u[1] * ng.div(v[0]) - v[1] * ng.div(u[0]), 2 * p - 2)]
    if form == "elasticity":
        return [(InnerProduct(hooke_stress(Sym(Grad(u))), Grad(v)), 2 * p - 2)]
    if form == "burgers":
        return [((20 * (u - old) + Grad(u) * u) * v + 0.01 * InnerProduct(Grad(u), Grad(v)), 3 * p - 1)]
    if form == "cahn_hilliard":
        slope = 200 * u[0] * (1 - u[0]) * (1 - 2 * u[0])
        transport = (u[0] - old[0]) * v[0] + 2.5e-6 * (Grad(old) + Grad(u))[1, :] * Grad(v)[0, :]
        return [(transport + (u[1] - slope) * v[1] - 0.01 * Grad(u)[0, :] * Grad(v)[1, :], 4 * p)]
    F = Id(3) + Grad(u)
    if form == "hyperelasticity":
        return [(InnerProduct(F * hooke_stress((F.trans * F - Id(3)) / 2), Grad(v)), 4 * p - 4)]
    J = ng.Det(F)
    return [(InnerProduct(3.8 * F + (5.7 * ng.log(J) - 3.8) / J * ng.Cof(F), Grad(v)), 4)]


def integrals(case, space, old):
    mesh, p, (u, v) = space.mesh, case["degree"], space.TnT()
    coefficients = [polynomial(case, ng.H1(mesh, order=p, low_order_space=False), seed) for seed in problems.coefficient_seeds(case)]
    shape = ng.HEX if "hexahedra" in case else ng.TET if mesh.dim == 3 else ng.TRIG

    def compiled(integrand):
        derivatives = int(case["form"] in problems.NONLINEAR_FORMS)
        return integrand.Compile(realcompile=True, maxderiv=derivatives, wait=True)

    terms = cell_terms(case["form"], p, u, v, old)
    if "rule" in case:
        terms = [(sum((term for term, _ in terms[1:]), terms[0][0]), case["rule"])]
    for integrand, degree in terms:
        rule = ng.IntegrationRule(shape, degree + p * len(coefficients))
        yield compiled(math.prod(coefficients, start=integrand)) * ng.dx(intrules={shape: rule})
    if case["form"] == "sipg":
        yield compiled(facet_coupling(u, v, mesh)) * ng.dx(skeleton=True)


def measure(case):
    mesh = make_mesh(case)
    space = make_space(case, mesh)
    state, right, left = (polynomial(case, space, seed) for seed in problems.SEEDS)
    symmetric = case["form"] not in problems.UNSYMMETRIC_FORMS
    a = ng.BilinearForm(space, symmetric=symmetric, symmetric_storage=symmetric)
    for integral in integrals(case, space, right):
        a += integral

    matrices, vectors = peer.Trials(case, "matrix"), peer.Trials(case, "vector")
    product = state.vec.CreateVector()

    def matrix_value():
        product.data = a.mat * right.vec
        return InnerProduct(product, left.vec)

    nonlinear = case["form"] in problems.NONLINEAR_FORMS
    assemble = (lambda: a.AssembleLinearization(state.vec)) if nonlinear else a.Assemble
    matrices.add("symmetric" if symmetric else "full", assemble, matrix_value)
    if "matrix_only" not in case:
        vectors.add("Apply", lambda: a.Apply(state.vec, product), lambda: InnerProduct(product, left.vec))
    return {"cells": mesh.ne, "matrix": matrices.results, "vector": vectors.results}


ng.SetNumThreads(1)
ng.SetHeapSize(200_000_000)
peer.serve(measure)
