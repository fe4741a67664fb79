"""Every verb, through the command line and Python, on a small input and one ten times larger.

Both front ends start from files. Name verbs to run only those.
"""

import math
import shlex
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from harness import COMMAND, REPEATS, figure, header, row, timed
from verb_inputs import TEMPLATE, Files

import hyperdo as hd

MOST_SECONDS = 10
# Variables and rows, of the small input and of the large one.
Sizes = tuple[tuple[int, int], tuple[int, int]]
MODEL: Sizes = ((400, 1000), (4000, 1000))
WIDE: Sizes = ((20, 2000), (200, 2000))
LONG: Sizes = ((20, 5000), (20, 50_000))
ALL = "dag chain measured"


class Case(NamedTuple):
    label: str
    kinds: str
    sizes: Sizes
    arguments: str  # `{0.model}` and the like stand for the properties of `Files`.
    call: Callable[[Any], object]


def model(f: Files) -> hd.Model:
    return hd.load(f.model)


def graph(f: Files) -> hd.Hypergraph:
    return hd.Hypergraph(f.graph)


def ask(f: Files, *targets: str, **question: Any) -> Any:
    answer = model(f).query(
        targets or None, do={f.middle: f.value}, given={f.last: f.value}, **question
    )
    return answer.to_frame()


def network(f: Files) -> object:
    fitted = hd.network(TEMPLATE, units=f.units, ties=f.ties)
    return fitted.effects({"ill": 1}, treatment={"treated": 1}, share=0.5)


SEEN = "--do {0.middle}={0.value} --given {0.last}={0.value}"
ASK = "{0.model} " + SEEN
FAMILY = " --family {0.family}"
# fmt: off
CASES = [
    Case("query", ALL, MODEL, ASK, ask),
    Case("query, joint", ALL, MODEL, "{0.model} x0 x9 {0.late} --joint " + SEEN,
         lambda f: ask(f, "x0", "x9", f.late, joint=True)),
    Case("query, most probable", "dag chain", MODEL, ASK + " --most-probable",
         lambda f: ask(f, most_probable=True)),
    Case("query, sampled", "chain", WIDE, ASK + " --method sample",
         lambda f: ask(f, method="sample")),
    Case("show", "chain measured", MODEL, "{0.model}", lambda f: str(model(f))),
    Case("draw", "chain", WIDE, "{0.model} --bars", lambda f: model(f).draw(bars=True).svg),
    Case("separated", "chain", MODEL, "{0.graph} x0 {0.last} --find",
         lambda f: graph(f).minimal_separator("x0", f.last)),
    Case("intervene", "chain", MODEL, "{0.model} {0.middle}=yes -o {0.out}.json",
         lambda f: model(f).intervene({f.middle: "yes"}).save(f"{f.out}.json")),
    Case("equivalent", "chain", MODEL, "{0.graph} {0.graph}",
         lambda f: graph(f).markov_equivalent(graph(f))),
    Case("equivalent, class", "dag", MODEL, "{0.graph}",
         lambda f: (graph(f).cpdag(), graph(f).count_dags())),
    Case("check, model", "chain", WIDE, "{0.model}", lambda f: model(f).check()),
    Case("check, data", "dag measured", WIDE, "{0.graph} {0.data}" + FAMILY,
         lambda f: hd.check(f.graph, f.data, family=f.family)),
    *(Case(label, ALL, sizes, "{0.graph} {0.data}" + FAMILY,
           lambda f: hd.fit(f.graph, f.data, family=f.family))
      for label, sizes in (("fit", WIDE), ("fit, rows", LONG))),
    Case("fit, gaps", ALL, WIDE, "{0.graph} {0.gaps}" + FAMILY,
         lambda f: hd.fit(f.graph, f.gaps, family=f.family)),
    *(Case(label, "chain measured", sizes, "{0.model} {0.gaps} --impute",
           lambda f: model(f).predict(f.gaps, impute=True))
      for label, sizes in (("predict", WIDE), ("predict, rows", LONG))),
    Case("effect", ALL, MODEL, "{0.model} {0.event} --treatment {0.late}",
         lambda f: model(f).effect(f.outcome, f.late)),
    Case("effect, data", "dag measured", WIDE,
         "{0.graph} {0.data} {0.event} --treatment {0.late} --bootstrap 100" + FAMILY,
         lambda f: hd.effect(f.graph, f.data, f.outcome, f.late, family=f.family, bootstrap=100)),
    Case("rank", ALL, MODEL, "{0.model} {0.event}", lambda f: model(f).rank(f.outcome)),
    Case("identify", "dag chain", MODEL, "{0.graph} --do {0.middle} --outcome {0.last}",
         lambda f: hd.identify(f.graph, do=f.middle, outcome=f.last)),
    Case("counterfactual", "dag", WIDE, "{0.model} --seen {0.last}=no --do {0.late}=yes",
         lambda f: model(f).counterfactual(seen={f.last: "no"}, do={f.late: "yes"})),
    Case("sample", ALL, MODEL, ASK,
         lambda f: model(f).sample(1000, do={f.middle: f.value}, given={f.last: f.value})),
    Case("feedback", "chain", MODEL, "{0.model} {0.last}",
         lambda f: model(f).feedback(f.last)),
    Case("learn", "dag measured", WIDE, "{0.data}" + FAMILY,
         lambda f: hd.learn(f.data, family=f.family)),
    *(Case(f"learn, {kind}", "chain", WIDE, "{0.data} --kind " + kind,
           lambda f, kind=kind: hd.learn(f.data, kind=kind))
      for kind in ("chain", "hypergraph")),
    Case("compare", "chain", MODEL, "{0.graph} {0.model}", lambda f: hd.compare(f.graph, model(f))),
    Case("network, rows", "dag", LONG,
         f"'{TEMPLATE}' --units {{0.units}} --ties {{0.ties}} "
         "--outcome ill=1 --treatment treated=1 --share 0.5", network),
    Case("convert", "dag chain", MODEL, "{0.model} {0.out}.xdsl",
         lambda f: model(f).save(f"{f.out}.xdsl")),
    Case("report", ALL, WIDE, "{0.model} -o {0.out}.html",
         lambda f: model(f).report().save(f"{f.out}.html")),
]
# fmt: on


