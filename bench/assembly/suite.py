"""Re-assembly of matrices and vectors on one core, beside DOLFINx."""

import harness

# A mesh is generated with so many divisions a side, or comes from Gmsh with cells of the given size.
CASES = {
    "helmholtz_tri_p1": dict(form="helmholtz", dimension=2, degree=1, divisions=707),
    "helmholtz_tri_p2": dict(form="helmholtz", dimension=2, degree=2, divisions=707),
    "helmholtz_tri_p3": dict(form="helmholtz", dimension=2, degree=3, divisions=707),
    "helmholtz_tet_p1": dict(form="helmholtz", dimension=3, degree=1, divisions=55),
    "helmholtz_tet_p2": dict(form="helmholtz", dimension=3, degree=2, divisions=55),
    "helmholtz_tet_p3": dict(form="helmholtz", dimension=3, degree=3, divisions=32),
    "elasticity_tet_p2": dict(form="elasticity", dimension=3, degree=2, divisions=32),
    "neohookean_tet_p2": dict(form="neohookean", dimension=3, degree=2, divisions=16),
    "cahn_hilliard_tri_p1": dict(form="cahn_hilliard", dimension=2, degree=1, divisions=707),
    "helmholtz_gmsh_tri_p1": dict(form="helmholtz", dimension=2, degree=1, size=0.0025),
    "helmholtz_gmsh_tet_p2": dict(form="helmholtz", dimension=3, degree=2, size=0.028),
    "elasticity_gmsh_tet_p1": dict(form="elasticity", dimension=3, degree=1, size=0.028),
    "sipg_gmsh_tri_dg2": dict(form="sipg", dimension=2, degree=2, size=0.0025),
    "sipg_gmsh_tet_dg1": dict(form="sipg", dimension=3, degree=1, size=0.028),
    # These spaces hold all polynomials of a lower degree than their own only.
    "stokes_tet_taylor_hood": dict(form="stokes", dimension=3, degree=2, held_degree=1, divisions=20),
    "maxwell_tet_nedelec1": dict(form="maxwell", dimension=3, degree=1, held_degree=0, divisions=40),
    "maxwell_tet_nedelec2": dict(form="maxwell", dimension=3, degree=2, held_degree=1, divisions=24),
    # The two estimate different degrees on such cells, so both get a rule of this degree.
    "helmholtz_hex_q2": dict(form="helmholtz", dimension=3, degree=2, divisions=40, hexahedra=True, rule=5),
    "elasticity_hex_q2": dict(form="elasticity", dimension=3, degree=2, divisions=20, hexahedra=True, rule=5),
    "helmholtz_curved_tet_p2": dict(form="helmholtz", dimension=3, degree=2, held_degree=1, size=0.028, order=2, rule=4),
    "elasticity_curved_tet_p2": dict(form="elasticity", dimension=3, degree=2, held_degree=1, size=0.04, order=2, rule=4),
}


def main():
    report = harness.Report("assembly")
    for name, case in CASES.items():
        if not harness.selected(name):
            continue
        case = harness.with_mesh_file(case)
        ours, theirs = harness.run_weft("assembly", case), harness.run_dolfinx("assembly", case)
        harness.check_agreement(f"the cells of {name}", ours["cells"], theirs["cells"], 0)
        # Where the rule is not exact, the result depends a little on the order of a cell's vertices.
        tolerance = 1e-7 if case["form"] == "neohookean" else 1e-9
        for kind in ("matrix", "vector"):
            for variant in theirs[kind]:
                harness.check_agreement(f"the {kind} of {name}", ours[f"{kind}_value"], variant["value"], tolerance)
            best = min(theirs[kind], key=lambda variant: variant["seconds"])
            per_cell = [1e9 * seconds / ours["cells"] for seconds in (ours[f"{kind}_seconds"], best["seconds"])]
            note = f"({best['name']}); {per_cell[0]:.1f} and {per_cell[1]:.1f} ns per cell"
            report.add(f"{name}_{kind}", ours[f"{kind}_seconds"], "DOLFINx", best["seconds"], note)


if __name__ == "__main__":
    main()
