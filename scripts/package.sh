#!/usr/bin/env bash
# Builds Lockstep and its Debian package, and prints the package's path.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh dpkg-dev file
scripts/build.sh
umask 022
rm -f build/lockstep_*.deb
cpack --config build/CPackConfig.cmake -B build >&2
realpath build/lockstep_*.deb
