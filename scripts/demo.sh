#!/usr/bin/env bash
# Builds Lockstep and runs its demo. Arguments go to `lockstep demo`.
set -euo pipefail
root=$(dirname "$0")/..
"$root/scripts/build.sh"
exec "$root/build/lockstep" demo "$@"
