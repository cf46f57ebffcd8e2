"""The data of the assembly suite, as weft.cpp has them, for all peers."""

VECTOR_FORMS = ("elasticity", "neohookean", "hyperelasticity", "burgers")
NONLINEAR_FORMS = ("neohookean", "hyperelasticity", "burgers", "cahn_hilliard", "navier_stokes", "radiation")
UNSYMMETRIC_FORMS = ("burgers", "cahn_hilliard", "navier_stokes", "radiation", "supg")

# Of the state, and of the functions to the right and to the left of a matrix.
SEEDS = (0.5, 1, 2)


def coefficient_seeds(case):
    return [0.25 + 0.5 * k for k in range(case.get("coefficients", 0))]


def held_degree(case):
    return case.get("held_degree", case["degree"])


def mesh_of(case):
    """The part of a case that describes its mesh, as a key for a cache."""
    return tuple((key, case[key]) for key in ("dimension", "divisions", "hexahedra", "file", "arrays", "order") if key in case)


def polynomial(x, component, degree, seed):
    return 0.1 * (1 + component) * (x[0] + seed * x[1]) ** degree + 0.05 * seed * x[component % 3] ** min(degree, 1)


def step(x, seed, sin):
    """Taken at a cell's centre, it makes a polynomial discontinuous."""
    return 2 + sin(90 * (x[0] + seed * x[1]))


def displacement(x, sin):
    """How far a vertex of a hexahedron moves along each axis."""
    return 0.05 * sin(3 * x[0] + 1) * sin(4 * x[1] + 1) * sin(5 * x[2] + 1)
