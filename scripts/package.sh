#!/usr/bin/env bash
# Makes the Debian package and a self-contained manylinux wheel in dist/, from one build, and prints
# the path of the Debian package. Usage: scripts/package.sh [PYTHON...]
# There is a wheel for each interpreter named, and by default for python3.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh
scripts/packages.sh dpkg-dev file
tools=$(scripts/venv.sh package scripts/requirements-package.txt)/bin
arrow=$(echo "$(scripts/venv.sh arrow scripts/requirements-arrow.txt)"/lib/python*/site-packages/pyarrow)

umask 022
rm -rf dist build-package/wheels
for python in "${@:-python3}"; do
  "$tools/pip" --python "$(command -v "$python")" --disable-pip-version-check wheel . --no-deps \
    --wheel-dir build-package/wheels -Cbuild-dir=build-package \
    -Ccmake.define.LOCKSTEP_ALL_VARIANTS=ON "-Ccmake.define.LOCKSTEP_ARROW=$arrow" >&2
done
for wheel in build-package/wheels/*.whl; do
  PATH=$tools:$PATH "$tools/python" scripts/bundle_libraries.py "$wheel" dist >&2
done

cpack --config build-package/CPackConfig.cmake -B build-package >&2
mv build-package/lockstep_*.deb dist/
ls -l dist >&2
realpath dist/lockstep_*.deb
