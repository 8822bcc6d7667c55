"""Holds the order of the C++ folders that docs/architecture.md gives, and the boundary of the public headers."""

import re

from conftest import ROOT

LIBRARY = ROOT / "cpp/roofcast"
INNER_FOLDERS = ("toolchain/", "expression/", "listing/", "sampling/", "report/", "job/timing/", "job/recorder/")


def includes_of(path):
    return re.findall(r'^#include ["<](.*)[">]', path.read_text(encoding="utf-8"), re.M)


def layer_of_folders():
    """The table's rows run from the bottom. Folders in one row stand side by side."""
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.*?) \|", page.split("## Layers")[1].split("\n## ")[0], re.M)
    return {folder: layer for layer, row in enumerate(rows) for folder in re.findall(r"`(\w+)`", row)}


def installed_headers():
    """These are roofcast.hpp and all that it includes, as cmake/public_headers.cmake finds them."""
    found = ["roofcast.hpp"]
    for header in found:
        own = {name.removeprefix("roofcast/") for name in includes_of(LIBRARY / header) if name.startswith("roofcast/")}
        found += sorted(own - set(found))
    return found


def test_a_folder_includes_only_those_below_it():
    layers = layer_of_folders()
    upward = []
    for path in sorted(set((ROOT / "cpp").rglob("*.[ch]pp")) - {LIBRARY / "roofcast.hpp"}):
        folder = path.relative_to(LIBRARY if LIBRARY in path.parents else ROOT / "cpp").parts[0]
        used = {name.split("/")[1] for name in includes_of(path) if name.startswith("roofcast/")} - {folder}
        upward += [f"{path.relative_to(ROOT)} includes {other}" for other in used if layers[other] >= layers[folder]]
    assert upward == []


def test_installed_headers_need_only_the_standard_library():
    for header in installed_headers():
        foreign = [name for name in includes_of(LIBRARY / header) if not re.fullmatch(r"roofcast/.*|[a-z_]+", name)]
        assert foreign == [], header


def test_no_inner_workings_are_installed():
    assert [header for header in installed_headers() if header.startswith(INNER_FOLDERS)] == []
