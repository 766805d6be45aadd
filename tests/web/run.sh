#!/usr/bin/env bash
# Checks the dashboard in Chromium, the replies against the OpenAPI document, and the metrics with
# promtool. Usage: tests/web/run.sh PROGRAM [TEST...]
set -euo pipefail
here=$(dirname "$0")
if ! venv=$("$here/../../scripts/venv.sh" web "$here/requirements.txt" --existing) ||
  ! PATH=$venv/bin:$PATH hash promtool chromium; then
  echo "SKIPPED: Chromium or the tools are not installed; run $here/install.sh"
  exit 0
fi
PATH=$venv/bin:$PATH LOCKSTEP_PROGRAM=$1 exec python "$here/check_web.py" "${@:2}"
