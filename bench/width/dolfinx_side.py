"""The operations of weft.cpp in DOLFINx, in the same order. A first call includes loading its compiled forms."""

import json
import statistics
import sys
import time

import basix.ufl
import dolfinx.fem.petsc
import dolfinx.mesh
import numpy as np
import ufl
from dolfinx import fem, geometry, io
from mpi4py import MPI
from ufl import avg, div, grad, inner

from dolfinx_settings import JIT

WORLD = MPI.COMM_WORLD
seconds, values = {}, {}


def once(name, work):
    start = time.perf_counter()
    result = work()
    seconds[name] = time.perf_counter() - start
    return result


def again(name, work):
    times = []
    while len(times) < 5 or sum(times) < 0.02:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    seconds[name + "_again"] = statistics.median(times)


def prepared(name, prepare, work):
    """Times the first call with what it needs, and later ones without."""
    kept, result = once(name, lambda: (kept := prepare(), work(kept)))
    again(name, lambda: work(kept))
    return kept, result


def compiled(form):
    return fem.form(form, jit_options=JIT)


def integral(integrand):
    return fem.assemble_scalar(compiled(integrand * ufl.dx))


def expression(value, space):
    return fem.Expression(value, space.element.interpolation_points, jit_options=JIT)


def make_spaces(mesh, dimension):
    def element(family, degree, **options):
        return basix.ufl.element(family, mesh.basix_cell(), degree, **options)

    elements = {
        "p1": lambda: element("P", 1),
        "p2": lambda: element("P", 2),
        "vector_p2": lambda: element("P", 2, shape=(dimension,)),
        "dg1": lambda: element("DG", 1),
        "nedelec": lambda: element("N1curl", 1),
        "taylor_hood": lambda: basix.ufl.mixed_element([element("P", 2, shape=(dimension,)), element("P", 1)]),
    }
    spaces = {name: once(f"space_{name}", lambda: fem.functionspace(mesh, make())) for name, make in elements.items()}
    for name, space in spaces.items():
        values[f"space_{name}"] = space.dofmap.index_map.size_global * space.dofmap.index_map_bs
    return spaces


def interpolate(mesh, dimension, spaces, other_mesh):
    x = ufl.SpatialCoordinate(mesh)
    f, g, low, edges = (fem.Function(spaces[name]) for name in ("p2", "p2", "p1", "nedelec"))
    elsewhere = fem.Function(fem.functionspace(other_mesh, ("P", 1)))

    def set_values(name, result, prepare, work=None):
        prepared(name, prepare, work or result.interpolate)
        values[name] = integral(inner(result, result))

    set_values("interpolate_expression", f, lambda: expression(1 + x[0] * x[1] + x[1] * x[1], spaces["p2"]))
    set_values("interpolate_callable", f, lambda: lambda x: 1 + x[0] * x[1] + x[1] * x[1])
    set_values("interpolate_function", low, lambda: f)
    set_values("interpolate_nedelec", edges, lambda: expression(grad(f), spaces["nedelec"]))
    set_values("assign", g, lambda: 2, lambda factor: np.multiply(f.x.array, factor, out=g.x.array))

    def evaluate(tree, points):
        cells = geometry.compute_colliding_cells(mesh, geometry.compute_collisions_points(tree, points), points)
        return float(f.eval(points, cells.array[cells.offsets[:-1]]).flat[-1])

    point, points = np.zeros((1, 3)), np.zeros((10_000, 3))
    point[0, :dimension] = 0.1
    points[:, :dimension] = np.fmod(np.outer(np.arange(len(points)), np.sqrt(2.0 + 3 * np.arange(dimension))), 0.3)
    tree, values["point"] = prepared("point", lambda: geometry.bb_tree(mesh, dimension), lambda tree: evaluate(tree, point))
    _, values["points"] = prepared("points", lambda: tree, lambda tree: evaluate(tree, points))

    cells = np.arange(other_mesh.topology.index_map(dimension).size_local, dtype=np.int32)
    set_values(
        "interpolate_other_mesh",
        elsewhere,
        lambda: fem.create_interpolation_data(elsewhere.function_space, spaces["p2"], cells),
        lambda found: elsewhere.interpolate_nonmatching(f, cells, found),
    )
    return f


def assemble_matrix(name, bilinear, probe):
    def fill(kept):
        form, matrix = kept
        matrix.zeroEntries()
        fem.petsc.assemble_matrix(matrix, form)
        matrix.assemble()

    (_, matrix), _ = prepared(name, lambda: (form := compiled(bilinear), fem.petsc.create_matrix(form)), fill)
    values[name] = (matrix * probe.x.petsc_vec).dot(probe.x.petsc_vec)
    matrix.destroy()


