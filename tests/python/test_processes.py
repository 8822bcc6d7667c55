"""How a run treats the processes of a program, its terminal, and the limits of its surroundings."""

import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import roofcast as rc

# This needs no compiler. Each argument is a line of Python to run after one memset.
MEMSET = """
import ctypes, os, sys, time
cuda, memory = ctypes.CDLL(None), ctypes.c_void_p()
def allocate(count): return cuda.cudaMalloc(ctypes.byref(memory), ctypes.c_size_t(count))
def fill(): cuda.cudaMemset(memory, 0, ctypes.c_size_t(1024))
allocate(1024), fill()
for line in sys.argv[1:]: exec(line)
"""
GIB = 1 << 30


@pytest.fixture
def app(tmp_path):
    (path := tmp_path / "app").write_text(f"#!{sys.executable} -S\n{MEMSET}")
    path.chmod(0o755)
    return path


def run(*command, card="a100", **options):
    return rc.run(list(command), card, advice=False, **options)


def memsets_of(job):
    return sum(copy.calls for copy in job.copies)


def ends_soon(process_id):
    for _ in range(100):
        try:
            if Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2].startswith("Z"):
                return True
        except OSError:
            return True
        time.sleep(0.05)
    os.kill(process_id, signal.SIGKILL)
    return False


def test_the_work_of_a_background_child_counts(app):
    job = run("sh", "-c", '(sleep 0.5; "$0" "fill()") & "$0"', app)
    assert (memsets_of(job), list(job.warnings)) == (3, [])


def test_a_crash_under_a_script_has_a_warning_but_a_quick_exit_has_none(app):
    assert "crashed" in run("sh", "-c", '"$0" "os.abort()"; true', app).warnings[0]
    assert not run("sh", "-c", '"$0" "os._exit(0)"; true', app).warnings


def test_a_time_limit_ends_a_child_in_a_session_of_its_own(app, capfd):
    job = run("sh", "-c", '"$0" "os.setsid()" "print(os.getpid(), flush=True)" "time.sleep(60)"; true', app, timeout=3)
    assert "time limit" in job.ending
    assert ends_soon(int(capfd.readouterr().out))


def test_a_hangup_ends_every_process_and_leaves_no_files(program, tmp_path):
    script = "env -i sleep 60 & echo $!; wait"
    with subprocess.Popen(
        ["env", "--default-signal=HUP", f"TMPDIR={tmp_path}", program, "run", "-d", "a100", "--", "sh", "-c", script],
        stdout=subprocess.PIPE,
    ) as running:
        sleeper = int(running.stdout.readline())
        running.send_signal(signal.SIGHUP)
        assert running.wait() == -signal.SIGHUP
    assert ends_soon(sleeper)
    assert not list(tmp_path.iterdir())


def test_a_program_reads_the_terminal_and_ctrl_c_gives_its_report(program, app):
    keyboard, terminal = pty.openpty()
    command = [program, "run", "-d", "a100", "--", app, "print(input() * 2, flush=True)", "time.sleep(60)"]
    with subprocess.Popen(["setsid", "--ctty", *command], stdin=terminal, stdout=subprocess.PIPE) as running:
        os.write(keyboard, b"ha\n")
        assert running.stdout.readline() == b"haha\n"
        os.write(keyboard, b"\x03")
        assert b"was interrupted" in running.stdout.read()
    os.close(keyboard), os.close(terminal)


@pytest.mark.parametrize("name", ["with space", "with:colon", "long" * 40], ids=["space", "colon", "long"])
def test_any_temporary_folder_serves(cli, app, tmp_path, name):
    (tmp_path / name).mkdir()
    done = cli("run", "-d", "a100", "--json", "--", app, env=os.environ | {"TMPDIR": str(tmp_path / name)})
    assert json.loads(done.stdout)["seconds"] > 0
    assert "LD_PRELOAD" not in done.stderr


def test_a_limit_on_address_space_is_named(cli, app):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (16 * GIB, 16 * GIB))

    assert "16 GiB; lift it with `ulimit -v" in cli("run", "-d", "a100", "--", app, status=2, preexec_fn=limit).stderr


def test_a_reset_frees_the_cards_memory(app):
    job = run(app, *[f"assert cuda.cudaDeviceReset() == allocate({60 * GIB}) == 0"] * 3)
    assert (job.exit_status, job.peak_memory_bytes) == (0, 60 * GIB)


def test_a_card_offers_what_its_driver_reports_less_a_context(app, capfd):
    ask = "cuda.cudaMemGetInfo(ctypes.byref(free := ctypes.c_size_t()), ctypes.byref(total := ctypes.c_size_t()))"
    job = run(
        app,
        ask,
        "print(free.value >> 20, total.value >> 20)",
        "assert (allocate(free.value + 1), allocate(free.value)) == (2, 0)",
        card="h100-sxm",
    )
    free_mib, total_mib = map(int, capfd.readouterr().out.split())
    assert job.exit_status == 0
    assert total_mib == pytest.approx(81079, abs=1)
    assert 200 < total_mib - free_mib < 1000
