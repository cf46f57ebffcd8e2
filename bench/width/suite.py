"""Every common operation on one core beside DOLFINx: on a tiny mesh, a usual one, and one ten times as large."""

import math
import statistics
import tempfile
import time

import harness

CELL_SIZES = {2: dict(tiny=0.2, usual=0.0065, large=0.00205), 3: dict(tiny=0.4, usual=0.062, large=0.028)}


def notched_block(dimension, size):
    """The path of a mesh that no other suite uses: two materials, with a round notch in one corner."""
    path = harness.PEERS / f"notched_{dimension}d_{size}.msh"
    if path.exists():
        return str(path)
    with harness.gmsh_model(path, {"Mesh.Binary": True, "Mesh.MeshSizeMax": size}) as model:
        shapes = model.occ
        if dimension == 2:
            parts = [shapes.addRectangle(x, 0, 0, 0.8, 1) for x in (0, 0.8)]
            notch = shapes.addDisk(1.6, 1, 0, 0.5, 0.5)
        else:
            parts = [shapes.addBox(x, 0, 0, 0.8, 1, 1) for x in (0, 0.8)]
            notch = shapes.addCylinder(1.6, 1, -1, 0, 0, 3, 0.5)
        remainder, _ = shapes.cut([(dimension, parts[1])], [(dimension, notch)])
        bodies, _ = shapes.fragment([(dimension, parts[0])], remainder)
        shapes.synchronize()
        for number, (_, body) in enumerate(bodies, 1):
            model.addPhysicalGroup(dimension, [body], number)
        sides = model.getEntitiesInBoundingBox(-1, -1, -1, 0.01, 2, 2, dimension - 1)
        model.addPhysicalGroup(dimension - 1, [side for _, side in sides], 11)
        model.mesh.generate(dimension)
    return str(path)


def measured(side, case):
    """The times of one run, of which start-up is the whole process if there is no mesh, and its answers."""
    with tempfile.TemporaryDirectory(dir=harness.OUTPUT) as folder:
        start = time.perf_counter()
        result = side("width", dict(case, folder=folder))
        return result if "file" in case else {"seconds": {"start_up": time.perf_counter() - start}, "values": {}}


def compare(report, suffix, case, runs):
    """Returns Weft's times, and the number of cells."""
    sides = (harness.run_weft, harness.run_dolfinx)
    rounds = [[measured(side, case) for side in sides] for _ in range(runs)]
    for name, value in rounds[0][0]["values"].items():
        harness.check_agreement(name + suffix, value, rounds[0][1]["values"][name], 1e-7)
    ours, theirs = (
        {name: statistics.median(run["seconds"][name] for run in side) for name in side[0]["seconds"]} for side in zip(*rounds)
    )
    for name, seconds in ours.items():
        if name in theirs:
            report.add(name + suffix, seconds, "DOLFINx", theirs[name])
        else:
            print(f"{name + suffix:44} {seconds:10.4g}")
    first_calls = [name for name in theirs if not name.endswith("_again")]
    if len(first_calls) > 1:
        report.add("all_first_calls" + suffix, sum(map(ours.get, first_calls)), "DOLFINx", sum(map(theirs.get, first_calls)))
    return ours, rounds[0][0]["values"].get("read")


def report_growth(usual, large):
    (small_times, few), (large_times, many) = usual, large
    allowed = many * math.log(many) / (few * math.log(few))
    growth = sorted(((large_times[name] / small_times[name], name) for name in small_times), reverse=True)
    print(f"From {few:.0f} to {many:.0f} cells n log n grows {allowed:.1f} times; the most that anything does:")
    print(", ".join(f"{name} {factor:.1f}" for factor, name in growth[:8]))


def main():
    report = harness.Report("width")
    if harness.selected("start_up"):
        compare(report, "", {}, 5)
    if harness.selected("memory"):
        with tempfile.TemporaryDirectory(dir=harness.OUTPUT) as folder:
            growth = harness.run_weft("width", dict(steps=10_000, folder=folder))["values"]["leaked_bytes"]
        print(f"From step 1,000 to step 10,000 the heap grows by {growth / 1000:.0f} kB")
    for dimension, sizes in CELL_SIZES.items():
        cases = {f"_{dimension}d_{name}": dict(dimension=dimension, size=size) for name, size in sizes.items()}
        cases = {suffix: dict(case, file=notched_block(**case)) for suffix, case in cases.items() if harness.selected(suffix)}
        for side in (harness.run_weft, harness.run_dolfinx) if cases else ():
            measured(side, dict(dimension=dimension, file=notched_block(dimension, sizes["tiny"])))  # warms its cache
        results = [compare(report, suffix, case, 1 if suffix.endswith("large") else 3) for suffix, case in cases.items()]
        if len(results) == len(sizes):
            report_growth(*results[1:])
    for size in CELL_SIZES[2]:
        report.summarise(size.capitalize(), f"_{size}$")


if __name__ == "__main__":
    main()
