#!/usr/bin/env bash
# Runs clang-tidy on one file, unless it has already passed with the same content, project headers and settings.
set -euo pipefail
file=$1
passed=${XDG_CACHE_HOME:-$HOME/.cache}/stepdown/tidy
mkdir -p "$passed"

# -nostdinc with -MG lists the project's headers without reading the system's.
inputs=$(g++ -std=c++20 -I. -nostdinc -M -MG "$file" | tr -s ' \\\n' '\n' | grep -E '^(core|io|webhook|controller|cli|tests)/')
key=$({ clang-tidy-19 --version; xargs cat .clang-tidy <<<"$inputs"; } | sha256sum | cut -d' ' -f1)
[[ ! -e $passed/$key ]] || exit 0

if ! findings=$(clang-tidy-19 -p build-lint --quiet --extra-arg=-Wno-everything "$file" 2>&1); then
  echo "$findings"
  exit 1
fi
touch "$passed/$key"
