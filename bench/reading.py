"""From measurements in a file or a frame to a fitted model, against pandas' reading alone."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from harness import REPEATS, header, require_agreement, row, run_parts, timed, versus

import hyperdo as hd

NAMES = [f"x{i}" for i in range(100)]
USUAL_ROWS = 20_000
SPELLINGS: dict[str, tuple[int | None, dict[str, Any]]] = {
    "6 decimals": (6, {}),
    "17 digits": (None, {}),
    "decimal commas": (6, {"sep": ";", "decimal": ","}),
}


def seconds(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    return median(timed(work, *arguments, **keywords)[0] for _ in range(REPEATS))


def drawn(rows: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, len(NAMES))), columns=NAMES)


def fit(data: Any) -> hd.Model:
    return hd.fit("; ".join(NAMES), data, family="gaussian")


def require_means(data: Any, frame: pd.DataFrame) -> None:
    answer = fit(data).query()
    require_agreement((answer[name].mean for name in NAMES), frame.mean(), 1e-9)


def files() -> None:
    header("100 measurements in a CSV file", "Rows", "Numbers", "hyperdo / read_csv alone, ms")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        for label, (decimals, options) in SPELLINGS.items():
            frame = drawn(USUAL_ROWS).round(decimals or 20)
            names, body = frame.to_csv(index=False, **options).split("\n", 1)
            for copies in 1, 10:
                path.write_text(f"{names}\n{body * copies}")
                require_means(path, frame)
                times = seconds(fit, path), seconds(pd.read_csv, path, **options)
                row(f"{copies * USUAL_ROWS:,}", label, versus(*times))


def frames() -> None:
    header("100 measurements in a frame", "Rows", "hyperdo / a copy of the frame, ms")
    for rows in USUAL_ROWS, 10 * USUAL_ROWS:
        frame = drawn(rows)
        require_means(frame, frame)
        row(f"{rows:,}", versus(seconds(fit, frame), seconds(frame.copy)))


if __name__ == "__main__":
    print(f"hyperdo {hd.__version__}, pandas {pd.__version__}")
    run_parts(files, frames)
