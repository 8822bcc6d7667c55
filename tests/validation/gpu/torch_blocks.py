"""What the batches' workloads have in common."""

from collections.abc import Callable

import torch


def compiled(module: torch.nn.Module, example: torch.Tensor, *, train: bool) -> Callable[[], None]:
    """One step of the module under torch.compile, with the backward pass if it trains."""
    model = torch.compile(module.to("cuda", example.dtype).train(train))
    batch = example.cuda().requires_grad_(train)

    def step() -> None:
        model.zero_grad()
        batch.grad = None
        with torch.set_grad_enabled(train):
            result = model(batch)
        if train:
            result.backward(torch.ones_like(result))

    return step
