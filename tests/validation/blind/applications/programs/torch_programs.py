"""python torch_programs.py NAME: one step of a PyTorch program, between the profiler's start and stop."""

import sys

import torch
import torch.nn.functional as F
from torch import nn


def normal(*shape, dtype=torch.float32):
    return torch.randn(shape, device="cuda", dtype=dtype)


def indices(high, *shape):
    return torch.randint(high, shape).cuda()


class InvertedResidual(nn.Module):
    def __init__(self, inputs, outputs, stride):
        super().__init__()
        wide = 4 * inputs
        self.expand = nn.Sequential(
            nn.Conv2d(inputs, wide, 1, bias=False),
            nn.BatchNorm2d(wide),
            nn.Hardswish(),
            nn.Conv2d(wide, wide, 3, stride, 1, groups=wide, bias=False),
            nn.BatchNorm2d(wide),
            nn.ReLU(),
        )
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(wide, wide, 1), nn.Hardsigmoid())
        self.project = nn.Sequential(nn.Conv2d(wide, outputs, 1, bias=False), nn.BatchNorm2d(outputs))
        self.keeps_shape = stride == 1 and inputs == outputs

    def forward(self, x):
        wide = self.expand(x)
        y = self.project(wide * self.gate(wide))
        return x + y if self.keeps_shape else y


def segmentation_training():
    """A mobile segmentation network with batch norm, cross-entropy and Dice losses, and SGD."""
    classes, side = 19, 256
    stem = nn.Sequential(
        nn.Conv2d(3, 32, 3, 2, 1, bias=False),
        nn.BatchNorm2d(32),
        nn.ReLU(),
        nn.MaxPool2d(2),
        InvertedResidual(32, 32, 1),
    )
    deep = nn.Sequential(InvertedResidual(32, 96, 2), InvertedResidual(96, 96, 1), nn.AvgPool2d(2))
    head = nn.Sequential(nn.Conv2d(128, 64, 3, padding=1), nn.LeakyReLU(0.1), nn.Conv2d(64, classes, 1))
    model = nn.ModuleList([stem, deep, head]).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9, weight_decay=1e-4)
    images, labels = normal(24, 3, side, side), indices(classes, 24, side, side)
    names = torch.arange(classes).view(1, -1, 1, 1).cuda()

    def step():
        fine = stem(images)
        joined = torch.cat([fine, F.interpolate(deep(fine), scale_factor=4.0, mode="nearest")], 1)
        logits = F.interpolate(head(joined), size=(side, side), mode="bilinear")
        chances, truth = logits.softmax(1), (labels[:, None] == names).float()
        dice = 2 * (chances * truth).sum((0, 2, 3)) / (chances + truth).sum((0, 2, 3))
        (F.cross_entropy(logits, labels) + 1 - dice.mean()).backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def recommender_training():
    """Click prediction from fields, a pooled history and their dot products, trained by Adam with clipping."""
    batch, fields, width, rows = 16384, 12, 64, 20000
    with torch.device("cuda"):
        table, items = nn.Embedding(fields * rows, width), nn.Embedding(100000, width)
        bottom = nn.Sequential(nn.Linear(13, 512), nn.ReLU(), nn.Linear(512, width), nn.LayerNorm(width))
        top = nn.Sequential(
            nn.Linear(width + (fields + 2) ** 2, 1024),
            nn.PReLU(),
            nn.Dropout(0.1),
            nn.Linear(1024, 256),
            nn.ReLU(),
            nn.Linear(256, 1),
        )
    parameters = list(nn.ModuleList([table, items, bottom, top]).parameters())
    optimizer = torch.optim.Adam(parameters, lr=1e-3)
    categories = (torch.randint(rows, (batch, fields)) + rows * torch.arange(fields)).cuda()
    history, lengths = indices(100000, batch, 20), torch.randint(1, 21, (batch, 1)).cuda()
    places = torch.arange(20).cuda()
    counts, clicks = normal(batch, 13).exp(), (normal(batch) > 1).float()

    def step():
        dense = bottom(counts.log1p())
        pooled = (items(history) * (places < lengths)[..., None]).sum(1) / lengths
        vectors = F.normalize(torch.cat([table(categories), dense[:, None], pooled[:, None]], 1), dim=2)
        products = (vectors @ vectors.mT).tril(-1).flatten(1)
        logits = top(torch.cat([dense, products], 1)).squeeze(1)
        F.binary_cross_entropy_with_logits(logits, clicks).backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return step


