#!/usr/bin/env bash
# Checks the committed tree in two bare Debian 12 roots. In one, the README's commands run on a clone,
# which is then installed and packaged. The other gets the .deb alone. Run it as root.
# Usage: scripts/bare-check.sh NEW_FOLDER. It needs 8 GiB there, and takes about 40 minutes on two cores.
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
      grep -q cross_up trades.csv"'
}

make_root "$work/clone"
awk 'BEGIN { print "time,open,high,low,close,volume"; for (row = 0; row < 3000; row++) {
  price = 100 + 10 * sin(row / 30); print 1704067200 + 3600 * row "," price "," price "," price "," price ",1" } }' \
  >"$work/clone/candles.csv"
cp -a "$work/clone" "$work/package"
git clone --quiet "file://$source" "$work/clone/source"

inside "$work/clone" 'cd /source
  scripts/demo.sh --speed max --exit-when-done --listen 127.0.0.1:0 >/demo.txt
  cmake --install build >/dev/null
  scripts/package.sh
  chmod 700 /source'
use_as_newcomer "$work/clone"

cp "$work"/clone/source/build/lockstep_*.deb "$work/package"
inside "$work/package" 'apt-get update && apt-get install -y --no-install-recommends /lockstep_*.deb'
use_as_newcomer "$work/package"

inside "$work/clone" '/source/scripts/test.sh'
echo "All passed in the bare roots."
