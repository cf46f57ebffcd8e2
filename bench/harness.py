"""Runs the sides of a benchmark, checks that they agree, and reports the result.

With WEFT_BENCH_QUICK=1 the suites `assembly` and `matrix_free` run on tiny meshes. That installs the peers, fills their
caches and checks the answers. Its times mean nothing, and go to build/bench/SUITE_quick.json.
"""

import contextlib
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).parent
OUTPUT = SOURCES.parent / "build" / "bench"
PEERS = Path(os.environ["WEFT_PEERS"])
CORES = sorted(os.sched_getaffinity(0))
QUICK = os.environ.get("WEFT_BENCH_QUICK") == "1"


def selected(name):
    """Whether a case matches the pattern on the command line."""
    return re.search(sys.argv[1] if len(sys.argv) > 1 else "", name)


def installed(peer):
    """The folder of a peer. Its script in peers/ fills it on first use, and again when the script has changed."""
    recipe, folder = SOURCES / "peers" / f"{peer}.sh", PEERS / peer
    followed = folder / "recipe.sh"
    if not followed.exists() or followed.read_text() != recipe.read_text():
        print(f"Installing {peer} into {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run(["bash", "-euo", "pipefail", recipe, folder], stdout=sys.stderr, check=True)
        shutil.copy(recipe, followed)
    return folder


def process_settings(cores, environment):
    return dict(
        env={**os.environ, "OMP_NUM_THREADS": "1", **environment},
        preexec_fn=lambda: os.sched_setaffinity(0, CORES[-cores:]),
        stdout=subprocess.PIPE,
        text=True,
    )


def run(command, case, cores=1, **environment):
    """Runs a program that takes a case as JSON and prints its result as JSON on its last line."""
    output = subprocess.run([*map(str, command), json.dumps(case)], check=True, **process_settings(cores, environment))
    return json.loads(output.stdout.splitlines()[-1])


class Server:
    """A program on one core that answers cases as peer.serve does, and sleeps between them."""

    def __init__(self, command, **environment):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, **process_settings(1, environment))
        self.process.stdout.readline()  # its start must not share the core with anything that is timed

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.communicate()

    def __call__(self, case):
        print(json.dumps(case), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            sys.exit(f"bench: {self.process.args[-1]} failed on {case}")
        return json.loads(answer)


def conda_python(folder, script):
    return ["micromamba", "run", "--prefix", folder, "python", script]


def mpiexec(ranks):
    return ["mpiexec", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", ranks]


def run_weft(suite, case, launcher=(), **settings):
    return run([*launcher, OUTPUT / f"bench_{suite}"], case, **settings)


def run_dolfinx(suite, case):
    return run(conda_python(PEERS / "dolfinx", SOURCES / suite / "dolfinx_side.py"), case)


def medians(programs, runs=3):
    """Runs the programs in turn several times, and gives the median of each figure for each."""
    rounds = [[program() for program in programs] for _ in range(runs)]
    return [{key: statistics.median(run[key] for run in results) for key in results[0]} for results in zip(*rounds)]


def tiny(case):
    """The case on a mesh of few cells."""
    return dict(case, patience=0, **({"size": 0.2} if "size" in case else {"divisions": 2}))


def sized(case):
    return tiny(case) if QUICK else case


def with_mesh_file(case):
    """Adds a mesh from Gmsh to a case that gives a cell size."""
    if "size" not in case:
        return case
    return dict(case, file=gmsh_mesh(case["dimension"], case["size"], case.get("order", 1), case.get("as_text", False)))


@contextlib.contextmanager
def gmsh_model(path, options):
    """An empty model, whose mesh is saved at the end."""
    import gmsh

    gmsh.initialize()
    for option, value in {"General.Terminal": 0, **options}.items():
        gmsh.option.setNumber(option, value)
    yield gmsh.model
    draft = path.with_suffix(".draft.msh")
    gmsh.write(str(draft))
    gmsh.finalize()
    draft.rename(path)


def gmsh_mesh(dimension, size, order, as_text):
    """The path of an unstructured mesh of the unit square or cube with a round hole. It is made once.

    A text file also has a group for each side.
    """
    path = PEERS / f"holed_{dimension}d_{size}_order{order}{'_text' * as_text}.msh"
    if path.exists():
        return str(path)
    options = {"Mesh.Binary": not as_text, "Mesh.MeshSizeMax": size, "Mesh.ElementOrder": order}
    options["Mesh.HighOrderOptimize"] = order > 1  # or some cells at the hole's poles are tangled
    with gmsh_model(path, options) as model:
        shapes = model.occ
        if dimension == 2:
            body, hole = shapes.addRectangle(0, 0, 0, 1, 1), shapes.addDisk(0.4, 0.5, 0, 0.2, 0.2)
        else:
            body, hole = shapes.addBox(0, 0, 0, 1, 1, 1), shapes.addSphere(0.4, 0.5, 0.5, 0.2)
        remainder, _ = shapes.cut([(dimension, body)], [(dimension, hole)])
        shapes.synchronize()
        model.addPhysicalGroup(dimension, [tag for _, tag in remainder], 1)
        for _, side in model.getEntities(dimension - 1) if as_text else []:
            model.addPhysicalGroup(dimension - 1, [side], side)
        model.mesh.generate(dimension)
    return str(path)


def mesh_arrays(file, dimension):
    """The path of a NumPy archive of the points and cells in a file from Gmsh, for a peer that cannot read those."""
    path = Path(file).with_suffix(".npz")
    if path.exists():
        return str(path)
    import gmsh
    import numpy

    gmsh.initialize()
    gmsh.option.setNumber("General.Terminal", 0)
    gmsh.open(file)
    tags, coordinates, _ = gmsh.model.mesh.getNodes()
    _, (cells,), (nodes,) = gmsh.model.mesh.getElements(dimension)
    gmsh.finalize()
    order = numpy.argsort(tags)
    points = coordinates.reshape(-1, 3)[order, :dimension]
    numpy.savez(path, points=points, cells=numpy.searchsorted(tags[order], nodes).reshape(len(cells), -1))
    return str(path)


def check_agreement(name, ours, theirs, tolerance):
    if not math.isclose(ours, theirs, rel_tol=tolerance):
        sys.exit(f"bench: the answers for {name} differ: Weft has {ours!r} and its peer {theirs!r}")


class Report:
    """Prints a row for each case as it ends, and keeps build/bench/SUITE.json up to date."""

    def __init__(self, suite):
        self.path = OUTPUT / f"{suite}{'_quick' * QUICK}.json"
        self.rows = []
        print(f"{'case':44} {'Weft, s':>10} {'peer, s':>10} {'ratio':>7}  peer")

    def add(self, case, weft_seconds, peer, peer_seconds, note=""):
        self.rows.append({"case": case, "weft_seconds": weft_seconds, "peer": peer, "peer_seconds": peer_seconds})
        self.path.write_text(json.dumps(self.rows, indent=1) + "\n")
        ratio = peer_seconds / weft_seconds
        print(f"{case:44} {weft_seconds:10.4g} {peer_seconds:10.4g} {ratio:6.2f}x  {peer} {note}", flush=True)

    def summarise(self, title, pattern):
        """Prints how the cases that match a pattern compare with the fastest peer in each."""
        ratios = {}
        for row in self.rows:
            if re.search(pattern, row["case"]):
                ratio = row["peer_seconds"] / row["weft_seconds"], row["case"], row["peer"]
                ratios[row["case"]] = min(ratio, ratios.get(row["case"], ratio))
        if ratios:
            mean = statistics.geometric_mean(ratio for ratio, _, _ in ratios.values())
            worst = "{:.2f}x in {} against {}".format(*min(ratios.values()))
            print(f"{title}, {len(ratios)} cases against the fastest peer: geometric mean {mean:.2f}x, worst {worst}")
