"""Whole programs on one core with warm caches, beside DOLFINx."""

import harness

AMG = "-ksp_type cg -pc_type hypre -ksp_rtol 1e-8"
AMG_3D = AMG + "".join(
    f" -pc_hypre_boomeramg_{option}" for option in ("coarsen_type HMIS", "interp_type ext+i", "agg_nl 1")
)
# Those of DOLFINx's demo: full Newton steps by MUMPS, until the update is small.
NEWTON_LU = (
    "-snes_linesearch_type basic -snes_stol 1.49e-10 -snes_rtol 0 -snes_atol 0"
    " -ksp_type preonly -pc_type lu -pc_factor_mat_solver_type mumps"
)
CAHN_HILLIARD = dict(program="cahn_hilliard", divisions=96, steps=10, options=NEWTON_LU)
CASES = {
    "poisson_2d": dict(program="poisson", dimension=2, divisions=1000, options=AMG),
    "poisson_3d": dict(program="poisson", dimension=3, divisions=100, options=AMG_3D),
    "cahn_hilliard": dict(CAHN_HILLIARD, equal_options=False),
    "cahn_hilliard_equal_options": dict(CAHN_HILLIARD, equal_options=True),
    "read_gmsh_binary": dict(program="read", dimension=3, size=0.0163),
    "read_gmsh_text_with_sides": dict(program="read", dimension=3, size=0.0163, as_text=True),
}


def main():
    report = harness.Report("apps")
    for name, case in CASES.items():
        if not harness.selected(name):
            continue
        case = harness.with_mesh_file(case)
        sides = (lambda case: harness.run_weft("apps", case), lambda case: harness.run_dolfinx("apps", case))
        for side in sides:
            side(dict(case, divisions=8))  # warms its cache
        ours, theirs = harness.medians([lambda side=side: side(case) for side in sides])
        for key in {"value", "probe"} & set(ours):
            harness.check_agreement(name, ours[key], theirs[key], 1e-6)
        memory = f"{ours['megabytes']:.0f} and {theirs['megabytes']:.0f} MB ({ours['megabytes'] / theirs['megabytes']:.0%})"
        work = "cells" if "cells" in ours else "iterations"
        note = f"{memory}; {ours[work]} and {theirs[work]} {work}"
        report.add(name, ours["seconds"], "DOLFINx", theirs["seconds"], note)
        if "setup_seconds" in ours:
            report.add(f"setup_{case['dimension']}d", ours["setup_seconds"], "DOLFINx", theirs["setup_seconds"])


if __name__ == "__main__":
    main()
