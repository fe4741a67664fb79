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
