#!/usr/bin/env bash
# Builds the CUDA tests and benchmark with nvcc and its host compiler alone, and runs them if there is a GPU.
# Without a GPU it exits 77.
# Usage: cuda_alone.sh BUILD_DIR
set -euo pipefail
mkdir -p "$1"
out=$(realpath "$1")
cd "$(dirname "$0")/../.."

flags=(-std=c++20 -O2 -Iinclude -Isrc -Itests -Xcompiler -ffp-contract=off)
nvcc -fatbin -arch="${CUDA_ARCH:-all-major}" -std=c++17 -fmad=false -Isrc -o "$out/kernels.fatbin" src/device/cuda/kernels.cu
nvcc "${flags[@]}" -lib -o "$out/libdevice_part.a" -DASSAY_CUDA_IMAGE="\"$out/kernels.fatbin\"" \
  src/core/{number,shared_library,strided}.cpp src/compare/{plain_kernel,summary}.cpp \
  src/device/{device,summarize,cuda/cuda,hip/hip,opencl/absent}.cpp
for source in tests/device/kernel_checks.cpp tests/device/cuda_runtime_check.cu bench/devices.cpp; do
  nvcc "${flags[@]}" -o "$out/$(basename "${source%.*}")" "$source" "$out/libdevice_part.a" -ldl
done

"$out/kernel_checks" CUDA 3000
"$out/cuda_runtime_check"
"$out/devices" CUDA | tee "$out/rates.txt"
