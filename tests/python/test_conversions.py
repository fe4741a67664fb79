"""Tests on pgmpy and pyAgrum are skipped unless scripts/requirements-peers.txt is installed."""

import itertools
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from pytest import approx

import hyperdo as hd

EXAMPLES = Path(__file__).parents[2] / "examples"
STATES = {"C": ["yes", "no"], "A": ["a1", "a0"], "B": ["lo", "mid", "hi"], "D": ["9", "10", "8"]}


def random_model(*hyperedges):
    random = np.random.default_rng(1)
    sizes = {name: len(states) for name, states in STATES.items()}
    tables = [random.random([sizes[name] for name in tail + head]) for tail, head in hyperedges]
    return hd.Model(
        STATES,
        [
            (list(tail), list(head), table / table.sum(-1, keepdims=True))
            for (tail, head), table in zip(hyperedges, tables, strict=True)
        ],
    )


NETWORK = random_model(("", "A"), ("A", "B"), ("AB", "C"), ("CBA", "D"))
MARKOV = random_model(("", "BAC"), ("", "CBA"), ("", "BC"))
CHAIN = random_model(("", "A"), ("A", "BC"), ("", "DB"))
MODELS = pytest.mark.parametrize(
    "model", [NETWORK, MARKOV, CHAIN, hd.load(EXAMPLES / "fever.json")], ids=repr
)
ignore_losses = pytest.mark.filterwarnings("ignore::hyperdo.FormatWarning")


def assert_joint(model, weight_of):
    """`weight_of` maps a dict of all variables' states to a multiple of its probability."""
    names = list(model.variables)
    rows = list(itertools.product(*model.variables.values()))
    weights = np.array([weight_of(dict(zip(names, row, strict=True))) for row in rows])
    joint = model.query(names, joint=True)
    assert weights / weights.sum() == approx([joint[row] for row in rows], abs=1e-6)


def pgmpy_joint(network):
    from pgmpy.inference import VariableElimination

    assert network.check_model()
    joint = VariableElimination(network).query(list(network.nodes), show_progress=False)
    axes = [(name, joint.state_names[name]) for name in joint.variables]
    return lambda row: joint.values[tuple(states.index(row[name]) for name, states in axes)]


def agrum_joint(network):
    def weight_of(row):
        setting = network.completeInstantiation()
        setting.fromdict(row)
        if hasattr(network, "cpt"):
            return network.jointProbability(setting)
        return np.prod([network.factor(scope).get(setting) for scope in network.factors()])

    return weight_of


@pytest.fixture
def pgmpy():
    return pytest.importorskip("pgmpy")


@pytest.fixture
def gum():
    return pytest.importorskip("pyagrum")


@MODELS
@ignore_losses
@pytest.mark.usefixtures("pgmpy")
def test_pgmpy_agrees_both_ways(model):
    network = model.to_pgmpy()
    assert ("Markov" in type(network).__name__) == (model is MARKOV)
    back = hd.from_pgmpy(network)
    assert list(back.variables.items()) == list(model.variables.items())
    for ours in model, back:
        assert_joint(ours, pgmpy_joint(network))


@MODELS
@ignore_losses
def test_pyagrum_agrees_both_ways(model, gum):
    network = model.to_pyagrum()
    assert isinstance(network, gum.MarkovRandomField) == (model is MARKOV)
    back = hd.from_pyagrum(network)
    assert list(back.variables.items()) == list(model.variables.items())
    for ours in model, back:
        assert_joint(ours, agrum_joint(network))


def test_pyagrums_own_variables_and_axes(gum):
    network = gum.fastBN("A[2,4]->C{u|v}<-B[0,0.5,1,2,4];C->D[3]")
    model = hd.from_pyagrum(network)
    engine = gum.LazyPropagation(network)
    engine.setEvidence({"D": 2})
    for name in "ABC":
        found = model.query(name, given={"D": 2})[name]
        assert list(found) == list(network.variable(name).labels())
        assert list(found.values()) == approx(engine.posterior(name).tolist())
    with pytest.raises(hd.InputError, match="not InfluenceDiagram"):
        hd.from_pyagrum(gum.InfluenceDiagram())


@pytest.mark.usefixtures("pgmpy")
def test_pgmpys_linear_networks_agree_both_ways():
    ring = [[2, -1, 0], [-1, 3, 0.5], [0, 0.5, 1]]
    model = hd.Model(
        dict.fromkeys("wyxzv", float),
        [
            ([], "x", hd.Linear(intercepts=3, variance=4)),
            ("x", list("yzw"), hd.Gaussian(ring, [1, 0, -2], [1, 2, 3])),
            (["w", "x"], "v", hd.Linear({"x": 2, "w": -1}, 5, variance=0)),
        ],
    )
    with pytest.warns(hd.FormatWarning, match="interventions"):
        network = model.to_pgmpy()
    back = hd.from_pgmpy(network)
    names = list(nx.topological_sort(network))
    means, covariance = network.to_joint_gaussian()
    for ours in model, back, hd.from_pgmpy(back.to_pgmpy()):
        joint = ours.query(names, joint=True)
        assert list(joint.means) == approx(means)
        assert joint.to_array() == approx(covariance, abs=1e-7)
    with pytest.warns(hd.FormatWarning, match="record"):
        hd.fit("x -> y", model.sample(20), family="gaussian").to_pgmpy()
    undecided = hd.fit(hd.Pattern(undirected=[("x", "y")]), model.sample(20), family="gaussian")
    with pytest.raises(hd.InputError, match="undecided"):
        undecided.to_pgmpy()
    with pytest.raises(hd.InputError, match="'drug' is a category"):
        hd.load(EXAMPLES / "blood_pressure.json").to_pgmpy()


