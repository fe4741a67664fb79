"""The examples in the README and docs/ do what they say. tests/cli runs the commands."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def scratch_root(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pages_with("(?:pycon|python)")
def test_python(page):
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)
    text = "\n".join(blocks(page, "pycon"))
    session = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(session).failed == 0


@pages_with("(?:cpp|cmake)")
def test_cpp_is_quoted_from_the_example_that_is_built(page):
    sources = "".join(file.read_text() for file in (ROOT / "examples/cpp").glob("*.*"))
    for code in blocks(page, "(?:cpp|cmake)"):
        assert code in sources
