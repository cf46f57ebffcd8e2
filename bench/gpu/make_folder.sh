#!/usr/bin/env bash
# Usage: make_folder.sh build/bench/bench_gpu FOLDER
#
# Makes a folder in which the suite `gpu` runs on a machine that has a GPU's driver, and none of Weft's dependencies.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
program=$1
folder=$(realpath -m "$2")
if [[ -e $folder && -n $(ls -A "$folder") ]]; then
  echo "bench: '$2' exists and is not an empty folder" >&2
  exit 2
fi
mkdir -p "$folder/lib/mpi"
cp "$here/run_in_folder.sh" "$folder/run"
strip -o "$folder/lib/bench_gpu" "$program"

# Open MPI loads its parts at run time. These are enough for one rank without a launcher or a network.
parts=$(ompi_info --path pkglibdir --parsable | cut -d: -f3)
for part in allocator_{basic,bucket} bml_r2 btl_self coll_{basic,libnbc,self} errmgr_default_app ess_singleton grpcomm_direct \
  osc_pt2pt pmix_isolated pml_ob1 reachable_weighted rml_oob routed_direct schizo_orte shmem_mmap state_app; do
  cp "$parts/mca_$part.so" "$folder/lib/mpi/"
done

# All libraries but glibc's. Basix gets the reference BLAS and LAPACK, which are a fifth of the size of OpenBLAS.
system=/usr/lib/$(cc -print-multiarch)
LD_LIBRARY_PATH=$system/blas:$system/lapack ldd "$program" "$folder"/lib/mpi/* | awk '$2 == "=>" { print $3 }' |
  sort -u | grep -vE '/lib(c|m|dl|rt|pthread|util)\.so' | xargs cp -t "$folder/lib"

echo "Compiling the kernels of the CPU's answers, for a machine without a C compiler"
unset WEFT_CACHE_DIR WEFT_ISA WEFT_CC WEFT_CFLAGS
WEFT_BENCH_QUICK=1 "$folder/run" --cpu-only
[[ ${WEFT_BENCH_QUICK:-0} != 0 ]] || "$folder/run" --cpu-only
chmod -R a+rX "$folder"
echo "$2 takes $(du -sm "$folder" | cut -f1) MB. Copy it to the machine with the GPU, and start its \`run\` there."
