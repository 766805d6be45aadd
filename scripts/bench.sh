#!/usr/bin/env bash
# Times Lockstep beside numba, vectorbt and freqtrade. Usage: scripts/bench.sh [FILE] [--help]
# The first run installs them into a cached environment. With --lockstep PATH nothing is built.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
requirements=$root/bench/requirements.txt
venv=${XDG_CACHE_HOME:-$HOME/.cache}/lockstep/bench-venv

"$root/scripts/packages.sh" python3-venv time util-linux
if ! cmp -s "$requirements" "$venv/installed.txt"; then
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --disable-pip-version-check --requirement "$requirements" >&2
  cp "$requirements" "$venv/installed.txt"
fi

[[ " $* " =~ \ (--lockstep[\ =]|--help\ |-h\ ) ]] || "$root/scripts/build.sh"
PYTHONPATH=$root exec "$venv/bin/python" -P -m bench.compare "$@"
