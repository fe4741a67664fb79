import re
import shlex

import pytest


@pytest.mark.parametrize(
    "verb", ["query", "show", "intervene", "fit", "convert", "counterfactual", "report"]
)
def test_each_verb_has_help_whose_examples_run(hyperdo, tmp_path, verb):
    assert f"\n  {verb} " in hyperdo.text("--help")
    text = hyperdo.text(verb, "--help")
    assert text == hyperdo.text("help", verb) == hyperdo.text(verb, "-h")
    examples = text.split("Examples:\n")[1].splitlines()
    assert examples
    for example in examples:
        words = shlex.split(example, comments=True)[1:]
        outputs = ("kidney", "graph.")
        assert hyperdo.text(*(tmp_path / w if w.startswith(outputs) else w for w in words))


def test_version(hyperdo):
    assert re.fullmatch(r"hyperdo \d+\.\d+\.\d+\n", hyperdo.text("--version"))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", "Usage"),
        ("qeury", "did you mean 'query'?"),
        ("query", "MODEL is missing"),
        ("query absent.json", "absent.json"),
        ("rank examples/ward.csv all=yes", "'fit' makes a model"),
        ("fit examples/ward.csv age->drug", "a structure goes before the data"),
        ("effect examples/ward.csv age->drug drug=yes --treatment age", "goes before the data"),
        ("show a->b->a", "as in 'a -- b'"),
        ("convert MODEL", "OUTPUT is missing"),
        ("convert MODEL a.json b.json", "'b.json' is one argument too many"),
        ("query MODEL --gvien c=yes", "did you mean '--given'?"),
        ("query MODEL -x", "put -- before"),
        ("query MODEL --do", "--do"),
        ("query MODEL --do c", "X=STATE"),
        ("query MODEL --do C=yes", "did you mean 'c'?"),
        ("query MODEL --do c=yes --do c=no", "twice"),
        ("query MODEL --given a=yes,b=no", "repeat --given"),
        ("query MODEL --given a=yes b=no", "--given before each"),
        ("query MODEL d,e", "spaces"),
        ("query MODEL --likelihood a=.4,", "X=0.4,0.6"),
        ("query MODEL --likelihood a=1,2,3", "'a'"),
        ("query MODEL --likelihood a=1,nan", "'a'"),
        ("query MODEL --likelihood a=1,-1", "'a'"),
        ("query MODEL --joint --most-probable", "keep one"),
        ("query MODEL --log-evidence --log-partition", "keep one"),
        ("query MODEL a --log-evidence", "no targets"),
        ("query MODEL --json=no", "json"),
        ("query MODEL --memory-limit lots", "500MB"),
        ("query MODEL --memory-limit 2GBs", "500MB"),
        ("query MODEL --memory-limit -1GB", "500MB"),
        ("query MODEL --threads -1", "whole number"),
        ("query MODEL --threads 1 --threads 2", "keep one"),
        ("query MODEL --evidence-layout single", "needs --evidence"),
        ("query MODEL --evidence x --evidence-layout new", "single or samples"),
    ],
)
def test_bad_usage_names_the_cause(hyperdo, line, expected):
    words = line.replace("MODEL", "examples/example2.json").split()
    assert expected in hyperdo.error(2, *words)


def test_the_longest_verb_stands_apart_from_its_summary(hyperdo):
    assert "\n  equivalent " in hyperdo.text("--help")
