"""Draws docs/pictures/performance.svg from the tables of docs/performance.md, so that the two cannot disagree."""
import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parent


def table(heading):
    """The rows, as lists of cells, of the table whose first line starts like that."""
    lines = (DOCS / "performance.md").read_text().split("\n" + heading, 1)[1].split("\n\n")[0].splitlines()[2:]
    return [[cell.strip() for cell in line.strip().strip("|").split("|")] for line in lines]


def numbers(cells, pattern=r"\d+(?:\.\d+)?"):
    return [float(number) for cell in cells for number in re.findall(pattern, cell)]


def bold(rows, columns):
    return numbers([cell for row in rows for cell in row[columns]], r"\*\*([\d.]+)x?\*\*")


forms, coffee, later = table("| Form | Cells | Matrix"), table("| Form | P1 |"), table("| Form | Matrix: Weft")
programs = [row for row in table("| Program |") if not row[0].startswith("Its")]
groups = {
    "Matrices\nDOLFINx, Firedrake, NGSolve": bold(forms, slice(2, 6))
    + numbers(cell for row in coffee for cell in row[1:])
    + bold(later, slice(1, 3)),
    "Vectors\nthe same": bold(forms, slice(6, None)) + bold(later, slice(3, None)),
    "Matrix-free products\ndeal.II, libCEED, MFEM": bold(table("| Problem | Degree"), slice(None)),
    "Whole programs\nDOLFINx": bold(programs, slice(None)),
    "Stencils\nDevito": numbers(row[4] for row in table("| Case | Weft | untuned")[:-1]),
    "Airfoil\nplain C++ loops": bold(table("| Airfoil |"), slice(3, 4)),
}

plt.rcParams.update({"svg.hashsalt": "weft", "svg.fonttype": "none", "font.size": 9})
figure, axes = plt.subplots(figsize=(8, 3.6), layout="constrained")
for row, ratios in enumerate(groups.values()):
    spread = [row + 0.07 * (k % 7 - 3) * (len(ratios) > 7) for k in range(len(ratios))]
    axes.scatter(sorted(ratios), spread, s=16, color="#31688e", alpha=0.8, linewidths=0)
axes.axvline(1, color="black", linewidth=0.8)
axes.axvline(2, color="grey", linewidth=0.8, linestyle="--")
axes.set_xscale("log")
axes.set_xticks([1, 2, 5, 10, 20], ["1x", "2x", "5x", "10x", "20x"])
axes.minorticks_off()
axes.set_yticks(range(len(groups)), groups)
axes.invert_yaxis()
axes.set_xlabel("Weft's speed over that of the fastest peer, on one core")
axes.spines[["top", "right"]].set_visible(False)
figure.savefig(DOCS / "pictures/performance.svg", metadata={"Date": None, "Creator": None})
