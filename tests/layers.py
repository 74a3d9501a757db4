"""Checks the includes and calls of the C sources against the layers of docs/architecture.md.

Usage: layers.py [ROOT]. Prints each fault and exits 1 if there is any.
"""

import graphlib
import re
import sys
from collections import Counter
from pathlib import Path

MAX_FILES = 22

MODEL = ["src/model", "src/model/facts", "src/model/matmul", "src/model/code", "src/model/runtime"]
LOG = [*MODEL, "src/input", "parsers/text", "parsers/log"]
FINDERS = [*MODEL, "src/analysis/stats", "src/analysis/findings"]
SLOW = ["src/analysis/attribution", "src/analysis/slow_compile"]
RUN_ANALYSES = [
    *FINDERS,
    *SLOW,
    "src/analysis/ranks",
    "src/analysis/matmul",
    "src/analysis/runtime",
]
VIEWS = [*RUN_ANALYSES, "src/analysis", "src/trial", "src/analysis/compare", "reports/document"]

# What each layer may include besides itself and src/base. A folder that is not listed is part of
# the nearest listed folder above it.
LAYERS = {
    "src/base": [],
    "src/gemm": [],
    "src/input": [],
    "src/model/matmul": [],
    "src/model/facts": [],
    "src/model/code": ["src/model/facts"],
    "src/model/runtime": ["src/model/facts", "src/model/matmul", "src/model/code"],
    "src/model": MODEL,
    "src/model/link": MODEL,
    "src/model/measure": [*MODEL, "src/model/link"],
    "src/model/merge": MODEL,
    "parsers/text": MODEL,
    "parsers/log": LOG,
    "parsers/trace": LOG,
    "parsers/console": LOG,
    "parsers/unwrap": LOG,
    "parsers/profile": LOG,
    "parsers/files": [*LOG, "parsers/unwrap", "parsers/trace", "parsers/console"],
    "parsers": [
        *LOG,
        "src/model/merge",
        "src/model/link",
        "src/model/measure",
        "parsers/files",
        "parsers/profile",
    ],
    "src/analysis/stats": [],
    "src/analysis/findings": MODEL,
    "src/analysis/attribution": MODEL,
    "src/analysis/slow_compile": [*FINDERS, "src/analysis/attribution"],
    "src/analysis/ranks": FINDERS,
    "src/analysis/matmul": FINDERS,
    "src/analysis/runtime": [*FINDERS, "src/analysis/matmul"],
    "src/analysis/compare": FINDERS,
    "src/analysis/gate": [*FINDERS, "src/analysis/compare"],
    "src/analysis/diff": [*FINDERS, "src/analysis/compare", "src/analysis/gate"],
    "src/analysis": RUN_ANALYSES,
    "src/replay": [*MODEL, "src/gemm", "src/analysis/matmul", "src/analysis/stats"],
    "src/record": ["src/model/facts"],
    "src/trial": [*FINDERS, "src/analysis", "src/record", "parsers", "parsers/text"],
    "reports/document": MODEL,
    "reports/render": [*MODEL, "reports/document"],
    "reports/views": VIEWS,
    "reports/views/compare": [*VIEWS, "src/analysis/diff", "src/analysis/gate"],
    "reports/json": [*VIEWS, "src/analysis/diff"],
    "reports/check": [*VIEWS, "src/analysis/gate", "reports/views/compare", "reports/render"],
    "reports/tlparse": VIEWS,
    "reports/site": [
        *VIEWS,
        "reports/json",
        "reports/tlparse",
        "reports/views",
        "reports/render",
    ],
}
TOP = "src/cli"  # may include every layer
STANDALONE = "src/gemm"  # may not include even src/base


def layer_of(path):
    return next((p for p in map(str, path.parents) if p in LAYERS or p == TOP), None)


def may_include(layer, other):
    if layer in (other, TOP):
        return True
    return layer != STANDALONE if other == "src/base" else other in LAYERS[layer]


def includes(root, path):
    for name in re.findall(r'^\s*#\s*include "(.*)"', (root / path).read_text(), re.M):
        beside = (root / path.parent / name).resolve()
        candidates = (beside, root / "src" / name, root / name)
        yield from [each.relative_to(root) for each in candidates if each.exists()][:1]


def calls(root, sources):
    """For each source file, the others whose functions it uses."""
    noise = re.compile(r"""/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""", re.S)
    definition = re.compile(r"^(?!static)\w[^(=;\n]*?(\w+)\([^;{]*\)\n\{", re.M)
    code = {path: noise.sub("", (root / path).read_text()) for path in sources}
    defined_in = {name: path for path in sources for name in definition.findall(code[path])}
    for path in sources:
        names = set(re.findall(r"(?<![.>\w])\w+", code[path])) & defined_in.keys()
        yield path, sorted({defined_in[name] for name in names} - {path})


def circle_in(graph):
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        return " -> ".join(map(str, reversed(error.args[1])))
    return None


def faults(root):
    tops = ("src", "parsers", "reports")
    files = [f.relative_to(root) for top in tops for f in sorted((root / top).rglob("*.*"))]
    for folder, count in Counter(file.parent for file in files).items():
        if count > MAX_FILES:
            yield f"{folder} has {count} files, more than {MAX_FILES}: split it by job"
    # A .c file and its header count as one module.
    modules = graphlib.TopologicalSorter()
    for path in (file for file in files if file.suffix in (".c", ".h")):
        if not (layer := layer_of(path)):
            yield f"{path} is in no layer: add its folder to tests/layers.py"
            continue
        for other in includes(root, path):
            if not may_include(layer, layer_of(other)):
                yield f"{path} includes {other}, but {layer} may not use {layer_of(other)}"
            if other.with_suffix("") != path.with_suffix(""):
                modules.add(path.with_suffix(""), other.with_suffix(""))
    if circle := circle_in(modules):
        yield f"include circle: {circle}"
    # Includes do not show a circle among source files that share a header.
    sources = [file for file in files if file.suffix == ".c"]
    if circle := circle_in(graphlib.TopologicalSorter(dict(calls(root, sources)))):
        yield f"call circle: {circle}"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[1]).resolve()))
    sys.exit("\n".join(found) or 0)
