#!/usr/bin/env bash
# Builds the kernels for 64-bit ARM, and runs their check under qemu. Usage: check_neon.sh FOLDER
set -euo pipefail
if ! type aarch64-linux-gnu-g++ qemu-aarch64 >/dev/null 2>&1; then
  echo "SKIPPED: this needs g++-aarch64-linux-gnu and qemu-user"
  exit 0
fi
cmake -S "$(dirname "$0")/standalone" -B "$1" -G Ninja --log-level=WARNING \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DLOCKSTEP_CUDA=OFF \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_EXE_LINKER_FLAGS=-static
cmake --build "$1" --parallel 2 --target lockstep_fingerprints
qemu-aarch64 "$1/lockstep_fingerprints" | tee "$1/fingerprints.txt"
grep -q NEON "$1/fingerprints.txt"
