"""Every verb when its output fails: a closed pipe, a full disk, and Ctrl-C."""

import fcntl
import os
import re
import resource
import shlex
import signal

import pytest

MODEL = "examples/kidney_stones.json"
TABLE = "examples/kidney_stones.csv --weight count"
# Each ends with the name of the file that it writes.
WRITERS = [
    f"convert {MODEL} out.bif",
    f"convert {MODEL} out.json.gz",
    f"draw {MODEL} -o out.dot",
    "feedback examples/example2.json d --given a=no --given b=no --chart out.svg",
    f"fit {MODEL} {TABLE} -o out.json",
    f"intervene {MODEL} treatment=open -o out.json",
    f"intervene {MODEL} treatment -o out.txt",
    f"intervene {MODEL} --shift treatment=open:1 -o out.json",
    f"learn {TABLE} -o out.json",
    f"learn {TABLE} -o out.txt",
    "network 'vaccinated -> ill' --units examples/flu_people.csv -o out.json",
    f"predict {MODEL} examples/new_patients.csv success -o out.csv",
    f"rank {MODEL} success=yes --chart out.svg",
    f"report {MODEL} -o out.html",
    f"sample {MODEL} -o out.csv",
    f"sample {MODEL} -o out.csv.gz",
]
PRINTERS = [
    "--help",
    "--version",
    "query --help",
    f"check {MODEL}",
    f"compare {MODEL} {MODEL}",
    f"counterfactual {MODEL} --seen success=no --do treatment=open",
    f"draw {MODEL} --dot",
    f"effect {MODEL} success=yes --treatment treatment=open",
    f"equivalent {MODEL}",
    f"identify {MODEL} --do treatment --outcome success",
    f"predict {MODEL} examples/new_patients.csv success",
    f"query {MODEL} --json",
    f"report {MODEL}",
    f"sample {MODEL} --rows 1000000000",
    f"separated {MODEL} size success",
    f"show {MODEL}",
]


@pytest.fixture(params=WRITERS)
def writer(request, tmp_path):
    """The words of a command, of which the last is a file that exists."""
    *words, name = shlex.split(request.param)
    (tmp_path / name).write_text("old")
    return [*words, tmp_path / name]


def into_closed_pipe(hyperdo, words):
    reader, pipe = os.pipe()
    os.close(reader)
    result = hyperdo.run(*words, stdout=pipe)
    os.close(pipe)
    assert result.returncode == 0, result.stderr
    assert "error:" not in result.stderr


def test_the_lists_hold_every_verb(hyperdo):
    verbs = set(re.findall(r"^  (\w+)  ", hyperdo.text("--help"), re.M))
    writing = {v for v in verbs if re.search("--output|--chart|OUTPUT", hyperdo.text(v, "--help"))}
    assert writing == {line.split()[0] for line in WRITERS}
    assert verbs - writing <= {line.split()[0] for line in PRINTERS}


@pytest.mark.parametrize("line", PRINTERS)
def test_a_closed_pipe_ends_quietly(hyperdo, line):
    into_closed_pipe(hyperdo, shlex.split(line))


def test_a_closed_pipe_does_not_cost_the_file(hyperdo, writer):
    into_closed_pipe(hyperdo, writer)
    assert writer[-1].read_bytes() != b"old"


def test_a_full_disk_keeps_the_old_file(hyperdo, writer, tmp_path):
    # The limit also holds for the files in memory through which a report talks to Graphviz.
    room = 10_000 if writer[0] == "report" else 10

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    result = hyperdo.run(*writer, preexec_fn=little_room)
    assert result.returncode == 2
    assert f"cannot write {writer[-1]}: File too large" in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_ctrl_c_leaves_the_old_file_or_the_whole_new_one(hyperdo, writer, tmp_path):
    folder = os.open(tmp_path, os.O_RDONLY)

    def ctrl_c_whenever_a_file_is_created_or_written():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        fcntl.fcntl(folder, fcntl.F_SETSIG, signal.SIGINT)
        fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_CREATE | fcntl.DN_MODIFY | fcntl.DN_MULTISHOT)

    result = hyperdo.run(
        *writer, preexec_fn=ctrl_c_whenever_a_file_is_created_or_written, pass_fds=[folder]
    )
    os.close(folder)
    assert result.returncode == 130
    assert list(tmp_path.iterdir()) == [writer[-1]]
    left = writer[-1].read_bytes()
    hyperdo.text(*writer)
    assert left in (b"old", writer[-1].read_bytes())
