#!/usr/bin/env bash
# Installs the package into a new environment and uses it as a newcomer would: the demo, a strategy
# of their own, and Python, which must give the program's digests.
# Usage: tests/python/check_wheel.sh WHEEL. A source folder works too, and is built first.
set -euo pipefail
package=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
export LOCKSTEP_CACHE=$scratch/cache LOCKSTEP_STORE=$scratch/store LOCKSTEP_SEARCHES=off

python3 -m venv environment
PATH=$scratch/environment/bin:$PATH
pip install --quiet --disable-pip-version-check "$package"
compgen -G "environment/lib/python*/site-packages/lockstep/py.typed" >/dev/null

lockstep demo --speed max --exit-when-done --listen 127.0.0.1:0 2>demo.log | grep '^Agreement'

python - >candles.csv <<'PYTHON'
import math
print("timestamp,open,high,low,close,volume")
for hour in range(5000):
    price = 100 + 10 * math.sin(hour / 30) + 3 * math.sin(hour / 7)
    print(1_704_067_200 + 3600 * hour, price, price + 1, price - 1, price + 0.5, 1, sep=",")
PYTHON
lockstep data export candles.csv --out ABC_USDT-1h.parquet
lockstep strategy new mine.hpp >/dev/null
lockstep strategy new mine.py >/dev/null
for strategy in ema_cross mine.hpp mine.py; do
  lockstep backtest --strategy $strategy --data ABC_USDT-1h.parquet | awk '/^Digest/ { print $2 }'
done >expected

python - <<'PYTHON' | diff expected -
import lockstep
frame = lockstep.read_candles("candles.csv")
frame.attrs["pair"] = "ABC/USDT"
for strategy in "ema_cross", "mine.hpp", "mine.py":
    print(lockstep.backtest(strategy, frame).digest)
PYTHON
echo "Python gives the program's digests: $(xargs <expected)"
