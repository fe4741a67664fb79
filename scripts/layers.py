#!/usr/bin/env python3
"""Checks that includes point down the layers, and that public headers stay light."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A layer may use those listed, and whatever they may use.
USES = {
    "core": [],
    "graph": ["core"],
    "table": ["core"],
    "data": ["table"],
    "model": ["graph", "table"],
    "infer": ["model", "data"],
    "causal": ["infer"],
    "learn": ["infer"],
    "search": ["learn"],
    "analysis": ["causal", "search"],
    "io": ["model", "data"],
    "view": ["analysis", "io"],
    "cli": ["view"],
    "python": ["view"],
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
STANDARD_HEADER = re.compile(r"[a-z_]+")


def reach(layer: str) -> set[str]:
    return {layer}.union(*map(reach, USES[layer]))


def fault(layer: str, is_public: bool, header: str) -> str | None:
    """What is wrong with including `header` in a file of `layer`, if anything."""
    if ".." in header.split("/"):
        return "name the header by its layer, without '..'"
    used = header.removeprefix("hyperdo/").split("/")[0]
    if used in USES and "/" in header and used not in reach(layer):
        return f"{layer} may not use {used}"
    if is_public and not header.startswith("hyperdo/") and not STANDARD_HEADER.fullmatch(header):
        return "a public header may include only public and standard headers"
    return None


def faults(root: Path) -> Iterator[str]:
    for top, is_public in (root / "include/hyperdo", True), (root / "src", False):
        for file in sorted(top.rglob("*.[ch]pp")):
            place = file.relative_to(root)
            layer = file.relative_to(top).parts[0]
            if layer not in USES:
                yield f"{place}: not in a layer; move it, or add the layer to scripts/layers.py"
                continue
            for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
                if (match := INCLUDE.match(line)) and (why := fault(layer, is_public, match[1])):
                    yield f"{place}:{number}: {match[1]}: {why}"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent))
    sys.exit("\n".join(found) or None)
