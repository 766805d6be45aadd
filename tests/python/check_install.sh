#!/usr/bin/env bash
# Installs the package into fresh environments, from a wheel and from this repository's git URL, and
# compares its digest with the program's. It checks what is committed, and builds it twice.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
"$root/scripts/build.sh"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

python3 - >ABC_USDT-1h.csv <<'PYTHON'
import math
print("timestamp,open,high,low,close,volume")
for hour in range(5000):
    price = 100 + 10 * math.sin(hour / 30) + 3 * math.sin(hour / 7)
    print(1_704_067_200 + 3600 * hour, price, price + 1, price - 1, price + 0.5, 1, sep=",")
PYTHON
"$root/build/lockstep" strategy new mine.hpp >/dev/null
for strategy in ema_cross mine.hpp; do
  "$root/build/lockstep" backtest --strategy $strategy --data ABC_USDT-1h.csv | awk '/^Digest/ { print $2 }'
done >expected

python3 -m venv wheel
wheel/bin/pip wheel --quiet --no-deps --wheel-dir wheels "$root"
wheel/bin/pip install --quiet wheels/lockstep-*.whl
python3 -m venv git
git/bin/pip install --quiet "git+file://$root"

for way in wheel git; do
  $way/bin/python - <<'PYTHON' | diff expected -
import lockstep
frame = lockstep.read_candles("ABC_USDT-1h.csv")
for strategy in "ema_cross", "mine.hpp":
    print(lockstep.backtest(strategy, frame).digest)
PYTHON
  compgen -G "$way/lib/python*/site-packages/lockstep/py.typed" >/dev/null
  echo "From the $way, Python gives the program's digests: $(xargs <expected)"
done
