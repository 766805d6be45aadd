#!/usr/bin/env bash
# Installs the system's packages that a build needs, of the program or of the Python package.
set -euo pipefail

# Debian 12's libboost-dev is 1.74, which is too old, so Boost is asked for by its version.
exec "$(dirname "$0")/packages.sh" g++ cmake ninja-build ccache ca-certificates openssl catch2 \
  'libboost1.83-dev|libboost1.81-dev|libboost-dev' \
  'libboost-url1.83-dev|libboost-url1.81-dev|libboost-url-dev' libarchive-dev libcli11-dev \
  libhowardhinnant-date-dev libjs-dygraphs libmuparser-dev libspdlog-dev libsqlite3-dev libssl-dev \
  libsystemd-dev libtomlplusplus-dev libzstd-dev nlohmann-json3-dev python3-dev tzdata zlib1g-dev