def integrate(name, space, f, form_of):
    u, v, probe = ufl.TrialFunction(space), ufl.TestFunction(space), fem.Function(space)
    functional, linear = form_of(f, f), form_of(f, v)
    probe.interpolate(f)
    _, values[f"scalar_{name}"] = prepared(f"scalar_{name}", lambda: compiled(functional), fem.assemble_scalar)

    def fill(kept):
        form, array = kept
        array[:] = 0
        fem.assemble_vector(array, form)

    (_, vector), _ = prepared(f"vector_{name}", lambda: (compiled(linear), np.zeros_like(probe.x.array)), fill)
    values[f"vector_{name}"] = vector @ probe.x.array
    assemble_matrix(f"matrix_{name}", form_of(u, v), probe)


def assemble(data, spaces, f):
    dx = ufl.Measure("dx", data.mesh, subdomain_data=data.cell_tags)
    ds = ufl.Measure("ds", data.mesh, subdomain_data=data.facet_tags)
    for name, measure in {"dx": ufl.dx, "dx_tag": dx(2), "ds": ufl.ds, "ds_tag": ds(11)}.items():
        integrate(name, spaces["p2"], f, lambda u, v: u * v * measure)
    integrate("interior", spaces["dg1"], f, lambda u, v: avg(u) * avg(v) * ufl.dS)

    mixed = spaces["taylor_hood"]
    (u, p), (v, q), probe = ufl.TrialFunctions(mixed), ufl.TestFunctions(mixed), fem.Function(mixed)
    probe.sub(0).interpolate(expression(grad(f), mixed.sub(0)))
    probe.sub(1).interpolate(f)
    assemble_matrix("matrix_taylor_hood", (inner(grad(u), grad(v)) + div(u) * q + p * div(v)) * ufl.dx, probe)


def solve_problems(data, spaces, f):
    def condition(space):
        return fem.dirichletbc(1.0, fem.locate_dofs_topological(space, data.facet_tags.dim, data.facet_tags.find(11)), space)

    def solve(a, load, conditions, **options):
        settings = dict(petsc_options_prefix="width", petsc_options=dict(ksp_type="cg", **options), jit_options=JIT)
        return fem.petsc.LinearProblem(a, load, bcs=conditions, **settings).solve()

    space, dx = spaces["p1"], ufl.dx
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    once("condition_p2", lambda: condition(spaces["p2"]))
    solution = once(
        "solve_poisson",
        lambda: solve(inner(grad(u), grad(v)) * dx, f * v * dx, [condition(space)], pc_type="hypre", ksp_rtol=1e-10),
    )
    values["solve_poisson"] = integral(solution)
    values["project"] = integral(once("project", lambda: solve(u * v * dx, f * v * dx, [], pc_type="jacobi", ksp_rtol=1e-14)) ** 2)
    _, square = prepared("norm", lambda: compiled((f * f + inner(grad(f), grad(f))) * dx), fem.assemble_scalar)
    values["norm"] = square**0.5
    return solution


def write(data, high, low, folder):
    steps = iter(range(1 << 30))
    writer, _ = prepared("output", lambda: io.VTXWriter(WORLD, f"{folder}/f.bp", [high]), lambda writer: writer.write(next(steps)))
    writer.close()

    # XDMF is its nearest thing to a checkpoint. It holds functions of the mesh's degree, and cannot read them again.
    def save():
        with io.XDMFFile(WORLD, f"{folder}/u.xdmf", "w") as file:
            file.write_mesh(data.mesh)
            file.write_meshtags(data.cell_tags, data.mesh.geometry)
            file.write_meshtags(data.facet_tags, data.mesh.geometry)
            file.write_function(low)

    def load():
        with io.XDMFFile(WORLD, f"{folder}/u.xdmf", "r") as file:
            mesh = file.read_mesh()
            mesh.topology.create_entities(data.facet_tags.dim)
            return [file.read_meshtags(mesh, tags.name) for tags in (data.cell_tags, data.facet_tags)]

    once("checkpoint_write", save)
    once("checkpoint_read_mesh", load)


def main(case):
    import gmsh  # before the clock starts

    def read():
        gmsh.initialize()
        gmsh.option.setNumber("General.Terminal", 0)
        gmsh.merge(case["file"])
        data = io.gmsh.model_to_mesh(gmsh.model, WORLD, 0, gdim=dimension)
        gmsh.finalize()
        return data

    def refine():
        data.mesh.topology.create_entities(1)
        return dolfinx.mesh.refine(data.mesh, partitioner=None)[0]

    dimension = case["dimension"]
    data = once("read", read)
    values["read"] = data.mesh.topology.index_map(dimension).size_global
    spaces = make_spaces(data.mesh, dimension)
    f = interpolate(data.mesh, dimension, spaces, read().mesh)
    assemble(data, spaces, f)
    write(data, f, solve_problems(data, spaces, f), case["folder"])
    values["refine"] = once("refine", refine).topology.index_map(dimension).size_global


if "file" in (case := json.loads(sys.argv[1])):
    main(case)
print(json.dumps({"seconds": seconds, "values": values}))
