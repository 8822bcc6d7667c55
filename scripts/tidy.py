"""Runs clang-tidy on all C++ files: tidy.py BUILD_FOLDER JOBS CUDA_INCLUDE_FOLDER."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The build leaves these out, so clang-tidy gives them the flags of a file that it has.
BUILT_ELSEWHERE = ("tests/benchmarks", "tests/consumer", "tests/fuzz")


def passes(options: list[str], source: str) -> bool:
    command = ["clang-tidy", "--quiet", "--config-file=.clang-tidy", *options, source]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    print(run.stdout + (run.stderr if run.returncode else ""), end="", flush=True)
    return run.returncode == 0


if __name__ == "__main__":
    build, jobs, cuda_headers = sys.argv[1:]
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    sources = [entry["file"] for entry in entries if "/_deps/" not in entry["file"]]
    sources += [str(path) for folder in BUILT_ELSEWHERE for path in Path(folder).glob("*.cpp")]
    options = ["-p", build, f"--extra-arg=-isystem{cuda_headers}"]
    with ThreadPoolExecutor(int(jobs)) as pool:
        results = list(pool.map(lambda source: passes(options, source), sources))
    print(f"clang-tidy: {results.count(False)} of {len(results)} files have findings")
    sys.exit(not all(results))
