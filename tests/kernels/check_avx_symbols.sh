#!/usr/bin/env bash
# A function that an AVX object exports could replace its portable twin at link time, and crash an
# older processor. Usage: check_avx_symbols.sh LIBRARY
set -euo pipefail
for isa in avx2 avx512; do
  exported=$(nm --print-file-name --demangle --defined-only --extern-only "$1" | grep ":$isa.cpp.o:")
  grep -q "lockstep::${isa}_code" <<<"$exported"
  if grep -E ' [TW] ' <<<"$exported"; then
    echo "The $isa object exports the functions above." >&2
    exit 1
  fi
done
