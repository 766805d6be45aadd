#!/usr/bin/env bash
# Installs what run.sh needs beside Chromium: its Python packages, and promtool.
set -euo pipefail
cd "$(dirname "$0")"
venv=$(../../scripts/venv.sh web requirements.txt)
command -v promtool >/dev/null || [[ -x $venv/bin/promtool ]] && exit 0

# Installing the package would start a server, so the one program is taken out of it.
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus
dpkg-deb --extract ./*.deb .
cp usr/bin/promtool "$venv/bin/"
