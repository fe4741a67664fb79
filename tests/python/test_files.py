import pytest

import hyperdo as hd


@pytest.mark.parametrize("name", ["é.json", "model.json.gz", "model.bif"])
def test_a_saved_model_gives_the_same_answers(confounded, tmp_path, name):
    confounded.save(tmp_path / name)
    loaded = hd.load(str(tmp_path / name))
    assert loaded.query(do={"X": 1})["Y"] == pytest.approx({"0": 0.4, "1": 0.6})


def test_what_a_format_loses_is_a_warning_at_the_caller(tmp_path):
    with pytest.warns(hd.FormatWarning, match="name") as caught:
        hd.Model({"a": ["no", "yes"]}, [([], "a", [0.5, 0.5])]).save(tmp_path / "model.uai")
    assert caught[0].filename == __file__


@pytest.mark.parametrize("path", ["absent/model.json", "model.txt", None, 3, "nul\0.json"])
def test_a_bad_path_is_an_error(confounded, tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    for use in hd.load, confounded.save, confounded.load_evidence:
        with pytest.raises(hd.InputError):
            use(path)


def test_evidence_files(confounded, tmp_path):
    path = tmp_path / "model.evid"
    path.write_text("2\n1 1 1\n2 0 0 3 1\n")
    assert confounded.load_evidence(path, "samples") == [{"X": "1"}, {"Z": "0", "D": "1"}]
    path.write_text("2 1 1 3 0\n")
    assert confounded.load_evidence(path) == [{"X": "1", "D": "0"}]
    with pytest.raises(hd.InputError, match="layout must be"):
        confounded.load_evidence(path, "old")
