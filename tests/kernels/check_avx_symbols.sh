#!/usr/bin/env bash
# A function that the AVX2 object exports could replace its portable twin at link time, and crash an
# older processor. Usage: check_avx2_symbols.sh LIBRARY
set -euo pipefail
exported=$(nm --print-file-name --demangle --defined-only --extern-only "$1" | grep ':avx2.cpp.o:')
grep -q 'lockstep::avx2_kernels' <<<"$exported"
if grep -E ' [TW] ' <<<"$exported"; then
  echo "The AVX2 object exports the functions above." >&2
  exit 1
fi
