#!/usr/bin/env bash
# Audits what nvcc made of each bundled strategy, and lists its registers and spills.
# Usage: check_device_code.sh BUILD/kernels/cuda
set -euo pipefail
for image in "$1"/*.fatbin; do
  ptx=${image%.fatbin}/unit.ptx
  for kernel in start series one_pair portfolio; do
    grep -q "entry lockstep_.*_$kernel" "$ptx"
  done
  grep -q 'mul\.rn\.f64' "$ptx"
  # Equal bits need each operation rounded by itself, in double precision. The assembler may fuse
  # those that name no rounding. min and max differ on -0, and a trap stands for code that nvcc
  # could not compile.
  if grep -E '\b(fma|mad)\.[a-z.]*f[0-9]|\.(approx|ftz|full|f32)\b|\b(add|sub|mul|min|max)\.f64|trap;' "$ptx"; then
    echo "$ptx has the fused, fusable or approximate operations above." >&2
    exit 1
  fi
done

printf '%-36s %-7s %9s %12s %12s\n' kernel for registers "stack bytes" "spill bytes"
awk -F "[' ]+" '
  /Compiling entry function/ { kernel = $7; target = $9; stack = "" }
  /bytes stack frame/ && stack == "" { stack = $2; spills = $6 }
  /Used [0-9]+ registers/ { printf "%-36s %-7s %9d %12d %12d\n", kernel, target, $5, stack, spills }
' "$1"/*/log.txt | sort | tee "$1/resources.txt"
test -s "$1/resources.txt"
