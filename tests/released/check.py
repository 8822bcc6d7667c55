"""Checks that the installed roofcast still offers all that earlier releases did, and opens the files that they stored.

`--record` adds today's functions, arguments, flags and JSON keys to surface.txt.
"""

import inspect
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import roofcast as rc
import roofcast.plot
import roofcast.tuners

HERE = Path(__file__).resolve().parent
QUERIES = """predict launch.toml --sensitivity --set clock=1.2GHz
predict description.toml --device own-device.toml
predict job.toml
predict library.toml
predict recording.toml
gemm 4096 4096 4096 --device a100
compare launch.toml --device a100 whole-device.toml
compare prediction.json launch.toml
check launch.toml --baseline prediction.json --max-slowdown 50
check job.toml --baseline total.json --max-slowdown 50 --min-coalescing 0
sweep description.toml --device a100 --vary PAD=0,1
inspect scale.sass --device a100
occupancy --device a100 --block 256 --registers 40
access shared threadIdx.x*2 --device a100
latency --device a100
roofline --device a100 --flops 1e12 --bytes 1GB
transfer 64MiB --device a100
devices a100"""


def output(*words: str) -> str:
    return subprocess.run(
        ["roofcast", *words], cwd=HERE / "stored", stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def keys(value: object, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, part in value.items():
            yield f"{path}.{key}"
            yield from keys(part, f"{path}.{key}")
    elif isinstance(value, list) and value and not path.endswith(("advice", "limits", "terms", "reasons")):
        for part in value:
            yield from keys(part, path)


def surface() -> Iterator[str]:
    for module in (rc, rc.plot, rc.tuners):
        for name in module.__all__:
            yield f"python {module.__name__}.{name}"
            thing = getattr(module, name)
            if inspect.isfunction(thing):
                for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
                    yield f"python {module.__name__}.{name}({parameter.name})"
                    if parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
                        yield f"python {module.__name__}.{name}({parameter.name} at {place})"
            elif inspect.isclass(thing):
                yield from (
                    f"python {module.__name__}.{name}.{member}"
                    for member, value in inspect.getmembers(thing, inspect.isfunction)
                    if member[0] != "_"
                )
    for verb in re.findall(r"^  ([a-z]+)  ", output("--help"), re.M):
        for flags in re.findall(r"^ +(-[-\w]+(?:, ?-[-\w]+)*)", output(verb, "--help"), re.M):
            yield from (f"flag {verb} {flag.strip()}" for flag in flags.split(","))
    for query in QUERIES.splitlines():
        answer = json.loads(output(*query.split(), "--json"))
        yield from keys(answer, f"json {answer['format']}")


recorded = rc.predict_job(HERE / "stored/recording.toml").kernels[0]
assert recorded.calls == 3 and 5e-4 < recorded.seconds < 2e-3, "the stored recording has lost its steps or its data"
now, released = set(surface()), set((HERE / "surface.txt").read_text().splitlines())
if "--record" in sys.argv:
    (HERE / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(now | released)))
print(*sorted(released - now), f"{len(released - now)} of {len(released)} released names are gone", sep="\n")
sys.exit(bool(released - now))
