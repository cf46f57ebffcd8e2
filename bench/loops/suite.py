"""Parallel loops beside hand-written C++, and Weft's schedules beside each other."""

import lzma
import shutil

import harness

PLAIN = "plain C++"
LAUNCH_TARGET = 1e-6


def airfoil_720k():
    """OP2's own mesh if it lies beside the sources, and otherwise a generated one of the same size."""
    packed = harness.SOURCES / "../../shared/reference/airfoil/naca0012_720000.dat.xz"
    path = harness.PEERS / packed.stem
    if packed.exists() and not path.exists():
        with lzma.open(packed) as source, open(path.with_suffix(".draft"), "wb") as target:
            shutil.copyfileobj(source, target)
        path.with_suffix(".draft").rename(path)
    return dict(model="airfoil", file=str(path)) if path.exists() else dict(model="airfoil", n=600)


def measure(name, case, ways, threads):
    case = dict(harness.with_mesh_file(case), ways=ways)
    results = harness.run_weft("loops", case, cores=threads, OMP_NUM_THREADS=str(threads))
    for way in ways[1:]:
        harness.check_agreement(f"{name}, {way}", results[way]["value"], results[ways[0]]["value"], 1e-9)
    return {way: result["seconds"] for way, result in results.items()}


def on_cores(cases):
    for name, case in cases.items():
        for threads, full_name in (1, name), (2, f"{name}_2_threads"):
            if harness.selected(full_name):
                yield full_name, case, threads


def against_plain_loops(report):
    cases = {
        "airfoil_720k": dict(airfoil_720k(), steps=100),
        "airfoil_20k": dict(model="airfoil", n=100, steps=1000),
    }
    for name, case, threads in on_cores(cases):
        seconds = measure(name, case, ["plain", "untiled", "default"], threads)
        report.add(name, seconds["default"], PLAIN, seconds["plain"])
        report.add(f"{name}_untiled", seconds["untiled"], PLAIN, seconds["plain"])


def tiling(report):
    """Fifty steps with their inspection, and then fifty more with the plans that those have made."""
    cases = {
        "tiling_airfoil": airfoil_720k(),
        "tiling_wave": dict(model="wave", dimension=2, n=2000),
        "tiling_wave_gmsh": dict(model="wave", dimension=2, size=0.001),
        "tiling_edge_vertex_14m": dict(model="diffusion", n=3742),
    }
    for name, case, threads in on_cores(cases):
        seconds = measure(name, dict(case, steps=50, again=True), ["eager", "untiled", "default"], threads)
        for case_name, suffix in (name, " again"), (f"{name}_first_50_steps", ""):
            untiled = min(seconds["eager" + suffix], seconds["untiled" + suffix])
            report.add(case_name, seconds["default" + suffix], "Weft untiled", untiled)


def defaults(report):
    """Problems where fusion and tiling have little to gain."""
    cases = {
        "defaults_airfoil_tiny": dict(model="airfoil", n=8, steps=200, turns=41),
        "defaults_edge_vertex_90k": dict(model="diffusion", n=300, steps=300, turns=9),
        "defaults_edge_vertex_shuffled": dict(model="diffusion", n=1200, shuffled=True, steps=50),
        "defaults_wave_3d": dict(model="wave", dimension=3, n=90, steps=50),
    }
    for name, case, threads in on_cores(cases):
        seconds = measure(name, case, ["eager", "default"], threads)
        report.add(name, seconds["default"], "Weft eager", seconds["eager"])


def callables(report):
    cases = {
        "callable_airfoil": dict(airfoil_720k(), steps=5, turns=7),
        "callable_edge_vertex": dict(model="diffusion", n=2000, steps=10, turns=7),
        "callable_stream": dict(model="stream", n=4_000_000, steps=40, turns=7),
    }
    for name, case, threads in on_cores(cases):
        seconds = measure(name, case, ["plain", "callable"], threads)
        report.add(name, seconds["callable"], PLAIN, seconds["plain"])


def launches(report):
    """A million loops over four elements."""
    if not harness.selected("launch"):
        return
    seconds = measure("launch", dict(model="stream", n=4, steps=500_000), ["eager", "default", "callable"], 1)
    for way in "default", "eager", "callable":
        report.add(f"launch_million_{way}", seconds[way], "1 microsecond each", 1e6 * LAUNCH_TARGET)


if __name__ == "__main__":
    table = harness.Report("loops")
    for part in against_plain_loops, tiling, defaults, callables, launches:
        part(table)