def token_sampling():
    """A language model's head: soft cap, penalties, top-k and top-p filters, a draw and log probabilities."""
    batch, width, vocabulary = 128, 2048, 65536
    hidden = normal(batch, width, dtype=torch.bfloat16)
    weights = normal(vocabulary, width, dtype=torch.bfloat16) / 16
    history, banned = indices(vocabulary, batch, 1024), indices(vocabulary, 512)
    watched, ones = indices(vocabulary, batch, 256), torch.ones(batch, 1024, device="cuda")
    temperatures = torch.linspace(0.6, 1.2, batch, device="cuda")[:, None]
    too_deep = (torch.arange(vocabulary) >= torch.randint(20, 2000, (batch, 1))).cuda()

    def step():
        logits = 30 * torch.tanh(F.linear(F.layer_norm(hidden, (width,)), weights).float() / 30)
        seen = torch.zeros_like(logits).scatter_add_(1, history, ones)
        penalised = torch.where(logits > 0, logits / 1.1, logits * 1.1)
        logits = (torch.where(seen > 0, penalised, logits) - 0.2 * seen) / temperatures
        logits.index_fill_(1, banned, -1e4)
        ranked = logits.sort(1, descending=True).values
        chances = ranked.masked_fill(too_deep, -torch.inf).softmax(1)
        dropped = too_deep | (chances.cumsum(1) - chances > 0.9)
        lowest = ranked.masked_fill(dropped, torch.inf).amin(1, keepdim=True)
        kept = logits.masked_fill(logits < lowest, -torch.inf).softmax(1)
        tokens, logs = (kept / torch.empty_like(kept).exponential_()).argmax(1), logits.log_softmax(1)
        return tokens, logs.gather(1, watched), logs.topk(5, 1), -(logs.exp() * logs).sum(1)

    return step


def ensemble_forecast():
    """A midpoint step of a stochastic Lorenz 96 ensemble in double precision, then its verification scores."""
    members, cells, dt = 64, 131072, 0.01
    state, observed = 2 + 3 * normal(members, cells, dtype=torch.float64), 2 + 3 * normal(cells)
    stations, edges = indices(cells, 32768), torch.linspace(-10, 14, 49, device="cuda")

    def tendency(x):
        return (x.roll(-1, 1) - x.roll(2, 1)) * x.roll(1, 1) - x + 8

    def step():
        middle = state.add(tendency(state), alpha=dt / 2)
        forecast = state.add(tendency(middle), alpha=dt)
        forecast = forecast.addcmul(forecast.abs().sqrt(), torch.randn_like(forecast), value=0.02).float()
        spread, mean = torch.std_mean(forecast, 0)
        anomalies = ((forecast - mean) / spread).clamp(-4, 4)
        smooth = F.avg_pool1d(F.pad(anomalies[None], (4, 4), mode="reflect"), 9, 1)
        sampled, truth = forecast[:, stations], observed[stations]
        ordered = sampled.T.contiguous().sort(1).values
        z = (observed - mean) / spread
        crps = spread * (z * torch.erf(z / 2**0.5) + (2 / torch.pi) ** 0.5 * torch.exp(-z * z / 2) - torch.pi**-0.5)
        return {
            "crps": crps.mean(),
            "ranks": (sampled < truth).sum(0),
            "widest_gap": ordered.diff(dim=1).amax(1),
            "classes": torch.bucketize(forecast, edges),
            "skew": anomalies.pow(3).mean(0),
            "envelope": forecast.aminmax(dim=0),
            "roughness": torch.linalg.vector_norm(anomalies - smooth[0], dim=1),
            "evidence": (-0.5 * (sampled - truth).square()).logsumexp(0),
        }

    return step


def main(programs):
    torch.manual_seed(0)
    step = programs[sys.argv[1]]()
    for _ in range(2):
        step()
    torch.cuda.profiler.start()
    step()
    torch.cuda.profiler.stop()


if __name__ == "__main__":
    main(globals())
