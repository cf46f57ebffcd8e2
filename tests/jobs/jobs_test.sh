#!/usr/bin/env bash
# What only whole jobs can show. Usage: jobs_test.sh SMALL_JOB MPIEXEC NUMPROC_FLAG
set -uo pipefail
job=$1
mpiexec=("${@:2}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failures=0

check() {
  "${@:2}" && return
  echo "FAILED: $1"
  cat "$scratch"/log*
  failures=$((failures + 1))
}

# Runs a mode on three ranks. It must end by itself, as `outcome` says, and print the message.
ends() {
  local mode=$1 outcome=$2 message=$3 status=0
  timeout 60 "${mpiexec[@]}" 3 "$job" "$mode" >"$scratch/log" 2>&1 || status=$?
  [[ $outcome == well ]] && ((status != 0)) && return 1
  [[ $outcome == badly ]] && ((status == 0 || status == 124)) && return 1
  grep -qF -- "$message" "$scratch/log"
}

check "an uncaught error on one rank ends the job" ends uncaught badly "on rank 2: a space of Lagrange(1) has 0 parts"
check "an error that one rank catches outside the Runtime ends the job" ends caught_outside badly "has 0 parts"
check "an exception in a kernel on one rank ends the job" ends in_kernel badly "a negative density"
check "an error on all ranks can be caught outside the Runtime" ends everywhere well "caught: "
check "a job that outgrows its memory says so" grep -q "out of memory" \
  <(OMP_NUM_THREADS=1 prlimit --as=1500000000 timeout 60 "$job" too_large 2>&1)

threads_of() { env -u OMP_NUM_THREADS "$@" "$job" threads; }
cores=$(env -u OMP_NUM_THREADS nproc)
check "one rank takes all cores" test "$(threads_of)" -eq "$cores"
check "unbound ranks share the cores" test "$(OMPI_MCA_hwloc_base_binding_policy=none threads_of "${mpiexec[@]}" 2)" \
  -le $((cores > 2 ? cores : 2))

# A compiler that kills the job which started it, the first time.
cat >"$scratch/cc" <<END
#!/bin/sh
[ -e "$scratch/killed" ] && exec cc "\$@"
touch "$scratch/killed"
kill -9 \$PPID
END
chmod +x "$scratch/cc"
export WEFT_CACHE_DIR=$scratch/cache WEFT_CC=$scratch/cc TMPDIR=$scratch
("$job" plain; true) >"$scratch/log" 2>&1
# Besides libraries, the cache holds optimised kernels and their text, which are stored before the compiler starts.
other_files() { find "$WEFT_CACHE_DIR" -type f ! -name '*.ir' ! -name '*.loop' | wc -l; }
check "the first job is killed while it compiles" test -e "$scratch/killed" -a "$(other_files)" -eq 0
for k in 1 2 3 4 5 6 7 8; do
  OMPI_MCA_orte_tmpdir_base=$scratch/mpi$k timeout 120 "$job" plain >"$scratch/log$k" 2>&1 &
done
wait
check "eight jobs then start at once on the cold cache" test "$(cat "$scratch"/log? | grep -cx 0.500000)" -eq 8
check "they leave one library" test "$(other_files)" -eq 1

exit $((failures > 0))
