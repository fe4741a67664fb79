"""The manual's examples work, its links resolve and its references are complete.

tests/cli runs the commands.
"""

import doctest
import re
from pathlib import Path

import pytest

import hyperdo as hd

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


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


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def links(page):
    """Each local link's file and anchor."""
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_resolve():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in [*PAGES, ROOT / "CHANGELOG.md", ROOT / "examples/README.md"]
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    assert {file for file, _ in links(index)} == set(PAGES) - {ROOT / "README.md", index}


def members(kind):
    """A class's public attributes, less those that it has from another public class."""
    found = set()
    for base in kind.__mro__:
        if base is not kind and base.__name__ in hd.__all__:
            break
        if base.__module__.startswith("hyperdo"):
            found |= {*vars(base), *vars(base).get("__annotations__", ())}
    return {name for name in found if not name.startswith("_")}


def test_the_python_reference_has_every_name_and_member():
    page = prose(ROOT / "docs/python-reference.md")
    first_cells = "".join(re.findall(r"^(?:\| [^|]*|`.*)", page, re.M))
    missing = set(hd.__all__) - set(re.findall(r"`(\w+)", first_cells))
    for name in set(hd.__all__) - missing:
        if isinstance(kind := getattr(hd, name), type):
            # A class has a section or a row.
            entry = re.search(rf"^## {name}\n(?s:.*?)^## |^\| `{name}` .*", page, re.M)
            listed = re.findall(r"`(\w+)", entry[0]) if entry else []
            missing |= {f"{name}.{member}" for member in members(kind) - set(listed)}
    assert missing == set()


def test_the_cpp_reference_has_every_header_and_its_names_exist():
    folder = ROOT / "include/hyperdo"
    listed = set()
    for cell, rest in re.findall(r"^\| (`.*?) \|(.*)", prose(ROOT / "docs/cpp.md"), re.M):
        headers = re.findall(r"`(.*?)`", cell)
        listed |= set(headers)
        words = re.findall(r"\w+", "".join((folder / header).read_text() for header in headers))
        assert set(re.findall(r"`(\w+)`", rest)) <= set(words), cell
    assert listed == {str(header.relative_to(folder)) for header in folder.rglob("*.hpp")}
