#!/usr/bin/env bash
# Checks the links in the docs, and runs clang-format, shellcheck, ruff, mypy and clang-tidy on all
# code. Needs a configured build/.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh clang-19 clang-format-19 clang-tidy-19 git shellcheck

venv=$(scripts/venv.sh lint bench/requirements-lint.txt)

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

scripts/check_links.py
files '*.cpp' '*.hpp' '*.cu' | xargs -0 clang-format-19 --dry-run --Werror
files '*.sh' .ci/run systemd/debian | xargs -0 shellcheck
files '*.py' '*.pyi' | xargs -0 "$venv/bin/ruff" check --quiet
files '*.py' '*.pyi' | xargs -0 "$venv/bin/ruff" format --check --quiet
files '*.py' ':!tests/' ':!python/' | xargs -0 "$venv/bin/mypy" --no-error-summary
# The package is checked against its dependencies' own types.
MYPYPATH=python "$venv/bin/mypy" --no-error-summary --cache-dir .cache/mypy-package -p lockstep \
  -p lockstep_program --python-executable "$(tests/python/install.sh)/bin/python"
scripts/tidy.py
echo "The linters found nothing."
