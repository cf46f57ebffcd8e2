"""One case of the assembly suite in DOLFINx, in each matrix format and formulation that could be its fastest."""

import json
import statistics
import sys
import time

import basix.ufl
import dolfinx.fem.petsc
import numpy as np
import ufl
from dolfinx import fem, io, mesh
from mpi4py import MPI

from dolfinx_settings import JIT, unit_mesh


def median_seconds(work):
    work()
    times = []
    while len(times) < 5 or sum(times) < 1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def make_mesh(case):
    if "file" in case:
        return io.gmsh.read_from_msh(case["file"], MPI.COMM_WORLD, gdim=case["dimension"]).mesh
    if "hexahedra" not in case:
        return unit_mesh(case["dimension"], case["divisions"])
    domain = mesh.create_unit_cube(MPI.COMM_WORLD, *[case["divisions"]] * 3, mesh.CellType.hexahedron)
    x = domain.geometry.x
    x += 0.05 * np.sin(x * [3, 4, 5] + 1).prod(axis=1, keepdims=True)
    return domain


def elements(case, cell):
    def lagrange(*shape):
        return basix.ufl.element("Lagrange", cell, case["degree"], shape=shape or None)

    if case["form"] in ("sipg", "maxwell"):
        return {"scalar": basix.ufl.element("DG" if case["form"] == "sipg" else "N1curl", cell, case["degree"])}
    if case["form"] == "stokes":
        return {"mixed": basix.ufl.mixed_element([lagrange(3), basix.ufl.element("Lagrange", cell, case["degree"] - 1)])}
    if case["form"] == "cahn_hilliard":
        return {"mixed": basix.ufl.mixed_element([lagrange(), lagrange()]), "blocked": lagrange(2)}
    return {"scalar": lagrange()} if case["form"] == "helmholtz" else {"blocked": lagrange(3)}


def polynomial(space, degree, seed):
    """As in weft.cpp."""
    function = fem.Function(space)

    def fill(part, first):
        components = range(first, first + part.function_space.value_size)
        part.interpolate(
            lambda x: np.array(
                [0.1 * (1 + c) * (x[0] + seed * x[1]) ** degree + 0.05 * seed * x[c % 3] ** min(degree, 1) for c in components]
            )
        )
        return components.stop

    first = 0
    for part in function.split() if space.ufl_element().is_mixed else [function]:
        first = fill(part, first)
    if not space.ufl_element().is_mixed and space.ufl_element().discontinuous:
        steps = fem.Function(fem.functionspace(space.mesh, ("DG", 0)))
        steps.interpolate(lambda x: 2 + np.sin(90 * (x[0] + seed * x[1])))
        function.x.array[space.dofmap.list] *= steps.x.array[steps.function_space.dofmap.list]
    return function


def residual(name, u, old, dx):
    v, grad, inner = ufl.TestFunction(u.function_space), ufl.grad, ufl.inner
    if name == "helmholtz":
        return (inner(grad(u), grad(v)) + u * v) * dx
    if name == "maxwell":
        return (inner(ufl.curl(u), ufl.curl(v)) + inner(u, v)) * dx
    if name == "stokes":
        (w, p), (z, q) = ufl.split(u), ufl.split(v)
        return (inner(grad(w), grad(z)) - p * ufl.div(z) - q * ufl.div(w)) * dx
    if name == "sipg":
        n, avg = ufl.FacetNormal(u.function_space.mesh), ufl.avg
        leap_u, leap_v, penalty = ufl.jump(u, n), ufl.jump(v, n), 10 / avg(ufl.CellDiameter(u.function_space.mesh))
        coupling = penalty * inner(leap_u, leap_v) - inner(avg(grad(u)), leap_v) - inner(leap_u, avg(grad(v)))
        return inner(grad(u), grad(v)) * dx + coupling * ufl.dS
    if name == "elasticity":
        strain = ufl.sym(grad(u))
        return inner(2 * 1.5 * strain + 2.25 * ufl.tr(strain) * ufl.Identity(3), ufl.sym(grad(v))) * dx
    if name == "neohookean":
        F = ufl.Identity(3) + grad(u)
        log_J = ufl.ln(ufl.det(F))
        energy = 3.8 / 2 * (inner(F, F) - 3) - 3.8 * log_J + 5.7 / 2 * log_J**2
        return ufl.derivative(energy * dx(degree=4), u, v)
    c = ufl.variable(u[0])
    slope = ufl.diff(100 * c**2 * (1 - c) ** 2, c)
    transport = (u[0] - old[0]) * v[0] + 5e-6 * inner(grad(0.5 * old[1] + 0.5 * u[1]), grad(v[0]))
    return (transport + (u[1] - slope) * v[1] - 0.01 * inner(grad(u[0]), grad(v[1]))) * dx


def time_native_matrix(a, right, left):
    matrix = fem.create_matrix(a)

    def assemble():
        matrix.set_value(0)
        fem.assemble_matrix(matrix, a)

    seconds = median_seconds(assemble)
    product = fem.Function(right.function_space)
    matrix.mult(right.x, product.x)
    return seconds, np.dot(product.x.array, left.x.array)


def time_petsc_matrix(a, right, left, kind):
    matrix = fem.petsc.create_matrix(a, kind)

    def assemble():
        matrix.zeroEntries()
        fem.petsc.assemble_matrix(matrix, a)
        matrix.assemble()

    result = median_seconds(assemble), (matrix * right.x.petsc_vec).dot(left.x.petsc_vec)
    matrix.destroy()
    return result


def time_vector(L, left):
    vector = fem.Function(left.function_space).x.array

    def assemble():
        vector.fill(0)
        fem.assemble_vector(vector, L)

    return median_seconds(assemble), np.dot(vector, left.x.array)


def main(case):
    domain = make_mesh(case)
    result = {"cells": domain.topology.index_map(case["dimension"]).size_global, "matrix": [], "vector": []}

    def record(kind, name, measurement):
        result[kind].append({"name": name, "seconds": measurement[0], "value": float(measurement[1])})

    for name, element in elements(case, domain.basix_cell()).items():
        space = fem.functionspace(domain, element)
        u, right, left = (polynomial(space, case.get("held_degree", case["degree"]), seed) for seed in (0.5, 1, 2))
        F = residual(case["form"], u, right, ufl.dx(degree=case["rule"]) if "rule" in case else ufl.dx)
        # A linear problem's matrix is written without a coefficient, which DOLFINx would pack for nothing.
        is_linear = case["form"] not in ("neohookean", "cahn_hilliard")
        a = ufl.replace(F, {u: ufl.TrialFunction(space)}) if is_linear else ufl.derivative(F, u)
        a, L = fem.form(a, jit_options=JIT), fem.form(F, jit_options=JIT)
        record("vector", name, time_vector(L, left))
        record("matrix", f"{name}, MatrixCSR", time_native_matrix(a, right, left))
        for kind in ["aij", "baij"] if name == "blocked" else ["aij"]:
            record("matrix", f"{name}, {kind}", time_petsc_matrix(a, right, left, kind))
    print(json.dumps(result))


main(json.loads(sys.argv[1]))
