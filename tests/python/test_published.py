from statistics import mean

import pytest

import roofcast as rc
from tests.validation import curves, published


def rows_of(**wanted):
    return [row for row in published.published_rows() if wanted.items() <= row.items()]


def test_rates_become_times_by_what_their_authors_counted():
    assert published.seconds_of(2, "GB/s", {"bytes": "4e9"}) == 2
    assert published.seconds_of(2, "TFLOP/s", {"flops": "1e12"}) == 0.5
    assert published.seconds_of(250, "us", {}) == pytest.approx(250e-6)


def test_only_the_doubtful_rows_are_distrusted():
    assert all(row["distrusted"] for row in rows_of(source_key="bbuf"))
    assert all(bool(row["distrusted"]) == ("run=slow" in row["parameters"]) for row in rows_of(source_key="boehm"))
    assert [row["parameters"][:5] for row in rows_of(source_key="sharma") if row["distrusted"]] == ["n=128", "n=512"]


def test_a_stated_clock_is_an_input():
    assert {row["launches"][0]["predict"]["clock_mhz"] for row in rows_of(source_key="patterson")} == {2520}


def test_every_rewritten_product_does_the_flops_of_its_problem():
    for row in published.published_rows("RTX 4090") + published.published_rows("A100"):
        if "product" in row["family"]:
            n = int(row["parameters"].split(";")[0].removeprefix("n="))
            assert published.predictions_of(row)[-1].roofline.operations == pytest.approx(2 * n**3, rel=0.02), row


@pytest.mark.parametrize("group", ["A100", "RTX 4090"])
def test_mean_error_of_the_development_rows_is_within_a_tenth(group):
    rows = [row for row in published.published_rows(group) if not row["distrusted"] and not row["first_seconds"]]
    rows = [published.predicted(row) for row in rows]
    assert mean(abs(published.error_of(row)) for row in rows) <= 0.10


def test_curves_are_compared_where_the_data_is(tmp_path, monkeypatch):
    sweep = next(sweep for sweep in curves.SWEEPS["A100"] if sweep.curve is curves.STRIDE)
    monkeypatch.setenv("ROOFCAST_DATA", str(tmp_path))
    with pytest.raises(rc.Error, match="no folder"):
        curves.compared(sweep)
    (tmp_path / "published/curves").mkdir(parents=True)
    lines = [
        "device,element_bytes,stride_elements,bytes_per_cycle,source_key",
        "A100,4,8,32,s",
        "A100,8,8,1,s",
        "A40,4,8,1,s",
    ]
    (tmp_path / f"published/curves/{sweep.file}.csv").write_text("\n".join(lines))
    # Lanes 8 floats apart fall into 4 banks, so a load takes 8 cycles.
    assert curves.compared(sweep) == [
        {"x": 8, "predicted": pytest.approx(16, rel=0.05), "published": 32, "source_key": "s"}
    ]


def test_every_curve_has_up_to_eight_cited_points(monkeypatch):
    monkeypatch.delenv("ROOFCAST_DATA", raising=False)
    for sweep in (sweep for sweeps in curves.SWEEPS.values() for sweep in sweeps):
        points = curves.published_points(sweep)
        assert 5 <= len(points) <= 8
        assert all(published.SOURCES[point["source_key"]]["url"] for point in points)
