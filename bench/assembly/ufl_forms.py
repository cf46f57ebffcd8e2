"""The forms of the assembly suite in UFL, for DOLFINx and Firedrake."""

import math

import ufl
from ufl import avg, div, grad, inner

import problems


def hooke_stress(strain):
    return 2 * 1.5 * strain + 2.25 * ufl.tr(strain) * ufl.Identity(3)


def residual(name, u, v, old, weight, dx):
    if name == "mass":
        return weight * u * v * dx
    if name == "helmholtz":
        return weight * (inner(grad(u), grad(v)) + u * v) * dx
    if name == "elasticity":
        return weight * inner(hooke_stress(ufl.sym(grad(u))), ufl.sym(grad(v))) * dx
    if name == "hyperelasticity":
        F = ufl.Identity(3) + grad(u)
        return weight * inner(F * hooke_stress((F.T * F - ufl.Identity(3)) / 2), grad(v)) * dx
    if name == "burgers":
        return (inner(20 * (u - old) + grad(u) * u, v) + 0.01 * inner(grad(u), grad(v))) * dx
    if name == "maxwell":
        return (inner(ufl.curl(u), ufl.curl(v)) + inner(u, v)) * dx
    if name in ("stokes", "navier_stokes", "darcy"):
        (w, p), (z, q) = ufl.split(u), ufl.split(v)
        flow = weight * inner(w, z) if name == "darcy" else inner(grad(w), grad(z))
        return (flow + (inner(grad(w) * w, z) if name == "navier_stokes" else 0) - p * div(z) - q * div(w)) * dx
    domain = ufl.domain.extract_unique_domain(v)
    x, n, h = ufl.SpatialCoordinate(domain), ufl.FacetNormal(domain), ufl.CellDiameter(domain)
    if name == "supg":
        wind = ufl.as_vector([2 + x[1] * weight, 1 - x[0]])
        upwind = h / 4 * inner(wind, grad(v))
        return (inner(wind, grad(u)) * (v + upwind) + 0.01 * (inner(grad(u), grad(v)) - div(grad(u)) * upwind)) * dx
    if name == "biharmonic":
        kink_u, kink_v = ufl.jump(grad(u), n), ufl.jump(grad(v), n)
        coupling = 8 / avg(h) * kink_u * kink_v - avg(div(grad(u))) * kink_v - kink_u * avg(div(grad(v)))
        return (1e-6 * div(grad(u)) * div(grad(v)) + inner(grad(u), grad(v))) * dx + 1e-6 * coupling * ufl.dS
    if name == "radiation":
        return (1 + u * u) * inner(grad(u), grad(v)) * dx + u**4 * v * ufl.ds(degree=9)
    if name == "sipg":
        leap_u, leap_v, penalty = ufl.jump(u, n), ufl.jump(v, n), 10 / avg(h)
        coupling = penalty * inner(leap_u, leap_v) - inner(avg(grad(u)), leap_v) - inner(leap_u, avg(grad(v)))
        return inner(grad(u), grad(v)) * dx + coupling * ufl.dS
    if name == "neohookean":
        F = ufl.Identity(3) + grad(u)
        log_J = ufl.ln(ufl.det(F))
        energy = 3.8 / 2 * (inner(F, F) - 3) - 3.8 * log_J + 5.7 / 2 * log_J**2
        return ufl.derivative(energy * dx(degree=4), u, v)
    c = ufl.variable(u[0])
    slope = ufl.diff(100 * c**2 * (1 - c) ** 2, c)
    transport = (u[0] - old[0]) * v[0] + 5e-6 * inner(grad(0.5 * old[1] + 0.5 * u[1]), grad(v[0]))
    return (transport + (u[1] - slope) * v[1] - 0.01 * inner(grad(u[0]), grad(v[1]))) * dx


def forms(case, trial, test, state, old, coefficients):
    """The Jacobian and the residual."""
    dx = ufl.dx(degree=case["rule"]) if "rule" in case else ufl.dx
    F = residual(case["form"], state, test, old, math.prod(coefficients), dx)
    if case["form"] in problems.NONLINEAR_FORMS:
        return ufl.derivative(F, state, trial), F
    # A linear problem's matrix is written without the state, which would be gathered for nothing.
    return ufl.replace(F, {state: trial}), F
