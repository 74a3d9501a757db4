"""Logs as people really save them give the same result as the clean file."""

# ctest labels: threads

import bz2
import gzip
import io
import json
import lzma
import random
import shutil
import subprocess
import tarfile
import zipfile

from support import TESTDATA, Case, console, damage, main, read, run, summary, traces

PREFIXES = (
    lambda rank, n: f"[default{rank}]:",
    lambda rank, n: f"(EngineCore pid={900 + rank}) ",
    lambda rank, n: f"\x1b[36m(MapWorker(MapBatches(f)) pid={900 + rank})\x1b[0m ",
    lambda rank, n: f"{rank:2}: ",
    lambda rank, n: f"2026-03-14T09:{n // 60 % 60:02}:{n % 60:02}.1234567Z ",
    lambda rank, n: f"[1,{rank}]<stderr>:",
    lambda rank, n: f"trainer-{rank}  | ",
    lambda rank, n: f"node{rank}: ",
    lambda rank, n: f"[{rank}]<stderr>:",
    lambda rank, n: f"\rEpoch [1/3]: {n % 100}%|#  | {n}/900 [00:01<00:02, 4.00it/s]",
    lambda rank, n: f" {n % 100}%|██▍  | {n}/900 [00:01<00:02, 4.00it/s]\r",
    lambda rank, n: f"Epoch 1: {n % 100}%|#  | {n}/900 [00:01<00:02, 4.00it/s]",
)
NOISE = ("", "epoch 3 loss=0.25", "this is where it got slow:", '{"step": 4}', "naïve \udcff")


def lines_of(path):
    return read(path).decode().removesuffix("\n").split("\n")


def encode(lines, ending="\n"):
    return (ending.join(lines) + ending).encode(errors="surrogateescape")


def with_prefixes(lines, prefixes, rank=0):
    return ["".join(each(rank, n) for each in prefixes) + line for n, line in enumerate(lines)]


def with_noise(lines, rng):
    """The short style does not mark a message's further lines, so noise goes between messages."""
    is_short = lines[0].startswith("INFO:")
    mixed = ["notes above the log"]
    for line in lines:
        fits = not is_short or line.startswith(("INFO:", "DEBUG:"))
        mixed += [rng.choice(NOISE), line] if fits and rng.random() < 0.2 else [line]
    return mixed


def interleave(sources, rng):
    order = [index for index, lines in enumerate(sources) for _ in lines]
    rng.shuffle(order)
    readers = [iter(lines) for lines in sources]
    return [next(readers[index]) for index in order]


class Forms(Case):
    def of(self, data, *args):
        return summary("-", "--strict", *args, stdin=data)

    def test_encodings_and_line_ends(self):
        for path in (
            traces("errors")[0],
            console("train"),
            console("train-2.1"),
            console("script"),
        ):
            lines, clean = lines_of(path), self.of(read(path))
            text = "\r\n".join(lines) + "\r\n"
            forms = {
                "crlf": text.encode(),
                "bom": b"\xef\xbb\xbf" + read(path),
                "utf-16": text.encode("utf-16"),
                "utf-16 big-endian": b"\xfe\xff" + text.encode("utf-16-be"),
                "utf-16 unmarked": text.encode("utf-16-le"),
                "blank lines": encode(lines, "\n\n"),
                "cr": encode(lines, "\r"),
                "trailing spaces": encode(lines, "  \n"),
                "coloured lines": encode([f"\x1b[31m{line}\x1b[39m\x1b[K" for line in lines]),
                "no last newline": read(path)[:-1],
                "gzip members": b"".join(
                    gzip.compress(encode(lines[n : n + 99])) for n in range(0, len(lines), 99)
                ),
            }
            for name, data in forms.items():
                with self.subTest(path=path.name, form=name):
                    self.assertEqual(self.of(data), clean)

    def test_seeded_mixtures_of_prefixes_noise_and_encodings(self):
        for path in (traces("killed")[0], console("errors"), console("short")):
            lines, clean = lines_of(path), self.of(read(path))
            for seed in range(12):
                rng = random.Random(seed)
                prefixes = rng.sample(PREFIXES, rng.randint(1, 3))
                mixed = with_prefixes(with_noise(lines, rng), prefixes)
                data = encode(mixed, rng.choice(("\n", "\r\n")))
                with self.subTest(path=path.name, seed=seed, line=mixed[1][:120]):
                    self.assertEqual(self.of(rng.choice((bytes, gzip.compress))(data)), clean)

    def test_ranks_interleaved_or_concatenated(self):
        clean = summary(*traces("ranks"))
        ranks = [lines_of(path) for path in traces("ranks")]
        self.assertEqual(self.of(b"".join(map(encode, ranks))), clean)
        self.assertEqual(self.of(b"".join(encode(lines)[:-1] for lines in ranks)), clean)
        launchers = [
            *PREFIXES[:4],
            lambda rank, n: f"[rank{rank}]:",
            lambda rank, n: f"node {'abc'[rank]} >",
        ]
        for seed, launcher in enumerate(launchers):
            marked = [
                with_prefixes(lines, [PREFIXES[4], launcher], n) for n, lines in enumerate(ranks)
            ]
            with self.subTest(marked[0][0][:80]):
                self.assertEqual(self.of(encode(interleave(marked, random.Random(seed)))), clean)

    def test_a_prefix_of_the_users_own(self):
        path = traces("killed")[0]
        data = encode([f"<{'x' * (n % 7)}> {line}" for n, line in enumerate(lines_of(path))])
        self.assertEqual(self.of(data, "--prefix", "<x*> "), self.of(read(path)))
        self.assertIn("not a valid PCRE2", run("summary", path, "--prefix", "(", code=2).stderr)

    def test_a_trace_and_its_console_in_one_file(self):
        both = read(console("errors")) + read(traces("errors")[0])
        self.assertEqual(self.of(both), summary(TESTDATA / "errors"))


