"""Assembly on two threads and on two ranks beside Weft on one core, and counts for a fixed size per rank."""

import harness

CASES = {
    "helmholtz_tri_p1": dict(form="helmholtz", dimension=2, degree=1, divisions=1000),
    "helmholtz_tet_p2": dict(form="helmholtz", dimension=3, degree=2, divisions=55),
    "elasticity_tet_p2": dict(form="elasticity", dimension=3, degree=2, divisions=32),
    "neohookean_tet_p2": dict(form="neohookean", dimension=3, degree=2, divisions=24),
    "cahn_hilliard_tri_p1": dict(form="cahn_hilliard", dimension=2, degree=1, divisions=1000),
    "helmholtz_gmsh_tet_p2": dict(form="helmholtz", dimension=3, degree=2, size=0.028),
}


def time_assembly():
    report = harness.Report("parallel")
    for name, case in CASES.items():
        if not harness.selected(name):
            continue
        case = harness.with_mesh_file(case)
        serial, *parallel = harness.medians(
            [
                lambda: harness.run_weft("assembly", case),
                lambda: harness.run_weft("assembly", case, cores=2, OMP_NUM_THREADS="2"),
                lambda: harness.run_weft("assembly", case, harness.mpiexec(2), cores=2),
            ]
        )
        for way, result in zip(("2_threads", "2_ranks"), parallel):
            for kind in ("matrix", "vector"):
                harness.check_agreement(f"the {kind} of {name}", result[f"{kind}_value"], serial[f"{kind}_value"], 1e-9)
                report.add(f"{name}_{kind}_{way}", result[f"{kind}_seconds"], "Weft on one core", serial[f"{kind}_seconds"])


def count_weak_scaling():
    print("\nCahn-Hilliard's residual and Jacobian at a fixed size per rank; the largest of any rank")
    print(f"{'dimension':>9} {'ranks':>5} {'unknowns':>9} {'imbalance':>9} {'MB':>6} {'kB sent':>8} {'neighbours':>10}")
    for dimension, cells_per_rank in ((2, 180_000), (3, 190_000)):
        for ranks in (2, 4, 8, 12, 16):
            divisions = round((ranks * cells_per_rank / (2 if dimension == 2 else 6)) ** (1 / dimension))
            case = dict(dimension=dimension, divisions=divisions)
            counts = harness.run_weft("parallel", case, harness.mpiexec(ranks), cores=2, OMPI_MCA_mpi_yield_when_idle="1")
            print(
                f"{dimension:9} {ranks:5} {counts['unknowns']:9} {counts['imbalance']:9.2%} {counts['megabytes']:6.0f}"
                f" {counts['bytes_sent'] / 1000:8.0f} {counts['neighbours']:10}",
                flush=True,
            )


if __name__ == "__main__":
    time_assembly()
    if harness.selected("weak_scaling"):
        count_weak_scaling()
