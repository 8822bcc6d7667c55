"""Runs the recipes of docs/kernels.md."""

import re
from pathlib import Path

import numpy as np
import pytest

import roofcast as rc

MANUAL = (Path(__file__).parents[2] / "docs/kernels.md").read_text(encoding="utf-8")


def run_recipe(heading, folder):
    """Runs the section's Python, after writing its CUDA to the file that its first line names."""
    section = MANUAL.split(f"\n### {heading}\n")[1].split("\n##")[0]
    for name, text in re.findall(r"```cuda\n// (\S+)\n(.*?)```", section, re.S):
        (folder / name).write_text(text)
    script = folder / "recipe.py"
    script.write_text("\n".join(re.findall(r"```python\n(.*?)```", section, re.S)))
    names = {"__name__": "recipe", "rc": rc, "np": np}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        exec(compile(script.read_text(), script, "exec"), names)
    return names


def load_sectors(prediction):
    return prediction.to_dict()["counters"]["global_load_sectors"]