class Packing(Case):
    def test_compressed_files(self):
        path = traces("errors")[0]
        zstd = subprocess.run(
            ["zstd", "-c"], input=read(path), capture_output=True, check=True
        ).stdout
        for data in (bz2.compress(read(path)), lzma.compress(read(path)), zstd):
            self.assertEqual(summary(self.write("misnamed.txt", data)), summary(path))
            self.assertIn("truncated", damage(summary(self.write("cut", data + data[:40]))))

    def test_benchmark_counts_whose_compression_is_damaged_are_refused(self):
        expected = self.write("expected.csv", "mm,count,4000,0.015\n")
        packed = gzip.compress(b"mm,count,4000\n")
        for data, fault in ((packed[:-4], "cut off"), (packed[:-8] + bytes(8), "corrupt")):
            done = run("check", "--expected", expected, self.write("results.csv.gz", data), code=2)
            self.assertIn(f"results.csv.gz is {fault}", done.stderr)

    def test_archives(self):
        for sample in ("ranks", "debug"):
            for form in ("zip", "gztar", "xztar", "tar"):
                with self.subTest(sample=sample, form=form):
                    packed = shutil.make_archive(self.tmp / "artifact", form, TESTDATA, sample)
                    self.assertEqual(summary(packed), summary(TESTDATA / sample))
                    with open(packed, "rb") as piped:
                        self.assertEqual(summary("-", stdin=piped.read()), summary(packed))

    def test_the_order_of_an_archives_members_changes_nothing(self):
        for sample in ("train", "errors"):
            self.write(
                f"logs/{sample}.log",
                read(traces(sample)[0]) + b'V0101 00:00:00.000000 1 torch/a.py:1] {"\n',
            )
        results = []
        for order in (sorted, lambda paths: sorted(paths, reverse=True)):
            with tarfile.open(self.tmp / "a.tar", "w") as archive:
                for path in order((self.tmp / "logs").iterdir()):
                    archive.add(path, path.name)
            results.append(summary(self.tmp / "a.tar"))
        self.assertEqual(*results)
        self.assertRegex(results[1]["damage"][0]["file"], "errors.log$")

    def test_reports_in_archives(self):
        def packed():
            return shutil.make_archive(self.tmp / "artifact", "gztar", self.tmp / "ci")

        out, stale = self.tmp / "ci/tl_out", traces("errors")[0]
        for flags in ((), ("--keep-raw",)):
            run(stale, "-o", out, "--overwrite", *flags)
            self.write("ci/tl_out/-_9_0_0/error.txt", "torch._dynamo.exc.Unsupported: quoted\n")
            self.assertEqual(summary(packed()), summary(stale))
        self.write("ci/logs/trace.log", read(traces("short")[0]))
        self.assertEqual(summary(packed()), summary(traces("short")[0]))
        run(packed(), "-o", self.tmp / "report")
        self.assertTrue((self.tmp / "report/-_0_0_0").is_dir())
        self.assertEqual(list(self.tmp.glob("report/process_*")), [])

    def test_a_cut_archive_gives_what_came_before(self):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as archive:
            for path in traces("ranks"):
                archive.add(path, path.name)
        document = summary("-", stdin=gzip.compress(packed.getvalue())[:-30000])
        self.assertEqual(damage(document)["truncated"], 1)
        self.assertEqual(document["processes"][0]["totals"], summary(traces("ranks")[0])["totals"])

    def test_unrelated_files_links_copies_and_reports_change_nothing(self):
        log = read(traces("errors")[0])
        self.write("run/trace.log", log)
        clean = summary(self.tmp)
        with zipfile.ZipFile(self.tmp / "model.pt", "w") as checkpoint:
            checkpoint.writestr("model/data.pkl", b"\x80\x02}")
        self.write("plot.png", b"\x89PNG\r\n\x1a\n" + random.Random(1).randbytes(9000))
        self.write("notes.md", b"An example:\n" + read(traces("killed")[0]))
        self.write("train.py", "print('compilation_latency')\n")
        self.write("config.json", '{"layers": 4}')
        self.write("data.csv", "a,b\n1,2\n")
        self.write("empty.log", "")
        self.write("copy/trace.log.gz", gzip.compress(log))
        for name in ("index.html", "compile_directory.json"):
            self.write(f"tl_out/{name}", "{}")
        self.write("tl_out/raw.log", read(traces("killed")[0]))
        (self.tmp / "run/loop").symlink_to(self.tmp)
        (self.tmp / "dangling").symlink_to("nowhere")
        self.assertEqual(summary(self.tmp), clean)
        self.assertEqual(summary(self.tmp / "tl_out"), summary(traces("killed")[0]))


