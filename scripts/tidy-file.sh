#!/usr/bin/env bash
# Runs clang-tidy on the source files named, but for those that have passed before as they are.
set -euo pipefail
exec "$(dirname "$0")/tidy.py" "${1:?name a source file}" "${@:2}"
