import re
import shlex
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs/command-line.md"


def test_the_manual_shows_real_output(hyperdo):
    sessions = re.findall(r"^\$ hyperdo (.*)\n((?:(?!\$|```).*\n)*)", MANUAL.read_text("utf-8"), re.M)
    assert sessions
    for line, expected in sessions:
        output = hyperdo.text(*shlex.split(line))
        # What follows depends on the machine and the planner.
        assert output.split("Cost of")[0] == expected.split("Cost of")[0]
