"""The commands shown in docs/, the man pages and --help run, and the manual keeps up with them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from record_support import STAND_IN
from support import PROGRAM, ROOT, TESTDATA, Case, environment, main, run, summary

PAGES = sorted((ROOT / "docs").glob("*.md"))
MAN_PAGES = sorted((ROOT / "man").iterdir())

# The samples that stand for the files which the examples name.
INPUTS = {
    "testdata": ".",
    "logs": "train",
    "yesterday": "train",
    "main": "train",
    "new": "train-2.5",
    "paste.txt": "short/console.log.gz",
    "today.log": "short/console.log.gz",
    "yesterday.log": "short/console.log.gz",
    "profile.json": "matmuls/profile.json.gz",
    "later-profile.json": "h100-cudagraphs/profile.json.gz",
    "yesterday.json": "gate/base-1.json.gz",
    **{f"{side}-{i}": f"gate/base-{i}.json.gz" for side in ("main", "new") for i in (1, 2, 3)},
    **{f"history/{i}.json": f"gate/base-{i}.json.gz" for i in (1, 2, 3)},
    "summaries/node.json": "gate/base-1.json.gz",
}
# Examples that need more of their logs than `train` has.
OTHER_LOGS = {"--rank 2": "ranks", "--max-recompiles 0": "cache-cold", "s97": "matmuls"}
PROGRAM_SOURCE = "import torch\nwith torch.compiling(): torch.allocate(9999)\n"


def page_examples(page):
    """Each code block's commands. Those of `text` blocks follow a prompt, and CI's follow a key."""
    for block in re.findall(r"(?ms)^```\w*\n(.*?)^```", page.read_text()):
        pattern = r"(?m)^ *(?:\$ |- run: |- )?(pt2scope (?:.*\\\n)*.*)"
        if commands := re.findall(pattern, block):
            yield commands


def man_examples(page):
    lines = re.findall(r"(?m)^\.Dl (pt2scope .*)", page.read_text())
    return [line.replace("\\-", "-") for line in lines]


def help_examples(*command):
    sections = re.findall(
        r"(?ms)^(?:Examples|Start here):\n(.*?)(?:^$|\Z)", run(*command, "-h").stdout
    )
    return re.findall(r"(?m)^  (pt2scope .*)", "".join(sections))


def field_names(value):
    if isinstance(value, dict):
        return set(value).union(*map(field_names, value.values()))
    return set().union(*map(field_names, value)) if isinstance(value, list) else set()


class Examples(Case):
    def workplace(self):
        """A new folder with the inputs, and a program that imports a stand-in for PyTorch."""
        folder = self.tmp / str(len(list(self.tmp.iterdir())))
        shutil.copytree(STAND_IN / "torch", folder / "torch")
        for name, sample in INPUTS.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).symlink_to(TESTDATA / sample)
        (folder / "train.py").write_text(PROGRAM_SOURCE)
        (folder / "generate.py").write_text(PROGRAM_SOURCE)
        (folder / "results.csv").write_text("add,instructions,1000\n")
        (folder / "expected_results.csv").write_text("add,instructions,1000,0.015\n")
        return folder

    def call(self, folder, line):
        """Runs one command, with what needs PyTorch, a GPU or much time swapped for a stand-in."""
        for words, sample in OTHER_LOGS.items():
            if words in line:
                line = line.replace(" logs", f" testdata/{sample}")
        line = line.replace("kernels profiled", "kernels testdata/h100-gpt")
        line = line.replace("s97", "s77").replace(" | less", "")
        line = re.sub(r" -- (torchrun|pytest) .*", " -- python train.py", line)
        line = re.sub(r" --backend torch( --torch-device \S+)?", "", line)
        line = re.sub(r"\blogs/(main|new)-", r"\1-", line)
        line = re.sub(r"(pt2scope replay|--replay)", r"\1 --budget 0.05", line)
        line = line.replace("--budget 60", "")
        if recorded := re.match(r"pt2scope record .*?-o (\S+)", line):
            subprocess.run(["rm", "-rf", folder / recorded[1]], check=True)
        needs_baseline = "--baseline baseline.json" in line and "--update" not in line
        if needs_baseline and not (folder / "baseline.json").exists():
            run("check", "--baseline", "baseline.json", "--update", "logs", cwd=folder)
        path = Path(PROGRAM).parent, Path(sys.executable).parent, os.environ["PATH"]
        env = environment({"PATH": ":".join(map(str, path))})
        done = subprocess.run(
            ["bash", "-c", line], cwd=folder, env=env, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, f"{line}\n{done.stderr}{done.stdout[:2000]}")

    def run_in_order(self, examples, least):
        """An example is a list of commands, of which one may read what an earlier one wrote."""
        self.assertGreaterEqual(sum(map(len, examples)), least)
        for commands in examples:
            folder = self.workplace()
            for line in commands:
                with self.subTest(line):
                    self.call(folder, line)

    def test_docs(self):
        blocks = [block for page in PAGES for block in page_examples(page)]
        self.run_in_order(blocks, least=30)

    def test_man_pages(self):
        self.run_in_order([man_examples(page) for page in MAN_PAGES], least=30)

    def test_help(self):
        commands = [page.stem.split("-")[1:] for page in MAN_PAGES]
        self.run_in_order([help_examples(*each) for each in commands], least=30)


class Reference(Case):
    def test_links_lead_to_headings(self):
        for page in (ROOT / "README.md", *PAGES):
            for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page.read_text()):
                text = (page.parent / (target or page.name)).read_text()
                headings = re.findall(r"(?m)^#+ (.*)", text.lower())
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                with self.subTest(page=page.name, target=target):
                    self.assertIn(anchor, anchors)

    def test_every_kind_of_finding_is_listed(self):
        message = run("summary", "--fail-on", "?", TESTDATA / "train", code=2).stderr
        kinds = message.split("use one of ")[1].strip().split(", ")
        for page in ("docs/summary.md", "man/pt2scope.1"):
            words = re.findall(r"[\w-]+", (ROOT / page).read_text())
            self.assertEqual([kind for kind in kinds if kind not in words], [], page)

    def test_every_stage_is_listed(self):
        source = (ROOT / "src/model/stage.c").read_text()
        keys = re.findall(r'= "(\w+)"', source.split("STAGE_KEYS[")[1].split("};")[0])
        listed = re.findall(r"(?m)^\| [^|]+ \| `(\w+)` \|", (ROOT / "docs/summary.md").read_text())
        self.assertIn("dynamo", keys)
        self.assertEqual([key for key in keys if key not in listed], [])

    def test_every_field_of_a_summary_is_named(self):
        pages = "".join(
            (ROOT / f"docs/{n}.md").read_text() for n in ("json", "kernels", "matmuls", "summary")
        )
        named = set(re.findall(r"`(\w+)`", pages))
        for sample in (
            "train",
            "errors",
            "ranks",
            "matmuls",
            "script",
            "export",
            "pytest-2.16",
            "h100-gpt",
            "h100-waits",
        ):
            document = summary(TESTDATA / sample)
            (document.get("device") or {}).pop("peak_tflops", None)  # its keys are dtypes
            self.assertEqual(field_names(document) - named, set(), sample)


if __name__ == "__main__":
    main()
