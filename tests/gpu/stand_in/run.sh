#!/usr/bin/env bash
# Usage: run.sh build/tests/gpu/stand_in COMMAND...
#
# Runs a command on the stand-in for CUDA, whose memory any MPI can take. Exits with 77 if that has not been built.
# Kernels are cached beside it, and only for as long as it stays the same.
set -euo pipefail
folder=$(realpath -m "$1")
[[ -f $folder/libcuda.so.1 ]] || exit 77
version=$(cat "$folder"/{libcuda.so.1,*.hpp} | cksum)
LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} WEFT_CACHE_DIR=$folder/kernels/${version%% *} \
  WEFT_DEVICE=cuda WEFT_GPU_AWARE_MPI=${WEFT_GPU_AWARE_MPI:-1} exec "${@:2}"
