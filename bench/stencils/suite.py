"""Stencils beside Devito, on one core and on two.

Both sides tune their schedules on first use and keep the result. Weft's untuned time is in the note of each row.
"""

import hashlib
import json
import math

import harness

RUNS = 3


def problem(model, shape, order, bits, steps, spacing=1.0, **more):
    return dict(model=model, shape=shape, order=order, bits=bits, steps=steps, spacing=[spacing] * len(shape), **more)


def shot(n):
    receivers = [[10.0 * x + 3, 10.0 * y + 4, 24.5] for x in range(2, n - 2, n // 16) for y in range(2, n - 2, n // 16)]
    return problem("shot", [n] * 3, 8, 32, 32, 10.0, source=[5.0 * n + 3, 5.0 * n - 4, 31.0], receivers=receivers)


# The spacings keep the solutions from growing or vanishing.
CASES = {
    "dydy_80": problem("dydy", [80] * 3, 4, 32, 256, 0.95),
    "dydy_320": problem("dydy", [320] * 3, 4, 32, 32, 0.95),
    "dydy_dxdx_80": problem("dydy_dxdx", [80] * 3, 4, 32, 256, 1.33),
    "dydy_dxdx_320": problem("dydy_dxdx", [320] * 3, 4, 32, 32, 1.33),
    **{f"acoustic_order{order}": problem("acoustic", [384] * 3, order, 32, 32, 10.0) for order in (4, 8, 16)},
    "acoustic_shot": shot(384),
    "heat": problem("heat", [320] * 3, 2, 64, 32),
    **{f"box_radius{r}": problem("box", [4096] * 2, 2 * r, 64, 32 if r < 4 else 8) for r in (1, 2, 4, 6)},
}


def run_devito(case, cores):
    folder = harness.installed("devito")
    script = harness.SOURCES / "stencils" / "devito_side.py"
    tuned = folder / f"tuned_{hashlib.sha256(json.dumps([case, cores]).encode()).hexdigest()[:16]}.json"
    result = harness.run(
        [folder / "bin" / "python", script],
        dict(case, runs=RUNS, settings=json.loads(tuned.read_text()) if tuned.exists() else None),
        cores,
        OMP_NUM_THREADS=str(cores),
        OMP_PROC_BIND="true",
        DEVITO_LANGUAGE="openmp" if cores > 1 else "C",
        DEVITO_ARCH="gcc",
    )
    tuned.write_text(json.dumps(result["settings"]))
    return result


def compare(report, name, case, cores):
    ways = dict(case, runs=RUNS, ways=["tuned", "default"])
    ours, untuned = harness.run_weft("stencils", ways, cores=cores, OMP_NUM_THREADS=str(cores), OMP_PROC_BIND="true")
    theirs = run_devito(case, cores)
    # Devito rounds its weights to nine digits.
    tolerance = 1e-3 if case["bits"] == 32 else 1e-7
    for result in ours, untuned:
        for figure in "norm", "record":
            harness.check_agreement(f"{name}, {figure}", result[figure], theirs[figure], tolerance)
    rate = math.prod(case["shape"]) * case["steps"] / 1e9
    rates = (rate / result["seconds"] for result in (theirs, ours, untuned))
    note = "({:.3f} Gpoints/s; Weft {:.3f}, untuned {:.3f})".format(*rates)
    report.add(name, ours["seconds"], "Devito", theirs["seconds"], note)


def seconds(case, way="default", ranks=1):
    launcher = harness.mpiexec(ranks) if ranks > 1 else ()
    return harness.run_weft("stencils", dict(case, runs=RUNS, ways=[way]), launcher, cores=ranks)[0]["seconds"]


def variants(report):
    """Weft's other ways beside its default on one core, all untuned. A ratio above 1 means that the other way wins."""
    acoustic, heat, box = dict(CASES["acoustic_order8"], steps=16), CASES["heat"], CASES["box_radius4"]
    flux = problem("flux", [256] * 3, 8, 32, 8)
    others = {
        "acoustic_untiled": (acoustic, {}, {"time_tile": 1}),
        "acoustic_2_ranks": (acoustic, {}, "default", 2),
        "acoustic_16_bit_medium": (acoustic, {"packed": 16}),
        "acoustic_8_bit_medium": (acoustic, {"packed": 8}),
        "acoustic_lifted_layout": (acoustic, {"lifted": 16}),
        "heat_lifted_layout": (heat, {"lifted": 8}),
        "box_gathered": (box, {}, {"passes": ["powers", "cire", "cse", "factorise", "lift"]}),
        "flux_block_local": (flux, {}, {"temporaries": 1}),
        "flux_two_pass": (flux, {}, {"temporaries": 2}),
        "flux_no_temporaries": (flux, {}, {"cire_mingain": 10000}),
    }
    defaults = {}
    for name, (case, changes, *way) in others.items():
        if not harness.selected(f"variant_{name}"):
            continue
        if case["model"] not in defaults:
            defaults[case["model"]] = seconds(case)
        report.add(f"variant_{name}", seconds(dict(case, **changes), *way), "Weft default", defaults[case["model"]])


if __name__ == "__main__":
    table = harness.Report("stencils")
    for cores, suffix in (1, ""), (2, "_2_threads"):
        for name, case in CASES.items():
            if harness.selected(name + suffix):
                compare(table, name + suffix, case, cores)
    table.summarise("One core", "(?<!threads)$")
    table.summarise("Two cores", "threads$")
    variants(table)
