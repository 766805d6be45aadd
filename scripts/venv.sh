#!/usr/bin/env bash
# Prints the folder of a virtual environment with those requirements, which it makes if need be.
# Usage: scripts/venv.sh NAME REQUIREMENTS [--existing]. With --existing it fails instead.
set -euo pipefail
venv=${XDG_CACHE_HOME:-$HOME/.cache}/lockstep/$1-venv
if ! cmp -s "$2" "$venv/installed.txt"; then
  [[ ${3:-} != --existing ]] || exit 1
  "$(dirname "$0")/packages.sh" python3-venv >&2
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$2" >&2
  cp "$2" "$venv/installed.txt"
fi
echo "$venv"
