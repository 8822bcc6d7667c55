"""Holds the stand-ins' results to those of NVIDIA's cuRAND on the host, and of PyTorch on the CPU."""

import os
import sys
from pathlib import Path

import nvidia
import pytest

import roofcast as rc

PYTHON = os.environ.get("TORCH_PYTHON")

RANDOM_NUMBERS = """
import itertools, os, sys
from ctypes import *
import numpy as np

stand_in, real = CDLL(None), CDLL(sys.argv[1], os.RTLD_DEEPBIND)
normal, wide_normal = (c_float(1), c_float(2)), (c_double(1), c_double(2))
kinds = [("", np.uint32, ()), ("Uniform", np.float32, ()), ("UniformDouble", float, ()),
         ("Normal", np.float32, normal), ("LogNormal", np.float32, normal), ("NormalDouble", float, wide_normal)]
stand_in.cudaMalloc(byref(on_card := c_void_p()), c_size_t(8 << 20))
for xorwow_or_philox, (name, dtype, parameters) in itertools.product([101, 161], kinds):
    got, wanted = np.zeros((2, 300_000), dtype)
    for library, suffix, place in [(stand_in, "", on_card), (real, "Host", c_void_p(wanted.ctypes.data))]:
        assert not getattr(library, "curandCreateGenerator" + suffix)(byref(generator := c_void_p()), xorwow_or_philox)
        library.curandSetPseudoRandomGeneratorSeed(generator, c_uint64(2**40 + 1234))
        for count in (1002, len(got)):
            assert not getattr(library, "curandGenerate" + name)(generator, place, c_size_t(count), *parameters)
    stand_in.cudaMemcpy(c_void_p(got.ctypes.data), on_card, c_size_t(got.nbytes), 2)
    np.testing.assert_allclose(got, wanted, 1e-5 * bool(parameters), 1e-5 * bool(parameters))
"""

PYTORCH = """
import torch, torch.distributed as dist, torch.nn.functional as F
a, b, bias = torch.randn(64, 96), torch.randn(48, 96), torch.randn(48)
sparse = (a * (a > 1)).to_sparse_csr()
for function, operands, tolerance in [
    (F.linear, (a, b, bias), 1e-4),
    (F.linear, (a.bfloat16(), b.bfloat16(), bias.bfloat16()), 0.2),
    (torch.bmm, (a.view(4, 16, 96), b.view(4, 96, 12)), 1e-4),
    (torch.dot, (a[0], b[0]), 1e-4),
    (torch.fft.rfft2, (a,), 1e-3),
    (torch.mm, (sparse, b.T.contiguous()), 1e-4),
    (torch.mv, (sparse, b[0]), 1e-4),
]:
    on_card = function(*(operand.cuda() for operand in operands))
    torch.testing.assert_close(on_card.cpu(), function(*operands), rtol=0, atol=tolerance)
dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=1)
dist.all_gather_into_tensor(gathered := torch.empty(48, device="cuda"), bias.cuda())
assert gathered.cpu().equal(bias)
dist.destroy_process_group()
"""


def test_xorwow_and_philox_give_curands_numbers():
    curand = next(path for folder in nvidia.__path__ for path in Path(folder).rglob("libcurand.so*"))
    assert rc.run([sys.executable, "-c", RANDOM_NUMBERS, curand], "a100", advice=False).exit_status == 0


@pytest.mark.skipif(not PYTHON, reason="needs TORCH_PYTHON")
def test_pytorch_gets_what_it_works_out_on_the_cpu():
    job = rc.run([PYTHON, "-c", PYTORCH], "h100-sxm", advice=False)
    assert (job.exit_status, job.uncounted, job.unknown_reads) == (0, [], [])
    assert {call.name.split()[0] for call in job.library_calls} >= {"gemm", "dot", "fft", "spmm", "spmv"}
