#!/usr/bin/env bash
# Fuzzes the readers of candle files with libFuzzer, under ASan and UBSan. What it finds, and its
# corpus, stay in build-fuzz/. Usage: scripts/fuzz.sh [SECONDS [LIBFUZZER ARGUMENTS...]]
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh
scripts/packages.sh clang-19 libclang-rt-19-dev
mkdir -p build-fuzz/corpus

sanitize=('-fsanitize=fuzzer,address,undefined' -fno-sanitize-recover=all)
# shellcheck disable=SC2016 # The inner shell expands them.
printf '%s\n' base/{json,log,option_name,text}.cpp base/time/*.cpp data/{dataset,generated,pair,quality,resample,timeframe}.cpp \
  data/{files,formats,formats/*}/*.cpp data/store/{compression/block,series_file}.cpp tests/fuzz/readers.cpp |
  xargs -P "$(nproc)" -I{} bash -c 'ccache clang++-19 "${@:2}" -c "$1" -o "build-fuzz/${1##*/}.o"' - {} \
    -std=c++20 -O1 -g1 -I. -DUSE_OS_TZDB=1 -DONLY_C_LOCALE=1 -DSPDLOG_COMPILED_LIB -DSPDLOG_FMT_EXTERNAL \
    -D_GLIBCXX_ASSERTIONS "${sanitize[@]}"
clang++-19 "${sanitize[@]}" build-fuzz/*.o -larchive -ldate-tz -lfmt -lspdlog -lz -lzstd -o build-fuzz/fuzz

build-fuzz/fuzz -max_total_time="${1:-300}" -max_len=1024 -timeout=5 -artifact_prefix=build-fuzz/ \
  "${@:2}" build-fuzz/corpus tests/fuzz/seeds
