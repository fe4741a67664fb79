"""Threads, signals, forks and start-up."""

import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import hyperdo as hd
from hyperdo import _progress


@pytest.fixture(scope="module")
def long_work(grid):
    """Takes minutes, in little memory, unless it is interrupted."""
    model = grid(16)
    rows = [{f"v0_{i}": row >> i & 1 for i in range(16)} for row in range(20_000)]
    return lambda: model.query_rows(rows, "v3_9")


def run_python(code):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def test_a_query_imports_nothing_heavy(example2, tmp_path):
    example2.save(tmp_path / "model.json")
    result = run_python(f"""
import sys, hyperdo
hyperdo.load({str(tmp_path / "model.json")!r}).query(given={{"c": "yes"}}).to_dict()
print(sorted({{"numpy", "pandas", "tqdm"}} & set(sys.modules)))""")
    assert (result.stdout, result.stderr) == ("[]\n", "")


def test_threads_share_a_model(grid):
    questions = [{f"v{i % 5}_{i % 3}": i % 2} for i in range(300)]
    reference, model = grid(5), grid(5)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda given: model.query(given=given).to_dict(), questions))
    for given, answer in zip(questions, answers, strict=True):
        assert answer["v4_4"] == pytest.approx(reference.query(given=given)["v4_4"])


def test_ctrl_c_from_another_thread_stops_the_work_and_clears_the_bar(
    long_work, monkeypatch, capsys
):
    reported = threading.Event()
    report = _progress.Bar.report
    monkeypatch.setattr(_progress.Bar, "report", lambda *call: (report(*call), reported.set()))
    monkeypatch.setattr(_progress, "DELAY_SECONDS", 0)
    monkeypatch.setattr(_progress, "_shown", None)
    hd.set_progress(True)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    user = threading.Thread(target=lambda: reported.wait(60) and signal.raise_signal(signal.SIGINT))
    user.start()
    with pytest.raises(KeyboardInterrupt):
        long_work()
    user.join()
    signal.signal(signal.SIGINT, previous)
    drawn = capsys.readouterr().err
    assert "%|" in drawn
    assert drawn.endswith(" \r")


def test_other_threads_run_while_a_file_loads(example2, tmp_path):
    """With so long a switch interval, only a released GIL lets the other thread in."""
    path = tmp_path / "model.json"
    example2.save(path)
    may_run, has_run = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: may_run.wait() and has_run.set())
    other.start()
    interval, name = sys.getswitchinterval(), str(path)
    sys.setswitchinterval(1000)
    try:
        may_run.set()
        assert any(hd.load(name) and has_run.is_set() for _ in range(100_000))
    finally:
        sys.setswitchinterval(interval)


def test_no_bar_is_drawn_into_a_pipe(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "DELAY_SECONDS", 0)
    _progress.Bar().report("working", 0.5)
    assert capsys.readouterr().err == ""


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_during_queries_can_query(grid):
    model = grid(14)
    expected = model.query()["v3_3"]
    done = threading.Event()

    def keep_busy():
        while not done.is_set():
            model.query()

    def in_child():
        assert model.query()["v3_3"] == pytest.approx(expected)

    busy = threading.Thread(target=keep_busy)
    busy.start()
    try:
        for _ in range(5):
            child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
            child.start()
            child.join(60)
            assert child.exitcode == 0
    finally:
        done.set()
        busy.join()


def test_forked_workers_repeat_what_the_parent_did_on_threads(grid, tmp_path):
    """A pool's workers skip the C++ destructors; the child of a bare fork runs them."""
    grid(14).save(tmp_path / "grid.json")
    result = run_python(f"""
import multiprocessing, os, signal, sys, hyperdo as hd
grid, table = hd.load({str(tmp_path / "grid.json")!r}), {str(tmp_path / "rows.csv")!r}
model = hd.Model(dict.fromkeys("abc", [0, 1]), [([], list(e), [3, 1, 1, 3]) for e in ("ab", "bc")])
def work(_):
    signal.alarm(100)
    hd.set_threads(2)
    model.save_sample(table, 50_000, seed=1)
    fitted = hd.fit("a -- b -- c", table, bootstrap=8)
    return grid.query()["v3_3"], fitted.query()["b"], str(hd.learn(table, bootstrap=4))
expected = work(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(work, range(2)).get(100) == [expected] * 2
if os.fork() == 0:
    sys.exit(work(0) != expected)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))""")
    assert result.returncode == 0, result.stderr


def test_python_exits_cleanly_while_a_daemon_thread_queries():
    result = run_python("""
import threading, hyperdo
model, started = hyperdo.Model({"a": [0, 1]}), threading.Event()
def work():
    while model.query():
        started.set()
threading.Thread(target=work, daemon=True).start()
started.wait()""")
    assert (result.returncode, result.stderr) == (0, "")


def test_set_threads():
    cores = hd.threads()
    hd.set_threads(1)
    assert hd.threads() == 1
    hd.set_threads(0)
    assert hd.threads() == cores
    for count in -1, 1.5, "2", None:
        with pytest.raises(hd.InputError, match="count must be"):
            hd.set_threads(count)
