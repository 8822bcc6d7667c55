"""Runs the commands of docs/guide.md, and holds them to the output that it shows.

After a change to the model, `python tests/python/test_guide.py` puts the new figures into the guide.
"""

import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import roofcast as rc

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/guide.md").read_text(encoding="utf-8")
SECTIONS = {part.split("\n")[0]: part for part in GUIDE.split("\n## ") if "```console" in part}

SESSION = re.compile(r"```console\n.*?```", re.DOTALL)
STEP = re.compile(r"(\$ roofcast (?:.*\\\n)*.*\n)((?:(?!\$ |```).*\n)*)")
FIGURE = re.compile(r"\d+(?:\.\d+)? ?(?:ns|µs|ms|x|times)\b")


def with_printed_figures(shown, printed):
    """The pieces between the cuts must be printed in order, word for word but for their figures."""
    rest, figures = " ".join(printed.split()), []
    for piece in filter(None, (" ".join(piece.split()) for piece in shown.split("..."))):
        found = re.search(FIGURE.pattern.join(map(re.escape, FIGURE.split(piece))), rest)
        assert found, f"{piece!r} is not in\n{printed}"
        figures += FIGURE.findall(found[0])
        rest = rest[found.end() :]

    def in_place_of(old):
        """A figure in a table keeps its right edge."""
        return "  " + figures.pop(0).rjust(len(old[0]) - 2) if old[1] else figures.pop(0)

    return re.sub(f"( {{2,}})?{FIGURE.pattern}", in_place_of, shown)


def as_printed(section, program, folder):
    """The section, with the figures that its commands print."""
    for name in ("kernels", "jobs"):
        shutil.copytree(ROOT / "models" / name, folder / "models" / name)

    def run(step):
        command, _, target = step[1].replace("\\\n", "").strip().partition(" > ")
        words = [program, *shlex.split(command)[2:]]
        finished = subprocess.run(words, cwd=folder, capture_output=True, encoding="utf-8", timeout=300, check=False)
        assert finished.returncode == int("FAIL" in step[2]), finished.stderr
        if target:
            (folder / target).write_text(finished.stdout, encoding="utf-8")
        return step[1] + with_printed_figures(step[2], finished.stdout)

    return SESSION.sub(lambda session: STEP.sub(run, session[0]), section)


@pytest.mark.parametrize("title", SECTIONS)
def test_the_guide_shows_what_is_printed(program, tmp_path, title):
    assert len(STEP.findall(SECTIONS[title])) == SECTIONS[title].count("$ roofcast") > 0
    assert SECTIONS[title] == as_printed(SECTIONS[title], program, tmp_path), "run `python tests/python/test_guide.py`"


def test_a_register_limit_recompiles_and_shows_the_spills():
    tiled = rc.load(rc.example("matmul.cu"), "tiled", {"MIN_BLOCKS": 2})
    launch = {"grid": (32, 32), "block": (16, 16), "args": [*["f32[16777216]"] * 3, 4096]}
    capped = rc.predict(tiled, "h100-sxm", **launch, set={"registers": 80})
    assert capped.resources.registers <= 80
    assert not capped.what_if.upper_bound
    assert capped.what_if.speedup < 1
    assert [finding.rule for finding in rc.check(capped).findings if not finding.passed] == ["spills"]


if __name__ == "__main__":
    refreshed = GUIDE
    for section in SECTIONS.values():
        with tempfile.TemporaryDirectory() as scratch:
            refreshed = refreshed.replace(section, as_printed(section, "roofcast", Path(scratch)))
    (ROOT / "docs/guide.md").write_text(refreshed, encoding="utf-8")
