import json
import pickle

import pytest

import roofcast as rc


def test_a_card_has_its_figures_and_sources():
    card = rc.device("NVIDIA GeForce RTX 4090")
    assert (card.name, card.compute_capability, card.sm_count, card.l2.bytes) == ("rtx4090", "8.9", 128, 72 << 20)
    assert all(figure.source for figure in card.figures)
    assert "a100" in rc.devices()
    assert next(iter(rc.devices())).name == "a10"


def test_a_changed_card_pickles_and_works_wherever_a_name_does(tmp_path):
    card = rc.device("a100").with_figures({"l2.bytes": "80MiB"}, dram_bandwidth="2x", sm_count=54)
    path = tmp_path / "größer.toml"
    path.write_text(card.to_toml(), encoding="utf-8")
    for same in (card, pickle.loads(pickle.dumps(card)), path, str(path)):
        assert rc.device(same).sm_count == 54
        assert rc.roofline(same, bytes=4078e9).seconds == pytest.approx(1)
        assert rc.occupancy(same, 256).blocks_per_sm == 8


def test_a_printed_file_can_be_read_back(cli, tmp_path):
    (tmp_path / "mine.toml").write_text(cli("devices", "t4", "--toml").stdout, encoding="utf-8")
    assert json.loads(cli("devices", tmp_path / "mine.toml", "--json").stdout) == rc.device("t4").to_dict()


def test_a_near_name_is_refused(cli):
    assert "closest known cards are a10," in cli("devices", "NVIDIA A10M", status=2).stderr


def test_cut_down_chips_have_the_figures_that_their_driver_reports():
    assert [rc.device(name).l2.bytes for name in ("rtx3060", "rtx3060ti", "rtx5060")] == [2359296, 3145728, 25165824]
    assert rc.device("rtx2080ti").clock.boost_mhz == 1545
