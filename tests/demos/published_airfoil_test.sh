#!/usr/bin/env bash
# The residuals of OP2's Airfoil on its own mesh, if that lies beside the sources. The argument is the demos' folder.
set -euo pipefail
mesh=$(dirname "$(realpath "$0")")/../../../shared/reference/airfoil/naca0012_720000.dat.xz
[[ -f $mesh ]] || exit 77
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
xz --decompress --stdout "$mesh" >"$folder/mesh.dat"
"$1/airfoil" --mesh "$folder/mesh.dat" --iterations 1000 --output "$folder" | awk '
  function check(expected, tolerance) { print; passed += ($NF / expected - 1) ^ 2 < tolerance ^ 2 && $NF ~ /^[0-9]/ }
  /iteration 100,/ { check(5.021861107633729e-04, 1e-9) }
  /iteration 1000,/ { check(1.060114637578e-04, 1e-6) }
  END { exit passed != 2 }'
