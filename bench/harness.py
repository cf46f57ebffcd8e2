"""Runs the two sides of a benchmark, checks that they agree, and reports the result."""

import json
import math
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).parent
OUTPUT = SOURCES.parent / "build" / "bench"
PEERS = Path(os.environ["WEFT_PEERS"])
CORES = sorted(os.sched_getaffinity(0))


def selected(name):
    """Whether a case matches the pattern on the command line."""
    return re.search(sys.argv[1] if len(sys.argv) > 1 else "", name)


def run(command, case, cores=1, **environment):
    """Runs a program that takes a case as JSON and prints its result as JSON on its last line."""
    output = subprocess.run(
        [*map(str, command), json.dumps(case)],
        env={**os.environ, "OMP_NUM_THREADS": "1", **environment},
        preexec_fn=lambda: os.sched_setaffinity(0, CORES[-cores:]),
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    return json.loads(output.splitlines()[-1])


def run_weft(suite, case, launcher=(), **settings):
    return run([*launcher, OUTPUT / f"bench_{suite}"], case, **settings)


def run_dolfinx(suite, case):
    script = SOURCES / suite / "dolfinx_side.py"
    return run(["micromamba", "run", "--prefix", PEERS / "dolfinx", "python", script], case)


def medians(programs, runs=3):
    """Runs the programs in turn several times, and gives the median of each figure for each."""
    rounds = [[program() for program in programs] for _ in range(runs)]
    return [{key: statistics.median(run[key] for run in results) for key in results[0]} for results in zip(*rounds)]


def with_mesh_file(case):
    """Adds a mesh from Gmsh to a case that gives a cell size."""
    if "size" not in case:
        return case
    return dict(case, file=gmsh_mesh(case["dimension"], case["size"], case.get("order", 1), case.get("as_text", False)))


def gmsh_mesh(dimension, size, order, as_text):
    """The path of an unstructured mesh of the unit square or cube with a round hole. It is made once.

    A text file also has a group for each side.
    """
    path = PEERS / f"holed_{dimension}d_{size}_order{order}{'_text' * as_text}.msh"
    if path.exists():
        return str(path)
    import gmsh

    gmsh.initialize()
    options = {"General.Terminal": 0, "Mesh.Binary": not as_text, "Mesh.MeshSizeMax": size, "Mesh.ElementOrder": order}
    for option, value in options.items():
        gmsh.option.setNumber(option, value)
    shapes = gmsh.model.occ
    if dimension == 2:
        body, hole = shapes.addRectangle(0, 0, 0, 1, 1), shapes.addDisk(0.4, 0.5, 0, 0.2, 0.2)
    else:
        body, hole = shapes.addBox(0, 0, 0, 1, 1, 1), shapes.addSphere(0.4, 0.5, 0.5, 0.2)
    remainder, _ = shapes.cut([(dimension, body)], [(dimension, hole)])
    shapes.synchronize()
    gmsh.model.addPhysicalGroup(dimension, [tag for _, tag in remainder], 1)
    for _, side in gmsh.model.getEntities(dimension - 1) if as_text else []:
        gmsh.model.addPhysicalGroup(dimension - 1, [side], side)
    gmsh.model.mesh.generate(dimension)
    draft = path.with_suffix(".draft.msh")
    gmsh.write(str(draft))
    gmsh.finalize()
    return str(draft.rename(path))


def check_agreement(name, ours, theirs, tolerance):
    if not math.isclose(ours, theirs, rel_tol=tolerance):
        sys.exit(f"bench: the answers for {name} differ: Weft has {ours!r} and its peer {theirs!r}")


class Report:
    """Prints a row for each case as it ends, and keeps build/bench/SUITE.json up to date."""

    def __init__(self, suite):
        self.path = OUTPUT / f"{suite}.json"
        self.rows = []
        print(f"{'case':44} {'Weft, s':>10} {'peer, s':>10} {'ratio':>7}  peer")

    def add(self, case, weft_seconds, peer, peer_seconds, note=""):
        self.rows.append({"case": case, "weft_seconds": weft_seconds, "peer": peer, "peer_seconds": peer_seconds})
        self.path.write_text(json.dumps(self.rows, indent=1) + "\n")
        ratio = peer_seconds / weft_seconds
        print(f"{case:44} {weft_seconds:10.4f} {peer_seconds:10.4f} {ratio:6.2f}x  {peer} {note}", flush=True)
