#!/usr/bin/env bash
# Weft on some ranks of a program that has started MPI, or PETSc too. Usage: host_test.sh PROGRAM MPIEXEC NUMPROC_FLAG
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for started in mpi petsc; do
  mkdir "$scratch/$started"
  cd "$scratch/$started"
  timeout 120 "${@:2}" 3 "$1" $started
  [[ -s u1.pvd && -s u2.pvd ]]
done
