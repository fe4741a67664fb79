"""Exact causal queries on Bayesian hypergraphs, chain graphs and Bayesian networks.

model = hyperdo.load("alarm.bif.gz")
model.query(["BP"], do={"CO": "LOW"}, given={"HR": "HIGH"})["BP"]["LOW"]
"""

from . import _core
from ._answers import Explanation, Joint, Marginals, RowMarginals
from ._equivalence import Equivalence, Witness
from ._errors import Error, FormatWarning, InputError, LimitError, NoAnswerError, UnknownKeyError
from ._graph import Hypergraph, Parameters
from ._independence import Axiom, AxiomReport, Independence, Junction, Route
from ._model import Cost, Model, load
from ._pattern import Pattern
from ._picture import Picture
from ._progress import set_progress
from ._relations import Uniformity
from ._threads import set_threads, threads

__version__: str = _core.version

__all__ = [
    "Axiom",
    "AxiomReport",
    "Cost",
    "Equivalence",
    "Error",
    "Explanation",
    "FormatWarning",
    "Hypergraph",
    "Independence",
    "InputError",
    "Joint",
    "Junction",
    "LimitError",
    "Marginals",
    "Model",
    "NoAnswerError",
    "Parameters",
    "Pattern",
    "Picture",
    "Route",
    "RowMarginals",
    "Uniformity",
    "UnknownKeyError",
    "Witness",
    "load",
    "set_progress",
    "set_threads",
    "threads",
]
