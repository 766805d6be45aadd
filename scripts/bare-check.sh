#!/usr/bin/env bash
# Tries the packages that scripts/package.sh has left in dist/, each in a bare Debian 12 root. With
# --source, a third root runs the README's commands on a clone of what is committed.
# Usage: scripts/bare-check.sh NEW_FOLDER [--source]. It needs root, and up to 8 GiB in that folder.
# The roots take this machine's package sources and authorities.
set -euo pipefail
source=$(realpath "$(dirname "$0")/..")
mkdir "$1"
work=$(realpath "$1")
"$source/scripts/packages.sh" debootstrap git

make_root() {
  local file mirror
  # shellcheck disable=SC2016 # apt fills it in
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
  debootstrap --variant=minbase bookworm "$1" "$mirror" >"$work/debootstrap.log"
  for file in /etc/{hosts,pip.conf,apt/apt.conf.d/*prox*} /usr/local/share/ca-certificates/*; do
    if [[ -f $file ]]; then cp --parents "$file" "$1"; fi
  done
}

# Its mounts and processes end with the command.
inside() {
  # shellcheck disable=SC2016 # for the inner shell
  unshare --mount --pid --fork --mount-proc="$1/proc" bash -euc '
    mount --rbind /dev "$1/dev"
    exec chroot "$1" env -i HOME=/root PATH=/usr/local/bin:/usr/bin:/usr/sbin \
      DEBIAN_FRONTEND=noninteractive bash -euxc "$2"' _ "$1" "$2"
}

use_as_newcomer() {
  inside "$1" 'useradd --create-home newcomer
    su --login newcomer --command "set -ex
      lockstep demo --speed max --exit-when-done --listen 127.0.0.1:0 >demo.txt
      lockstep strategy new my.hpp
      lockstep data export /candles.csv --out BTC_USDT-1h.parquet
      lockstep backtest --strategy my.hpp --data BTC_USDT-1h.parquet --set overbought=100 --trades trades.csv
      grep -q cross_up trades.csv
      lockstep strategy new my.py
      lockstep backtest --strategy my.py --data BTC_USDT-1h.parquet"'
}

make_root "$work/wheel"
awk 'BEGIN { print "time,open,high,low,close,volume"; for (row = 0; row < 3000; row++) {
  price = 100 + 10 * sin(row / 30); print 1704067200 + 3600 * row "," price "," price "," price "," price ",1" } }' \
  >"$work/wheel/candles.csv"
cp -a "$work/wheel" "$work/deb"
if [[ ${2:-} == --source ]]; then cp -a "$work/wheel" "$work/clone"; fi

cp "$source"/dist/lockstep-*-cp311-*.whl "$source/tests/python/check_wheel.sh" "$work/wheel"
inside "$work/wheel" 'apt-get update && apt-get install -y --no-install-recommends g++ python3-venv
  /check_wheel.sh /lockstep-*.whl'

cp "$source"/dist/lockstep_*.deb "$work/deb"
inside "$work/deb" 'apt-get update && apt-get install -y --no-install-recommends /lockstep_*.deb'
use_as_newcomer "$work/deb"

if [[ -d $work/clone ]]; then
  git clone --quiet "file://$source" "$work/clone/source"
  inside "$work/clone" 'cd /source
    scripts/demo.sh --speed max --exit-when-done --listen 127.0.0.1:0 >/demo.txt
    cmake --install build >/dev/null
    chmod 700 /source'
  use_as_newcomer "$work/clone"
  inside "$work/clone" '/source/scripts/test.sh'
fi
echo "All passed in the bare roots."
