"""What hyperdo costs before it does any work, beside an empty program and beside NumPy."""

import compileall
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import COMMAND, figure, header, network_file, row, run_parts


def run_once(command: list[str]) -> tuple[float, float]:
    """Seconds by the clock and on the processor."""
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    process = os.posix_spawn(command[0], command, os.environ, file_actions=silence)
    _, status, usage = os.wait4(process, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return seconds, usage.ru_utime + usage.ru_stime


def compare(title: str, commands: dict[str, list[str]], rounds: int) -> None:
    """The commands take turns, so that a change in the machine's load falls on all alike."""
    runs = [[run_once(command) for command in commands.values()] for _ in range(rounds)]
    header(f"{title}, medians of {rounds} runs", "Program", "Clock, ms", "Processor, ms")
    for name, times in zip(commands, zip(*runs, strict=True), strict=True):
        row(name, *(figure(1e3 * statistics.median(kind)) for kind in zip(*times, strict=True)))


def command() -> None:
    needed = subprocess.check_output(["readelf", "--dynamic", COMMAND], text=True)
    libraries = [f"-l:{name}" for name in re.findall(r"\(NEEDED\).*\[(lib.*)\]", needed)]
    with tempfile.TemporaryDirectory() as folder, network_file("asia") as asia:
        source, empty = Path(folder, "empty.cpp"), f"{folder}/empty"
        source.write_text("int main() {}\n")
        subprocess.run(["g++", source, "-o", empty, "-Wl,--no-as-needed", *libraries], check=True)
        programs = {
            "Empty, with the same libraries": [empty],
            "`hyperdo query asia.bif`": [COMMAND, "query", asia],
        }
        compare("Starting the command", programs, 500)


def package() -> None:
    compileall.compile_dir(Path(__file__).parents[1] / "python", quiet=1)  # As pip does.
    lines = ["pass", "import hyperdo", "import numpy"]
    compare("Starting Python", {f"`{line}`": [sys.executable, "-c", line] for line in lines}, 30)


if __name__ == "__main__":
    run_parts(command, package)
