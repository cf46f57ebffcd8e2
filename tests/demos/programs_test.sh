#!/usr/bin/env bash
# Runs the demos as a user would. Arguments: their folder, then the MPI launcher up to the number of ranks.
set -euo pipefail
demos=$1
launch=("${@:2}")
meshes=$(dirname "$(realpath "$0")")/../data/fem/meshes
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# expect STATUS PATTERN COMMAND...: the command succeeds (0) or fails (1), and prints a line that matches.
expect() {
  local status=0
  "${@:3}" >log 2>&1 || status=1
  [[ $status == "$1" ]] && grep -qE -- "$2" log && return
  echo "Expected status $1 and '$2' from: ${*:3}"
  cat log
  exit 1
}

expect 0 '^mesh 3/3 .* L2 error 8\.578.e-06, order (2\.9|3\.0)' "$demos/helmholtz"
test -s helmholtz_output/helmholtz.pvd -a -s helmholtz_output/helmholtz.png
expect 0 'Linear solve converged .* iterations 1$' "$demos/helmholtz" -pc_type lu --size 4 -ksp_converged_reason
expect 1 'did you mean -ksp_rtol' "$demos/helmholtz" --size 4 -ksp_rtoll 1e-3
expect 0 'no solver used the command-line option -snes_rtol' "$demos/helmholtz" --size 4 -snes_rtol 1e-3

expect 0 '--steps' "$demos/cahn_hilliard" --help
expect 1 'not expected' "$demos/cahn_hilliard" -steps 3
expect 0 '^step 2/2 .* energy' "${launch[@]}" 2 "$demos/cahn_hilliard" --mesh "$meshes/plate.msh" --steps 2 --output flat
test "$(grep -c '<DataSet' flat/cahn_hilliard.pvd)" = 3 -a -s flat/cahn_hilliard.png
expect 0 'solved with schur' "$demos/cahn_hilliard" --dimension 3 --size 3 --steps 1 --solver schur --output solid
test -s solid/cahn_hilliard.pvd -a ! -e solid/cahn_hilliard.png

expect 0 '^report 1/1 .* iteration 30, rms' "${launch[@]}" 3 "$demos/airfoil" --size 12 --iterations 30 --tiles --tile-size 32
test -s airfoil_output/airfoil.vtu -a -s airfoil_output/tiles.vtu
expect 0 'Relative L2 error [1-9]\.[0-9]*e-03' "${launch[@]}" 2 "$demos/dg_advection" --size 20 --degree 3
expect 0 'Relative L2 error 2\.46..e-02' "${launch[@]}" 2 "$demos/extruded_advection"
test -s extruded_advection_output/extruded_advection.pvd -a -s extruded_advection_output/extruded_advection.png
expect 0 'Largest relative error [1-9]\.[0-9]*e-04' "$demos/maxwell"
expect 1 'makes no tiles' "$demos/airfoil" --schedule eager --tiles
expect 0 '^output 2/2 .* energy' "$demos/wave" --mesh "$meshes/plate.msh" --steps 20 --write-every 10 --tiles
test -s wave_output/wave.pvd -a -s wave_output/wave.png -a -s wave_output/tiles.vtu
expect 0 '^Mean energy of a trace' "$demos/acoustic" --size 31 --duration 1
trace=$(grep -oE 'trace [0-9]\.[0-9]{2}' log)
expect 0 "$trace" "${launch[@]}" 2 "$demos/acoustic" --size 31 --duration 1 --compute-box --write-every 50
test -s acoustic_output/shot_record.png -a -s acoustic_output/acoustic_000100.h5

# These have known answers: M L^2 / (2 E I), the energy of Rivlin's flexure, Taylor-Hood's orders, and the benchmark's ranges.
expect 0 'Tip deflection 1\.82857.e-03' "${launch[@]}" 2 "$demos/elasticity" --size 2
expect 0 '^step 4/4 .* error .\...e-06, energy 3\.142..e-03' "$demos/hyperelasticity" --steps 4
expect 0 '^mesh 3/3 .* [23]. iterations, .* orders (2\.9|3\.0). and (1\.9|2\.0)' "${launch[@]}" 3 "$demos/stokes" --size 32
expect 0 'drag 5\.5[78].*, lift 0\.010[4-9]' "$demos/navier_stokes" --size 20
test -s elasticity_output/elasticity.pvd -a -s hyperelasticity_output/hyperelasticity.png
test -s stokes_output/stokes.pvd -a -s navier_stokes_output/navier_stokes.png

# A run that stops on 3 ranks and resumes on 2 ends as an unbroken one, and leaves its earlier output alone.
mixture=("$demos/cahn_hilliard" --size 12 --solver lu)
expect 0 '^step 6/6 .* energy' "${mixture[@]}" --steps 6 --output unbroken
energy=$(grep '^step 6/6' log | grep -oE 'energy [0-9.]+,')
expect 0 '^step 3/3' "${launch[@]}" 3 "${mixture[@]}" --steps 3 --checkpoint-every 2 --output broken
sha256sum broken/cahn_hilliard_vtu/* >earlier
expect 1 'holds an earlier run' "${mixture[@]}" --output broken
expect 1 'dt = 5e-06, not 1e-06' "${mixture[@]}" --resume --dt 1e-6 --output broken
expect 1 'different mesh' "$demos/cahn_hilliard" --size 5 --resume --output broken
expect 0 "^step 3/3 .* $energy" "${launch[@]}" 2 "${mixture[@]}" --steps 6 --resume --output broken
sha256sum --check --quiet earlier
diff <(grep -o 'timestep="[^"]*"' unbroken/cahn_hilliard.pvd) <(grep -o 'timestep="[^"]*"' broken/cahn_hilliard.pvd)
expect 0 'Resuming after step 6' "${mixture[@]}" --steps 4 --resume --output broken
