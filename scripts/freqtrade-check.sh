#!/usr/bin/env bash
# Runs a folder of freqtrade strategies in Lockstep and in freqtrade, and prints how they agree.
# Usage: scripts/freqtrade-check.sh FOLDER CANDLES... [--help]. Build the program first.
# With `search FILE CANDLES...`, it times a search of one strategy in both.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
venv=$("$root/scripts/venv.sh" bench "$root/bench/requirements.txt")
module=bench.freqtrade_files
if [[ ${1:-} == search ]]; then
  module+=.search
  shift
fi
PYTHONPATH=$root exec "$venv/bin/python" -P -m "$module" "$@"
