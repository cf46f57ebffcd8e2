"""Re-assembly of matrices and vectors on one core, beside DOLFINx, Firedrake and NGSolve.

The cases compile_* time the compilation of forms instead. They are slow, and run only for a pattern with "compile".
"""

import os
import sys
import tempfile

import avx2
import harness

HERE = harness.SOURCES / "assembly"

# A mesh is generated with so many divisions a side, or comes from Gmsh with cells of the given size.
CASES = {
    "helmholtz_tri_p1": dict(form="helmholtz", dimension=2, degree=1, divisions=707),
    "helmholtz_tri_p2": dict(form="helmholtz", dimension=2, degree=2, divisions=500),
    "helmholtz_tri_p3": dict(form="helmholtz", dimension=2, degree=3, divisions=350),
    "helmholtz_tet_p1": dict(form="helmholtz", dimension=3, degree=1, divisions=55),
    "helmholtz_tet_p2": dict(form="helmholtz", dimension=3, degree=2, divisions=36),
    "helmholtz_tet_p3": dict(form="helmholtz", dimension=3, degree=3, divisions=20),
    "elasticity_tet_p2": dict(form="elasticity", dimension=3, degree=2, divisions=18),
    "neohookean_tet_p2": dict(form="neohookean", dimension=3, degree=2, divisions=16),
    "cahn_hilliard_tri_p1": dict(form="cahn_hilliard", dimension=2, degree=1, divisions=500),
    "helmholtz_gmsh_tri_p1": dict(form="helmholtz", dimension=2, degree=1, size=0.0025),
    "helmholtz_gmsh_tet_p2": dict(form="helmholtz", dimension=3, degree=2, size=0.028),
    "elasticity_gmsh_tet_p1": dict(form="elasticity", dimension=3, degree=1, size=0.028),
    "sipg_gmsh_tri_dg2": dict(form="sipg", dimension=2, degree=2, size=0.0025),
    "sipg_gmsh_tet_dg1": dict(form="sipg", dimension=3, degree=1, size=0.028),
    # These spaces hold all polynomials of a lower degree than their own only.
    "stokes_tet_taylor_hood": dict(form="stokes", dimension=3, degree=2, held_degree=1, divisions=14),
    "maxwell_tet_nedelec1": dict(form="maxwell", dimension=3, degree=1, held_degree=0, divisions=40),
    "maxwell_tet_nedelec2": dict(form="maxwell", dimension=3, degree=2, held_degree=1, divisions=18),
    # The two estimate different degrees on such cells, so both get a rule of this degree.
    "helmholtz_hex_q2": dict(form="helmholtz", dimension=3, degree=2, divisions=26, hexahedra=True, rule=5),
    "elasticity_hex_q2": dict(form="elasticity", dimension=3, degree=2, divisions=13, hexahedra=True, rule=5),
    "helmholtz_curved_tet_p2": dict(form="helmholtz", dimension=3, degree=2, held_degree=1, size=0.028, order=2, rule=4),
    "elasticity_curved_tet_p2": dict(form="elasticity", dimension=3, degree=2, held_degree=1, size=0.04, order=2, rule=4),
    "burgers_tet_p1": dict(form="burgers", dimension=3, degree=1, divisions=32, matrix_only=True),
}

# COFFEE's benchmark: matrices of forms times 0, 1 and 2 functions. These are the divisions for each, by degree.
# A matrix has about five million entries, or fewer where the peers need too long for those.
COFFEE = {
    "mass": {1: (40, 40, 40), 2: (28, 28, 28), 3: (16, 16, 13), 4: (10, 10, 7)},
    "helmholtz": {1: (40, 40, 40), 2: (28, 28, 28), 3: (16, 16, 13), 4: (10, 10, 6)},
    "elasticity": {1: (32, 32, 32), 2: (14, 14, 14), 3: (8, 8, 6), 4: (5, 5, 3)},
    "hyperelasticity": {1: (32, 32, 32), 2: (14, 12, 10), 3: (8, 6, 4), 4: (4, 2, 2)},
}
CASES |= {
    f"coffee_{form}_p{degree}_f{count}": dict(
        form=form, dimension=3, degree=degree, coefficients=count, divisions=divisions, matrix_only=True
    )
    for form, sizes in COFFEE.items()
    for degree, row in sizes.items()
    for count, divisions in enumerate(row)
}

# These were written after the optimiser, to try it on forms that it was not tuned to. They run beside DOLFINx only.
CASES |= {
    "untuned_supg_tri_p3": dict(form="supg", dimension=2, degree=3, coefficients=1, size=0.005),
    "untuned_biharmonic_tri_p3": dict(form="biharmonic", dimension=2, degree=3, size=0.005),
    "untuned_darcy_tet_rt2": dict(form="darcy", dimension=3, degree=2, held_degree=1, coefficients=1, size=0.06),
    "untuned_navier_stokes_hex_q2": dict(
        form="navier_stokes", dimension=3, degree=2, held_degree=1, divisions=11, hexahedra=True, rule=7
    ),
    "untuned_radiation_hex_q4": dict(form="radiation", dimension=3, degree=4, divisions=7, hexahedra=True, rule=9),
}


