import pytest
from recipes import load_sectors, run_recipe


def test_real_indices_decide_the_traffic(tmp_path):
    names = run_recipe("Index arrays", tmp_path)
    assert load_sectors(names["in_order"]) == 2 * 2**20 / 8
    assert load_sectors(names["shuffled"]) == pytest.approx(2**20 * 9 / 8, rel=0.01)
