#!/usr/bin/env bash
# Runs each fuzzer of a folder for some seconds: run.sh FOLDER SECONDS. Corpora and crashes stay in that folder.
set -euo pipefail
folder=$1
status=0

for fuzzer in "$folder"/*_fuzz; do
  mkdir -p "$fuzzer.corpus"
  # The project's own files are the seeds: each fuzzer keeps those that get somewhere in its parser.
  if "$fuzzer" "$fuzzer.corpus" models/{devices,jobs,kernels} tests/data tests/fuzz/seeds -max_total_time="$2" \
    -max_len=16384 -timeout=20 -artifact_prefix="$fuzzer-" 2>"$fuzzer.log"; then
    echo "$(basename "$fuzzer"): $(tail -1 "$fuzzer.log")"
  else
    echo "$(basename "$fuzzer") FAILED: see $fuzzer.log"
    status=1
  fi
done
exit $status
