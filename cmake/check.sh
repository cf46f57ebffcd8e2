#!/usr/bin/env bash
# Runs clang-format and clang-tidy on all code, with the compile commands in build/.
#
# clang-tidy spends five seconds or more on the library headers of each file, so it gets the sources joined into a few
# batches. A batch that does not compile, as when two of its files use the same private name, is halved.
set -euo pipefail
cd "$(dirname "$0")/.."

tidy() {
  # GCC's omp.h serves Clang too, once an attribute's argument is dropped. Clang's own would evict other versions of it.
  clang-tidy-19 -p build --quiet --extra-arg=-Wno-ignored-gch --extra-arg=-Wno-error \
    --extra-arg="-idirafter$(g++ -print-file-name=include)" --extra-arg='-D__malloc__(deallocator)=__malloc__' "$@"
}

# Prints a file line for line. A program or a test gets the namespace $2, so that its names meet no other file's.
enclosed() {
  if grep -q '^int main' "$1"; then
    # The first line that is neither blank, a comment nor a directive opens it, and the last one closes it.
    sed -E "0,/^[a-z]/ s/^[a-z]/namespace $2 { &/; \$ s/^/}/" "$1"
  elif [[ $1 == *_test.cpp && $(grep -c '^namespace {$' "$1") == 1 ]]; then
    sed -E "s|^namespace \{\$|namespace $2 { &|; s|^\}  // namespace\$|} &|" "$1"
  else
    cat "$1"
  fi
}

# The joined text stands in for the first file, and so gets that file's compiler flags. The others need their headers.
tidy_joined() {
  local joined file count=0 folders
  joined=$(mktemp -p "$scratch")
  for file; do
    if (($# > 1)); then enclosed "$file" "file_$((++count))"; else cat "$file"; fi
  done >"$joined"
  mapfile -t folders < <({
    dirname "$@" | sed "s|^|-iquote$PWD/|"
    grep -oE -- ' -(I|isystem )/[^ ]+' build/compile_commands.json | tr -d ' '
  } | sort -u)
  printf '{"version": 0, "use-external-names": false,
           "roots": [{"type": "file", "name": "%s", "external-contents": "%s"}]}' "$PWD/$1" "$joined" >"$joined.json"
  tidy --vfsoverlay="$joined.json" "${folders[@]/#/--extra-arg=}" "$1"
}

# Keeps a report's findings, and turns their lines in the joined text into lines of the files.
findings_in() {
  awk -F: -v OFS=: -v root="$PWD/" -v first="$1" '
    FILENAME != "-" { file[NR] = FILENAME; line[NR] = FNR; next }
    $1 == root first { $1 = root file[$2]; $2 = line[$2] }
    !/^ |generated\.$/' "$@" -
}

tidy_batch() {
  local report half=$(($# / 2)) status=0
  report=$(tidy_joined "$@" 2>&1) && return 0
  if ((half == 0)) || [[ $report != *clang-diagnostic-error* ]]; then
    findings_in "$@" <<<"$report"
    return 1
  fi
  echo "Halving $# files from $1: $(grep -m1 -o 'error: .*clang-diagnostic-error.' <<<"$report")"
  tidy_batch "${@:1:half}" || status=1
  tidy_batch "${@:half+1}" || status=1
  return $status
}

# One line per batch, the longest first: the tests, the programs with their parts, or one or more layers.
batches() {
  printf '%s\n' "$@" | awk -F/ '
    { batch = $1 == "src" ? $3 : $1 == "tests" && !/\/programs\// ? "tests" : "programs" }
    /\/stand_in\// { batch = "stand_in" }
    batch ~ /^(base|tiling|op2)$/ { batch = "kernels" }
    batch == "solvers" { batch = "forms" }
    batch == "stencils" { batch = "mesh" }
    { files[batch] = files[batch] " " $0; ++count[batch] }
    END { for (batch in files) print count[batch] files[batch] }' | sort -rn | cut -d' ' -f2-
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export scratch
export -f tidy enclosed tidy_joined findings_in tidy_batch

mapfile -t code < <(find . -regextype egrep -regex '\./(src|tests|demos|bench)/.*\.[ch]pp' -printf '%P\n' | sort)
# The benchmarks' drivers for other frameworks need those frameworks' headers, so they are only checked for format.
# So is the stand-in for CUDA where there are no headers for it.
unbuilt='^bench/.*_side\.cpp$'
grep -q /stand_in/ build/compile_commands.json || unbuilt+='|/stand_in/'
mapfile -t sources < <(printf '%s\n' "${code[@]}" | grep '\.cpp$' | grep -vE "$unbuilt")
status=0
clang-format-19 --dry-run --Werror "${code[@]}" || status=1
batches "${sources[@]}" | xargs -r -L1 -P "$(nproc)" bash -c 'tidy_batch "$@"' tidy_batch || status=1
((status)) || echo "${#code[@]} files are clean."
exit $status
