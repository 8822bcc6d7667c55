"""The report of a PyTorch script. $TORCH_PYTHON is a Python with PyTorch's CUDA build."""

import os

import pytest

import roofcast as rc

PYTHON = os.environ.get("TORCH_PYTHON")
pytestmark = pytest.mark.skipif(not PYTHON, reason="TORCH_PYTHON is not set")

SCRIPT = """import torch
from torch import nn
blocks = (nn.Sequential(nn.LayerNorm(1024), nn.Linear(1024, 1024, bias=False)) for _ in range(3))
model = nn.Sequential(*blocks).cuda()
optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
x = torch.empty(2048, 1024, device="cuda")
for step in range(4):
    with torch.cuda.nvtx.range("forward"):
        y = model(x)
    with torch.profiler.record_function("backward"):
        y.backward(x)
    optimiser.step()
    optimiser.zero_grad()
assert not torch.autograd._profiler_enabled()
with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as own:
    x.zero_()
assert "aten::zero_" in [event.name for event in own.events()]
"""


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    script = tmp_path_factory.mktemp("report") / "train.py"
    script.write_text(SCRIPT)
    job = rc.run([PYTHON, script], "a100")
    assert job.exit_status == 0
    return job


def test_a_module_holds_its_forward_and_backward_products(job):
    linear = next(module for module in job.modules if module.type == "Linear")
    assert (linear.name, linear.calls) == ("*.1", 4 * 3 * 3)
    assert linear.seconds == pytest.approx(sum(call.seconds for call in job.library_calls))


def test_work_is_grouped_by_kind_range_operator_and_line(job):
    assert {"products", "normalisation", "optimiser", "copies", "idle"} <= {kind.name for kind in job.kinds}
    ranges = {row.name: row for row in job.ranges}
    assert ranges["backward"].seconds > ranges["forward"].seconds > 0
    assert {"aten::linear", "aten::layer_norm", "MmBackward0"} <= {row.name for row in job.operators}
    assert job.lines[0].name == "train.py:9"


def test_the_step_is_no_layer(job):
    assert job.repeating_step.repeats == 4


def test_the_advice_is_for_the_script_and_not_for_pytorchs_kernels(job):
    assert {item.kernel for item in job.advice} == {""}
    assert "train.py:9" in next(item.text for item in job.advice if item.kind == "tf32")
