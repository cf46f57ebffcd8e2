"""Whole programs on one core with warm caches, beside DOLFINx."""

import sys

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
# Both sides stop at the same true residual. DOLFINx has the fastest of the GAMG and BoomerAMG settings that were tried.
TRUE_RESIDUAL = 1e-8
CG = f"-ksp_type cg -ksp_norm_type unpreconditioned -ksp_rtol {TRUE_RESIDUAL}"
ELASTICITY = dict(
    program="elasticity",
    divisions=32,
    options=CG + " -mat_type matfree -pc_type pmg",
    peer_options=CG + " -pc_type gamg -mg_levels_pc_type pbjacobi -mg_levels_ksp_max_it 1",
    optimisation="advanced",
    assembly_only=False,
)
CASES = {
    "poisson_2d": dict(program="poisson", dimension=2, divisions=1000, options=AMG),
    "poisson_3d": dict(program="poisson", dimension=3, divisions=100, options=AMG_3D),
    "elasticity_p2": ELASTICITY,
    "cahn_hilliard": dict(CAHN_HILLIARD, equal_options=False),
    "cahn_hilliard_equal_options": dict(CAHN_HILLIARD, equal_options=True),
    "read_gmsh_binary": dict(program="read", dimension=3, size=0.0163),
    "read_gmsh_text_with_sides": dict(program="read", dimension=3, size=0.0163, as_text=True),
}


def check_answers(name, ours, theirs):
    for key in {"value", "probe"} & set(ours):
        harness.check_agreement(name, ours[key], theirs[key], 1e-6)
    if "residual" in ours and not max(ours["residual"], theirs["residual"]) <= 1.01 * TRUE_RESIDUAL:
        sys.exit(f"bench: the true residuals for {name} are {ours['residual']!r} and {theirs['residual']!r}")


def compare_optimisations(report, name, case):
    cases = [dict(case, optimisation=level) for level in ("advanced", "noop")]
    for each in cases:
        harness.run_weft("apps", dict(each, divisions=8))
    advanced, noop = harness.medians([lambda each=each: harness.run_weft("apps", each) for each in cases])
    check_answers(name, advanced, noop)
    report.add(name, advanced["seconds"], "Weft noop", noop["seconds"])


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
        check_answers(name, ours, theirs)
        memory = f"{ours['megabytes']:.0f} and {theirs['megabytes']:.0f} MB ({ours['megabytes'] / theirs['megabytes']:.0%})"
        work = "cells" if "cells" in ours else "iterations"
        note = f"{memory}; {ours[work]} and {theirs[work]} {work}"
        report.add(name, ours["seconds"], "DOLFINx", theirs["seconds"], note)
        if "setup_seconds" in ours:
            report.add(f"setup_{case['dimension']}d", ours["setup_seconds"], "DOLFINx", theirs["setup_seconds"])
    for name, assembly_only in {"elasticity_p2_noop": False, "elasticity_p2_assembly_noop": True}.items():
        if harness.selected(name):
            compare_optimisations(report, name, dict(ELASTICITY, assembly_only=assembly_only))


if __name__ == "__main__":
    main()
