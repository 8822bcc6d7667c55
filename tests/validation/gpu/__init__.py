"""The tools that run on a GPU machine. They do not need roofcast to be built there."""

import importlib
import sys

from ..batch import ROOT

# As a package of its own, `calibrate` can be imported without roofcast's extension.
sys.path.insert(0, str(ROOT / "python/roofcast"))
importlib.import_module("calibrate")
del sys.path[0]
