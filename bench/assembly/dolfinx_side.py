"""The assembly suite in DOLFINx, in each matrix format and formulation that could be its fastest."""

import functools

import basix.ufl
import dolfinx.fem.petsc
import numpy as np
import ufl
from dolfinx import fem, io, mesh
from mpi4py import MPI
from petsc4py import PETSc

import peer
import problems
import ufl_forms
from dolfinx_settings import JIT, unit_mesh

# By default the form compiler rounds entries of its tables by up to 1e-6, which shows in the answers at high degrees.
compile_form = functools.partial(fem.form, form_compiler_options={"table_rtol": 1e-12, "table_atol": 1e-12}, jit_options=JIT)


@functools.lru_cache(1)
def make_mesh(description):
    case = dict(description)
    if "file" in case:
        return io.gmsh.read_from_msh(case["file"], MPI.COMM_WORLD, gdim=case["dimension"]).mesh
    if "hexahedra" not in case:
        return unit_mesh(case["dimension"], case["divisions"])
    domain = mesh.create_unit_cube(MPI.COMM_WORLD, *[case["divisions"]] * 3, mesh.CellType.hexahedron)
    x = domain.geometry.x
    x += problems.displacement(x.T, np.sin)[:, None]
    return domain


def elements(case, cell):
    def lagrange(*shape):
        return basix.ufl.element("Lagrange", cell, case["degree"], shape=shape or None)

    if case["form"] in ("sipg", "maxwell"):
        return {"scalar": basix.ufl.element("DG" if case["form"] == "sipg" else "N1curl", cell, case["degree"])}
    if case["form"] == "darcy":
        parts = [basix.ufl.element("RT", cell, case["degree"]), basix.ufl.element("DG", cell, case["degree"] - 1)]
        return {"mixed": basix.ufl.mixed_element(parts)}
    if case["form"] in ("stokes", "navier_stokes"):
        return {"mixed": basix.ufl.mixed_element([lagrange(3), basix.ufl.element("Lagrange", cell, case["degree"] - 1)])}
    if case["form"] == "cahn_hilliard":
        return {"blocked": lagrange(2), "mixed": basix.ufl.mixed_element([lagrange(), lagrange()])}
    return {"blocked": lagrange(3)} if case["form"] in problems.VECTOR_FORMS else {"scalar": lagrange()}


def polynomial(space, degree, seed):
    function = fem.Function(space)
    first = 0
    for part in function.split() if space.ufl_element().is_mixed else [function]:
        components = range(first, first + part.function_space.value_size)
        part.interpolate(lambda x: np.array([problems.polynomial(x, c, degree, seed) for c in components]))
        first = components.stop
    if not space.ufl_element().is_mixed and space.ufl_element().discontinuous:
        steps = fem.Function(fem.functionspace(space.mesh, ("DG", 0)))
        steps.interpolate(lambda x: problems.step(x, seed, np.sin))
        function.x.array[space.dofmap.list] *= steps.x.array[steps.function_space.dofmap.list]
    return function


def try_native_matrix(trials, name, a, right, left):
    matrix = fem.create_matrix(a)

    def assemble():
        matrix.set_value(0)
        fem.assemble_matrix(matrix, a)

    def value():
        product = fem.Function(right.function_space)
        matrix.mult(right.x, product.x)
        return np.dot(product.x.array, left.x.array)

    trials.add(f"{name}, MatrixCSR", assemble, value)


def symmetric_matrix(a):
    """DOLFINx cannot allocate PETSc's symmetric format, but it can fill a converted matrix."""
    full = fem.petsc.assemble_matrix(a, kind="baij")
    full.assemble()
    full.setOption(PETSc.Mat.Option.SYMMETRIC, True)
    matrix = full.convert("sbaij", PETSc.Mat())
    matrix.setLGMap(*full.getLGMap())
    matrix.setOption(PETSc.Mat.Option.IGNORE_LOWER_TRIANGULAR, True)
    full.destroy()
    return matrix


def try_petsc_matrix(trials, name, a, right, left, kind):
    matrix = symmetric_matrix(a) if kind == "sbaij" else fem.petsc.create_matrix(a, kind)

    def assemble():
        matrix.zeroEntries()
        fem.petsc.assemble_matrix(matrix, a)
        matrix.assemble()

    trials.add(f"{name}, {kind}", assemble, lambda: (matrix * right.x.petsc_vec).dot(left.x.petsc_vec))
    matrix.destroy()


def try_vector(trials, name, L, left):
    vector = fem.Function(left.function_space).x.array

    def assemble():
        vector.fill(0)
        fem.assemble_vector(vector, L)

    trials.add(name, assemble, lambda: np.dot(vector, left.x.array))


def measure(case):
    domain = make_mesh(problems.mesh_of(case))
    degree = problems.held_degree(case)
    scalars = ("Lagrange", case["degree"])
    coefficients = [polynomial(fem.functionspace(domain, scalars), degree, s) for s in problems.coefficient_seeds(case)]
    matrices, vectors = peer.Trials(case, "matrix"), peer.Trials(case, "vector")
    for name, element in elements(case, domain.basix_cell()).items():
        space = fem.functionspace(domain, element)
        state, right, left = (polynomial(space, degree, seed) for seed in problems.SEEDS)
        a, F = ufl_forms.forms(case, ufl.TrialFunction(space), ufl.TestFunction(space), state, right, coefficients)
        if "first_use" in case:
            return {"seconds": peer.seconds_of(lambda: compile_form(a, jit_options=dict(JIT, cache_dir=case["cache"])))}
        a = compile_form(a)
        try_native_matrix(matrices, name, a, right, left)
        general = "baij" if name == "blocked" else "aij"
        try_petsc_matrix(matrices, name, a, right, left, general if case["form"] in problems.UNSYMMETRIC_FORMS else "sbaij")
        if "matrix_only" not in case:
            try_vector(vectors, name, compile_form(F), left)
    cells = domain.topology.index_map(case["dimension"]).size_global
    return {"cells": cells, "matrix": matrices.results, "vector": vectors.results}


peer.serve(measure)
