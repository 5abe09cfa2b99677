#!/usr/bin/env bash
# fuzz.sh [SECONDS [NAME...]]: runs the built fuzz targets one at a time, and stops at the first finding.
# What they learn is kept in build-fuzz/corpus for the next run.
set -euo pipefail
seconds=${1:-600}
names=("${@:2}")
((${#names[@]})) || mapfile -t names < <(ls tests/fuzz/seeds)

for name in "${names[@]}"; do
  mkdir -p "build-fuzz/corpus/$name"
  log=build-fuzz/$name.log
  if ! "build-fuzz/fuzz_$name" -max_total_time="$seconds" -timeout=25 -max_len=8192 -dict=tests/fuzz/words.dict \
    -artifact_prefix="build-fuzz/$name-" "build-fuzz/corpus/$name" "tests/fuzz/seeds/$name" 2>"$log"; then
    tail -n 60 "$log"
    exit 1
  fi
  echo "$name: $(tail -n 1 "$log")"
done
