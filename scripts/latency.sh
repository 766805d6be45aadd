#!/usr/bin/env bash
# Times a live daemon from a candle's close to its decision and its order. It takes about five minutes,
# and exits with status 1 when a target is missed. Point TMPDIR at the disk that the journal will use.
# With the argument `field`, it only compares a daemon that has a standing field with one that has none.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh wrk
scripts/build.sh release lockstep_bench_latency
keys=$(mktemp -d)
trap 'rm -r "$keys"' EXIT
openssl req -x509 -newkey ed25519 -noenc -days 1 -subj /CN=benchmark \
  -addext subjectAltName=IP:127.0.0.1 -out "$keys/certificate.pem" -keyout "$keys/key.pem" 2>/dev/null
build/bench/latency "$keys/certificate.pem" "$keys/key.pem" "$@"
