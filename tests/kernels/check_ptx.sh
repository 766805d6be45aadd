#!/usr/bin/env bash
# Equal bits on a GPU need each operation rounded by itself. Usage: check_ptx.sh FILE.ptx
set -euo pipefail
grep -q 'entry.*run_sets' "$1"
grep -q 'mul\.rn\.f64' "$1"
if grep -E '(fma|mad)\.r[a-z]\.f64|\.approx\.|(add|sub|mul)\.f64' "$1"; then
  echo "The PTX has the fused, fusable or approximate operations above." >&2
  exit 1
fi
