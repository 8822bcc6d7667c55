"""A time that is in doubt says so in every answer, and never wins."""

import csv
import io
import json
import pickle

import pytest

import roofcast as rc

# With HUGE the array overflows the card's memory, which is a warning, and little of it is touched, which is fast.
DESCRIPTION = """
version = 1
name = "fill"
parameters = { HUGE = 0 }
launch = { grid = "HUGE ? 16 : 65536", block = 256 }
[kernel]
code = '''
global float a[HUGE ? 65536 * 1024 : 65536][HUGE ? 1024 : 256];
a[blockIdx.x][threadIdx.x] = 1.0f;
'''
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("warnings") / "fill.toml"
    path.write_text(DESCRIPTION)
    return path


@pytest.fixture(scope="module")
def sound(path):
    return rc.predict(path, "a100")


@pytest.fixture(scope="module")
def doubtful(path, sound):
    prediction = rc.predict(path, "a100", params={"HUGE": 1})
    assert prediction.seconds < sound.seconds / 10
    return prediction


def test_the_report_leads_with_the_warning(doubtful):
    first, second, *_ = repr(doubtful).splitlines()
    assert "(in doubt)" in first
    assert second.startswith("Warning: " + doubtful.warnings[0][:40])


def test_a_sweep_ranks_it_last(cli, path, doubtful):
    ranking = pickle.loads(pickle.dumps(rc.sweep(path, "a100", {"HUGE": [1, 0]})))
    assert list(ranking["warning"]) == [doubtful.warnings[0], ""]
    assert ranking.best_rows(2) == [1, 0]
    assert "Warning" in repr(ranking).splitlines()[1]
    printed = cli("sweep", path, "-d", "a100", "--vary", "HUGE=1,0", "--csv", "--best", 2).stdout
    assert [row["warning"] for row in csv.DictReader(io.StringIO(printed))] == ["", doubtful.warnings[0]]


def test_a_tuner_ranks_it_last_and_says_so(path):
    with pytest.warns(UserWarning, match="ranks last 1 whose time is in doubt"):
        assert rc.tuners.two_stages(path, path, "a100", {"HUGE": [1, 0]}, k=1).best() == [{"HUGE": 0}]


def test_a_comparison_gives_no_verdict_fresh_or_saved(sound, doubtful, tmp_path):
    (tmp_path / "saved.json").write_text(json.dumps(doubtful.to_dict()))
    for side in doubtful, tmp_path / "saved.json":
        comparison = rc.compare({"small": sound, "huge": side})
        assert (comparison.fastest, comparison.too_close) == ("small", True)
        assert comparison.verdict.startswith("No verdict")
        assert comparison.warnings == [f"(huge) {doubtful.warnings[0]}"]


def test_a_what_if_keeps_the_warning_of_the_launch_before(path):
    changed = rc.predict(path, "a100", params={"HUGE": 1}, set={"dram.bytes": "4x"})
    assert not changed.warnings
    assert changed.what_if.warnings[0].startswith("(before)")
    assert repr(changed).splitlines()[1].strip().startswith("Warning")


def test_a_check_fails_on_the_result_the_baseline_or_a_job(cli, path, sound, doubtful):
    assert rc.check(sound)
    assert not rc.check(doubtful)
    assert rc.check(doubtful, allow_warnings=True)
    assert not rc.check(sound, baseline=doubtful, max_slowdown=1e9)
    launch = path.with_name("launch.toml")
    cli("predict", path, "-d", "a100", "-p", "HUGE=1", "--save", launch)
    assert "FAIL" in cli("check", launch, status=1).stdout
    findings = rc.check(rc.predict_job(launch)).findings
    assert [finding.rule for finding in findings if not finding.passed] == ["run", "warnings", "memory"]
