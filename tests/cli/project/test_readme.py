"""The README's commands run, and the manual's links lead somewhere."""

# ctest labels: release

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from record_support import STAND_IN
from support import PROGRAM, ROOT, TESTDATA, Case, environment, main, run


def commands():
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    return [line for block in blocks for line in block.splitlines()]


class Readme(Case):
    def call(self, line):
        folders = Path(PROGRAM).parent, Path(sys.executable).parent, os.environ["PATH"]
        env = environment({"PATH": ":".join(map(str, folders))})
        done = subprocess.run(
            line, shell=True, cwd=self.tmp, env=env, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, f"{line}\n{done.stderr}")
        return done.stdout

    def test_the_report_of_a_sample(self):
        # `./dev run` builds the program that is under test here, and passes its arguments on.
        [line] = re.findall(r"`(\./dev run .*?)`", (ROOT / "README.md").read_text())
        (self.tmp / "testdata").symlink_to(TESTDATA)
        self.assertIn("Compile time", self.call(line.replace("./dev run", "pt2scope")))
        self.assertTrue((self.tmp / "tl_out/index.html").exists())

    def test_analyzing_and_gating(self):
        shutil.copytree(STAND_IN / "torch", self.tmp / "torch")
        self.write("train.py", "import torch\nwith torch.compiling(): torch.allocate(9999)")
        lines = [each for each in commands() if each.startswith("pt2scope ")]
        self.assertGreaterEqual(len(lines), 3)
        for line in lines:
            # The stand-in has no kernels to profile.
            self.call(line.replace("kernels profiled", f"kernels {TESTDATA / 'h100-gpt'}"))

    def test_the_output_shown_is_the_samples(self):
        shown = re.findall(r"```text\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
        self.assertIn(shown[0], run("summary", TESTDATA / "blocks-2.16").stdout)
        kernels = " ".join(run("kernels", TESTDATA / "h100-gpt").stdout.split())
        for line in shown[1].replace("...\n", "").splitlines():
            self.assertIn(" ".join(line.split()), kernels)
        baseline, current = TESTDATA / "gate/base-*", TESTDATA / "gate/recompile-1.json.gz"
        self.assertIn(shown[3], run("check", "--baseline", baseline, current, code=1).stdout)

    def test_links(self):
        pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
        for page in pages:
            for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")
        for page in pages[1:]:
            self.assertIn(f"(docs/{page.name})", pages[0].read_text())


if __name__ == "__main__":
    main()
