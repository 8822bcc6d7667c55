import torch
from recipes import load_sectors, run_recipe

from roofcast._arguments import native_arguments


def test_cupy(tmp_path):
    assert load_sectors(run_recipe("CuPy", tmp_path)["p"]) == 2**24 / 8


def test_numba(tmp_path):
    assert load_sectors(run_recipe("Numba", tmp_path)["p"]) == 2 * 2**24 / 8


def test_tensors_keep_their_strides_offsets_and_indices():

    weights = torch.empty(4, 8, dtype=torch.bfloat16, device="meta")
    assert native_arguments([weights.T[1:], torch.tensor([1, 2], dtype=torch.int8)]) == [
        (b"bf16[7x4]:strides(1,8):offset(1)", []),
        (b"i8[2]:data", [b"\1\2"]),
    ]


def test_pytorch(tmp_path):
    names = run_recipe("PyTorch extensions", tmp_path)
    assert load_sectors(names["dense"]) == 4096 * 4096 / 16
    assert load_sectors(names["transposed"]) == 4096 * 4096