def dolfinx():
    return harness.Server(harness.conda_python(harness.PEERS / "dolfinx", HERE / "dolfinx_side.py"))


def firedrake():
    folder = harness.installed("firedrake")
    caches = {name: str(folder / "kernels" / name) for name in ("PYOP2_CACHE_DIR", "FIREDRAKE_TSFC_KERNEL_CACHE_DIR")}
    return harness.Server(harness.conda_python(folder, HERE / "firedrake_side.py"), PETSC_DIR=str(folder), **caches)


def run_ngsolve(case):
    """It starts anew for each case. Its generated code is then the same each time, so ccache, if installed, finds it."""
    folder = harness.installed("ngsolve")
    environment = dict(PATH=f"{folder}/bin:{os.environ['PATH']}", CCACHE_DIR=str(folder / "kernels"))
    with harness.Server([folder / "bin/python", HERE / "ngsolve_side.py"], **environment) as server:
        return server(case)


def tolerance(case):
    """Where the rule is not exact, the result depends on its points: a little on a fine mesh, and more on a tiny one."""
    if harness.QUICK and (case["form"] == "neohookean" or "order" in case):
        return 1e-3
    return 1e-7 if case["form"] == "neohookean" else 1e-9


def compare(report, narrow_report, name, case, peers):
    ours = harness.run_weft("assembly", case)
    narrow = narrow_report.run_weft("assembly", case)
    if "file" in case:
        case = dict(case, arrays=harness.mesh_arrays(case["file"], case["dimension"]))
    to_beat = {}
    for peer, run in peers.items():
        theirs = run(dict(case, to_beat=to_beat))
        harness.check_agreement(f"the cells of {name} in {peer}", ours["cells"], theirs["cells"], 0)
        for kind in ["matrix"] if "matrix_only" in case else ["matrix", "vector"]:
            for way in theirs[kind]:
                subject = f"the {kind} of {name} in {peer} ({way['name']})"
                harness.check_agreement(subject, ours[f"{kind}_value"], way["value"], tolerance(case))
            best = min(theirs[kind], key=lambda way: way["seconds"])
            to_beat[kind] = min(best["seconds"], to_beat.get(kind, best["seconds"]))
            per_cell = [1e9 * seconds / ours["cells"] for seconds in (ours[f"{kind}_seconds"], best["seconds"])]
            note = f"({best['name']}); {per_cell[0]:.1f} and {per_cell[1]:.1f} ns per cell"
            report.add(f"{name}_{kind}", ours[f"{kind}_seconds"], peer, best["seconds"], note)
            narrow_report.add(f"{name}_{kind}", narrow, f"{kind}_", ours, peer, best["seconds"])


def time_assembly():
    report = harness.Report("assembly")
    narrow_report = avx2.Report("assembly")
    with dolfinx() as run_dolfinx, firedrake() as run_firedrake:
        peers = {"DOLFINx": run_dolfinx, "Firedrake": run_firedrake, "NGSolve": run_ngsolve}
        for name, case in CASES.items():
            if harness.selected(name):
                rivals = {"DOLFINx": run_dolfinx} if name.startswith("untuned") else peers
                compare(report, narrow_report, name, harness.with_mesh_file(harness.sized(dict(case, patience=0.2))), rivals)
    for each in report, narrow_report:
        each.summarise("Burgers and COFFEE's forms", "^(burgers|coffee)")
        each.summarise("Matrices", "_matrix$")
        each.summarise("Vectors", "_vector$")
        each.summarise("All", "")


def time_compilation():
    """Each side compiles the bilinear form into an empty cache, and another process loads it from there.

    Weft's times include its first assembly, on a few cells.
    """
    report = harness.Report("assembly_compile")
    with dolfinx() as compiler, dolfinx() as loader:
        for name, case in CASES.items():
            if not harness.selected(f"compile_{name}"):
                continue
            # A form's code does not depend on the mesh's size, nor on its source unless the cells are curved.
            case = dict(harness.tiny(case), first_use=True, divisions=1)
            case = harness.with_mesh_file(case) if "order" in case else case
            with tempfile.TemporaryDirectory() as cache:
                for step, server in ("compile", compiler), ("load", loader):
                    ours = harness.run_weft("assembly", case, WEFT_CACHE_DIR=cache)
                    report.add(f"{step}_{name}", ours["seconds"], "DOLFINx", server(dict(case, cache=cache))["seconds"])
    report.summarise("Compiling", "^compile")
    report.summarise("Loading from the cache", "^load")


if __name__ == "__main__":
    if "compile" in "".join(sys.argv[1:]):
        time_compilation()
    else:
        time_assembly()
