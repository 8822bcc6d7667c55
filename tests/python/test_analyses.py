import json
import pickle
import shlex
from pathlib import Path

import numpy as np
import pytest

import roofcast as rc

MEASURED = Path(__file__).parents[2] / "tests/validation/development/reference/measured"

SAME_QUESTIONS = {
    "occupancy -d sm_89 -b 16x16 -r 40 --shared 16KiB": lambda: rc.occupancy("8.9", (16, 16), 40, "16KiB"),
    "access shared 'lane * n' -p n=2 -w 8 --store": lambda: rc.access(
        None, "shared", "lane * n", params={"n": 2}, width=8, store=True
    ),
    "access global --lanes 5" + ",-" * 31 + " -d a100": lambda: rc.access("a100", "global", [5] + [None] * 31),
    "latency -d a100 --warps 16 --independent 4": lambda: rc.latency("a100", 16, 4),
    "roofline -d t4 --flops 1TFLOP --bytes 1GB --l2-bytes 2GB": lambda: rc.roofline("t4", "1TFLOP", 1e9, l2_bytes=2e9),
    "transfer 1MiB -d a100 --memory unified": lambda: rc.transfer("a100", "1MiB", memory="unified"),
}


@pytest.mark.parametrize("command", SAME_QUESTIONS)
def test_the_command_line_and_python_agree(cli, command):
    result = pickle.loads(pickle.dumps(SAME_QUESTIONS[command]()))
    assert json.loads(cli(*shlex.split(command), "--json").stdout) == result.to_dict()
    assert cli(*shlex.split(command)).stdout.rstrip("\n") == repr(result)


def test_cliffs_are_the_nearest_changes():
    found = rc.occupancy("a100", 128, registers=33, static_shared=13000)
    assert (found.blocks_per_sm, found.limiters, found.registers.gain) == (11, ["shared"], None)
    assert (found.registers.loss.amount, found.registers.loss.blocks_per_sm) == (41, 10)
    sizes = [
        found.shared.gain.amount,
        found.shared.gain.amount + 1,
        found.shared.loss.amount - 1,
        found.shared.loss.amount,
    ]
    assert rc.occupancy("a100", 128, 33, sizes).blocks_per_sm.tolist() == [12, 11, 11, 10]
    assert rc.occupancy("rtx4090", 1024).best_blocks == [64, 96, 128, 192, 256, 384, 512, 768]


def test_a_launch_that_cannot_run_says_why():
    assert "which can have 64" in rc.occupancy("a100", 1024, 65).why_not
    assert "opt in" in rc.occupancy("a100", 32, dynamic_shared="64KiB", opt_in=False).why_not
    assert "use 1 to 1024" in rc.occupancy("a100", 2048).why_not


def test_arrays_broadcast_and_agree_with_single_launches():
    blocks, registers = np.array([[64], [1024]], np.uint16), [32.0, 72, 255]
    many = pickle.loads(pickle.dumps(rc.occupancy("sm_90", blocks, registers, "4KiB", carveout=25)))
    for (row, column), count in np.ndenumerate(many.blocks_per_sm):
        one = rc.occupancy("sm_90", blocks[row, 0], registers[column], 4096, carveout=25)
        assert (count, many.l1_bytes[row, column], many.fraction[row, column]) == (
            one.blocks_per_sm,
            one.l1_bytes,
            one.fraction,
        )
        assert many.limiter[row, column] == one.limiters[0]
    assert rc.occupancy("a100", []).blocks_per_sm.size == 0


@pytest.mark.parametrize("target", ["sm_75", "sm_86", "sm_90"])
@pytest.mark.parametrize("settings", [{}, {"carveout": 30, "barriers": 3, "opt_in": False}])
def test_remembered_answers_equal_fresh_ones(target, settings):
    random = np.random.default_rng(0)
    count = 100_000
    launches = [
        1 + (random.integers(most, size=count) >> random.integers(4, size=count)) for most in (1030, 260, 9000, 240000)
    ]
    remembered = rc.occupancy(target, *launches, **settings)
    fresh = rc.occupancy(target, *launches, **settings | {"barriers": np.full(count, settings.get("barriers", 1))})
    np.testing.assert_equal(remembered.to_dict(), fresh.to_dict())


