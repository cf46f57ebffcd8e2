#!/usr/bin/env bash
# Fuzzes a mesh reader under ASan and UBSan: run.sh gmsh|xdmf [seconds]. Findings are saved in build/fuzz.
# Only the reader is compiled; the rest comes from the library in build/.
set -euo pipefail
cd "$(dirname "$0")/../../.."
shopt -s nullglob

reader=${1:-} work=$PWD/build/fuzz/${1:-}
case $reader in
  gmsh) extension=msh sources=(src/weft/io/gmsh/*.cpp) ;;
  xdmf) extension=xdmf sources=(src/weft/io/xdmf/*.cpp src/weft/io/{gmsh/flatten,hdf5/array}.cpp) ;;
  *) echo "usage: $0 gmsh|xdmf [seconds]" >&2 && exit 2 ;;
esac
mkdir -p "$work/corpus"
cp tests/data/{fem/meshes,"$reader"}/*."$extension" "$work/corpus"
cp tests/data/{fem/meshes,xdmf}/*.h5 "$work"

printf '#include "%s"\n' "${sources[@]}" tests/io/fuzz/readers.cpp >"$work/joined.cpp"
read -ra libraries < <(pkg-config --cflags --libs hdf5-mpi mpi-c fmt pugixml)
clang++-19 -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -D_GLIBCXX_ASSERTIONS -DOMPI_SKIP_MPICXX -w -I. -Isrc "$work/joined.cpp" -o "$work/fuzzer" \
  -Lbuild -lweft -Wl,-rpath,"$PWD/build" "${libraries[@]}"

WEFT_FUZZ_FILE=$work/input.$extension "$work/fuzzer" "$work/corpus" -artifact_prefix="$work-" \
  -max_total_time="${2:-180}" -max_len=20000 -timeout=10 -malloc_limit_mb=256
