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

for header in prefix/include/assay/*.hpp; do
  echo "#include <assay/$(basename "$header")>" |
    "$compiler" -std=c++17 -Wall -Wextra -Werror -fsyntax-only -Iprefix/include -x c++ -
done

cmake -S "$examples/library" -B by-cmake -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_CXX_COMPILER="$compiler" >/dev/null
cmake --build by-cmake >/dev/null
by-cmake/compare_arrays | grep 'of the limit used'

read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find prefix -name assay.pc)") pkg-config --cflags --libs assay)
"$compiler" -std=c++17 "$examples/library/compare_arrays.cpp" "${flags[@]}" -o by-pkg-config
./by-pkg-config | grep 'of the limit used'

cpack --config "$build/CPackConfig.cmake" -G TGZ -B package >/dev/null
tar -xzf package/*.tar.gz --strip-components=1
bin/assay --version
