"""A run that fails is no result, and no output costs the user a file."""

import json
import pickle
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

import roofcast as rc

STAND_IN = Path(rc.__file__).with_name("stand-in")


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    program = tmp_path_factory.mktemp("build") / "failing"
    linking = ["-cudart", "none", f"-L{STAND_IN}", "-l:libcudart.so.13", "-l:libroofcast_runtime.so"]
    subprocess.run(
        ["nvcc", "-arch=sm_80", "-o", program, ROOT / "tests/data/programs/failing.cu", *linking], check=True
    )
    return program


@pytest.fixture
def run(failing):
    return lambda *words, card="a100", **options: rc.run([failing, *words], card, advice=False, **options)


@pytest.mark.parametrize(("scene", "status"), [("large", 1), ("large_first", 5)])
def test_a_card_without_the_memory_gets_no_verdict(cli, failing, scene, status):
    words = ["run", "-d", "a100", "rtx4090", "--no-advice"]
    text = cli(*words, "--", failing, scene, status=status).stdout
    assert text.startswith("No result on the rtx4090. An allocation of 40 GiB failed")
    assert "rtx4090 failed for lack of memory" in text
    assert "as fast as" not in text
    assert "Break-even" not in text
    data = json.loads(cli(*words, "--json", "--", failing, scene, status=status).stdout)
    large, small = data["results"]
    assert (data["fastest"], small["speedup"], small["break_even_price_ratio"]) == ("a100", None, None)
    assert (large["memory"]["fits"], small["memory"]["fits"]) == (True, False)
    assert 38 << 30 < large["memory"]["room_bytes"] < 39 << 30


@pytest.mark.parametrize(("scene", "options"), [("crash", {}), ("unchecked", {}), ("sound", {"limit": 2})])
def test_a_failure_comes_first_and_passes_no_check(run, scene, options):
    job = run(scene, **options)
    assert repr(job).startswith("No result.")
    assert job.warnings[0] == job.failure
    for result in (job, pickle.loads(pickle.dumps(job))):
        assert not rc.check(result, allow_warnings=True)
        assert rc.compare(result, result).fastest is None


def test_a_run_that_is_stopped_does_not_exit_with_0(program, failing):
    stopped = subprocess.run([program, "run", "-d", "a100", "--limit=2", "--", failing, "sound"], capture_output=True)
    assert stopped.returncode in (124, 128 + 9)


def test_a_total_that_an_earlier_release_saved_shows_its_failure(run, tmp_path):
    data = run("crash").to_dict() | {"warnings": []}
    del data["failure"], data["memory"]
    (tmp_path / "old.json").write_text(json.dumps(data))
    assert not rc.check(tmp_path / "old.json", allow_warnings=True)


def test_a_recording_does_not_fit_a_smaller_card(cli, run, tmp_path):
    assert run("large", save=tmp_path / "a.toml").failure is None
    assert "fits in 78.7 GiB, with 38.7 GiB to spare" in cli("check", tmp_path / "a.toml").stdout
    assert "does not fit" in cli("check", tmp_path / "a.toml", "-d", "rtx4090", "--allow-warnings", status=1).stdout


def test_a_failed_run_is_saved_beside_one_that_succeeded(cli, failing, run, tmp_path):
    saved = tmp_path / "a.toml"
    before = run("sound", "--token=hunter2", save=saved)
    assert "a.failed.toml" in cli("run", "-d", "a100", "--save", saved, "--", failing, "crash", status=134).stderr
    with pytest.warns(UserWarning, match="a.failed.toml"):
        run("large_first", card="rtx4090", save=saved)
    assert rc.predict_job(saved).seconds == before.seconds
    assert rc.predict_job(tmp_path / "a.failed.toml").failed_allocation_bytes == 40 << 30
    assert "hunter2" not in saved.read_text() + json.dumps(before.to_dict())


def test_no_output_replaces_an_input(cli, failing, run, tmp_path):
    saved, card, source = tmp_path / "a.toml", tmp_path / "card.toml", tmp_path / "k.cu"
    job = run("sound", save=saved)
    card.write_text("format = 1\ninherits = 'a100'\n")
    source.write_text("__global__ void k() {}")
    [order] = tmp_path.glob("a.files/*.txt")
    before = {file: file.read_bytes() for file in (saved, card, source, order, failing)}
    for words in [
        *(["predict", saved, "-d", card, "--timeline", target] for target in (saved, card, order)),
        ["disassemble", source, "-d", "a100", "--output", source],
        ["run", "-d", "a100", "--timeline", failing, "--", failing, "sound"],
        ["run", "-d", "a100", "--save", saved, "--timeline", saved, "--", failing, "sound"],
    ]:
        assert "would replace" in cli(*words, status=2).stderr
    for total, target in [(job, saved), (job, failing), (rc.predict_job(saved, card), card)]:
        with pytest.raises(rc.Error, match="would replace"):
            total.save_timeline(target)
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.parametrize("option", ["--timeline", "--save"])
def test_a_bad_path_shows_before_the_run(cli, tmp_path, option):
    refused = cli("run", "-d", "a100", option, tmp_path / "no/out.toml", "--", "touch", tmp_path / "ran", status=2)
    assert "folder does not exist" in refused.stderr
    assert not (tmp_path / "ran").exists()


def test_errors_pass_no_control_codes(cli):
    name = "a\x1b[31mb"
    assert r"a\x1b[31mb" in cli("predict", f"{name}.toml", "-d", "a100", status=2).stderr
    with pytest.raises(rc.Error) as raised:
        rc.load(f"{name}.toml")
    for error in (raised.value, rc.Error(name)):
        assert r"a\x1b[31mb" in str(error)