class Benchmarks(Case):
    def test_signposts_alone_in_an_array_or_by_line(self):
        first = {
            "name": "a",
            "compilation_metrics": {"total_wall_time": 2.5},
            "agg_compilation_metrics": {},
        }
        second = {**first, "name": "b", "error": "out of memory", "compilation_metrics": {}}
        wrapped = {"parameters": json.dumps(second)}
        for text in (
            json.dumps([first, second], indent=2),
            f"{json.dumps(first)}\n\n{json.dumps(wrapped)}\n",
        ):
            totals = summary("-", "--strict", stdin=text.encode())["totals"]
            self.assertEqual(
                (totals["compile_s"], totals["failures"], totals["compiles"]), (2.5, 1, None)
            )
        cut = f"{json.dumps(first)}\n{json.dumps(second)[:-9]}"
        self.assertEqual(damage(summary("-", stdin=cut.encode())), {"bad-json": 1})

    def test_a_failed_row_of_the_harness_is_no_zero(self):
        for text in (
            "dev,name,compilation_latency\ncpu,a,1.5\ncpu,b,0\n",
            'Nightly results\n\n"dev";"name";"compilation_latency"\r\ncpu;a;1,5\r\n;;\r\ncpu;b;0',
            "Nightly, CPU\nBy Kim, weekly\n\nname\tcompilation_latency\na\t1,5\nb\t0",
            "name, compilation_latency, notes\na, 1.5\nb, 0, x;y",
            'Nightly; CPU | all\ndev,name,compilation_latency\n"x;y",a,1.5\n"x;y",b,0',
            "name,compilation_latency,notes\na,1.5,x;y\nb,0,x;y",
            "Nightly, CPU, 2 January\ndev;name;compilation_latency\ncpu;a;1,5\ncpu;b;0",
        ):
            document = summary(self.write("results.csv", text), "--strict")
            times = [
                (each["benchmark"], each["totals"]["compile_s"]) for each in document["processes"]
            ]
            self.assertEqual(
                (times, document["totals"]["failures"]), ([("a", 1.5), ("b", None)], 1)
            )

    def test_numbers_and_headers_from_a_spreadsheet(self):
        for cell in ("1,234.25", "1.234,25", "1\u00a0234,25"):
            text = f'Name,Compilation Latency\na,"{cell}"\nTotal,"{cell}"\n'
            self.assertEqual(
                summary("-", "--strict", stdin=text.encode())["totals"]["compile_s"], 1234.25
            )
        unclear = summary("-", stdin=b'name,compilation_latency\na,"1,234"\nb,2\n')
        self.assertEqual((unclear["totals"]["compile_s"], damage(unclear)), (2, {"bad-row": 1}))

    def test_other_json_with_pytorchs_phases_is_no_benchmark(self):
        self.write("logs/trace.log", read(traces("train")[0]))
        alone = summary(self.tmp / "logs")
        saved = {"torch": "2.16.0", "compilation_metrics": {"total_wall_time": 2.5}}
        path = self.write("logs/truth.json", json.dumps(saved, indent=1))
        self.assertEqual(summary(self.tmp / "logs"), alone)
        self.assertEqual(summary(path)["totals"]["compile_s"], 2.5)

    def test_a_signpost_beside_its_logs_is_not_counted_again(self):
        signpost = self.write(
            "signpost.json", run("summary", TESTDATA / "train", "--format", "signpost").stdout
        )
        self.assertEqual(
            summary(TESTDATA / "train", signpost)["totals"], summary(TESTDATA / "train")["totals"]
        )


if __name__ == "__main__":
    main()
