import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_manual_shows_real_output(hyperdo):
    manual = "".join(
        page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    )
    sessions = re.findall(r"^\$ hyperdo (.*)\n((?:(?!\$|```).*\n)*)", manual, re.M)
    assert sessions
    for line, expected in sessions:
        output = hyperdo.text(*shlex.split(line))
        # What follows depends on the machine and the planner.
        assert output.split("Cost of")[0] == expected.split("Cost of")[0]


def test_the_manual_lists_every_verb():
    verbs = re.findall(r'Verb\{"(\w+)"', (ROOT / "src/cli/verbs.hpp").read_text())
    page = (ROOT / "docs/command-line.md").read_text("utf-8")
    assert verbs
    assert sorted(re.findall(r"^\| \[`(\w+)`\]", page, re.M)) == sorted(verbs)
