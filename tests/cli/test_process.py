"""The command as a process: pipes, full disks, memory, Ctrl-C and terminals."""

import os
import pty
import resource
import signal
from pathlib import Path

import pytest


def limit(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def hear_ctrl_c():
    """A shell makes its background jobs, and so perhaps this test run, ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_a_closed_pipe_ends_quietly(hyperdo, long_chain):
    with hyperdo.start("query", long_chain) as process:
        assert process.stdout.readline().startswith("variable")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_a_full_disk_is_an_error(hyperdo):
    with Path("/dev/full").open("w") as full:
        assert "No space" in hyperdo.error(2, "query", "examples/example2.json", stdout=full)


def test_a_write_that_fails_midway_keeps_the_old_file(hyperdo, long_chain, tmp_path):
    output = tmp_path / "old.bif"
    output.write_text("old")
    small_files = limit(resource.RLIMIT_FSIZE, 1000)
    assert "old.bif" in hyperdo.error(2, "convert", long_chain, output, preexec_fn=small_files)
    assert output.read_text() == "old"
    assert set(tmp_path.iterdir()) == {long_chain, output}


def test_running_out_of_memory_is_past_a_limit(hyperdo, write_model):
    one_gigabyte = limit(resource.RLIMIT_AS, 10**9)
    if "Sanitizer" in hyperdo.run("--version", preexec_fn=one_gigabyte).stderr:
        pytest.skip("a sanitizer needs more address space than the test allows")
    model = write_model(states={f"x{i}": ["0", "1"] for i in range(28)})
    words = ["query", model, "--joint", "--memory-limit", "100GB"]
    assert "out of memory" in hyperdo.error(3, *words, preexec_fn=one_gigabyte)


def test_long_work_shows_progress_on_a_terminal_and_stops_at_ctrl_c(hyperdo, write_grid, tmp_path):
    records = tmp_path / "many.evid"
    records.write_text("100000\n" + "1 0 1\n" * 100_000)
    screen, terminal = pty.openpty()
    words = ["query", write_grid(16), "v8_8", "--evidence", records]
    with hyperdo.start(*words, stderr=terminal, preexec_fn=hear_ctrl_c) as process:
        os.close(terminal)
        shown = os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == ("", 130)
    os.close(screen)
    assert b"%" in shown


def test_ctrl_c_leaves_no_partial_file(hyperdo, long_chain, tmp_path):
    output = tmp_path / "chain.json.gz"
    with hyperdo.start("convert", long_chain, output, preexec_fn=hear_ctrl_c) as process:
        while len(list(tmp_path.iterdir())) == 1 and process.poll() is None:
            pass
        process.send_signal(signal.SIGINT)
    assert set(tmp_path.iterdir()) <= {long_chain, output}
    if output.exists():
        assert hyperdo.text("show", output).startswith("10,000 variables")
