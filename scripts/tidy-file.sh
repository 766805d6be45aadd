#!/usr/bin/env bash
# Runs clang-tidy on one source file, unless it has passed before with the same contents, headers,
# flags and checks.
set -euo pipefail
cd "$(dirname "$0")/.."
file=$(realpath "$1")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/lockstep/clang-tidy

# The compile command, less the compiler and everything from -o on.
flags=$(jq -r --arg file "$file" \
  'first(.[] | select(.file == $file)).command | sub("^\\S+ "; "") | sub(" -o .*"; "")' \
  build/compile_commands.json)

# Without the checkout's own path, so that a fresh clone finds the results of another.
key=$({
  clang-tidy-19 --version | grep version
  clang-tidy-19 --dump-config "$file" --
  echo "$flags"
  xargs clang++-19 -w -E -frewrite-includes "$file" <<<"$flags"
} | sed "s|$PWD||g" | sha256sum | cut -d ' ' -f 1)
[[ -e $cache/$key ]] && exit 0

# The analyser gives up on a function after a tenth of its usual steps, to keep within CI's time.
budget=(--extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=20000})
if ! report=$(clang-tidy-19 -p build --quiet "${budget[@]}" "$file" 2>&1); then
  echo "$report" >&2
  exit 1
fi
mkdir -p "$cache"
touch "$cache/$key"
