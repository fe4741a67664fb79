"""The commands in the README and docs/ run, and print what the page shows."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def examples(page):
    """Each (script, output) in order. An `sh` block has no output, and must call hyperdo."""
    text = page.read_text("utf-8")
    for language, code in re.findall(r"^```(console|sh)\n(.*?)^```", text, re.M | re.S):
        if language == "console":
            yield from re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", code, re.M)
        elif re.search("^hyperdo ", code, re.M):
            yield code, None


PAGES = [p for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if any(examples(p))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_shows_real_output(hyperdo, page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "docs/images").mkdir(parents=True)
    environment = os.environ | {"PATH": f"{hyperdo.path.parent}:{os.environ['PATH']}"}
    for script, shown in examples(page):
        result = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        fails = shown is not None and shown.startswith("error:")
        assert (result.returncode != 0) == fails, script + result.stderr
        if shown is not None:
            output = result.stderr if fails else result.stdout
            pattern = ".*".join(map(re.escape, re.split(r"(?m)^ *…\n", shown)))
            if not re.fullmatch(pattern, output, re.S):
                assert output == shown, script


def test_the_manual_lists_every_verb():
    verbs = re.findall(r'Verb\{"(\w+)"', (ROOT / "src/cli/verbs.hpp").read_text())
    page = (ROOT / "docs/command-line.md").read_text("utf-8")
    assert verbs
    assert sorted(re.findall(r"^\| \[`(\w+)`\]", page, re.M)) == sorted(verbs)
