"""Re-assembly of vectors on extruded meshes on one core, beside Weft on the same cells stored unstructured."""

import math

import harness

CELLS = 500_000
LAYERS = (5, 20, 21, 25, 50, 100)

FORMS = {
    "mass_p1": dict(form="mass", degree=1),
    "helmholtz_p1": dict(form="helmholtz", degree=1),
    "elasticity_p1": dict(form="elasticity", degree=1),
    "mass_dg0": dict(form="mass", degree=0, dg=True),
    "mass_dg1": dict(form="mass", degree=1, dg=True),
    "advection_dg0": dict(form="advection", degree=0, dg=True),
    "advection_dg1": dict(form="advection", degree=1, dg=True),
    "mass_p2": dict(form="mass", degree=2),
    "helmholtz_p2": dict(form="helmholtz", degree=2),
}
SWEPT = ("mass_p1", "helmholtz_p1")


def on_gmsh(form, layers, **more):
    """The holed square has about 2 / size^2 triangles."""
    return dict(FORMS[form], layers=layers, dimension=2, size=round(math.sqrt(2 * layers / CELLS), 3), **more)


CASES = {f"{form}_prisms_{n}": on_gmsh(form, n) for form in FORMS for n in (LAYERS if form in SWEPT else (20,))}
for form in SWEPT:
    CASES[f"{form}_hexahedra_20"] = dict(FORMS[form], layers=20, quadrilaterals=True, divisions=158)
    CASES[f"{form}_leaning_20"] = on_gmsh(form, 20, leaning=True)

if __name__ == "__main__":
    report = harness.Report("extruded")
    for name, case in CASES.items():
        if not harness.selected(name):
            continue
        result = harness.run_weft("extruded", harness.with_mesh_file(harness.sized(case)))
        ours, theirs = result["extruded"], result["unstructured"]
        harness.check_agreement(name, ours["value"], theirs["value"], 1e-10)
        note = f"({result['cells']} cells, maps 1/{theirs['map_bytes'] / ours['map_bytes']:.0f},"
        note += f" flops {ours['flops']} and {theirs['flops']})"
        report.add(name, ours["seconds"], "unstructured", theirs["seconds"], note)
    report.summarise("Degree 0 and 1 from 20 layers on", r"(p1|dg.)_prisms_\d\d")
