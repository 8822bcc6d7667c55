import json
import pickle
import warnings
from pathlib import Path

import pytest

import roofcast as rc

DATA = Path(__file__).parents[1] / "data"
BUILDS = DATA / "builds"
EXPECTED = json.loads((BUILDS / "expected.json").read_text())
CAUSES = {
    "build-without-verbose.log": "-Xptxas -v",
    "ptxas-make-j-ambiguous.log": "interleaved.*_Z9poly_evalILi40EEvPfi, _Z10mirror_rowPf",
    "ptxas-same-symbol-twice.log": "twice for sm_80.*126 and 32 registers",
    "ptxas-too-much-shared.log": "_Z9stage_allPf uses too much shared memory .65536 bytes, at most 49152",
}
DOUBTFUL = {"ptxas-cut-at-both-ends.log", "cuobjdump-bare-cubin.txt", "ptx/debug-build.ptx"}


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - CAUSES.keys()))
def test_each_sample_gives_its_answer(name):
    expected = EXPECTED[name].get("kernels") or EXPECTED[name]["entries"]
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        records = [{key: record[key] for key in expected[0]} for record in rc.inspect(BUILDS / name)]
    assert sorted(records, key=str) == sorted(expected, key=str)
    assert bool(warned) == (name in DOUBTFUL)


@pytest.mark.parametrize("name", CAUSES)
def test_a_log_that_cannot_be_trusted_names_the_cause(name):
    with pytest.raises(rc.Error, match=CAUSES[name]):
        rc.inspect(BUILDS / name)


def test_a_kernel_whose_record_is_cut_fails_when_it_is_asked_for():
    with pytest.raises(rc.Error, match="the log is cut"):
        rc.inspect(BUILDS / "ptxas-cut-at-both-ends.log", name="sync_only")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["ptxas-multi-arch.log", "ptx/clang-two-loops.ptx"])
def test_encodings_and_paths_change_nothing(tmp_path, encoding, name):
    copy = tmp_path / "größe 日本.TXT"
    copy.write_text((BUILDS / name).read_text(), encoding=encoding, newline="\r\n")
    assert list(rc.inspect(copy)) == list(rc.inspect(BUILDS / name))


def test_occupancy_uses_the_code_that_each_card_runs():
    found = rc.inspect(BUILDS / "ptxas-msbuild-two-projects.log", ["rtx3090", "h100-sxm"], name="wide_mix", block=128)
    assert [(row.device, row.exact, row.blocks_per_sm) for row in found.occupancy] == [
        ("rtx3090", True, 8),
        ("h100-sxm", False, 8),
    ]
    assert (len(found), found[0].demangled, found[0].params) == (1, "wide_mix(float*, int)", 2)
    assert pickle.loads(pickle.dumps(found)) == found


def test_launch_bounds_give_the_block_and_refuse_a_larger_one():
    listing = DATA / "listings/linked.sass"
    assert rc.inspect(listing, "h100-sxm", name="mix").occupancy[0].block == 128
    assert "launch bounds" in rc.inspect(listing, "h100-sxm", name="mix", block=256).occupancy[0].refusal


def test_the_command_line_warns_apart_from_its_answer(cli):
    finished = cli("inspect", BUILDS / "ptxas-cut-at-both-ends.log", "--device", "t4", "--json")
    assert [row["blocks_per_sm"] for row in json.loads(finished.stdout)["occupancy"]] == [4, 4]
    assert "the log is cut" in finished.stderr
    assert "tiny_flag" in cli("inspect", BUILDS / "ptxas-multi-arch.log").stdout


def test_a_description_takes_its_registers_from_a_log():
    def registers(kernel, card):
        return rc.predict(kernel, card).to_dict()["resources"]["registers"]

    log = BUILDS / "ptxas-multi-arch.log"
    kernel = rc.load(rc.example("copy.toml"), name="scale_rows", resources=log)
    by_target = {record.arch: record.registers for record in rc.inspect(log, name="scale_rows")}
    assert registers(kernel, "a100") == by_target["sm_80"]
    assert registers(pickle.loads(pickle.dumps(kernel)), "h100-sxm") == by_target["sm_90a"]
    with pytest.raises(rc.Error, match="several kernels"):
        rc.load(rc.example("copy.toml"), resources=log)


def test_spills_in_a_log_slow_a_description():
    log = BUILDS / "ptxas-device-functions-spills.log"
    spilling, clean = (rc.load(rc.example("copy.toml"), name, resources=log) for name in ("wide_mix", "tree_sum"))
    assert rc.predict(spilling, "a100").seconds > 1.5 * rc.predict(clean, "a100").seconds


def test_a_log_past_the_limit_is_refused_by_its_size(tmp_path):
    with (tmp_path / "build.log").open("wb") as log:
        log.truncate(2**40)  # It is sparse, and too large to be read.
    with pytest.raises(rc.Error, match=f"the limit for such a file is {512 << 20}"):
        rc.inspect(tmp_path / "build.log")
