"""Compares rc.gemm with NVIDIA's nvidia-matmul-heuristics (from PyPI), on the held-out and the published products.

That library estimates the time of the kernels that it proposes, not of cuBLAS's. It gets its best chance here: its
fastest of several proposals, its own calibration where it has one for the card, and whatever launch cost suits it best.
"""

from functools import cache
from typing import Any

import numpy as np
import nvMatmulHeuristics as nv

from .batch import Row
from .libraries import CARD, card_of, errors_of, h100_rows, published_rows, summary

GPUS = {CARD: "H100_SXM", "a100": "A100_SXM_80GB", "a100-pcie-80gb": "A100_PCIE_80GB", "rtx4090": "RTX_4090"}
GPUS["a100-sxm4-40gb"] = GPUS["a100"]  # it lacks this card, whose rows are all bound by arithmetic
PRECISIONS = {"f16": "HSH", "bf16": "TST", "tf32": "SFS", "f32": "SSS", "f64": "DDD"}
BACKENDS = ("GENERIC", "CUTLASS", "CUTLASS3")
PROPOSALS = 8
SHIFTS_SECONDS = np.arange(-30, 11) * 0.5e-6


@cache
def estimator(backend: str, card: str, dtype: str, layout: Any) -> tuple[Any, Any]:
    flags = nv.NvMatmulHeuristicsFlags.PERF_MODEL_BASED_AUTO_TUNING
    library = nv.NvMatmulHeuristicsInterface(nv.NvMatmulHeuristicsTarget[backend], PRECISIONS[dtype], flags=flags)
    hardware = library.createHardwareDescriptor()
    library.setHardwarePredefinedGpu(hardware, nv.NvMatmulHeuristicsNvidiaGpu[GPUS[card]])
    library.loadInternalDiscoverySet(layout, hardware)
    return library, hardware


def estimated_seconds(backend: str, row: Row) -> float:
    """NaN where it proposes nothing."""
    letters = "".join("T" if row.get(name) == "true" else "N" for name in ("a_transposed", "b_transposed"))
    layout = nv.NvMatmulHeuristicsMatmulLayout[f"{letters}_ROW_MAJOR"]
    library, hardware = estimator(backend, row.get("device", CARD), row["dtype"], layout)
    problem = library.makeNvMatmulHeuristicsProblem(*(int(row[side]) for side in "mnk"), layout, int(row["batch"]))
    times = [found["runtime"] for found in library.get(problem, PROPOSALS, hardware)]
    return min((time for time in times if time > 0), default=np.nan)


def compare(title: str, rows: list[Row]) -> None:
    """For each backend, on the rows that it answers."""
    measured, ours = np.array([row["seconds"] for row in rows]), errors_of(rows)
    print(f"{title}\n  {'roofcast':<20}", summary(ours))
    for backend in BACKENDS:
        seconds = np.array([estimated_seconds(backend, row) for row in rows])
        answered = np.isfinite(seconds)
        errors = {shift: ((seconds + shift) / measured - 1)[answered] for shift in SHIFTS_SECONDS}
        best = min(errors, key=lambda shift: np.abs(errors[shift]).mean())
        for name, shift in {backend: 0, f"{backend} {best * 1e6:+.1f} µs": best}.items():
            print(f"  {name:<20}", summary(errors[shift]), f"(roofcast {np.abs(ours[answered]).mean():.1%})")


if __name__ == "__main__":
    held_out = h100_rows("gemm", "held out")
    compare("H100, held out", held_out)
    compare("H100, held out, 16-bit", [row for row in held_out if row["dtype"].endswith("f16")])
    for card in ("a100", "rtx4090"):
        compare(f"{card}, published", [row for row in published_rows() if card_of(row) == card])
