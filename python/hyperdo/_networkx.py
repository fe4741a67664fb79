"""Structures to and from NetworkX graphs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import InputError
from ._optional import optional

if TYPE_CHECKING:
    from ._graph import Hypergraph

_SIGNS = {"arrow": "->", "line": "--", "confounded": "<->"}
# Structure text reads these escapes in a quoted name.
_ESCAPES = {code: f"\\x{code:02x}" for code in [*range(32), ord('"'), ord("\\")]}


def as_networkx(vertices: Iterable[str], **edges: Sequence[tuple[str, str]]) -> Any:
    """Each keyword is a kind of edge. In a directed graph, all but arrows go both ways."""
    nx = optional("networkx")
    kinds = {kind for kind, pairs in edges.items() if pairs}
    graph = (
        nx.Graph if kinds == {"line"} else nx.MultiDiGraph if "confounded" in kinds else nx.DiGraph
    )()
    graph.add_nodes_from(vertices)
    for kind, pairs in edges.items():
        graph.add_edges_from(pairs, kind=kind)
        if kind != "arrow":
            graph.add_edges_from([pair[::-1] for pair in pairs], kind=kind)
    return graph


def _quoted(labels: Iterable[Any], what: str) -> list[str]:
    """A tuple, such as a node of a grid, is named by its text."""
    plain = [str(label) if isinstance(label, tuple) else label for label in labels]
    names = _core.make_structure([], plain).vertices()
    if len(names) < len(plain):
        raise InputError(f"two {what} have the same name, as 1 and '1' do; rename one")
    return [f'"{name.translate(_ESCAPES)}"' for name in names]


def _node_statements(name: str, attributes: Mapping[str, Any]) -> Iterable[str]:
    yield f"hidden {name}" if attributes.get("hidden") else name
    if "states" in attributes:
        yield f"{name}: {', '.join(_quoted(attributes['states'], f'states of {name}'))}"


def from_networkx(graph: Any) -> Hypergraph:
    """The structure of a NetworkX graph, as `Hypergraph.to_networkx` makes them.

    Edges are arrows in a directed graph and lines in an undirected one, unless their "kind" is
    "line" or "confounded". Nodes may have "states" and "hidden".
    """
    from ._graph import Hypergraph

    if not isinstance(graph, optional("networkx").Graph):
        raise InputError(f"graph must be a NetworkX graph, not {type(graph).__name__}")
    names = dict(zip(graph, _quoted(graph, "nodes"), strict=True))
    statements = [text for v in graph for text in _node_statements(names[v], graph.nodes[v])]
    usual = "arrow" if graph.is_directed() else "line"
    for first, second, kind in graph.edges(data="kind", default=usual):
        if kind not in _SIGNS or (kind == "arrow" and not graph.is_directed()):
            raise InputError(
                f"the edge between '{first}' and '{second}' has the kind {kind!r}; make it 'line', "
                "'confounded' or, in a directed graph, 'arrow'. hd.Pattern takes unknown directions"
            )
        if first == second:
            raise InputError(f"an edge joins '{first}' to itself; remove the loop")
        statements.append(f"{names[first]} {_SIGNS[kind]} {names[second]}")
    try:
        return Hypergraph._of(_core.parse_structure("\n".join(statements)))
    except InputError as error:
        raise InputError(str(error).removeprefix("<text>: ")) from None
