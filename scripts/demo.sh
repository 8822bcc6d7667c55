#!/usr/bin/env bash
# Predicts a whole CUDA program for two cards, and then one kernel.
set -euo pipefail

show() {
  printf '\n$ roofcast %s\n\n' "$1"
  xargs roofcast <<<"$1"
}

file=models/kernels/softmax.sass # NVIDIA has no tools for macOS, so the kernel's disassembly is kept beside it.
if command -v nvcc >/dev/null && command -v nvdisasm >/dev/null; then
  file=models/kernels/softmax.cu
  # The nvcc of NVIDIA's wheels does not find the runtime beside it.
  LIBRARY_PATH="$(dirname "$(command -v nvcc)")/../lib${LIBRARY_PATH:+:$LIBRARY_PATH}"
  export LIBRARY_PATH
  printf '\n$ nvcc models/jobs/smooth.cu -o build/smooth\n'
  nvcc models/jobs/smooth.cu -o build/smooth
  show "run --device a100 rtx4090 -- build/smooth"
fi
show "predict $file --device a100 --grid 4096 --block 256 --args 'f32[33554432]' 'f32[33554432]' 8192"
