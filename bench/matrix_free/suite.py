"""One application of an operator without its matrix, on one core.

The CEED problems BP1 (mass) and BP3 (Laplace) on deformed hexahedra run beside libCEED, MFEM and deal.II, and the Laplace
operator on tetrahedra beside PETSc's product with the assembled matrix.
"""

import functools
import hashlib
import subprocess
import sys

import avx2
import harness

HERE = harness.SOURCES / "matrix_free"

# By degree, for about two million unknowns.
DIVISIONS = {1: 128, 2: 64, 3: 42, 4: 32, 5: 25, 6: 21}
CASES = {
    f"{name}_p{degree}": dict(form=form, degree=degree, divisions=divisions, hexahedra=True)
    for name, form in (("bp1", "mass"), ("bp3", "poisson"))
    for degree, divisions in DIVISIONS.items()
} | {
    "action_tet_p2": dict(form="poisson", degree=2, divisions=63, assembled=True),
    "action_tet_p3": dict(form="poisson", degree=3, divisions=42, assembled=True),
    "action_gmsh_tet_p2": dict(form="poisson", degree=2, size=0.028, assembled=True),
    "action_gmsh_tet_p3": dict(form="poisson", degree=3, size=0.028, assembled=True),
}

OPTIMISATION = ["-std=c++17", "-O3", "-march=native", "-mprefer-vector-width=512", "-fopenmp-simd", "-DNDEBUG"]


def driver(peer, compiler, flags, *library_folders):
    """The program for a peer. It is compiled into the peer's folder once for each text and command."""
    source = HERE / f"{peer}_side.cpp"
    search = [f"-{option}{folder}" for folder in library_folders for option in ("L", "Wl,--disable-new-dtags,-rpath,")]
    options = [*OPTIMISATION, *search, *flags]
    digest = hashlib.sha256(source.read_bytes() + (HERE / "problem.hpp").read_bytes() + repr(options).encode())
    program = harness.installed(peer) / f"driver_{digest.hexdigest()[:12]}"
    if not program.exists():
        print(f"Compiling {source.name}", file=sys.stderr)
        subprocess.run([compiler, source, *options, "-o", program], check=True)
    return program


def run_libceed(case):
    folder = harness.installed("libceed")
    program = driver("libceed", "g++", [f"-I{folder}/include", "-lceed"], folder / "lib")
    return [harness.run([program], dict(case, back_end=f"/cpu/self/xsmm/{kind}")) for kind in ("blocked", "serial")]


def run_mfem(case):
    folder = harness.installed("mfem")
    flags = ["-ffast-math", f"-DMASS={case['form'] == 'mass':d}", f"-I{folder}/include", "-lmfem", "-lHYPRE", "-lmpi"]
    return [harness.run([driver("mfem", "g++", flags, folder / "lib")], case)]


def run_dealii(case):
    root = harness.installed("dealii") / "usr"
    headers = [f"-I{top}/include/{part}" for top in (root, "/usr") for part in ("", "trilinos", "petsc", "suitesparse")]
    flags = ["-funroll-loops", "-w", *headers, "-Wl,--copy-dt-needed-entries", "-ldeal.ii"]
    return [harness.run([driver("dealii", "mpicxx", flags, root / "lib/x86_64-linux-gnu")], case)]


def assembled_product(ours, case):
    """Weft's side has timed it, on the matrix that it assembled."""
    return [dict(ours, name="AIJ", seconds=ours["assembled_seconds"], value=ours["assembled_value"])]


def main():
    report = harness.Report("matrix_free")
    narrow_report = avx2.Report("matrix_free")
    for name, case in CASES.items():
        if not harness.selected(name):
            continue
        case = harness.with_mesh_file(harness.sized(dict(case, dimension=3, patience=0.5)))
        ours = harness.run_weft("matrix_free", case)
        narrow = narrow_report.run_weft("matrix_free", case)
        peers = {"libCEED": run_libceed, "MFEM": run_mfem, "deal.II": run_dealii}
        for peer, run in ({"PETSc": functools.partial(assembled_product, ours)} if "assembled" in case else peers).items():
            ways = run(case)
            for way in ways:
                harness.check_agreement(f"the unknowns of {name} in {peer}", ours["unknowns"], way["unknowns"], 0)
                harness.check_agreement(f"{name} in {peer} ({way['name']})", ours["value"], way["value"], 1e-9)
            best = min(ways, key=lambda way: way["seconds"])
            rates = [1e-6 * ours["unknowns"] / side["seconds"] for side in (ours, best)]
            note = f"({best['name']}); {rates[0]:.0f} and {rates[1]:.0f} million unknowns a second"
            report.add(name, ours["seconds"], peer, best["seconds"], note)
            narrow_report.add(name, narrow, "", ours, peer, best["seconds"])
    for each in report, narrow_report:
        each.summarise("BP1 and BP3", "^bp")
        each.summarise("Tetrahedra", "^action")


if __name__ == "__main__":
    main()
