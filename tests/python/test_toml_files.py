"""What holds for every kind of TOML file."""

import pytest

import roofcast as rc

READERS = {"device": rc.device, "description": rc.load, "launch": lambda path: rc.predict_job(path, "a100")}
BROKEN = {
    "no key after a bracket": "[$clock]",
    "a letter outside ASCII": "title = é",
    "a very deep key": "a." * 400_000 + "a = 1",
    "a very deep value": "a = " + "[" * 400_000,
    "cut off": 'title = "A1',
}


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize("fault", BROKEN)
def test_broken_toml_is_refused_with_its_line(kind, fault, tmp_path):
    path = tmp_path / "broken.toml"
    path.write_text(f"version = 1\n{BROKEN[fault]}", encoding="utf-8")
    with pytest.raises(rc.Error, match=r"broken\.toml:2"):
        READERS[kind](path)
