"""The stand-in answers as a card does. A scene that is told something wrong prints the line and exits with 9."""

import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
from conftest import ROOT

import roofcast as rc

STAND_IN = Path(rc.__file__).with_name("stand-in")
TOOLKIT = Path(sysconfig.get_path("purelib"), "nvidia/cu13")


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    program = tmp_path_factory.mktemp("answers") / "answers"
    linking = ["-cudart", "none", f"-L{STAND_IN}", "-l:libcudart.so.13", "-l:libroofcast_runtime.so"]
    source = ROOT / "tests/data/programs/answers.cu"
    subprocess.run(["nvcc", "-w", "-arch=sm_90", "-o", program, source, *linking], check=True)
    return program


@pytest.mark.parametrize(
    "scene", ["captures", "graphs", "copies", "mappings", "managed", "contexts", "kernels", "lookups"]
)
def test_a_part_of_cuda_answers_as_documented(answers, scene):
    job = rc.run([answers, scene], "h100-sxm", advice=False)
    assert (job.exit_status, job.failure, list(job.uncounted)) == (0, None, [])


def exported(*libraries):
    listing = subprocess.run(["nm", "-D", "--defined-only", *libraries], capture_output=True, text=True, check=True)
    return set(re.findall(r" [TW] (\w+)", listing.stdout))


def test_every_function_of_the_runtime_and_the_driver_resolves():
    wanted = exported(TOOLKIT / "lib/libcudart.so.13")
    declared = re.findall(r"CUDAAPI (cu\w+)\(", (TOOLKIT / "include/cuda.h").read_text())
    own = exported(STAND_IN / "libroofcast_runtime.so", STAND_IN / "libcudart.so.13")
    assert len(wanted) > 400 and len(declared) > 400
    assert wanted | set(declared) <= own