@pytest.mark.usefixtures("pgmpy")
def test_pgmpys_tables_are_matched_by_label():
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    network = DiscreteBayesianNetwork([("a", "b")])
    network.add_cpds(TabularCPD("a", 2, [[0.2], [0.8]], state_names={"a": ["x", "y"]}))
    with pytest.raises(hd.InputError, match="'b' has no CPD"):
        hd.from_pgmpy(network)
    table = [[0.1, 0.6], [0.9, 0.4]]
    network.add_cpds(TabularCPD("b", 2, table, ["a"], [2], {"a": ["y", "x"], "b": [0, 1]}))
    assert hd.from_pgmpy(network).query(given={"a": "x"})["b"]["0"] == approx(0.6)
    network.add_cpds(TabularCPD("b", 2, table, ["a"], [2]))
    with pytest.raises(hd.InputError, match="same state_names"):
        hd.from_pgmpy(network)


@pytest.mark.usefixtures("gum")
def test_a_chain_model_warns_at_the_caller():
    with pytest.warns(hd.FormatWarning, match="inside components are not preserved") as caught:
        CHAIN.to_pyagrum()
    assert caught[0].filename == __file__


@ignore_losses
@pytest.mark.usefixtures("pgmpy")
@pytest.mark.parametrize("kind", ["XMLBIF", "NET", "XDSL"])
def test_pgmpy_reads_our_files_and_we_read_its(kind, tmp_path):
    from pgmpy import readwrite

    model = hd.Model(STATES | {"D": ["p", "q", "r"]}, CHAIN.potentials)
    path = str(tmp_path / f"m.{kind}")
    model.save(path)
    network = getattr(readwrite, f"{kind}Reader")(path).get_model()
    assert_joint(model, pgmpy_joint(network))
    getattr(readwrite, f"{kind}Writer")(network).write(path)
    assert hd.load(path).query(given={"A": "a0"})["D"] == approx(
        model.query(given={"A": "a0"})["D"],
        abs=1e-3,  # It may round to four decimals.
    )


@pytest.mark.parametrize("name", ["m.bifxml", "m.net"])
def test_pyagrum_reads_our_files_and_we_read_its(name, gum, tmp_path):
    NETWORK.save(tmp_path / name)
    network = gum.loadBN(str(tmp_path / name))
    assert_joint(NETWORK, agrum_joint(network))
    gum.saveBN(network, str(tmp_path / name))
    assert_joint(hd.load(tmp_path / name), agrum_joint(network))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('a -> "b \\"1\\"" <- hidden_; w; a: lo, hi; hidden w', nx.DiGraph),
        ("a -- b -- c", nx.Graph),
        ("a -> b -- c", nx.DiGraph),
        ("t -> y; t <-> y", nx.MultiDiGraph),
    ],
)
def test_a_graph_survives_networkx(text, kind):
    graph = hd.Hypergraph(text)
    assert type(graph.to_networkx()) is kind
    back = hd.from_networkx(graph.to_networkx())
    assert (back, back.vertices, back.states) == (graph, graph.vertices, graph.states)


def test_networkx_gets_lines_and_unknown_directions_both_ways():
    edges = set(hd.Hypergraph("a => b, c").to_networkx().edges(data="kind"))
    assert edges == {
        ("a", "b", "arrow"),
        ("a", "c", "arrow"),
        ("b", "c", "line"),
        ("c", "b", "line"),
    }
    pattern = hd.Pattern(undirected=[("a", "b")]).to_networkx()
    assert set(pattern.edges(data="kind")) == {("a", "b", "undirected"), ("b", "a", "undirected")}
    with pytest.raises(hd.InputError, match="kind 'undirected'"):
        hd.from_networkx(pattern)


def test_networkx_agrees_on_separation():
    dag = nx.DiGraph(edge for edge in nx.gnp_random_graph(7, 0.4, seed=1).edges)
    graph = hd.from_networkx(dag)
    for a, b, c in itertools.permutations(dag, 3):
        assert graph.separated(a, b, given=c) == nx.is_d_separator(dag, a, b, c)
    assert hd.from_networkx(nx.grid_2d_graph(1, 2)).lines == [("(0, 0)", "(0, 1)")]


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (nx.DiGraph([(1, 2), (2, 1)]), "cycle"),
        (nx.DiGraph([(1, 1)]), "itself"),
        (nx.Graph([(1, "1")]), "same name"),
        ("a -> b", "not str"),
    ],
)
def test_a_bad_graph_is_an_error(graph, message):
    with pytest.raises(hd.InputError, match=message):
        hd.from_networkx(graph)


def test_the_packages_are_imported_only_when_needed(monkeypatch):
    code = "import hyperdo, sys; assert not {'pgmpy', 'pyagrum', 'networkx'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    calls = {"pgmpy.models": NETWORK.to_pgmpy, "pyagrum": NETWORK.to_pyagrum}
    for module, call in (calls | {"networkx": NETWORK.graph.to_networkx}).items():
        monkeypatch.setitem(sys.modules, module, None)
        with pytest.raises(hd.Error, match=f"pip install {module.split('.')[0]}"):
            call()
