#!/usr/bin/env bash
# Runs clang-format and clang-tidy on all code, with the compile commands in build/.
#
# clang-tidy spends nearly all its time on library headers, so it gets a folder's sources joined into one file. A batch
# that does not compile, as when two of its files use the same private name, is halved.
set -euo pipefail
cd "$(dirname "$0")/.."

tidy() {
  # GCC's omp.h serves Clang too, once an attribute's argument is dropped. Clang's own would evict other versions of it.
  clang-tidy-19 -p build --quiet --extra-arg=-Wno-ignored-gch --extra-arg=-Wno-error \
    --extra-arg="-idirafter$(g++ -print-file-name=include)" --extra-arg='-D__malloc__(deallocator)=__malloc__' "$@"
}

# The joined text stands in for the first file, and so gets that file's compiler flags.
tidy_joined() {
  local joined
  joined=$(mktemp -p "$scratch")
  cat "$@" >"$joined"
  printf '{"version": 0, "use-external-names": false,
           "roots": [{"type": "file", "name": "%s", "external-contents": "%s"}]}' "$PWD/$1" "$joined" >"$joined.json"
  tidy --vfsoverlay="$joined.json" "$1"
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

# One line per batch: a program by itself, or the other sources of a layer or a test folder.
batches() {
  grep -l '^int main' "$@" || true
  grep -L '^int main' "$@" | awk -F/ '
    { folder = $1 == "src" ? $3 : NF > 2 ? $1 "/" $2 : $1; files[folder] = files[folder] " " $0 }
    END { for (folder in files) print files[folder] }'
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export scratch
export -f tidy tidy_joined findings_in tidy_batch

mapfile -t code < <(find . -regextype egrep -regex '\./(src|tests|demos|bench)/.*\.[ch]pp' -printf '%P\n' | sort)
# The benchmarks' drivers for other frameworks need those frameworks' headers, so they are only checked for format.
mapfile -t sources < <(printf '%s\n' "${code[@]}" | grep '\.cpp$' | grep -v '^bench/.*_side\.cpp$')
status=0
clang-format-19 --dry-run --Werror "${code[@]}" || status=1
batches "${sources[@]}" | tac | xargs -r -L1 -P "$(nproc)" bash -c 'tidy_batch "$@"' tidy_batch || status=1
((status)) || echo "${#code[@]} files are clean."
exit $status
