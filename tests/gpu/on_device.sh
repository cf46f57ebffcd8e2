#!/usr/bin/env bash
# Usage: on_device.sh COMPILE_FOR_CUDA any|no-spills COMMAND...
#
# Runs a test on the device that WEFT_TEST_DEVICE names. Without that it takes OpenCL, and skips the test if there is
# none. Where there is NVRTC, it then compiles the CUDA text of all the kernels that have run.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
compile=("$1" "$work")
[[ $2 == any ]] || compile+=("$2")
shift 2

# Two devices let the ranks differ in theirs.
export POCL_DEVICES=${POCL_DEVICES:-pthread pthread}
if ! WEFT_DEVICE=${WEFT_TEST_DEVICE:-opencl} WEFT_DEVICE_SOURCES=$work "$@" 2>&1 | tee "$work/log"; then
  [[ -z ${WEFT_TEST_DEVICE:-} ]] && grep -q "^weft: error.*cannot use the device 'opencl'" "$work/log" && exit 77
  exit 1
fi
"${compile[@]}" || (($? == 77))