@pytest.mark.parametrize(
    ("space", "index", "options", "expected"),
    [
        ("global", "lane", {}, {"sectors": 4, "lines": 1, "efficiency": 1}),
        ("global", "lane - 1", {}, {"sectors": 5, "lines": 2, "efficiency": 0.8}),
        ("global", "lane", {"offset": 64}, {"sectors": 4, "lines": 2}),
        ("global", "64 / lane", {"active": "lane == 2"}, {"sectors": 1, "useful_bytes": 4}),
        ("local", "7", {"width": 16}, {"sectors": 16, "lines": 4, "efficiency": 1}),
        ("local", "lane", {}, {"sectors": 32, "lines": 32}),
        ("shared", "threadIdx.x * 16 + threadIdx.y", {"block": (16, 16), "warp": 3}, {"wavefronts": 8}),
        ("shared", "lane", {"width": 1}, {"wavefronts": 1}),
        ("shared", "lane / 8", {}, {"wavefronts": 1, "broadcast_lanes": 28}),
        ("shared", "lane / 8", {"atomic": True}, {"wavefronts": 8}),
        ("constant", "lane % 4", {}, {"wavefronts": 4, "efficiency": 0.25}),
    ],
)
def test_access_patterns(space, index, options, expected):
    found = rc.access("sm_80", space, index, **options)
    assert {key: found[key] for key in expected} == expected


def test_latency_follows_littles_law():
    card = rc.device("a100")
    assert rc.latency(card).level("fp32").warps_needed == 8
    alone = rc.latency(card, warps=1).level("dram")
    rate = card.sm_count * 128 * card.clock.sustained_mhz * 1e6 / card.latency_cycles.dram
    assert alone.reachable_per_second == pytest.approx(rate, rel=0.01)
    full = rc.latency(card, independent=16).level("dram")
    assert 0.98 < full.reachable_per_second / full.peak_per_second < 1


def test_the_roofline_turns_at_its_ridge():
    ridge = rc.roofline("a100").levels[-1].ridge
    assert ridge == pytest.approx(19.5e12 / 2039e9, rel=1e-3)
    many = rc.roofline("a100", np.array([0.5, 2]) * ridge * 1e9, 1e9)
    assert many.bound.tolist() == ["dram", "fp32"]
    assert many.attainable_per_second == pytest.approx([9.75e12, 19.5e12], rel=1e-3)
    no_flops = rc.roofline("a100", bytes=1e9, instructions=1e6)
    assert (no_flops.unit, no_flops.levels[-1].intensity) == ("instruction", 1e-3)


def test_pinned_copies_are_near_measured_ones():
    rows = [json.loads(line) for line in (MEASURED / "h100-transfers.jsonl").read_text().splitlines()]
    pinned = [row for row in rows if row["memory"] == "pinned"]
    errors = [rc.transfer("h100-sxm", row["bytes"], row["direction"]).seconds / row["seconds"] - 1 for row in pinned]
    assert np.abs(errors).mean() < 0.15


def test_a_prediction_can_include_its_copies(cli):
    path = rc.example("transpose.toml")
    prediction, copy = rc.predict(path, "a100"), rc.transfer("a100", "256MiB")
    assert prediction.with_copies("256MiB").seconds == pytest.approx(prediction.seconds + copy.seconds)
    overlapped = prediction.with_copies("256MiB", "256MiB", overlap=True)
    assert copy.seconds < overlapped.seconds < 1.1 * copy.seconds
    printed = cli("predict", path, "-d", "a100", "--to-device", "256MiB", "--to-host", "256MiB", "--overlap", "--json")
    assert json.loads(printed.stdout)["with_copies"]["seconds"] == overlapped.seconds


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (lambda: rc.occupancy("a100", 0), "block must lie between"),
        (lambda: rc.occupancy("a100", [32, 64], [1, -1]), "registers must lie between"),
        (lambda: rc.occupancy("a100", [32, np.nan]), "whole numbers"),
        (lambda: rc.occupancy("a100", [32, 64], [1, 2, 3]), "broadcast"),
        (lambda: rc.occupancy("a100", 32, carveout=101), "carve-out"),
        (lambda: rc.access(None, "global", [0]), "32 lanes"),
        (lambda: rc.access(None, "global", "lane", width=16, offset=4), "misaligns"),
        (lambda: rc.access(None, "global", "lane", width=12), "not 12"),
        (lambda: rc.access(None, "global", [2**62] * 32), "2\\^48"),
        (lambda: rc.access(None, "shard", "lane"), "did you mean 'shared'"),
        (lambda: rc.access(None, "constant", "lane", store=True), "only load"),
        (lambda: rc.access(None, "shared", "threadIdx.y"), "give the block"),
        (lambda: rc.roofline("t4", 1, precision="tensor-bf16"), "BF16"),
        (lambda: rc.latency("rtx4090", 64), "1 to 48 warps"),
        (lambda: rc.roofline("a100", [1, np.inf]), "must lie between"),
        (lambda: rc.roofline("a100", 1, precision="tensor-fp8"), "no tensor instructions"),
        (lambda: rc.roofline("a100", l3_bytes=1), "l3_bytes"),
        (lambda: rc.transfer("a100", 0), "a copy has"),
        (lambda: rc.transfer(None, 1), "device or a link"),
    ],
)
def test_bad_input_is_named(question, message):
    with pytest.raises(rc.Error, match=message):
        question()
