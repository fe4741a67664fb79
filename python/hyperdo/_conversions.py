"""Models to and from the objects of pgmpy and pyAgrum."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from . import _core
from ._errors import InputError, warn_of_losses
from ._linear_networks import from_linear_network, to_linear_network
from ._optional import optional

if TYPE_CHECKING:
    from ._answers import Array
    from ._model import Model


class _Plain(NamedTuple):
    """A Bayesian network, in which each scope ends with its child, or a Markov network."""

    states: dict[str, list[str]]
    tables: list[tuple[tuple[str, ...], Array]]
    is_markov: bool


def _transposed(table: Array, scope: Sequence[Any], wanted: Iterable[Any]) -> Array:
    return table.transpose([scope.index(name) for name in wanted])


def _one_for_each_scope(plain: _Plain) -> list[tuple[tuple[str, ...], Array]]:
    """Neither library counts two equal factors twice, and each variable needs one."""
    import numpy as np

    merged: dict[frozenset[str], tuple[tuple[str, ...], Array]] = {}
    for scope, table in plain.tables:
        order, product = merged.get(frozenset(scope), (scope, np.ones_like(table)))
        merged[frozenset(scope)] = order, product * _transposed(table, scope, order)
    covered = {name for scope in merged for name in scope}
    alone = [name for name in plain.states if name not in covered]
    return [*merged.values(), *(((name,), np.ones(len(plain.states[name]))) for name in alone)]


def _plain(native: _core.Model, program: str) -> _Plain:
    from ._model import Model

    exported, notices = _core.exported(native, program)
    warn_of_losses(notices, depth=2)
    model = Model._of(exported)
    potentials = model.potentials
    tables = [(tail + head, cast("Array", table).copy()) for tail, head, table in potentials]
    states = {name: exported.states(name) for name in model.variables}
    plain = _Plain(states, tables, any(len(head) > 1 for _, head, _ in potentials))
    return plain._replace(tables=_one_for_each_scope(plain)) if plain.is_markov else plain


class ConversionMethods:
    __slots__ = ()
    _native: _core.Model

    def to_pgmpy(self) -> Any:
        """A DiscreteBayesianNetwork, or a DiscreteMarkovNetwork if there are lines and no arrows.

        Measurements alone make a LinearGaussianBayesianNetwork. What is lost is a FormatWarning,
        as in `save`.
        """
        from itertools import combinations

        model = cast("Model", self)
        if float in model.variables.values():
            return to_linear_network(model)
        models, factors = optional("pgmpy.models"), optional("pgmpy.factors.discrete")
        states, tables, is_markov = _plain(self._native, "pgmpy")
        network = models.DiscreteMarkovNetwork() if is_markov else models.DiscreteBayesianNetwork()
        network.add_nodes_from(list(states))
        for scope, table in tables:
            names = {name: list(states[name]) for name in scope}
            if is_markov:
                network.add_edges_from(list(combinations(scope, 2)))
                network.add_factors(factors.DiscreteFactor(scope, table.shape, table, names))
                continue
            *parents, child = scope
            *sizes, width = table.shape
            network.add_edges_from([(parent, child) for parent in parents])
            columns = table.reshape(-1, width).T
            network.add_cpds(factors.TabularCPD(child, width, columns, parents, sizes, names))
        return network

    def to_pyagrum(self) -> Any:
        """A BayesNet, or a MarkovRandomField if there are lines and no arrows.

        What that loses is a FormatWarning, as in `save`.
        """
        gum = optional("pyagrum")
        states, tables, is_markov = _plain(self._native, "pyAgrum")
        network = gum.MarkovRandomField() if is_markov else gum.BayesNet()
        for name, labels in states.items():
            network.add(gum.LabelizedVariable(name, name, labels))
        for scope, table in tables:
            if is_markov:
                network.addFactor(list(scope))
                tensor = network.factor(set(scope))
            else:
                for parent in reversed(scope[:-1]):
                    network.addArc(parent, scope[-1])
                tensor = network.cpt(scope[-1])
            tensor.fillWith(_transposed(table, scope, _agrum_axes(tensor)).ravel().tolist())
        return network


def _agrum_axes(tensor: Any) -> list[str]:
    """From the slowest to the fastest, which is the reverse of pyAgrum's own list."""
    return [tensor.variable(i).name() for i in reversed(range(tensor.nbrDim()))]