def seconds_of(work: Callable[[], object]) -> float:
    """The median of as many runs as start within a fifth of a second."""
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < 0.2:
        times.append(timed(work)[0])
    return median(times)


def both_ways(case: Case, verb: str, files: Files) -> tuple[float, float]:
    words = [COMMAND, verb, *shlex.split(case.arguments.format(files))]

    def command() -> None:
        done = subprocess.run(
            words,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            timeout=MOST_SECONDS,
            check=False,
        )
        if done.returncode:
            sys.exit(f"{shlex.join(words)}\n{done.stderr.decode()}")

    try:
        return seconds_of(command), seconds_of(lambda: case.call(files))
    except subprocess.TimeoutExpired:
        return math.inf, math.inf


def growth(small: float, large: float) -> str:
    if large == math.inf:
        return f"over {MOST_SECONDS} s"
    return f"{figure(1e3 * small)} → {figure(1e3 * large)} = **{large / small:.1f}×**"


def main() -> None:
    warnings.simplefilter("ignore")
    hd.set_progress(False)
    title = "Every verb, small → ten times larger, ms"
    header(title, "Verb", "Model", "Grows", "Command line", "Python")
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            verb = case.label.split(",")[0]
            if sys.argv[1:] and verb not in sys.argv[1:]:
                continue
            (size, _), (_, rows) = case.sizes
            grows = f"{rows // 10:,} rows" if case.sizes == LONG else f"{size} variables"
            for kind in case.kinds.split():
                times = [both_ways(case, verb, Files(Path(folder), kind, *s)) for s in case.sizes]
                row(case.label, kind, grows, *map(growth, *times))


if __name__ == "__main__":
    main()
