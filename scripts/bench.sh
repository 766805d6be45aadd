#!/usr/bin/env bash
# Times Lockstep beside numba, vectorbt and freqtrade. Usage: scripts/bench.sh [FILE] [--help]
# The first run installs them into a cached environment. With --lockstep PATH nothing is built.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
"$root/scripts/packages.sh" time util-linux
venv=$("$root/scripts/venv.sh" bench "$root/bench/requirements.txt")

[[ " $* " =~ \ (--lockstep[\ =]|--help\ |-h\ ) ]] || "$root/scripts/build.sh"
PYTHONPATH=$root exec "$venv/bin/python" -P -m bench.compare "$@"
