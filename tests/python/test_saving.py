"""Every method that writes a file does so whole or not at all."""

import fcntl
import os
import resource
import signal
from functools import partial

import pytest

import hyperdo as hd

SAVERS = {
    "model.json": lambda model: model.save,
    "model.json.gz": lambda model: model.save,
    "structure.txt": lambda model: model.graph.save,
    "pattern.txt": lambda model: hd.Hypergraph("a -> b").cpdag().save,
    "picture.dot": lambda model: model.draw().save,
    "ranking.svg": lambda model: model.rank({"e": "yes"}).chart().save,
    "feedback.svg": lambda model: model.feedback("d").save,
    "report.html": lambda model: model.report().save,
    "rows.csv": lambda model: model.save_sample,
}


@pytest.fixture(params=SAVERS)
def save(request, example2, tmp_path):
    """Replaces the only file in tmp_path."""
    (tmp_path / request.param).write_text("old")
    return partial(SAVERS[request.param](example2), tmp_path / request.param)


def test_a_full_disk_keeps_the_old_file(save, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(hd.InputError, match=r"cannot write .*: File too large"):
            save()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_ctrl_c_leaves_the_old_file_or_the_whole_new_one(save, tmp_path):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    folder = os.open(tmp_path, os.O_RDONLY)
    try:
        fcntl.fcntl(folder, fcntl.F_SETSIG, signal.SIGINT)
        fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_CREATE)  # Signals as a file is created.
        with pytest.raises(KeyboardInterrupt):
            save()
    finally:
        os.close(folder)
        signal.signal(signal.SIGINT, previous)
    [file] = tmp_path.iterdir()
    left = file.read_bytes()
    save()
    assert left in (b"old", file.read_bytes())
