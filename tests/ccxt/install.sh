#!/usr/bin/env bash
# Installs the pinned ccxt where run.sh looks for it, unless it is there already.
set -euo pipefail
cd "$(dirname "$0")"
venv=${XDG_CACHE_HOME:-$HOME/.cache}/lockstep/ccxt-venv
cmp -s requirements.txt "$venv/installed.txt" && exit 0

../../scripts/packages.sh python3-venv
python3 -m venv --clear "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r requirements.txt
cp requirements.txt "$venv/installed.txt"
