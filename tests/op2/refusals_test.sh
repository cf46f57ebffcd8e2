#!/usr/bin/env bash
# Kernels that tracing would get wrong must not compile. Arguments: the compiler, then the folders to include.
set -euo pipefail
compiler=$1
folders=("${@:2}")

if output=$("$compiler" -std=c++20 -fsyntax-only -DOMPI_SKIP_MPICXX "${folders[@]/#/-I}" -x c++ - 2>&1 <<'END'
#include <weft/op2/kernel.hpp>
using weft::op2::Kernel;
void kernels(double dt) {
  Kernel("fine", [](auto a) { a[0] = select(a[0] > 0 && a[1] != 2, sqrt(a[0]), 0); });
  Kernel("captures", [dt](auto a) { a[0] = dt; });
  Kernel("branches", [](auto a) { if (a[0] > 0) a[0] = 0; });
  Kernel("leaks a value", [](auto a) { double x = a[0]; a[1] = x; });
  Kernel("stores by a traced index", [](auto a) { a[a[0]] += 1; });
}
END
); then
  exit 1
fi
for expected in 'must capture nothing' 'cannot branch on a traced value' '<stdin>:7:.*error' '<stdin>:8:.*error'; do
  grep -q -- "$expected" <<<"$output" || { echo "No '$expected' in: $output"; exit 1; }
done
! grep '<stdin>:4:' <<<"$output"
