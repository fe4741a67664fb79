import pytest

UNIT = "=> a = 0; => y = -0.3; a => y = -1; mean(a) => y = -0.9; mean(y) -- y = 0.6"
POLICY = ["--treatment", "a=1", "--share", "0.7", "--outcome", "y=1", "--precision", "0.02"]
FLU = ["examples/flu.txt", "--units", "examples/flu_people.csv", "--ties", "examples/flu_ties.csv"]


@pytest.fixture
def files(tmp_path):
    def write(ties="from,to\nann,007\n007,7\n", units="id\nann\n007\n7\n1.10\n1.1\n"):
        (tmp_path / "units.csv").write_text(units)
        (tmp_path / "ties.csv").write_text(ties)
        return ["--units", tmp_path / "units.csv", "--ties", tmp_path / "ties.csv"]

    return write


def test_untidy_ties_give_the_same_answer(hyperdo, files):
    clean = hyperdo.json("network", UNIT, *files(), *POLICY)
    ties = 'Friends\n\nego;alter\n007;"ann"\nann ;007\n7.0;007\n7;7\nann;\nNA;7\nann;bob\n'
    untidy = hyperdo.json("network", UNIT, *files(ties), *POLICY, "--drop-unknown")
    assert (untidy["units"], untidy["ties"]) == (5, 2)
    assert untidy["effects"] == clean["effects"]
    assert [note.split(": ")[1] for note in untidy["notes"]] == ["1.", "1.", "2.", "1.", "2."]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"ties": "from,to\nann,7\nbob,7\n"}, "ties.csv:3: the table of units has no 'bob'"),
        ({"ties": "ann,7\n007,7\n"}, "ties.csv:1: this looks like a tie"),
        ({"ties": "from,to,weight\nann,7,2\n"}, "name those to read"),
        ({"units": "id,y\nann,0\n7,1\nann,1\n"}, "units.csv:4: the id 'ann' is on an earlier row"),
        ({"units": "id,y\nann,0\n,1\n"}, "units.csv:3: this unit has no id"),
        ({"units": "name,y\nann,0\n"}, "no column is named 'id'"),
    ],
)
def test_bad_tables_name_the_place(hyperdo, files, tables, message):
    assert message in hyperdo.error(2, "network", UNIT, *files(**tables))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--share", "0.5"], "need an outcome"),
        (["--outcome", "y=1"], "say what is done"),
        (["--outcome", "y=1", "--share", "0.5"], "name the treatment"),
        (["--outcome", "y=1", "--treatment", "a=1", "--share", "70"], "give a probability"),
        (["--outcome", "y=1", "--treatment", "a=1", "--named", "bob"], "no unit 'bob'"),
        (["--bootstrap", "100"], "nothing is fitted"),
        (["--interval"], "nothing is fitted"),
        (["--interval", "0.99", "--bootstrap", "50"], "at level 0.99 takes from"),
    ],
)
def test_bad_questions(hyperdo, files, words, message):
    assert message in hyperdo.error(2, "network", UNIT, *files(), *words)


def test_more_ids_than_codes(hyperdo, files):
    count = 70_000
    units = "id,y\n" + "".join(f"u{i},{int(i % 4 == 0)}\n" for i in range(count))
    ties = "n,a,b\n" + "".join(f"{i},u{i},u{i + 1}\n" for i in range(count - 1))
    found = hyperdo.json("network", "=> y", *files(ties, units), "--ends", "a,b")
    assert (found["units"], found["ties"]) == (count, count - 1)
    assert found["parameters"][0]["estimate"] == pytest.approx(-1.098612, abs=1e-5)


def test_the_saved_model_answers_as_the_network_does(hyperdo, files, tmp_path):
    path = tmp_path / "all.json"
    question = ["--treatment", "a=1", "--named", "ann", "--outcome", "y=1", "--precision", "0.005"]
    found = hyperdo.json("network", UNIT, *files(), *question, "-o", path)
    named = found["effects"]["estimates"]["named"]
    treated, untreated = (
        hyperdo.json("query", path, "y[ann]", "--do", f"a[ann]={state}")["marginals"]["y[ann]"]["1"]
        for state in "10"
    )
    assert named["estimate"] == pytest.approx(treated - untreated, abs=4 * named["error"])
    hyperdo.text("convert", path, tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_text() == path.read_text()
    assert '"shared": "mean(y) -- y", "weight": 0.666' in path.read_text()
    assert "y[ann]" in hyperdo.text("show", path)


def test_an_input_is_not_overwritten(hyperdo, files):
    tables = files()
    assert "is an input" in hyperdo.error(2, "network", UNIT, *tables, "-o", tables[1])


def test_draws_that_end_early_say_so(hyperdo):
    question = ["--treatment", "vaccinated=yes", "--share", "1", "--outcome", "ill=yes"]
    effects = hyperdo.json("network", *FLU, *question, "--max-draws", 200)["effects"]
    assert (effects["draws"], effects["precise"]) == (128, False)
    assert list(effects["estimates"]) == ["overall", "average", "treated", "baseline"]
