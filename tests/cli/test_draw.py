import itertools
import re
import shlex
import signal
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = "examples/example2.json"


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_bars_are_the_answer_of_the_same_query(hyperdo):
    words = [EXAMPLE, "d", "--do", "c=yes", "--given", "e=no", "--likelihood", "a=.2,.9"]
    answer = hyperdo.json("query", *words)["marginals"]["d"]
    shown = texts(hyperdo.text("draw", *words))
    assert [t for t in shown if t.endswith("%")] == [f"{p:.1%}" for p in answer.values()]
    assert {"do: yes", "given: no", "likelihood"} <= set(shown)


def test_a_structure_is_marked_in_words(hyperdo):
    words = ["u -> t -> y; t <-> y; hidden u", "--do", "t", "--given", "y", "--compare"]
    shown = texts(hyperdo.text("draw", *words))
    assert [shown.count(word) for word in ("t", "do", "given", "hidden")] == [2, 1, 2, 2]


def test_before_stands_to_the_left(hyperdo):
    svg = ElementTree.fromstring(hyperdo.text("draw", EXAMPLE, "--do", "c=yes", "--compare"))
    places = {text.text: float(text.get("x")) for text in svg.iterfind(".//{*}text")}
    assert places["before"] < places["do(c=yes)"]


@pytest.mark.parametrize(
    "name",
    ['"q"', "a\\", "\\N", "\\n\\G\\\\", "&", "&amp;", "&#65;", "<b>x</b>", "]]>", "é 中文", "a>]"],
)
def test_names_stay_text(hyperdo, write_model, name):
    model = write_model(([name], ["y"], [1, 1, 1, 1]), states={name: [name, "other"]})
    shown = texts(hyperdo.text("draw", model, "--bars", "--given", f"{name}={name}"))
    assert shown.count(name) == 2
    assert f"given {name}={name}" in shown


def test_blank_unprintable_and_long_names_are_drawn(hyperdo, write_model):
    model = write_model(([" ", "a\nb\x01"], ["é" * 20_000], [1] * 8))
    for words in [], ["--bars"]:
        assert {"a\\nb\\x01", "é" * 200 + "…"} <= set(texts(hyperdo.text("draw", model, *words)))


def test_the_extension_names_the_format(hyperdo, tmp_path):
    for name, words in ("a.SVG", []), ("a.dot", ["--dot"]), ("a.gv", ["--dot"]):
        hyperdo.text("draw", EXAMPLE, "--output", tmp_path / name)
        assert (tmp_path / name).read_text() == hyperdo.text("draw", EXAMPLE, *words)
    assert hyperdo.json("draw", EXAMPLE, "--dot")["dot"] == (tmp_path / "a.gv").read_text()
    assert ".svg, .dot or .gv" in hyperdo.error(2, "draw", EXAMPLE, "--output", tmp_path / "a.png")


def test_without_graphviz_the_old_file_stays_and_dot_text_works(hyperdo, tmp_path):
    old = tmp_path / "old.svg"
    old.write_text("old")
    bare = {"PATH": str(tmp_path)}
    assert "install graphviz" in hyperdo.error(2, "draw", EXAMPLE, "--output", old, env=bare)
    assert old.read_text() == "old"
    assert hyperdo.run("draw", EXAMPLE, "--dot", env=bare).stdout.startswith("digraph")


def test_a_large_model_is_drawn_in_part(hyperdo, long_chain):
    assert "--around" in hyperdo.error(3, "draw", long_chain)
    shown = texts(hyperdo.text("draw", long_chain, "--around", "x50", "--radius", "2"))
    assert [t for t in shown if t.startswith("x")] == [f"x{i}" for i in range(48, 53)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a -> b", "--bars"], "need a model"),
        (["a -> b", "--do", "c"], "'c'"),
        (["a -> b", "--do", "a=yes"], "write a alone"),
        (["a -> b", "--radius", "2"], "--around"),
        (["a -> b", "--compare"], "intervention"),
        (["a -> b", "--dot", "--output", "a.svg"], "keep one"),
    ],
)
def test_bad_usage(hyperdo, words, message):
    assert message in hyperdo.error(2, "draw", *words)


def test_a_signal_ends_the_layout_too(hyperdo, tmp_path):
    dense = ";".join(f"v{i}->v{j}" for i, j in itertools.combinations(range(80), 2))
    process = hyperdo.start("draw", dense, "--output", tmp_path / "dense.svg")
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while process.poll() is None and not (child := children.read_text().strip()):
        time.sleep(0.01)
    process.terminate()
    process.communicate()
    assert process.returncode == 128 + signal.SIGTERM
    assert not Path("/proc", child).exists()
    assert not list(tmp_path.iterdir())


def test_alarm_is_the_familiar_dag(hyperdo, shared):
    svg = hyperdo.text("draw", shared / "data/networks/alarm.bif.gz")
    assert (svg.count('class="node"'), svg.count('class="edge"')) == (37, 46)


def test_the_pictures_in_the_docs_match_their_commands(hyperdo):
    pages = ROOT / "README.md", *ROOT.glob("docs/*.md")
    manual = "".join(page.read_text("utf-8") for page in pages)
    commands = re.findall(
        r"^hyperdo (draw .*) --output (docs/\S+)$", manual.replace("\\\n", ""), re.M
    )
    images = ROOT.glob("docs/images/*.svg")
    drawn = {image for image in images if b'class="node"' in image.read_bytes()}  # Not the charts.
    assert drawn
    assert {ROOT / path for _, path in commands} == drawn
    for line, path in commands:
        fresh = hyperdo.text(*shlex.split(line))
        assert sorted(texts(fresh)) == sorted(texts((ROOT / path).read_bytes()))
