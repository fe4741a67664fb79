"""Exact causal queries on Bayesian hypergraphs, chain graphs and Bayesian networks.

model = hyperdo.load("alarm.bif.gz")
model.query(["BP"], do={"CO": "LOW"}, given={"HR": "HIGH"})["BP"]["LOW"]
"""

from . import _core
from ._answers import Explanation, Joint, Marginals, RowMarginals
from ._check import DataReport, IndependenceTest, check
from ._compare import Difference, Distance, Recovery, compare
from ._conversions import from_pgmpy, from_pyagrum
from ._counterfactual import Bounds, Causation, Counterfactual
from ._effect import effect
from ._effect_result import Contrast, Effect, Orientation
from ._equivalence import Equivalence, Witness
from ._errors import (
    ConvergenceWarning,
    Error,
    FormatWarning,
    InputError,
    LimitError,
    NoAnswerError,
    UnknownKeyError,
)
from ._fit import LikelihoodRatio, fit, likelihood_ratio
from ._fit_summary import FitSummary
from ._gaussian import Gaussian, Linear
from ._graph import Hypergraph, Parameters
from ._identify import Hedge, Identification, SetCheck, identify
from ._independence import Axiom, AxiomReport, Independence, Junction, Route
from ._learn import Learned, learn
from ._model import Model, load
from ._moments import Mixture, Moments
from ._network import Network, NetworkEffects, NetworkEstimate, network
from ._networkx import from_networkx
from ._noisy import Noisy
from ._pattern import Pattern
from ._picture import Picture
from ._progress import set_progress
from ._query import Cost
from ._rank import BestSet, Chart
from ._relations import Uniformity
from ._report import Report
from ._sample import Feedback
from ._support import DataGap, Interval, Sampling
from ._threads import set_threads, threads

__version__: str = _core.version

__all__ = [
    "Axiom",
    "AxiomReport",
    "BestSet",
    "Bounds",
    "Causation",
    "Chart",
    "Contrast",
    "ConvergenceWarning",
    "Cost",
    "Counterfactual",
    "DataGap",
    "DataReport",
    "Difference",
    "Distance",
    "Effect",
    "Equivalence",
    "Error",
    "Explanation",
    "Feedback",
    "FitSummary",
    "FormatWarning",
    "Gaussian",
    "Hedge",
    "Hypergraph",
    "Identification",
    "Independence",
    "IndependenceTest",
    "InputError",
    "Interval",
    "Joint",
    "Junction",
    "Learned",
    "LikelihoodRatio",
    "LimitError",
    "Linear",
    "Marginals",
    "Mixture",
    "Model",
    "Moments",
    "Network",
    "NetworkEffects",
    "NetworkEstimate",
    "NoAnswerError",
    "Noisy",
    "Orientation",
    "Parameters",
    "Pattern",
    "Picture",
    "Recovery",
    "Report",
    "Route",
    "RowMarginals",
    "Sampling",
    "SetCheck",
    "Uniformity",
    "UnknownKeyError",
    "Witness",
    "check",
    "compare",
    "effect",
    "fit",
    "from_networkx",
    "from_pgmpy",
    "from_pyagrum",
    "identify",
    "learn",
    "likelihood_ratio",
    "load",
    "network",
    "set_progress",
    "set_threads",
    "threads",
]
