"""Programs and libraries as nvcc and CMake build them by default, with CUDA's runtime linked in."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

import roofcast as rc

SOURCE = ROOT / "tests/data/programs/library.cu"


def run(*command, **options):
    return rc.run(list(command), "a100", advice=False, **options)


def outcome_of(job):
    return job.exit_status, {kernel.name: kernel.calls for kernel in job.kernels}, list(job.warnings)


def loading(library):
    return sys.executable, "-S", "-c", "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).work(5))", library


def build(folder, *commands):
    """The nvcc of NVIDIA's wheels does not find the runtime beside it."""
    environment = os.environ | {"LIBRARY_PATH": str(Path(shutil.which("nvcc")).parents[1] / "lib")}
    for command in commands:
        subprocess.run(command, cwd=folder, env=environment, check=True)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "host.c").write_text("int work(int);\nint main(void) { return work(4); }\n")
    build(
        folder,
        ["nvcc", "-c", "-Xcompiler", "-fPIC", SOURCE],
        ["nvcc", "-o", "app", "library.o"],
        ["nvcc", "-shared", "-o", "libwork.so", "library.o"],
        ["cc", "-o", "host", "host.c", "-L.", "-lwork", "-Wl,-rpath,$ORIGIN"],
    )
    return folder


def test_a_program_runs_also_under_another(built):
    assert outcome_of(run(built / "app")) == outcome_of(run("env", built / "app")) == (0, {"fill": 3}, [])


def test_a_library_runs_whether_it_is_linked_or_loaded_later(built):
    assert outcome_of(run(built / "host")) == (0, {"fill": 4}, [])
    assert outcome_of(run(*loading(built / "libwork.so"))) == (0, {"fill": 5}, [])


def test_an_untouched_cmake_project_runs(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        f'cmake_minimum_required(VERSION 3.20)\nproject(app CUDA)\nadd_executable(app "{SOURCE}")\n'
    )
    build(tmp_path, ["cmake", "-G", "Ninja", "."], ["ninja"])
    assert outcome_of(run(tmp_path / "app")) == (0, {"fill": 3}, [])


def test_source_links_with_separate_compilation(cli):
    assert "fill" in cli("run", SOURCE, "-d", "a100", "--no-advice", "--nvcc=-rdc=true").stdout


def test_a_stripped_program_is_explained(built, tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "app", built / "app"], check=True)
    with pytest.raises(rc.Error, match=r"app has .* stripped.* do not strip it"):
        run(tmp_path / "app")


def test_the_user_of_a_stripped_wheel_is_told_what_works(built, tmp_path):
    (package := tmp_path / "site-packages/warp").mkdir(parents=True)
    subprocess.run(["strip", "-o", package / "core.so", built / "libwork.so"], check=True)
    with pytest.raises(rc.Error, match=r"package warp .* stripped.* PyTorch") as refusal:
        run(*loading(package / "core.so"))
    assert "-cudart" not in str(refusal.value)


def test_a_framework_that_fell_back_to_the_cpu_is_named(built, tmp_path):
    (tmp_path / "jaxlib").mkdir()
    library = shutil.copy(built / "libwork.so", tmp_path / "jaxlib")
    with pytest.raises(rc.Error, match="JAX falls back to the CPU"):
        run(sys.executable, "-S", "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", library)
    assert "JAX" in run(*loading(library)).warnings[0]
