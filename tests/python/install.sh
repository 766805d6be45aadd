#!/usr/bin/env bash
# Prints the virtual environment that builds, tests and lints the Python package.
set -euo pipefail
here=$(dirname "$0")
exec "$here/../../scripts/venv.sh" python "$here/requirements.txt" "$@"
