#!/usr/bin/env bash
# Builds everything and runs the tests. Usage: scripts/test.sh [PRESET [CTEST ARGUMENTS...]]
set -euo pipefail
cd "$(dirname "$0")/.."
preset=${1:-release}
if [[ $(uname -m) == x86_64 ]]; then scripts/packages.sh g++-aarch64-linux-gnu qemu-user; fi
scripts/packages.sh chromium || echo "Without Chromium, the browser test is skipped." >&2
scripts/packages.sh clang-19 || echo "Without Clang, the test of its errors is skipped." >&2
scripts/packages.sh man-db procps systemd time
tests/ccxt/install.sh
tests/python/install.sh >/dev/null
tests/web/install.sh || echo "Without its tools, the test of the dashboard is skipped." >&2
scripts/build.sh "$preset" all
ctest --preset "$preset" --parallel "$(nproc)" "${@:2}"
