#!/usr/bin/env bash
# Installs what is missing, configures and builds. Usage: scripts/build.sh [PRESET [TARGET]]
# PRESET is release (the default), quick, asan or tsan. LOCKSTEP_WERROR=ON makes warnings errors.
set -euo pipefail
cd "$(dirname "$0")/.."
preset=${1:-release}
target=${2:-lockstep}

scripts/setup.sh

# Debian has no package of Apache Arrow. LOCKSTEP_ARROW names another copy, and none if it is empty.
if [[ -v LOCKSTEP_ARROW ]]; then
  arrow=$LOCKSTEP_ARROW
elif venv=$(scripts/venv.sh arrow scripts/requirements-arrow.txt); then
  arrow=$(echo "$venv"/lib/python*/site-packages/pyarrow)
else
  echo "Without Apache Arrow, this build will not read Feather and Parquet." >&2
  arrow=
fi

# The Python module is built for its tests, where their environment is installed.
python=(-DLOCKSTEP_PYTHON=OFF)
if [[ $preset != *san ]] && venv=$(tests/python/install.sh --existing); then
  python=(-DLOCKSTEP_PYTHON=ON "-DPython_EXECUTABLE=$venv/bin/python")
fi

# A compiler can take 1.5 GiB, so memory may allow fewer jobs than there are cores.
memory_jobs=$(awk '/^MemTotal/ { print int($2 / 1500000) + 1 }' /proc/meminfo)
jobs=$(($(nproc) < memory_jobs ? $(nproc) : memory_jobs))

# A first build of the program alone leaves out the variants that this machine would not choose.
# Tests need them all, and a folder that has them keeps them.
variants=()
folder=build-$preset
if [[ $target != lockstep ]]; then
  variants=(-DLOCKSTEP_ALL_VARIANTS=ON)
elif [[ ! -f ${folder%-release}/CMakeCache.txt ]]; then
  variants=(-DLOCKSTEP_ALL_VARIANTS=OFF)
fi

cmake --preset "$preset" --log-level=WARNING "-DLOCKSTEP_WERROR=${LOCKSTEP_WERROR:-OFF}" \
  "-DLOCKSTEP_ARROW=$arrow" "${python[@]}" "${variants[@]}" >&2
cmake --build --preset "$preset" --target "$target" --parallel "$jobs" >&2
