import pytest

STONES = "examples/kidney_stones.json"
TABLE = ["examples/kidney_stones.csv", "--weight", "count"]
OPEN = ["success=yes", "--treatment", "treatment=open"]


def test_a_model_and_its_data_agree(hyperdo):
    for source in ([STONES], [STONES, *TABLE, "--prior", 0, "--bootstrap", 50]):
        effect = hyperdo.json("effect", *source, *OPEN)
        assert [effect["treated"], effect["baseline"]] == pytest.approx([0.8325462, 0.778875])
        assert effect["observed"]["difference"] == pytest.approx(273 / 350 - 289 / 350)
        assert (effect["interval"] is None) == (source == [STONES])


def test_the_arms_can_be_spelt_out(hyperdo):
    short = hyperdo.json("effect", STONES, "success=yes", "--treatment", "treatment")
    arms = ["--do", "treatment=pcnl", "--versus", "treatment=open"]
    assert hyperdo.json("effect", STONES, "success=yes", *arms) == short
    arms = ["--versus-policy", "examples/open_if_large.json", "--versus-shift", "size=large:1"]
    labels = hyperdo.json("effect", STONES, "success=yes", *arms)["arms"]
    assert labels == ["no intervention", "shift(size=large:+1), policy(treatment)"]


def test_a_distribution_needs_no_intervention(hyperdo):
    effect = hyperdo.json("effect", "examples/example2.json", "a,b=yes", "--distribution")
    assert effect["distribution"]["treated"] == pytest.approx([0.18, 0.54, 0.28])


def test_a_pattern_in_a_file(hyperdo, tmp_path):
    path = tmp_path / "found.txt"
    path.write_text("pdag { size -- treatment -- success -- size }")
    by_model = hyperdo.json("effect", path, STONES, *OPEN)
    by_data = hyperdo.json("effect", path, *TABLE, *OPEN, "--prior", 0, "--bootstrap", 0)
    for effect in (by_model, by_data, hyperdo.json("effect", STONES, *OPEN, "--cpdag")):
        assert (effect["determined"], effect["difference"]) == (False, None)
        found = sorted(each["difference"] for each in effect["orientations"])
        assert found == pytest.approx([-16 / 350, 0, 0, 0.0536712], abs=1e-7)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([STONES, "success=yes"], "nothing is intervened on"),
        ([STONES, "--treatment", "treatment"], "the outcome has no event"),
        ([STONES, "success", "--treatment", "treatment"], "success=yes"),
        ([STONES, *OPEN, "--prior", 0], "need a table"),
        ([STONES, *OPEN, "--interval"], "bootstrap"),
        (["treatment -> success", *OPEN], "put a table of data"),
        (["treatment -> success", "absent.csv", *OPEN], "absent.csv"),
        (["treatment -> success", STONES, *OPEN], "has its own structure"),
        (["pdag { treatment -- success }", STONES, *OPEN], "lacks the model's variable 'size'"),
        (["treatment: a, open, pcnl; treatment -> success", *TABLE, *OPEN], "not two"),
    ],
)
def test_mistakes(hyperdo, words, message):
    assert message in hyperdo.error(2, "effect", *words)


def test_no_number_without_identification(hyperdo):
    structure = "treatment -> success; treatment <-> success"
    assert "identif" in hyperdo.error(3, "effect", structure, *TABLE, *OPEN)
