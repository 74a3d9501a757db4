# ctest labels: release
"""The layer check of `./dev lint` passes on this tree, and fails on each kind of fault."""

import subprocess
import sys

from support import ROOT, Case, main


class Layers(Case):
    def check(self, root):
        command = [sys.executable, ROOT / "tests/layers.py", root]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return done.returncode, done.stderr

    def assert_fault(self, files, message):
        for name, included in files.items():
            self.write(name, f'#include "{included}"\n' if included else "")
        code, output = self.check(self.tmp)
        self.assertEqual(code, 1)
        self.assertIn(message, output)

    def test_this_tree(self):
        self.assertEqual(self.check(ROOT), (0, ""))

    def test_include_against_the_layers(self):
        files = {"src/model/a.c": "parsers/text/b.h", "parsers/text/b.h": None}
        self.assert_fault(files, "src/model may not use parsers/text")

    def test_relative_include(self):
        files = {"src/gemm/a.c": "../base/b.h", "src/base/b.h": None}
        self.assert_fault(files, "src/gemm may not use src/base")

    def test_circle_through_a_source_file(self):
        files = {"src/model/a.c": "model/b.h", "src/model/b.h": "model/a.h", "src/model/a.h": None}
        self.assert_fault(files, "include circle: src/model/")

    def test_circle_among_files_that_share_a_header(self):
        self.write("src/model/a.c", "void first(void)\n{\n    second();\n}\n")
        self.write("src/model/b.c", "void second(void)\n{\n    /* first() */\n}\n")
        self.assertEqual(self.check(self.tmp), (0, ""))
        self.write("src/model/b.c", "void second(void)\n{\n    first();\n}\n")
        self.assert_fault({}, "call circle: src/model/")

    def test_folder_in_no_layer(self):
        self.assert_fault({"src/new/a.c": None}, "src/new/a.c is in no layer")

    def test_crowded_folder(self):
        self.assert_fault({f"src/base/{n}.c": None for n in range(30)}, "src/base has 30 files")


if __name__ == "__main__":
    main()
