#!/usr/bin/env bash
# Installs Weft, moves the installation, and builds and runs a user's project against it.
# Usage: install_test.sh own|api BUILD_FOLDER CMAKE COMPILER
#   own is the project in programs/; api is the programs that specify the public names, if they lie beside the sources.
set -euo pipefail
project=$1 build=$2 cmake=$3 compiler=$4
here=$(dirname "$(realpath "$0")")
root=$(realpath "$here/../..")
api=$root/../shared/api
[[ $project == own || -d $api ]] || exit 77

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$cmake" --install "$build" --prefix installed >/dev/null
mv installed "moved prefix"
[[ $(ls "moved prefix/include") == weft ]]
if grep -rIlF -e "$root" -e "$build" -e "$scratch" "moved prefix"; then
  echo "These files name a folder that users do not have."
  exit 1
fi

# The public headers must stay light: the compiler is stopped after 5 s of processor time on one program.
build_programs() {
  "$cmake" -S "$1" -B user -G Ninja -DCMAKE_PREFIX_PATH="$scratch/moved prefix" -DCMAKE_CXX_COMPILER="$compiler" \
    -DCMAKE_CXX_COMPILER_LAUNCHER='prlimit;--cpu=5' -DCMAKE_BUILD_TYPE=Release >/dev/null
  "$cmake" --build user --parallel 1 --target "${@:2}"
}

# Compares the numbers on standard input with those given, to a relative tolerance.
expect() {
  xargs | awk -v tolerance="$1" -v expected="${*:2}" '{
    print "expected", expected, "\nfound", $0
    if (NF != split(expected, value)) exit 1
    for (i = 1; i <= NF; ++i) if ($i !~ /^[0-9]/ || ($i / value[i] - 1) ^ 2 > tolerance ^ 2) exit 1
  }'
}

if [[ $project == own ]]; then
  build_programs "$here/programs" user_program
  user/user_program | expect 1e-9 0.166666666667
  [[ -s u.pvd && -s u.png ]]
  mv "moved prefix" moved_again  # flags that pass through a shell cannot hold a space
  flags=$(PKG_CONFIG_PATH=$(dirname "$(find "$scratch" -name weft.pc)"):${PKG_CONFIG_PATH:-} pkg-config --cflags --libs weft)
  "$compiler" -std=c++20 "$here/programs/user_program.cpp" $flags -o by_pkg_config
  ./by_pkg_config | expect 1e-9 0.166666666667
else
  build_programs "$api" helmholtz cahn_hilliard petsc_system loops
  user/loops | expect 0 4 3 5 4 16
  user/helmholtz | expect 0.01 8.578e-06
  user/petsc_system | expect 0.01 2.6627
  user/cahn_hilliard "$root/tests/data/fem/meshes/plate.msh" |
    expect 1e-9 1.16066158665667\ {9.92585143142291,9.92368686447379,9.92131386184665,9.91841091480462,9.91377936979194}
fi
