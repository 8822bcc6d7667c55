import json
import pickle
from pathlib import Path

import pytest

import roofcast as rc

MODELS = Path(__file__).parents[2] / "models"
REFERENCE = Path(__file__).parents[1] / "validation/development/reference"
CASES = [json.loads(line) for line in (REFERENCE / "cases.jsonl").read_text().splitlines()]
REDUCTIONS = ["reduce_divergent", "reduce_conflicting", "reduce_sequential"]


def twin_of(case):
    """The description that states the same kernel, and its parameters for this launch."""
    kernel, macros, grid, block = case["kernel"], case["defines"], case["grid"], case["block"]
    if kernel not in (
        "stream",
        "transpose_tiled",
        "stencil_3d",
        "matmul_tiled",
        "matmul_tensor",
        "softmax",
        *REDUCTIONS,
    ):
        return None
    n = int(case["args"][-1].removeprefix("i32:"))
    if kernel in REDUCTIONS:
        return "reduction", {"n": n, "THREADS": block[0], "METHOD": REDUCTIONS.index(kernel)}
    return {
        "stream": ("copy", macros | {"n": n * macros.get("WIDTH", 1), "THREADS": block[0], "blocks": grid[0]}),
        "transpose_tiled": ("transpose", macros | {"n": n}),
        "stencil_3d": ("stencil", {"n": n, "BX": block[0], "BY": block[1], "BZ": block[2]}),
        "softmax": ("softmax", {"rows": grid[0], "width": n, "THREADS": block[0]}),
    }.get(kernel, (kernel, macros | {"n": n}))


@pytest.mark.parametrize("case", [case for case in CASES if twin_of(case)], ids=lambda case: case["id"])
def test_a_description_agrees_with_its_compiled_twin(case):
    name, params = twin_of(case)
    kernel, shared = (
        rc.load(REFERENCE / case["source"], case["kernel"], case["defines"]),
        case["dynamic_shared"],
    )
    compiled = rc.predict(kernel, "h100-sxm", case["grid"], case["block"], case["args"], dynamic_shared=shared)
    described = rc.predict(MODELS / f"kernels/{name}.toml", "h100-sxm", params=params, dynamic_shared=shared)
    assert (described.grid, described.block) == (compiled.grid, compiled.block)
    assert described.seconds == pytest.approx(compiled.seconds, rel=0.2)


def test_the_builder_writes_the_shipped_transpose():
    builder = rc.DescriptionBuilder(
        "transpose",
        grid=["n / TILE", "n / TILE"],
        block=["TILE", "ROWS"],
        parameters={"TILE": 32, "ROWS": 8, "PAD": 1},
        arguments={"n": 8192},
    )
    builder.array("in", "float", "n", "n")
    builder.array("out", "float", "n", "n")
    builder.array("tile", "float", "TILE", "TILE + PAD", space="shared")
    builder.code("int x = threadIdx.x, y = threadIdx.y;")
    with builder.loop("j", 0, "TILE", "ROWS", unroll=True):
        builder.code("tile[y + j][x] = in[blockIdx.y * TILE + y + j][blockIdx.x * TILE + x];")
    builder.barrier()
    with builder.when("TILE > 0"), builder.loop("j", 0, "TILE", "ROWS"):
        builder.code("out[blockIdx.x * TILE + y + j][blockIdx.y * TILE + x] = tile[x][y + j];")
    kernel = pickle.loads(pickle.dumps(builder.build()))
    assert rc.predict(kernel, "a100").seconds == rc.predict(MODELS / "kernels/transpose.toml", "a100").seconds


def test_a_mistake_in_a_built_description_names_the_line_of_its_toml():
    builder = rc.DescriptionBuilder('a "name"', grid=1, block=32, registers=32)
    builder.code("int x = threadidx.x;")
    line = builder.to_toml().splitlines().index("int x = threadidx.x;") + 1
    with pytest.raises(rc.Error, match=rf":{line}:9: .* did you mean 'threadIdx.x'"):
        builder.build()
