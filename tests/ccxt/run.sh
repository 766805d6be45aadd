#!/usr/bin/env bash
# Trades on `lockstep exchange` with ccxt. Usage: tests/ccxt/run.sh PROGRAM
set -euo pipefail
here=$(dirname "$0")
venv=${XDG_CACHE_HOME:-$HOME/.cache}/lockstep/ccxt-venv
if ! cmp -s "$here/requirements.txt" "$venv/installed.txt"; then
  echo "SKIPPED: ccxt is not installed; run $here/install.sh"
  exit 0
fi
exec "$venv/bin/python" "$here/trade_with_ccxt.py" "$1"
