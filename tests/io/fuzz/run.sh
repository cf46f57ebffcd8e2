#!/usr/bin/env bash
# Fuzzes a mesh reader under ASan and UBSan: run.sh gmsh|xdmf [seconds]. Findings are saved in build/fuzz.
# Only the reader and the mesh layer are compiled; the rest comes from the library in build/.
set -euo pipefail
cd "$(dirname "$0")/../../.."
shopt -s nullglob

reader=${1:-} work=$PWD/build/fuzz/${1:-}
case $reader in
  gmsh) extension=msh sources=(src/weft/io/gmsh/*.cpp) ;;
  xdmf) extension=xdmf sources=(src/weft/io/xdmf/*.cpp src/weft/io/hdf5/array.cpp) ;;
  *) echo "usage: $0 gmsh|xdmf [seconds]" >&2 && exit 2 ;;
esac
mkdir -p "$work/corpus"
cp tests/data/{fem/meshes,written,"$reader"}/*."$extension" "$work/corpus"
cp tests/data/{fem/meshes,xdmf}/*.h5 "$work"

printf '#include "%s"\n' "${sources[@]}" src/weft/io/reading/*.cpp tests/io/fuzz/readers.cpp >"$work/reader.cpp"
printf '#include "%s"\n' src/weft/mesh/*.cpp >"$work/mesh.cpp"
read -ra libraries < <(pkg-config --cflags --libs hdf5-mpi mpi-c fmt pugixml)
clang++-19 -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -D_GLIBCXX_ASSERTIONS -DOMPI_SKIP_MPICXX -w -I. -Isrc "$work"/{reader,mesh}.cpp -o "$work/fuzzer" \
  -Lbuild -lweft -Wl,-rpath,"$PWD/build" "${libraries[@]}"

export ASAN_OPTIONS=detect_leaks=0  # MPI keeps memory
WEFT_FUZZ_FILE=$work/input.$extension "$work/fuzzer" "$work/corpus" -artifact_prefix="$work-" \
  -max_total_time="${2:-180}" -max_len=20000 -timeout=10 -malloc_limit_mb=256
