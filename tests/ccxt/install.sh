#!/usr/bin/env bash
# Installs the pinned ccxt where run.sh looks for it, unless it is there already.
set -euo pipefail
cd "$(dirname "$0")"
../../scripts/venv.sh ccxt requirements.txt >/dev/null
