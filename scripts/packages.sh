#!/usr/bin/env bash
# Installs those of the named Debian or Ubuntu packages that are missing. "a|b" takes the first
# that is installed, or else the first that is available.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
  echo "Not Debian or Ubuntu: assuming that the equivalents of these are installed: $*" >&2
  exit 0
fi

installed() { [[ $(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }
available() { apt-get install --simulate "$1" >/dev/null 2>&1; }

# Prints the first of the choices in $2 that passes the test named in $1.
first_that() {
  local choice
  for choice in ${2//|/ }; do
    if "$1" "$choice"; then
      echo "$choice"
      return 0
    fi
  done
  return 1
}

missing=()
for choices in "$@"; do
  first_that installed "$choices" >/dev/null || missing+=("$choices")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "Packages are missing and there is no sudo. As root, run: $0 ${missing[*]@Q}" >&2
    exit 1
  fi
  as_root=(sudo)
fi

echo "Installing: ${missing[*]}" >&2
"${as_root[@]}" apt-get update >&2 || echo "Some package lists could not be updated." >&2
packages=()
for choices in "${missing[@]}"; do
  if ! package=$(first_that available "$choices"); then
    echo "No package $choices is available. Lockstep needs Debian 12, Ubuntu 24.04 or newer." >&2
    exit 1
  fi
  packages+=("$package")
done
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y --no-install-recommends "${packages[@]}" >&2
