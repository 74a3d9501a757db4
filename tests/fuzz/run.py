"""Runs a fuzz target on seeds cut from testdata: `run.py BUILD NAME [LIBFUZZER OPTION]...`."""

import gzip
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TESTDATA = Path(__file__).resolve().parents[2] / "testdata"
SEED_SIZE = 6000


def texts(pattern):
    return [gzip.decompress(path.read_bytes()).decode() for path in sorted(TESTDATA.glob(pattern))]


def shrink(value):
    """Config dumps are most of a log, and would crowd out what the parsers read."""
    if isinstance(value, dict):
        short = {key: item for key, item in value.items() if item is not None and item != []}
        return {
            key: shrink(item)
            for key, item in short.items()
            if len(str(item)) < 900 or not isinstance(item, str)
        }
    if isinstance(value, list):
        return [shrink(item) for item in value[:3]]
    return value


def shrink_record(text):
    head, _, payload = text.partition("\n\t")
    prefix, _, envelope = head.partition("] ")
    payload = payload.replace("\n\t", "\n")
    payload = (
        json.dumps(shrink(json.loads(payload))) if payload.startswith("{") else payload[-3000:]
    )
    lines = [f"{prefix[:26]} t/a.py:1] {json.dumps(shrink(json.loads(envelope)))}"]
    return "\n\t".join(lines + (payload.split("\n") if payload else []))


def batches(pieces):
    batch = ""
    for piece in pieces:
        batch += piece + "\n"
        if len(batch) > SEED_SIZE:
            yield batch
            batch = ""
    yield batch


def records():
    for sample in (
        "train",
        "train-2.3",
        "train-2.4",
        "errors",
        "matmuls",
        "ranks",
        "cache-changed",
        "export-2.16",
        "aot-2.16",
    ):
        for text in texts(f"{sample}/trace/*")[:1]:
            pieces = re.split(r"\n(?!\t)", text.rstrip("\n"))
            yield from batches(shrink_record(piece) for piece in pieces if '"pass.' not in piece)


def text_lines():
    for text in texts("*/console.log.gz"):
        lines = [
            line
            for line in text.splitlines()
            if not re.search("heuristic|peak memory|pass\\.|\\^", line)
        ]
        yield from batches(re.sub(r"\S*/(\w+\.py)", r"t/\1", line) for line in lines)


def documents(program):
    for sample in ("errors", "ranks", "script", "train-2.5", "matmuls"):
        for options in (["--format", "json"], ["--format", "signpost"], ["--compact"]):
            text = subprocess.check_output([program, "summary", TESTDATA / sample, *options])
            document = json.loads(text.splitlines()[0] if "signpost" in options else text)
            small = shrink({**document, "findings": [], "phases": [], "lists": [], "strings": []})
            yield json.dumps({**small, "lists": [[0, 1]] * 12, "strings": ["[a] gm: b", "c=1"]})
    for text in texts("matmuls/profile.json.gz"):
        events = [each for each in json.loads(text)["traceEvents"] if "mm" in each["name"]]
        yield json.dumps({"schemaVersion": 1, "traceEvents": events[:6]})


def profiles():
    """The first step of each, alone and after the generated code of its run."""
    kinds = r"\n(?=V.{0,120}(?:output_code|runtime_and|fx_graph_cache_|graph_break_reason))"
    for sample in ("h100-waits", "h100-cudagraphs", "profile-2.16"):
        (text,) = texts(f"{sample}/profile*.gz")
        document = json.loads(text)
        ranges = [each for each in document["traceEvents"] if "dur" in each]
        events = sorted(ranges, key=lambda each: each["ts"])
        (trace,) = texts(f"{sample}/**/*.log.gz")
        records = [re.split(r"\n(?!\t)", each)[0] for each in re.split(kinds, trace)[1:4]]
        log = "\n".join(re.sub(r"(?s)\n\t.*?(\n\t *def call)", r"\1", r)[:3000] for r in records)
        for start in range(0, 120, 30):
            profile = json.dumps({**document, "traceEvents": events[:8] + events[8 + start :][:22]})
            yield from (profile, f"{log}\n\f{profile}")


def comparisons(program):
    runs = sorted(documents(program), key=len)[:8]
    for before, after in zip(runs, runs[1:]):
        yield from (f"{before}\f{after}", f"{before}\f{before}\f{after}\f{before}")
    for sample in ("train", "ranks", "errors"):
        with tempfile.TemporaryDirectory() as folder:
            file, logs = Path(folder, "baseline.json"), TESTDATA / sample
            subprocess.check_output([program, "check", "--baseline", file, "--update", logs])
            yield from (f"{file.read_text()}\f{after}" for after in runs[::2])


def graphs():
    for text in texts("matmuls/trace/*") + texts("train-2.3/trace/*"):
        for found in re.findall(r"inductor_post_grad_graph.*((?:\n\t.*)+)", text):
            yield found.replace("\n\t", "\n")


def outlines():
    code = "k = async_compile.cpp(\nasync_compile.wait(\n# Source Nodes: [x, add]\ntriton_0.run(\n"
    for text in texts("blocks-2.16/trace/*"):
        parts = re.findall(r'\{"dynamo_(?:output_graph|cpp_guards_str).*((?:\n\t.*)+)', text)
        for graph, guards in zip(parts[::2], parts[1::2]):
            short = re.sub(r'_modules_layers|: "f32[^"]*"|;  .*|accessed_by[^,]*', "", graph)
            yield (short[:9000] + guards[-5000:]).replace("\n\t", "\n") + "\n" + code


def seeds(name, program):
    return {
        "records": records,
        "sink": records,
        "text": text_lines,
        "documents": lambda: documents(program),
        "gate": lambda: comparisons(program),
        "profile": profiles,
        "graph": graphs,
        "outline": outlines,
        "csv": lambda: [
            (TESTDATA / "train-2.5/metric_table_graph_stats.csv").read_text(),
            'dev;name;compilation_latency;graph_breaks\r\ncpu;"a ""b""";1,5;2\r\n',
            "# why\nadd_loop,compile_time_instruction_count,3070000000,0.015\n\n",
            "a,count,100,0.1\nb,count,7,0\n\fa,count,120\nc,count,1\n",
        ],
        "op_key": lambda: [
            "aten._scaled_mm.default_16_64_32",
            "aten.bmm_4_2*s97_(s0//2)_Max(1, u0)",
        ],
        "size_expression": lambda: ["2*s0 + (s1//2)", "Max(1, u0) - s0**2 % 3"],
    }[name]()


if __name__ == "__main__":
    build, name, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        for number, seed in enumerate(seeds(name, f"{build}/pt2scope")):
            Path(folder, str(number)).write_text(seed)
        limits = ["-timeout=10", "-max_len=16000", "-verbosity=0", "-print_final_stats=1"]
        sys.exit(subprocess.call([f"{build}/tests/fuzz/fuzz_{name}", *limits, *options, folder]))
