"""Runs microbenchmarks on the first visible GPU, fits its figures, and writes a device file."""

import argparse
import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from roofcast import Error, _core

EPILOG = """\
examples:
  python -m roofcast.calibrate card.toml                    measure and fit; keeps card.recording.json too
  python -m roofcast.calibrate card.json                    only measure
  python -m roofcast.calibrate card.toml --from card.json   only fit, which needs no GPU
"""


def measure(path: Path) -> None:
    if missing := [package for package in ("cupy", "tqdm") if not find_spec(package)]:
        raise RuntimeError(f"measuring needs {' and '.join(missing)}: pip install 'roofcast[calibrate]'")
    from .recording import record

    _core.write_file(os.fsencode(path), record().encode())
    print(f"Wrote {path}")


def fit(recording: Path, out: Path) -> None:
    contents = recording.read_bytes()
    try:
        text = _core.calibrated_device_file(contents)
    except Error as error:
        raise RuntimeError(f"{recording}: {error}") from None
    _core.write_file(os.fsencode(out), text.encode())
    for name, reason in json.loads(contents).get("failures", {}).items():
        print(f"warning: {name} failed, so its figures are inherited: {reason}", file=sys.stderr)
    print(f"Wrote {out}. Give that path wherever roofcast takes a device.")


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "python -m roofcast.calibrate",
        description=__doc__,
        epilog=EPILOG,
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("out", nargs="?", type=Path, default=Path("calibrated.toml"), help="default: %(default)s")
    parser.add_argument("--from", dest="recording", type=Path, help="a recording made earlier")
    options = parser.parse_args(words)
    out, suffix = options.out, options.out.suffix.lower()
    if suffix != ".toml" and (suffix != ".json" or options.recording):
        parser.error(f"{out} must end in .toml for a device file or, when measuring, in .json for a recording")
    recording = options.recording or (out if suffix == ".json" else out.with_suffix(".recording.json"))
    try:
        if suffix == ".toml":
            _core.check_output_path(os.fsencode(out), [os.fsencode(recording)])
        if not options.recording:
            _core.check_output_path(os.fsencode(recording), [])
            measure(recording)
        if suffix == ".toml":
            fit(recording, out)
    except subprocess.CalledProcessError as error:
        parser.exit(2, f"error: nvcc failed:\n{error.stderr}")
    except (Error, RuntimeError, OSError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
