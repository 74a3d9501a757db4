"""Usage, exit codes, the manual, and what a terminal is sent."""

import re

from support import ROOT, TESTDATA, Case, main, on_terminal, run

COMMANDS = re.findall(
    r"^  (\w+) ", run("--help").stdout.split("Commands:")[1].split("\n\n")[0], re.M
)


def options_in_help(*command):
    return set(re.findall(r"^  (?:-\w,|   ) --([\w-]+)", run(*command, "--help").stdout, re.M))


def options_in_manual(page):
    items = re.findall(r"^\.It Fl .*", (ROOT / "man" / f"{page}.1").read_text(), re.M)
    return {name for item in items for name in re.findall(r" -([a-z][\w-]+)", item)}


class Usage(Case):
    def test_nothing_to_read_says_how_to_record(self):
        (self.tmp / "empty").mkdir()
        others = self.write("notes.txt", "hello\n"), self.write("blob", b"\0\1\2" * 99)
        for path in (self.tmp / "missing", self.tmp / "empty", *others, "-"):
            for command in ("summary", "timeline", "report"):
                with self.subTest(path=path, command=command):
                    done = run(command, path, code=2, cwd=self.tmp)
                    self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1))
                    self.assertIn("TORCH_TRACE=", done.stderr)
                    self.assertIn(
                        str(path).replace("-", "standard input", path == "-"), done.stderr
                    )

    def test_misuse(self):
        sample = TESTDATA / "killed"
        for args, cause in (
            (("summary",), "no PATH"),
            (("summary", sample, "--bogus"), "--bogus"),
            (("summary", sample, "--format", "xml"), "'xml'"),
            (("summary", sample, "--threads", "0"), "--threads"),
            (("summary", sample, "--rank"), "needs a value"),
            (("summary", sample, "--fail-on", "typo"), "'typo'"),
            (("-o", "out.txt", "timeline", sample), "unknown option --output"),
            (("timeline", sample, "--min-share", "101"), "from 0 to 100"),
            (("timeline", sample, "--id", "7/7"), "try one of 0/0 1/0"),
        ):
            self.assertIn(cause, run(*args, code=2).stderr)

    def test_fail_on(self):
        run("summary", TESTDATA / "train", "--fail-on", "failure")
        done = run("timeline", TESTDATA / "train", "--fail-on", "failure,graph-break", code=1)
        self.assertIn("Graph break in Classifier.forward", done.stderr)
        self.assertIn("bytecode_tracing", done.stdout)

    def test_timeline_of_one_compile(self):
        text = run("timeline", TESTDATA / "train", "--id", "[0/1_1]").stdout
        self.assertEqual(re.findall(r"^\[(.*?)\]", text, re.M), ["0/1"])

    def test_an_option_may_come_before_its_command(self):
        run("-o", self.tmp / "out.txt", "summary", TESTDATA / "killed")
        self.assertEqual(
            (self.tmp / "out.txt").read_text(), run("summary", TESTDATA / "killed").stdout
        )

    def test_the_manual_gives_the_defaults_of_help(self):
        for command in COMMANDS:
            manual = "".join(
                (ROOT / "man" / f"{page}.1").read_text()
                for page in ("pt2scope", f"pt2scope-{command}")
            )
            items = re.split(r"^(?=\.It Fl |\.El)", manual, flags=re.M)
            text = run(command, "--help").stdout
            for name, default in re.findall(r" --([\w-]+) .*\(default: (\d[\w.]*)\)$", text, re.M):
                with self.subTest(command=command, option=name):
                    item = next(each for each in items if re.match(rf"\.It Fl .*-{name}\b", each))
                    if "default" in item:  # others point to the page that has it
                        self.assertRegex(item, rf"The default is {re.escape(default)}(\.\s|,| )")

    def test_help_and_manual_agree(self):
        shared = options_in_manual("pt2scope")
        for command in COMMANDS:
            with self.subTest(command):
                refused = {"rank", "strict", "fail-on", "prefix"} if command == "try" else set()
                self.assertEqual(
                    options_in_help(command),
                    (shared - refused) | options_in_manual(f"pt2scope-{command}"),
                )
        pages = {page.stem for page in (ROOT / "man").iterdir()}
        self.assertEqual(pages, {"pt2scope", *(f"pt2scope-{command}" for command in COMMANDS)})
        self.assertRegex(run("--version").stdout, r"^pt2scope \d+\.\d+\.\d+")


class Terminal(Case):
    def test_colour_only_on_a_terminal(self):
        args = "summary", TESTDATA / "train"
        self.assertIn("\x1b[1m", on_terminal(*args))
        self.assertNotIn("\x1b", on_terminal(*args, env={"NO_COLOR": "1"}))
        self.assertNotIn("\x1b", run(*args).stdout)
        self.assertIn("\x1b[1m", run(*args, "--color", "always").stdout)

    def test_lines_fit_the_terminal(self):
        for command in ("summary", "timeline"):
            for sample in ("train", "ranks", "script"):
                lines = on_terminal(command, TESTDATA / sample, env={"NO_COLOR": "1"}).splitlines()
                self.assertLessEqual(max(map(len, lines)), 80)

    def test_ascii_locale_gets_ascii_bars(self):
        self.assertTrue(run("timeline", TESTDATA / "train", env={"LC_ALL": "C"}).stdout.isascii())

    def test_text_from_a_log_stays_text(self):
        sample = TESTDATA / "errors"
        self.assertIn("</script> \\x1b[31m<i>", run("summary", sample).stdout)
        for form in ("markdown", "json"):
            text = run("summary", sample, "--format", form).stdout
            self.assertIn("document.title", text)
            self.assertNotRegex(text, "[<\x1b]")


if __name__ == "__main__":
    main()
