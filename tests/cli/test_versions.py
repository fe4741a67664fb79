"""Model files of earlier versions stay readable, and those of later ones are refused."""

import json

import pytest


@pytest.fixture
def current(hyperdo, tmp_path):
    hyperdo.text("convert", "examples/example2.json", tmp_path / "current.json")
    return json.loads((tmp_path / "current.json").read_text())


def test_a_file_of_each_version_is_kept_and_read(hyperdo, current):
    expected = hyperdo.json("query", "examples/example2.json", "--do", "c=yes")
    for version in range(1, current["version"] + 1):
        assert hyperdo.json("query", f"tests/io/version{version}.json", "--do", "c=yes") == expected


@pytest.mark.parametrize("verb", ["query", "show", "draw", "equivalent"])
def test_a_newer_version_is_refused_by_name(hyperdo, current, tmp_path, verb):
    newer = current["version"] + 1
    path = tmp_path / "newer.json"
    path.write_text(json.dumps({"unknown": []} | current | {"version": newer}))
    message = hyperdo.error(2, verb, path)
    assert "newer.json:1:" in message
    assert f"has version {newer}, and this hyperdo reads up to version {newer - 1}" in message
