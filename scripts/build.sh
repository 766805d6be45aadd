#!/usr/bin/env bash
# Installs what is missing, configures and builds. Usage: scripts/build.sh [PRESET [TARGET]]
# PRESET is release (the default), quick, asan or tsan. LOCKSTEP_WERROR=ON makes warnings errors.
set -euo pipefail
cd "$(dirname "$0")/.."
preset=${1:-release}
target=${2:-lockstep}

# Debian 12's libboost-dev is 1.74, which is too old, so Boost is asked for by its version.
scripts/packages.sh g++ cmake ninja-build ccache ca-certificates openssl catch2 \
  'libboost1.83-dev|libboost1.81-dev|libboost-dev' libcli11-dev libhowardhinnant-date-dev \
  libjs-dygraphs libmuparser-dev libspdlog-dev libsqlite3-dev libssl-dev libtomlplusplus-dev \
  nlohmann-json3-dev zlib1g-dev

# A compiler can take 1.5 GiB, so memory may allow fewer jobs than there are cores.
memory_jobs=$(awk '/^MemTotal/ { print int($2 / 1500000) + 1 }' /proc/meminfo)
jobs=$(($(nproc) < memory_jobs ? $(nproc) : memory_jobs))

cmake --preset "$preset" --log-level=WARNING "-DLOCKSTEP_WERROR=${LOCKSTEP_WERROR:-OFF}" >&2
cmake --build --preset "$preset" --target "$target" --parallel "$jobs" >&2
