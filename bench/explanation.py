"""The most probable explanation, against toulbar2: whole processes on the same UAI files."""

import json
import math
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median

from harness import (
    COMMAND,
    REPEATS,
    SHARED,
    figure,
    header,
    require_agreement,
    row,
    run_parts,
    timed,
)

import hyperdo as hd

MOST_SECONDS = 10
Problem = tuple[str, Path, Path]  # Its name, model and evidence.


def solve(*words: str | Path) -> tuple[float, str]:
    """The median seconds and the output; infinite if it was refused or ran past the cap."""
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < 2:
        try:
            seconds, done = timed(
                subprocess.run, words, capture_output=True, text=True, timeout=MOST_SECONDS
            )
        except subprocess.TimeoutExpired:
            return math.inf, ""
        if done.returncode:
            return math.inf, ""
        times.append(seconds)
    return median(times), done.stdout


def log_weight(model: hd.Model, states: list[int]) -> float:
    """The log of the product of the tables, which both programs maximise."""
    state = dict(zip(model.variables, states, strict=True))
    return sum(math.log(table[tuple(state[v] for v in t + h)]) for t, h, table in model.potentials)


def race(title: str, problems: Iterator[Problem]) -> None:
    if not shutil.which("toulbar2"):
        sys.exit("toulbar2 is missing. Run `apt-get install toulbar2`")
    header(f"{title}, ms", "Problem", "hyperdo", "toulbar2", "Ratio")
    ratios = []
    for name, path, evidence in problems:
        question = "query", path, "--evidence", evidence, "--most-probable", "--json"
        ours, answer = solve(COMMAND, *question)
        theirs, log = solve("toulbar2", path, evidence, "-s")
        cells = [figure(1e3 * time) if time < math.inf else "failed" for time in (ours, theirs)]
        if math.inf in (ours, theirs):
            row(name, *cells, "")
            continue
        model = hd.load(path)
        mine = json.loads(answer)["most_probable"]
        peers = re.findall(r"^New solution.*\n(.*)", log, re.MULTILINE)[-1].split()
        require_agreement(
            [log_weight(model, [int(mine[variable]) for variable in model.variables])],
            [log_weight(model, [int(state) for state in peers])],
            1e-4,  # toulbar2 rounds each cost to seven places.
        )
        ratios.append(theirs / ours)
        row(name, *cells, f"**{figure(ratios[-1])}×**")
    for label, summary in (("Geometric mean", geometric_mean), ("Worst", min)):
        row(label, "", "", f"**{figure(summary(ratios))}×**")


def public_networks() -> Iterator[Problem]:
    """Each with a tenth of its variables seen, as in one of its own rows."""
    with tempfile.TemporaryDirectory() as folder:
        for packed in sorted((SHARED / "data/networks").glob("*.bif.gz")):
            name = packed.name.split(".")[0]
            path, evidence = Path(folder, f"{name}.uai"), Path(folder, f"{name}.evid")
            model = hd.load(packed)
            if len(model.variables) < 20:
                continue
            subprocess.run([COMMAND, "convert", packed, path], capture_output=True, check=True)
            states = [int(cells.cat.codes[0]) for _, cells in model.sample(1, seed=1).items()]
            seen = random.Random(name).sample(range(len(states)), len(states) // 10)
            evidence.write_text(" ".join([str(len(seen)), *(f"{v} {states[v]}" for v in seen)]))
            yield name, path, evidence


def networks() -> None:
    race("The most probable explanation of public networks", public_networks())


def competition() -> None:
    files = sorted((SHARED / "data/uai").glob("*.uai.evid"))
    problems = ((path.name.split(".")[0], path.with_suffix(""), path) for path in files)
    race("The most probable explanation of UAI competition problems", problems)


if __name__ == "__main__":
    run_parts(networks, competition)
