"""One whole program of the apps suite in DOLFINx. The clock starts once Python has imported everything."""

import json
import resource
import sys
import time

import basix.ufl
import dolfinx.fem.petsc
import gmsh  # before the clock starts
import numpy as np
import ufl
from dolfinx import fem, geometry, io, la
from mpi4py import MPI
from petsc4py import PETSc
from ufl import div, dx, grad, inner, sym

from dolfinx_settings import JIT, unit_mesh


def solve(matrix, load, solution, options):
    """Returns the number of iterations."""
    PETSc.Options().insertString(options)
    ksp = PETSc.KSP().create(matrix.comm)
    ksp.setOperators(matrix)
    ksp.setFromOptions()
    ksp.solve(load, solution.x.petsc_vec)
    return ksp.getIterationNumber()


def options_of(case):
    words = case["options"].split()
    return {key.lstrip("-"): value for key, value in zip(words[::2], words[1::2])}


def poisson(case):
    start = time.perf_counter()
    domain = unit_mesh(case["dimension"], case["divisions"])
    V = fem.functionspace(domain, ("Lagrange", 1))
    u, v, x = ufl.TrialFunction(V), ufl.TestFunction(V), ufl.SpatialCoordinate(domain)
    solution = fem.Function(V)
    a = fem.form(inner(grad(u), grad(v)) * dx, jit_options=JIT)
    pattern = fem.create_sparsity_pattern(a)
    pattern.finalize()
    setup_seconds = time.perf_counter() - start

    matrix = dolfinx.cpp.la.petsc.create_matrix(domain.comm, pattern, None)
    del pattern
    # Finding the boundary by position spares DOLFINx building the facets, which would take longer.
    on_boundary = fem.locate_dofs_geometrical(V, lambda p: (np.abs(p[: case["dimension"]] - 0.5) > 0.5 - 1e-9).any(axis=0))
    condition = fem.dirichletbc(0.0, on_boundary, V)
    fem.petsc.assemble_matrix(matrix, a, bcs=[condition])
    matrix.assemble()
    load = fem.petsc.assemble_vector(fem.form((1 + x[0] * x[1]) * v * dx, jit_options=JIT))
    fem.petsc.set_bc(load, [condition])

    iterations = solve(matrix, load, solution, case["options"])
    return {
        "seconds": time.perf_counter() - start,
        "setup_seconds": setup_seconds,
        "iterations": iterations,
        "value": fem.assemble_scalar(fem.form(solution * dx)),
    }


def rigid_body_modes(V):
    x = V.tabulate_dof_coordinates() - 0.5
    modes = [fem.Function(V) for _ in range(6)]
    for mode, axis in zip(modes, np.eye(3)):
        mode.x.array[:] = np.tile(axis, len(x))
    for mode, axis in zip(modes[3:], np.eye(3)):
        mode.x.array[:] = np.cross(axis, x).ravel()
    la.orthonormalize([mode.x for mode in modes])
    return PETSc.NullSpace().create(vectors=[mode.x.petsc_vec.copy() for mode in modes])


def elasticity(case):
    """As in weft.cpp. The clock starts once the mesh, the space, the condition and the compiled forms are there."""
    domain = unit_mesh(3, case["divisions"])
    V = fem.functionspace(domain, ("Lagrange", 2, (3,)))
    u, v = ufl.TrialFunction(V), ufl.TestFunction(V)
    a = fem.form((2 * inner(sym(grad(u)), sym(grad(v))) + 1.5 * div(u) * div(v)) * dx, jit_options=JIT)
    L = fem.form(-v[2] * dx, jit_options=JIT)
    clamp = fem.dirichletbc(np.zeros(3), fem.locate_dofs_geometrical(V, lambda p: p[0] < 1e-9), V)
    solution = fem.Function(V)

    start = time.perf_counter()
    matrix = fem.petsc.assemble_matrix(a, bcs=[clamp])
    matrix.assemble()
    matrix.setOption(PETSc.Mat.Option.SPD, True)
    matrix.setNearNullSpace(rigid_body_modes(V))
    load = fem.petsc.assemble_vector(L)
    fem.petsc.set_bc(load, [clamp])
    iterations = solve(matrix, load, solution, case["peer_options"])
    return {
        "seconds": time.perf_counter() - start,
        "iterations": iterations,
        "residual": (load - matrix * solution.x.petsc_vec).norm() / load.norm(),
        "value": fem.assemble_scalar(fem.form(solution[2] * dx)),
    }


def read(case):
    start = time.perf_counter()
    domain = io.gmsh.read_from_msh(case["file"], MPI.COMM_WORLD).mesh
    return {
        "seconds": time.perf_counter() - start,
        "cells": domain.topology.index_map(3).size_global,
        "value": fem.assemble_scalar(fem.form(1 * dx(domain))),
    }


def initial_concentration(x, divisions):
    """As in weft.cpp."""
    i, j = np.rint(x[:2] * divisions).astype(np.uint64)
    return 0.63 + 0.02 * (0.5 - ((i * 73856093 ^ j * 19349663) * 2654435761 % 2**32) / 2**32)


def cahn_hilliard(case):
    start = time.perf_counter()
    domain = unit_mesh(2, case["divisions"])
    W = fem.functionspace(domain, basix.ufl.mixed_element([basix.ufl.element("Lagrange", "triangle", 1)] * 2))
    state, previous = fem.Function(W), fem.Function(W)
    state.sub(0).interpolate(lambda x: initial_concentration(x, case["divisions"]))
    (c, mu), (c0, mu0), (q, v) = ufl.split(state), ufl.split(previous), ufl.TestFunctions(W)
    phase = ufl.variable(c)
    f = 100 * (phase * (1 - phase)) ** 2
    transport = (c - c0) * q + 5e-6 * inner(grad(0.5 * mu + 0.5 * mu0), grad(q))
    potential = (mu - ufl.diff(f, phase)) * v - 0.01 * inner(grad(c), grad(v))
    problem = fem.petsc.NonlinearProblem(
        (transport + potential) * dx, state, petsc_options_prefix="ch_", petsc_options=options_of(case), jit_options=JIT
    )
    iterations = 0
    for _ in range(case["steps"]):
        previous.x.array[:] = state.x.array
        problem.solve()
        iterations += problem.solver.getIterationNumber()
    seconds = time.perf_counter() - start

    point = np.array([[0.3, 0.6, 0]])
    candidates = geometry.compute_collisions_points(geometry.bb_tree(domain, 2), point)
    cell = geometry.compute_colliding_cells(domain, candidates, point).array[:1]
    return {
        "seconds": seconds,
        "iterations": iterations,
        "value": fem.assemble_scalar(fem.form((f + 0.005 * inner(grad(c), grad(c))) * dx)),
        "probe": float(state.sub(0).eval(point, cell).item()),
    }


def main(case):
    programs = {"poisson": poisson, "elasticity": elasticity, "cahn_hilliard": cahn_hilliard, "read": read}
    result = programs[case["program"]](case)
    print(json.dumps({**result, "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))


main(json.loads(sys.argv[1]))
