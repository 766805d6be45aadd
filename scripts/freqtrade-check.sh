#!/usr/bin/env bash
# Runs a folder of freqtrade strategies in Lockstep and in freqtrade, and prints how they agree.
# Usage: scripts/freqtrade-check.sh FOLDER CANDLES... [--help]. Build the program first.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
venv=$("$root/scripts/venv.sh" bench "$root/bench/requirements.txt")
PYTHONPATH=$root exec "$venv/bin/python" -P -m bench.freqtrade_files "$@"
