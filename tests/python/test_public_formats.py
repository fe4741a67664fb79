"""Files that GeNIe, Hugin, bnlearn and aGrUM wrote."""

from xml.etree import ElementTree

import pytest
from pytest import approx

import hyperdo as hd

CONTINUOUS = {"amidst_Example.net", "amidst_huginNetworkFromAMIDST.net"}
ASIA = {"A": "asia", "S": "smoke", "T": "tub", "L": "lung", "B": "bronc", "E": "either"}
ASIA |= {"X": "xray", "D": "dysp"}


def node_count(path):
    text = path.read_text("latin-1")
    return {
        ".xdsl": text.count("<cpt ") + text.count("<deterministic ") + text.count("<noisymax "),
        ".net": text.count("\nnode "),
        ".bifxml": text.count("<VARIABLE"),
    }[path.suffix]


@pytest.mark.filterwarnings("ignore::hyperdo.FormatWarning")
def test_every_file_loads_whole_or_names_the_kind(shared, tmp_path):
    paths = sorted((shared / "data/formats").iterdir())
    assert paths
    for path in paths:
        if path.name in CONTINUOUS:
            with pytest.raises(hd.InputError, match=r"net:\d+:1: node '.' .* 'continuous node'"):
                hd.load(path)
            continue
        model = hd.load(path)
        assert len(model.variables) == node_count(path), path
        expected = model.query().to_dict()
        for name in "m.xdsl", "m.net", "m.xmlbif":
            model.save(tmp_path / name)
            found = hd.load(tmp_path / name).query()
            assert all(found[v] == approx(expected[v], abs=1e-12) for v in expected), path


def names_in_bif(path, model, bif):
    """The BIF's name for each of the file's variables."""
    if bif.variables.keys() == model.variables.keys():
        return {name: name for name in model.variables}
    if path.suffix == ".net":
        return ASIA
    return {node.get("id"): node.findtext("name") for node in ElementTree.parse(path).iter("node")}


@pytest.mark.parametrize(
    ("file", "network"),
    [
        *((f"{name}.xdsl", name) for name in ("andes", "win95pts", "pathfinder")),
        ("child.net", "child"),
        ("chest_clinic.net", "asia"),
        ("amidst_asia.net", "asia"),
    ],
)
def test_a_network_gives_the_answers_of_its_bif(shared, file, network):
    path = shared / "data/formats" / file
    model, bif = hd.load(path), hd.load(shared / f"data/networks/{network}.bif.gz")
    names = names_in_bif(path, model, bif)
    assert sorted(names.values()) == sorted(bif.variables)
    row = model.sample(1, seed=1).iloc[0]
    given = {name: row[name] for name in list(names)[::7]}
    # Some files spell the states differently, but they agree on their order.
    twin = {names[v]: bif.variables[names[v]][model.variables[v].index(given[v])] for v in given}
    found, expected = model.query(given=given), bif.query(given=twin)
    for name, other in names.items():
        assert list(found[name].values()) == approx(list(expected[other].values()), abs=1e-5), name


@pytest.mark.parametrize("file", ["alarm.xdsl", "agrum_alarm.bifxml"])
def test_alarm_is_read_as_a_peer_reads_it(shared, file):
    """The three files of alarm have the same graph, but some tables' rows in different orders."""
    path = str(shared / "data/formats" / file)
    if file.endswith("xdsl"):
        peer = hd.from_pgmpy(pytest.importorskip("pgmpy.readwrite").XDSLReader(path).get_model())
    else:
        peer = hd.from_pyagrum(pytest.importorskip("pyagrum").loadBN(path))
    expected = {head: (tail, table) for tail, head, table in peer.potentials}
    for tail, head, table in hd.load(path).potentials:
        assert tail == expected[head][0]
        assert table == approx(expected[head][1], abs=1e-3)  # The peers keep 0.333.


def test_genies_noisy_and(shared):
    model = hd.load(shared / "data/formats/NoisyAND.xdsl")
    assert model.graph.noisy == ("Accident",)
    given = {"EquipmentFailure": "NoFailure", "HumanError": "Error"}
    assert model.query(given=given)["Accident"]["Accident"] == approx(0.2 * 0.95)