def _refuse(network: object, kinds: str) -> InputError:
    return InputError(f"network must be {kinds}, not {type(network).__name__}")


def from_pyagrum(network: Any) -> Model:
    """The model of a pyAgrum BayesNet or MarkovRandomField."""
    from ._model import Model

    gum = optional("pyagrum")
    if not isinstance(network, gum.BayesNet | gum.MarkovRandomField):
        raise _refuse(network, "a pyAgrum BayesNet or MarkovRandomField")
    nodes = sorted(network.nodes())
    states = {variable.name(): list(variable.labels()) for variable in map(network.variable, nodes)}
    if isinstance(network, gum.BayesNet):
        families = [(_agrum_axes(table), table.toarray()) for table in map(network.cpt, nodes)]
        return Model(states, [(scope[:-1], scope[-1:], table) for scope, table in families])
    factors = map(network.factor, sorted(network.factors(), key=sorted))
    return Model(states, [([], _agrum_axes(factor), factor.toarray()) for factor in factors])


def _pgmpy_table(factor: Any, states: dict[Any, list[Any]]) -> Array:
    """Each factor has its own lists of states, which need not be in the same order."""
    import numpy as np

    table = np.asarray(factor.values, dtype=float)
    for axis, name in enumerate(factor.variables):
        own = {label: position for position, label in enumerate(factor.state_names[name])}
        if own.keys() != set(states[name]):
            raise InputError(
                f"'{name}' has the states {states[name]} in one table and {list(own)} in another; "
                "give all tables the same state_names"
            )
        table = table.take([own[label] for label in states[name]], axis)
    return table


def _pgmpy_cpds(network: Any) -> list[Any]:
    cpds = {cpd.variable: cpd for cpd in network.cpds}
    for node in network.nodes:
        if node not in cpds or set(cpds[node].variables[1:]) != set(network.predecessors(node)):
            raise InputError(f"'{node}' has no CPD given its parents; add one, or fit the network")
    return [cpds[node] for node in network.nodes]


def from_pgmpy(network: Any) -> Model:
    """The model of pgmpy's discrete Bayesian or Markov network, or its linear Gaussian one."""
    import numpy as np

    from ._model import Model

    models = optional("pgmpy.models")
    if isinstance(network, models.LinearGaussianBayesianNetwork):
        return from_linear_network(_pgmpy_cpds(network))
    is_markov = isinstance(network, models.DiscreteMarkovNetwork)
    if not is_markov and (
        not isinstance(network, models.DiscreteBayesianNetwork)
        or isinstance(network, models.FunctionalBayesianNetwork)
    ):
        kinds = "DiscreteBayesianNetwork, DiscreteMarkovNetwork or LinearGaussianBayesianNetwork"
        raise _refuse(network, f"a pgmpy {kinds}")
    factors = network.factors if is_markov else _pgmpy_cpds(network)
    listed = {
        name: factor.state_names[name]
        for factor in reversed(factors)
        for name in (factor.variables if is_markov else [factor.variable])
    }
    for node in network.nodes:
        if node not in listed:
            raise InputError(f"'{node}' is in no factor, so its states are unknown; add one")
    states = {node: listed[node] for node in network.nodes}
    tables = [(factor.variables, _pgmpy_table(factor, states)) for factor in factors]
    if is_markov:
        return Model(states, [([], scope, table) for scope, table in tables])
    return Model(states, [(v[1:], v[:1], np.moveaxis(table, 0, -1)) for v, table in tables])
