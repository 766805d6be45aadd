#!/usr/bin/env bash
# Checks and times the CUDA back end on this machine's GPUs. It needs CMake, a C++20 compiler and
# the CUDA Toolkit, and installs nothing. Exit status 0 means that every check ran and passed, apart
# from that of a Python strategy, which is skipped without Python 3.11 or newer.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/local/cuda/bin
build="build-gpu-check"

if ! capabilities=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>&1); then
  echo "There is no GPU to check: $capabilities" >&2
  exit 1
fi
architectures=$(tr -d . <<<"$capabilities" | sort -nu | paste -sd ';')
nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
nvcc --version | grep release
command -v compute-sanitizer >/dev/null || echo "There is no compute-sanitizer, so its steps will fail."

# Prints the C++ of a Python strategy, as backtest/compiler/python.cpp makes it. Only Python's own
# library is needed for that.
translate() {
  local folder=$PWD/$build/translator
  rm -rf "$folder"
  mkdir -p "$folder"
  cp -r python/lockstep "$folder"
  printf 'from lockstep import ta\nfrom lockstep.strategy import *\n' >"$folder/lockstep/__init__.py"
  PYTHONPATH=$folder python3 -B -m lockstep._tracing "$PWD/$1" "" "$folder"
  python3 -c 'import json, sys
answer = json.load(sys.stdin)
print(answer.get("header") or sys.exit(answer["refusal"]))' <"$folder/answer.json"
}

failed=()
translated=
mkdir -p $build
if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
  echo "SKIPPED: the strategy in Python, since there is no python3 of version 3.11 or newer."
elif translate bench/compare/strategies/typical.py >$build/translated.hpp; then
  translated=$PWD/$build/translated.hpp
else
  failed+=("Translating the strategy in Python")
fi

echo "== Building for sm_$architectures"
cmake -S tests/kernels/standalone -B $build --log-level=WARNING \
  "-DLOCKSTEP_CUDA_ARCHITECTURES=$architectures" "-DLOCKSTEP_TRANSLATED_TYPICAL=$translated"
cmake --build $build --parallel "$(nproc)" | tail -n 1

# Each step runs whatever became of the others, so that one visit to a GPU shows all.
step() {
  echo "== $1 (at $SECONDS s)"
  "${@:2}" || failed+=("$1")
}
step "Registers and spills" tests/kernels/check_device_code.sh $build/kernels/cuda
step "The same for the typical job" tests/kernels/check_device_code.sh $build
step "Pinned digests" timeout 30 $build/lockstep_fingerprints cuda
step "Equal bits" timeout 60 $build/lockstep_gpu_bits
step "Speed" timeout 120 $build/lockstep_gpu_speed
step "The typical job in C++" timeout 45 $build/lockstep_gpu_typical
[[ -z $translated ]] || step "The typical job in Python" timeout 45 $build/lockstep_gpu_python
for tool in memcheck initcheck synccheck; do
  step "compute-sanitizer $tool" \
    timeout 50 compute-sanitizer --tool $tool --error-exitcode 1 $build/lockstep_gpu_bits small
done

if ((${#failed[@]} > 0)); then
  printf 'FAILED: %s\n' "${failed[@]}"
  exit 1
fi
echo "All checks passed in $SECONDS s."
