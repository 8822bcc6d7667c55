"""Ranks a transpose's configurations by description, compiles the best two, and ranks those again."""

from pathlib import Path

import roofcast as rc

SIDE = 8192

best = rc.tuners.two_stages(
    rc.example("transpose.toml"),
    rc.load(
        Path(__file__).parents[1] / "tests/validation/development/reference/kernels/transpose.cu", "transpose_tiled"
    ),
    "h100-sxm",
    rc.product(ROWS=[1, 2, 4, 8, 16, 32], PAD=range(9)),
    k=1,
    shortlist=2,  # a few dozen, for a kernel with more to tune
    params={"n": SIDE},
    grid=(SIDE // 32, SIDE // 32),
    block=(32, "ROWS"),
    args=[f"f32[{SIDE}x{SIDE}]", f"f32[{SIDE}x{SIDE}]", SIDE],
)
print(best)
