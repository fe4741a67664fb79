import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class Command:
    """The program under test, run from the project's root."""

    def __init__(self, path):
        self.path = path

    def start(self, *words, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([self.path, *map(str, words)], cwd=ROOT, **streams | options)

    def run(self, *words, **options):
        process = self.start(*words, **options)
        output, errors = process.communicate()
        return subprocess.CompletedProcess(words, process.returncode, output, errors)

    def text(self, *words):
        result = self.run(*words)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, verb, *words):
        return json.loads(self.text(verb, "--json", *words), parse_constant=pytest.fail)

    def error(self, status, *words, **options):
        """The message of a run that must fail with this status and print no result."""
        result = self.run(*words, **options)
        assert result.returncode == status, result.stderr
        assert not result.stdout
        return result.stderr


@pytest.fixture(scope="session")
def hyperdo():
    return Command(Path(os.environ.get("HYPERDO_CLI", ROOT / "build/hyperdo")).resolve())


@pytest.fixture
def write_model(tmp_path):
    """Writes (tail, head, table) triples as a model file; states are 0 and 1 unless given."""

    def write(*hyperedges, states=None):
        variables = {name: ["0", "1"] for tail, head, _ in hyperedges for name in [*tail, *head]}
        variables |= states or {}
        document = {
            "format": "hyperdo",
            "version": 1,
            "variables": [{"name": name, "states": labels} for name, labels in variables.items()],
            "hyperedges": [
                {"tail": list(tail), "head": list(head), "table": table}
                for tail, head, table in hyperedges
            ],
        }
        path = tmp_path / "model.json"
        path.write_text(json.dumps(document))
        return path

    return write


@pytest.fixture
def write_grid(write_model):
    """Writes a square Markov network, whose cost doubles with each step of its side."""

    def write(side):
        lines = [((i, j), (i, j + 1)) for i in range(side) for j in range(side - 1)]
        lines += [(a[::-1], b[::-1]) for a, b in lines]
        return write_model(*(([], [f"v{i}_{j}" for i, j in ends], [2, 1, 1, 3]) for ends in lines))

    return write


@pytest.fixture
def long_chain(write_model):
    return write_model(*(([f"x{i}"], [f"x{i + 1}"], [1, 2, 3, 4]) for i in range(9_999)))


@pytest.fixture
def shared():
    folder = Path(os.environ.get("HYPERDO_SHARED", ROOT.parent / "shared")).resolve()
    if not folder.is_dir():
        pytest.skip("the shared folder is absent; set HYPERDO_SHARED")
    return folder
