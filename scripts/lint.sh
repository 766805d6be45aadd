#!/usr/bin/env bash
# Runs clang-format, shellcheck and clang-tidy on all code. Needs a configured build/.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh clang-19 clang-format-19 clang-tidy-19 git jq shellcheck

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files '*.cpp' '*.hpp' '*.cu' | xargs -0 clang-format-19 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
jq -j '.[].file + "\u0000"' build/compile_commands.json |
  xargs -0 -n 1 -P "$(nproc)" scripts/tidy-file.sh
echo "The linters found nothing."
