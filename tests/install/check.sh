#!/usr/bin/env bash
# Installs a build, moves it, and uses it as a stranger would: by CMake and by pkg-config, in C++17.
# Usage: check.sh BUILD_DIR COMPILER
set -euo pipefail
build=$1 compiler=$2
examples=$(cd "$(dirname "$0")/../../examples" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake --install "$build" --prefix "$scratch/first" >/dev/null
mv first prefix
prefix/bin/assay --version
prefix/bin/assay manual | cmp - prefix/share/man/man1/assay.1
prefix/bin/assay completions bash | cmp - prefix/share/bash-completion/completions/assay
prefix/bin/assay completions zsh | cmp - prefix/share/zsh/site-functions/_assay
prefix/bin/assay completions fish | cmp - prefix/share/fish/vendor_completions.d/assay.fish

compiles() { "$compiler" -Wall -Wextra -Wpedantic -Werror -fsyntax-only -Iprefix/include "$@" - <<<"#include <assay/$header>"; }
for path in prefix/include/assay/*; do
  header=$(basename "$path")
  [[ -f $path && $header != mpi.* ]] || continue # The examples below use these.
  compiles -std=c++17 -x c++
  [[ $header != *.h ]] || compiles -std=c11 -x c
done

"$compiler" -include prefix/include/assay/compat/my_verification.h -x c++ - -o rodinia \
  <<<'int main(int count, char**) { MY_VERIFY_INT(&count, 1); }'
MY_VERIFICATION_DIR=dumps MY_APP_NAME=app MY_VERIFICATION_DUMP=1 ./rodinia
MY_VERIFICATION_DIR=dumps MY_APP_NAME=app ./rodinia 2>&1 | grep 'result: PASS'

cmake -S "$examples/library" -B by-cmake -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_CXX_COMPILER="$compiler" >/dev/null
cmake --build by-cmake >/dev/null
by-cmake/compare_arrays | grep 'of the tolerance used'

cmake -S "$examples/blur" -B blur -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_CXX_COMPILER="$compiler" >/dev/null
cmake --build blur >/dev/null
blur/blur --width 300 --height 200 | grep 'hit ratio'

PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name assay.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs assay)
"$compiler" -std=c++17 "$examples/library/compare_arrays.cpp" "${flags[@]}" -o by-pkg-config
./by-pkg-config | grep 'of the tolerance used'

if [[ -n ${ASSAY_MPIEXEC:-} ]]; then
  cmake -S "$examples/store" -B store -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_CXX_COMPILER="$compiler" >/dev/null
  cmake --build store >/dev/null
  "$ASSAY_MPIEXEC" -n 3 store/write_field
  read -ra flags < <(pkg-config --cflags --libs assay-mpi)
  mpicc "$examples/store/read_field.c" "${flags[@]}" -o read_field
  "$ASSAY_MPIEXEC" -n 2 ./read_field | grep 'rank 1 starts at 3200'
fi

if [[ -f prefix/include/assay/fortran/assay_mpi.mod ]]; then
  cmake -S "$examples/heat" -B heat -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_CXX_COMPILER="$compiler" >/dev/null
  cmake --build heat --target heat_fortran record_heat | grep 'recorded 80 arrays'
  ctest --test-dir heat --output-on-failure | grep '100% tests passed.* out of 3'
  read -ra flags < <(pkg-config --cflags --libs assay-fortran-mpi)
  mpifort -ffp-contract=off "$examples/heat/heat.f90" "${flags[@]}" -o heat_fortran
  prefix/bin/assay verify heat/goldens/heat.h5 -- ./heat_fortran

  # The recipe for Makefiles.
  read -ra sources < <(pkg-config --variable=fortran_sources assay-mpi)
  read -ra flags < <(pkg-config --libs assay-mpi)
  mpifort -c "${sources[@]}"
  mpifort -ffp-contract=off "$examples/heat/heat.f90" assay.o assay_mpi.o "${flags[@]}" -o heat_fortran
  prefix/bin/assay verify heat/goldens/heat.h5 -- ./heat_fortran
fi

cpack --config "$build/CPackConfig.cmake" -G TGZ -B package >/dev/null
tar -xzf package/*.tar.gz --strip-components=1
bin/assay --version
