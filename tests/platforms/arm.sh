#!/usr/bin/env bash
# Cross-compiles Assay for 64-bit Arm, and runs the kernel and fingerprint tests under qemu. Goldens and fingerprints
# from this machine must then verify there, and the other way round.
# Usage: arm.sh NATIVE_BUILD_DIR BUILD_DIR
set -euo pipefail
native=$(realpath "$1")
mkdir -p "$2"
out=$(realpath "$2")
cd "$(dirname "$0")/../.."
root=$out/root
libraries=$root/usr/lib/aarch64-linux-gnu

# Debian's Arm packages are unpacked into a folder of their own, so that the system's stay as they are.
if [[ ! -f $root/complete ]]; then
  mkdir -p "$out"/apt/{lists,archives}/partial
  touch "$out/apt/status"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State="$out/apt" -o Dir::State::status="$out/apt/status" -o Dir::Cache="$out/apt")
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --no-install-recommends libhdf5-dev libhwy-dev libcli11-dev libfmt-dev \
    nlohmann-json3-dev libtomlplusplus-dev libcereal-dev libdeflate-dev libzstd-dev libblosc-dev libzip-dev \
    libpcre2-dev libexpat1-dev liblz4-dev liblzma-dev libgtest-dev libgmock-dev librapidcheck-dev libstdc++6
  for package in "$out"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  find "$root" -type l -lname '/*' -print0 | while IFS= read -rd '' link; do ln -sfn "$root$(readlink "$link")" "$link"; done
  touch "$root/complete"
fi

export QEMU_LD_PREFIX=$root PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$libraries/pkgconfig:$root/usr/share/pkgconfig
cmake -B "$out/build" -G Ninja --log-level=WARNING --no-warn-unused-cli \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_SYSROOT="$root" \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
  -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_CXX_FLAGS=-Wno-psabi \
  -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER \
  -DHDF5_C_COMPILER_EXECUTABLE=OFF -DHDF5_ROOT="$libraries/hdf5/serial" \
  -DASSAY_BUILD_TESTS=ON -DASSAY_{MPI,FORTRAN,NETCDF,ADIOS2,OPENCL,CUDA}=OFF
cmake --build "$out/build" --parallel "$(nproc)" --target assay_cli unit_tests scopes_cpp

qemu-aarch64 "$out/build/assay" --version
qemu-aarch64 "$out/build/tests/unit_tests" --gtest_brief=1
printf '#!/bin/sh\nexec qemu-aarch64 "%s" "$@"\n' "$out/build/assay" >"$out/build/assay-under-qemu"
chmod +x "$out/build/assay-under-qemu"
ASSAY=$out/build/assay-under-qemu NATIVE_BUILD=$native PYTHONPATH=tests/cli /usr/bin/python3 -B -m pytest -q \
  -p no:cacheprovider -n "$(nproc)" tests/platforms/test_arm.py
