from xml.etree import ElementTree

import pytest

import hyperdo as hd


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def percentages(picture):
    return [text for text in texts(picture.svg) if text.endswith("%")]


def test_a_comparison_has_the_evidence_on_both_sides(confounded):
    picture = confounded.draw(bars="Y", do={"X": 1}, given={"D": 1}, compare=True)
    answers = [confounded.query("Y", given={"D": 1}, do=do)["Y"] for do in (None, {"X": 1})]
    assert percentages(picture) == [f"{p:.1%}" for answer in answers for p in answer.values()]


def test_bars_in_all_variables_or_none(example2):
    assert len(percentages(example2.draw(bars=True))) == 10
    assert not percentages(example2.draw())
    assert not percentages(example2.draw(bars=[]))


def test_a_part_has_the_numbers_of_the_whole(confounded):
    part = confounded.draw(bars=True, given={"D": 1}, around="Z", radius=0)
    assert percentages(part) == percentages(confounded.draw(bars="Z", given={"D": 1}))


def test_rare_is_not_impossible():
    model = hd.Model({"x": ["a", "b", "c"]}, [([], "x", [1, 1e-9, 0])])
    assert percentages(model.draw(bars=True)) == [">99.9%", "<0.1%", "0%"]


def test_the_least_probable_of_many_states_share_a_bar():
    model = hd.Model({"x": range(20)}, [([], "x", [1] * 9 + [91 / 11] * 11)])
    shown = texts(model.draw(bars=True).svg)
    assert shown[1::2] == [*map(str, range(9, 20)), "(9 others)"]
    assert shown[-1] == "9.0%"


def test_a_hypergraph_is_drawn_after_the_intervention():
    picture = hd.Hypergraph("a -> b -> c").draw(do="b", given="c")
    assert picture.svg.count('class="edge"') == 1
    assert {"do(b), given c", "do", "given"} <= set(texts(picture.svg))


def test_saving(example2, tmp_path):
    picture = example2.draw()
    picture.save(tmp_path / "a.svg")
    picture.save(str(tmp_path / "a.dot"))
    assert (tmp_path / "a.svg").read_text() == picture.svg == picture._repr_svg_()
    assert (tmp_path / "a.dot").read_text() == picture.dot


def test_notebooks_show_small_hypergraphs_and_fall_back_to_text(monkeypatch):
    small = hd.Hypergraph("a -> b")
    assert texts(small._repr_svg_()) == ["a", "b"]
    assert hd.Hypergraph("->".join(f"v{i}" for i in range(61)))._repr_svg_() is None
    monkeypatch.setenv("PATH", "")
    assert small._repr_svg_() is None
    with pytest.raises(hd.Error, match="install graphviz"):
        small.draw()._repr_svg_()


@pytest.mark.parametrize(
    "arguments",
    [{"radius": -1}, {"radius": "far"}, {"around": "z"}, {"bars": "z"}, {"compare": True}],
)
def test_bad_arguments(example2, arguments):
    with pytest.raises(hd.InputError):
        example2.draw(**arguments)
