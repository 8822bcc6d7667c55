"""The host and the card on one clock, as a program and its report see it."""

import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

import roofcast as rc


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("clock") / "clocks"
    source = ROOT / "tests/data/programs/clocks.cu"
    stand_in = Path(rc.__file__).with_name("stand-in")
    linking = ["-cudart", "none", f"-L{stand_in}", "-l:libcudart.so.13", "-l:libroofcast_runtime.so"]
    subprocess.run(["nvcc", "-w", "-std=c++17", "-arch=sm_90", "-o", path, source, *linking], check=True)
    return path


@pytest.fixture
def run(program, capfd):
    def job_and_numbers(*words, **options):
        job = rc.run([program, *words], "h100-sxm", advice=False, timeout=120, **options)
        assert job.failure is None
        return job, {name: float(value) for name, value in map(str.split, capfd.readouterr().out.splitlines())}

    return job_and_numbers


def test_every_clock_shows_the_cards_time_after_a_wait(run):
    job, seconds = run("clocks")
    assert job.seconds > 10
    assert job.pace == "card"
    assert 100 * 4e-6 < seconds.pop("launching") < 0.01 * job.seconds
    assert seconds.pop("time") == pytest.approx(job.seconds, abs=1.1)
    assert seconds == pytest.approx(dict.fromkeys(seconds, job.seconds), rel=0.01)
    assert job.seconds < job.elapsed_seconds < 1.01 * job.seconds


@pytest.mark.parametrize("steps", ["1", "2000000000"])
def test_sleeps_and_deadlines_take_their_time(run, steps):
    job, seconds = run("deadlines", steps)
    assert len(seconds) == 6
    assert all(0.045 < waited < 1 for waited in seconds.values()), seconds
    assert job.host_own_seconds > 6 * 0.045


@pytest.mark.parametrize(
    ("between", "overlaps"),
    [
        ("nothing", True),
        ("threads", True),
        ("branches", True),
        ("peek", True),
        ("chain", False),
        ("free", False),
        ("stream_query", False),
        ("event_query", False),
    ],
)
def test_small_kernels_overlap_unless_something_orders_them(run, between, overlaps):
    job, _ = run("pair", between)
    assert job.seconds == pytest.approx(job.kernels[0].seconds / (2 if overlaps else 1), rel=0.01)


def test_a_faster_host_shortens_only_the_elapsed_time(run, tmp_path):
    job, _ = run("launches", save=tmp_path / "launches.toml")
    assert job.pace == "host"
    assert "The host sets the pace" in repr(job)
    parts = job.host_own_seconds + job.host_call_seconds + job.host_waiting_seconds
    assert job.elapsed_seconds == pytest.approx(parts, rel=1e-3)
    slower, faster = (rc.predict_job(tmp_path / "launches.toml", set={"host_speed": by}) for by in ("0.5x", "1000x"))
    assert slower.seconds == faster.seconds == job.seconds == run("launches")[0].seconds
    assert slower.elapsed_seconds == pytest.approx(2 * job.elapsed_seconds, rel=0.01)
    assert (faster.elapsed_seconds, faster.pace) == (pytest.approx(job.seconds, rel=0.01), "card")
    with pytest.raises(rc.Error, match="host_speed must be"):
        rc.predict_job(tmp_path / "launches.toml", set={"host_speed": "0x"})
    with pytest.raises(rc.Error, match="holds no times of the host"):
        rc.predict_job(rc.Job("copy").copy("1MiB"), "a100", set={"host_speed": "2x"})
