#!/usr/bin/env bash
# Runs the programs of the README and the tutorial, from the folder that is given, on a coarser mesh of their plate.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "$0")/../data/fem/meshes/plate.msh" "$scratch"
cd "$scratch"

"$1/docs_README"
[[ -s temperature.png ]]
"$1/docs_tutorial" | tee /dev/stderr | grep -qE 'not lost: (1\.16[0-9]+), stored: \1$'
[[ $(grep -c '<DataSet' results/heat.pvd) == 31 ]]
