#!/usr/bin/env bash
# Installs a build, and has a program from flang verify the golden of the C++ heat example on three ranks.
# Usage: flang.sh BUILD_DIR
set -euo pipefail
build=$1
project=$(cd "$(dirname "$0")/flang" && pwd)
command -v flang-new-19 >/dev/null || exit 77
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake --install "$build" --prefix prefix >/dev/null
FC=flang-new-19 FFLAGS=-ffp-contract=off LDFLAGS=-L/usr/lib/llvm-19/lib \
  cmake -S "$project" -B heat -DCMAKE_PREFIX_PATH="$scratch/prefix" | grep 'Fortran compiler identification is LLVMFlang'
cmake --build heat
prefix/bin/assay record heat.h5 -- "$build/examples/heat"
prefix/bin/assay verify heat.h5 --bits -- "$ASSAY_MPIEXEC" -n 3 heat/heat_fortran | grep '80 arrays are the same'
status=0
prefix/bin/assay verify heat.h5 -- "$ASSAY_MPIEXEC" -n 3 heat/heat_fortran 10 >report || status=$?
((status == 1))
grep 'first divergence: step 10, temperature at (' report
