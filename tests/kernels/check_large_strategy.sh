#!/usr/bin/env bash
# Checks that a GPU's trading threads keep no copy of a large strategy on their stacks.
# Usage: check_large_strategy.sh NVCC FLAGS...
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
usage=$("$@" -arch=sm_90 -cubin --resource-usage \
  -I. -DLOCKSTEP_KERNELS=large -include kernels/user/prelude.hpp \
  -include tests/kernels/many_series.hpp kernels/cuda/device/unit.cu -o "$scratch/large.cubin" 2>&1)
for kernel in one_pair portfolio; do
  stack=$(grep -A1 "properties for large_$kernel\$" <<<"$usage" | awk '/stack frame/ { print $1 }')
  echo "$kernel: $stack bytes of stack"
  test "$stack" -lt 1024
done
