"""Launches of a program that only their own stores tell apart."""

import subprocess
from pathlib import Path

import pytest

import roofcast as rc

STAND_IN = Path(rc.__file__).with_name("stand-in")
SOURCE = """
__global__ void traverse(float* x, int* stacks, int depth) {
  int *stack = stacks + 32 * threadIdx.x, top = 0;
  float value = x[threadIdx.x];
  for (stack[top++] = depth; top > 0;) {
    const int left = stack[--top];
    for (int i = 0; i < 200; ++i) value = value * value + 0.25f;
    if (left > 0) stack[top++] = left - 1, stack[top++] = left - 1;
  }
  x[threadIdx.x] = value;
}
int main(int count, char** words) {
  float* x;
  int* stacks;
  cudaMalloc(&x, 128), cudaMalloc(&stacks, 4096);
  for (int i = 1; i < count; ++i) traverse<<<1, 32>>>(x, stacks, atoi(words[i]));
  return cudaDeviceSynchronize();
}
"""


def test_a_number_that_steers_by_way_of_a_stack_tells_launches_apart(tmp_path):
    (tmp_path / "app.cu").write_text(SOURCE)
    linking = ["-cudart", "none", f"-L{STAND_IN}", "-l:libcudart.so.13", "-l:libroofcast_runtime.so"]
    subprocess.run(["nvcc", "-arch=sm_90", "-o", tmp_path / "app", tmp_path / "app.cu", *linking], check=True)

    def seconds(*depths):
        job = rc.run([tmp_path / "app", *depths], "h100-sxm", advice=False)
        assert not job.warnings
        return job.kernels[0].seconds

    shallow, deep = seconds("6"), seconds("10")
    assert deep / shallow == pytest.approx(2047 / 127, rel=0.1)
    assert seconds("6", "10") == pytest.approx(shallow + deep, rel=0.02)
