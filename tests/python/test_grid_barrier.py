"""A cooperative launch needs all its blocks resident."""

import pytest

import roofcast as rc

PHASES = """#include <cooperative_groups.h>
__global__ void phases(float* x, int wait) {
  x[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  if (wait) cooperative_groups::this_grid().sync();
}"""


def test_a_grid_that_waits_for_itself_must_be_resident():
    def seconds(grid, wait):
        return rc.predict(rc.loads(PHASES), "a100", grid, 256, [f"f32[{grid * 256}]", wait]).seconds

    assert seconds(108 * 8, 1) > seconds(108 * 8, 0)
    assert seconds(4096, 0) > 0
    with pytest.raises(rc.Error, match=r"cooperative launch.* holds 864"):
        seconds(108 * 8 + 1, 1)
