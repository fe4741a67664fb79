"""What every benchmark needs: public data, timing, capped processes and tables."""

import gzip
import math
import multiprocessing
import os
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

SHARED = Path(os.environ.get("HYPERDO_SHARED", Path(__file__).parents[2] / "shared"))
COMMAND = os.environ.get("HYPERDO_CLI", str(Path(__file__).parents[1] / "build/hyperdo"))
REPEATS = 5
PEER_SECONDS = 60
PEER_BYTES = 8 * 10**9


@contextmanager
def network_file(name: str) -> Iterator[str]:
    """A public network as a plain BIF file, since not every peer reads gzip."""
    packed = SHARED / "data/networks" / f"{name}.bif.gz"
    if not packed.exists():
        sys.exit(f"{packed} is missing; set HYPERDO_SHARED to the folder that holds data/networks")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.bif")
        path.write_bytes(gzip.decompress(packed.read_bytes()))
        yield str(path)


def rscript() -> str:
    """The program that runs R, with bnlearn."""
    found = shutil.which(os.environ.get("HYPERDO_RSCRIPT", "Rscript"))
    if not found:
        sys.exit(
            "R is missing. Run `micromamba create -y -p DIR -c conda-forge r-bnlearn`, "
            "and set HYPERDO_RSCRIPT to DIR/bin/Rscript"
        )
    return found


def timed(work: Callable[..., T], *arguments: Any, **keywords: Any) -> tuple[float, T]:
    """Seconds and result. Inside `isolated`, a call past the cap ends the process."""
    if multiprocessing.parent_process():
        signal.alarm(PEER_SECONDS)
    start = time.perf_counter()
    result = work(*arguments, **keywords)
    seconds = time.perf_counter() - start
    signal.alarm(0)
    return seconds, result


def resident_bytes(peak: bool = False) -> int:
    field = "VmHWM" if peak else "VmRSS"
    return 1024 * int(re.findall(field + r":\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _serve(pipe: Connection, work: Callable[..., Any], arguments: Sequence[Any]) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES))
    pipe.send((work(*arguments), resident_bytes(peak=True)))


def isolated(work: Callable[..., T], *arguments: Any) -> tuple[T, int] | None:
    """The result and the peak resident bytes of a new, capped process; None if it failed."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(sender, work, arguments))
    process.start()
    sender.close()
    try:
        outcome: tuple[T, int] = receiver.recv()
    except EOFError:
        return None
    finally:
        process.join()
    return outcome


def require_agreement(ours: Iterable[float], theirs: Iterable[float], tolerance: float) -> None:
    gap = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
    if not gap <= tolerance:
        sys.exit(f"the answers differ by {gap:.3g}")


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def versus(ours: float, theirs: float) -> str:
    """A peer that failed took infinitely long."""
    if theirs == math.inf:
        return f"{figure(ours * 1e3)} / failed"
    return f"{figure(ours * 1e3)} / {figure(theirs * 1e3)} = **{figure(theirs / ours)}×**"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def header(title: str, *cells: str) -> None:
    print(f"\n### {title}\n")
    row(*cells)
    row(*["---"] * len(cells))


def run_parts(*parts: Callable[[], None]) -> None:
    """Runs the parts that the command line names, or all."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        if name not in by_name:
            sys.exit(f"there is no part '{name}'; the parts are {', '.join(by_name)}")
        by_name[name]()
