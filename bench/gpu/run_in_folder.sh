#!/bin/sh
# Usage: run [CASE_PATTERN]
#
# Weft's GPU benchmark. It prints a table and writes gpu.json into the current folder. It needs the NVIDIA driver and
# NVRTC, or with WEFT_DEVICE=opencl only the driver. WEFT_BENCH_QUICK=1 checks the answers on small problems.
set -eu
here=$(dirname "$(realpath "$0")")

# The CPU only checks answers, so it takes the one instruction set that the cache has kernels for.
export WEFT_CACHE_DIR="${WEFT_CACHE_DIR:-$here/kernels}" WEFT_ISA="${WEFT_ISA:-sse2}"
export OMPI_MCA_mca_base_component_path="$here/lib/mpi" OMPI_MCA_mca_base_param_files=none \
  OMPI_MCA_ess_singleton_isolated=1

# Unlike LD_LIBRARY_PATH, this list does not reach the C compiler.
libraries=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}:${CUDA_HOME:-/usr/local/cuda}/lib64
exec /lib64/ld-linux-x86-64.so.2 --library-path "$libraries" "$here/lib/bench_gpu" "$@"
