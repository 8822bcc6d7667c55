"""Prints how long small operators take, in microseconds of CPU time, after the thread has been off its core."""

import time

import numpy as np
import torch

torch.set_num_threads(1)
x, weights, rows = torch.randn(4, 8), torch.randn(8, 8), torch.tensor([0, 2])
linear, norm = torch.nn.Linear(8, 8), torch.nn.LayerNorm(8)
OPERATORS = 4 * [
    lambda: x + x,
    lambda: linear(x),
    lambda: x.sum(1),
    lambda: torch.nn.functional.gelu(x),
    lambda: norm(x),
    lambda: torch.cat([x, x]),
    lambda: x[rows],
    lambda: x.softmax(-1),
    lambda: x @ weights,
    lambda: x.argmax(1),
    lambda: x.t().contiguous(),
    lambda: x * 2,
]


def ends_after(pause_seconds: float) -> list[float]:
    for operator in 2 * OPERATORS:
        operator()
    if pause_seconds:
        time.sleep(pause_seconds)
    start, ends = time.thread_time(), []
    for operator in OPERATORS:
        operator()
        ends.append(time.thread_time() - start)
    return ends


for pause in (0, 0.0003, 0.001, 0.003, 0.01, 0.05):
    print(pause, 1e6 * np.median([ends_after(pause) for _ in range(15)], 0)[[11, -1]])
