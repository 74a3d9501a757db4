# ctest labels: release
"""Compares our files with those of the real tlparse, on the same logs."""

import json
import re
import subprocess
from pathlib import Path

from peers import TLPARSE, needs_tlparse
from support import (
    CORPUS,
    Case,
    artifact,
    event,
    json_artifact,
    main,
    needs_corpus,
    read,
    record,
    run,
    traces,
)

OURS_ONLY = re.compile(
    r"(^|/)(data|payloads)/|^(summary|perfetto)\.json$|provenance_tracking_-.*html$"
)


def files(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()}


def document(path):
    """Objects become lists of pairs, so that the order of keys counts."""
    return json.loads(path.read_text(), object_pairs_hook=list)


def lines(path):
    return [json.loads(line, object_pairs_hook=list) for line in path.read_text().splitlines()]


@needs_tlparse
class LikeTlparse(Case):
    count = 0

    def both(self, logs, *flags):
        """Runs both programs on a copy of `logs`, one file or a list, and returns their reports."""
        self.count += 1
        home = self.tmp / str(self.count)
        copies = [
            self.write(home / "logs" / log.name.removesuffix(".gz"), read(log))
            for log in ([logs] if isinstance(logs, Path) else logs)
        ]
        source = copies[0] if isinstance(logs, Path) else home / "logs"
        command = [TLPARSE, source, "--no-browser", "-o", home / "theirs", *flags]
        subprocess.run(command, check=True, capture_output=True)
        run(source, "--no-browser", "--keep-raw", "-o", home / "ours", *flags)
        return home / "ours", home / "theirs"

    def assert_same_file(self, ours, theirs):
        if theirs.suffix == ".html" or ours.read_bytes() == theirs.read_bytes():
            return
        if theirs.suffix == ".jsonl":
            mine, expected = lines(ours), lines(theirs)
            for line, expected_line in zip(mine, expected):
                self.assertEqual(rounded(line), rounded(expected_line), ours)
            self.assertEqual(len(mine), len(expected), ours)
        else:
            self.assertEqual(theirs.suffix, ".json", f"{ours} differs")
            self.assertTrue(rounded(document(ours)) == rounded(document(theirs)), f"{ours} differs")

    def assert_same_report(self, ours, theirs, skip=()):
        expected = files(theirs)
        extra = {name for name in files(ours) - expected if not OURS_ONLY.search(name)}
        self.assertEqual((expected - files(ours), extra), (set(), set()))
        for name in expected:
            if Path(name).name not in skip:
                self.assert_same_file(ours / name, theirs / name)

    def test_samples(self):
        for sample in ("train", "train-2.3", "train-2.4", "train-2.5", "errors", "cache-warm"):
            with self.subTest(sample):
                self.assert_same_report(*self.both(traces(sample)[0], "--plain-text"))

    def test_pages_for_code_and_provenance(self):
        self.assert_same_report(*self.both(traces("debug")[0], "--inductor-provenance"))

    def test_the_index_files_have_the_same_bytes(self):
        ours, theirs = self.both(traces("cache-warm")[0])
        name = "compile_directory.json"
        self.assertEqual((ours / name).read_text(), (theirs / name).read_text())

    def test_kinds_that_the_samples_lack(self):
        log = self.write(
            "kinds.log",
            record({"str": ["model.py", 2]})
            + record({"link": {"name": "run", "url": "https://example.com/a"}}, frame=(0, 0))
            + record({"dump_file": {"name": "<eval_with_key>.7"}}, "x = 1", frame=(0, 0))
            + record({"optimize_ddp_split_child": {"name": "submod_0"}}, "g", frame=(0, 0))
            + record({"graph_dump": {"name": "pass"}}, "g", frame=(0, 1), attempt=2)
            + record({"inductor_output_code": {}}, "code", frame=(0, 1), compiled_autograd_id=3)
            + record({"artifact": {"name": "bad", "encoding": "json"}}, "{not json", frame=(1, 0))
            + record({"artifact": {"name": "other", "encoding": "csv"}}, "a,b", frame=(1, 0))
            + record({"new_kind": {"b": 1, "a": [{}, []]}}, "kept", frame=(2, 0))
            + artifact("empty", "", frame=(3, 0)),
        )
        self.assert_same_report(*self.both(log))

    def assert_same_export(self, log):
        ours, theirs = self.both(log, "--export")
        self.assertIn("-_-_-_-/symbolic_guard_information_0.html", files(theirs))
        for name in files(theirs):
            self.assert_same_file(ours / name, theirs / name)
        self.assertEqual(files(ours / "-_-_-_-"), files(theirs / "-_-_-_-"))

    def test_export(self):
        self.assert_same_export(traces("export")[0])

    def assert_same_ranks(self, logs):
        ours, theirs = self.both(logs, "--all-ranks-html", "--plain-text")
        unordered = ("runtime_estimations.json", "collective_schedules.json")
        trace, parity = "chromium_trace_with_runtime.json", "collectives_parity.json"
        self.assert_same_report(ours, theirs, skip=(*unordered, trace, parity, "raw.jsonl"))
        for name in files(theirs):
            if name.endswith("raw.jsonl"):  # tlparse's string table runs on from rank to rank
                self.assertEqual(rounded(lines(ours / name)[1:]), rounded(lines(theirs / name)[1:]))
                continue
            if name not in (*unordered, trace) and not name.endswith(parity):
                continue
            mine, expected = (json.loads((root / name).read_text()) for root in (ours, theirs))
            if name.endswith(parity):
                mine, expected = mine["graphs"], expected["graphs"]
            if name == trace:
                mine, expected = without_tracks(mine), without_tracks(expected)
            self.assertCountEqual(rounded(mine), rounded(expected), name)

    def test_ranks(self):
        self.assert_same_ranks(traces("ranks"))

    def test_estimates_schedules_and_parity_across_ranks(self):
        call = "torch.ops._c10d_functional.{}.default"
        reduce, gather, wait = map(call.format, ("all_reduce_", "all_gather", "wait_tensor"))
        codes = [[reduce, wait], [reduce], [gather, wait, f"# {reduce}"]]
        logs = []
        for rank in range(2):
            text = ""
            for frame, calls in enumerate(codes):
                where = {"frame": (frame, 0), "rank": rank}
                ops = [{"name": f"op{n}", "estimated_runtime_ns": 900.5 * n + rank} for n in (1, 2)]
                text += event("B", "dynamo", frame, **where) + event("E", "dynamo", frame, **where)
                text += json_artifact("inductor_runtime_and_tensor_meta", {"ops": ops}, **where)
                text += json_artifact("inductor_collective_schedule", [reduce, wait], **where)
                code = "\n".join(f"{each}(buf0)" for each in calls)
                text += record({"inductor_output_code": {}}, code, **where)
            logs.append(self.write(f"dedicated_log_torch_trace_rank_{rank}_x.log", text))
        self.assert_same_ranks(logs)
        parity = json.loads((self.tmp / "1/ours/rank_1/collectives_parity.json").read_text())
        found = [(each["offset"], each["missing_waits"]) for each in parity["graphs"]]
        self.assertEqual(found, [(0, 1), (2, 0)])

    def test_an_export_guard(self):
        guard = {"expr": "Eq(s0, 3)", "prefix": "eval", "user_stack": [], "stack": []}
        guard.update(
            expr_node_id=1, symbol_to_sources={}, frame_locals={"locals": {}, "symbols": {}}
        )
        self.assert_same_export(self.write("guard.log", record({"guard_added": guard})))

    def test_overwrite_replaces_its_reports(self):
        cases = [(traces("short")[0],), (traces("export")[0], "-e")]
        for logs, *flags in [*cases, (traces("ranks"), "--all-ranks-html")]:
            _, theirs = self.both(logs, *flags)
            run(traces("short")[0], "-o", theirs, "--overwrite")
            self.assertTrue((theirs / "summary.json").exists())

    @needs_corpus
    def test_corpus(self):
        public = CORPUS / "public"
        logs = [
            *CORPUS.glob("runs/*/*trace/*"),
            *public.glob("rq-vae/*.log*"),
            *(log for log in public.glob("tlparse/*") if log.is_file() and ".gz" in log.name),
        ]
        self.assertGreater(len(logs), 30)
        for log in sorted(logs):
            with self.subTest(str(log.relative_to(CORPUS))):
                self.assert_same_report(*self.both(log, "--plain-text", "--inductor-provenance"))

    @needs_corpus
    def test_corpus_exports_and_ranks(self):
        public = CORPUS / "public/tlparse"
        for log in [*public.glob("export*"), *CORPUS.glob("runs/export-2.14/dtrace/*")]:
            with self.subTest(log.name):
                self.assert_same_export(log)
        for name in ("multi_rank_runtime", "multi_rank_schedule", "collectives_parity"):
            with self.subTest(name):
                self.assert_same_ranks(sorted((public / name).iterdir()))


class RankFiles(Case):
    def test_events_from_before_the_rank_is_known_get_it(self):
        log = event("B", "dynamo", 0) + event("E", "dynamo", 1, rank=5)
        run(self.write("a.log", log), "--all-ranks-html", "-o", self.tmp / "out")
        events = json.loads((self.tmp / "out/chromium_events.json").read_text())
        self.assertEqual([(each["ph"], each["pid"]) for each in events], [("B", 5), ("E", 5)])


def rounded(value):
    """tlparse's JSON parser may move a float by one unit in the last place; we keep the digits."""
    if isinstance(value, float):
        return float(f"{value:.11g}")
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    return [rounded(item) for item in value] if isinstance(value, (list, tuple)) else value


def without_tracks(events):
    """tlparse numbers tracks by a hash, and orders them as the file system lists them."""
    return [
        {key: value for key, value in event.items() if key != "tid"}
        for event in events
        if event["name"] != "thread_sort_index"
    ]


if __name__ == "__main__":
    main()
