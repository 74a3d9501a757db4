# ctest labels: release
"""The report's part about run time, in headless Chromium."""

from kernels_support import KernelsCase, launch

from browser import Browser
from peers import needs_chromium
from support import TESTDATA, main, run


@needs_chromium
class Page(KernelsCase):
    def open(self, path):
        page = Browser()
        self.addCleanup(page.close)
        run("report", path, "-o", self.tmp / "report", "--no-browser")
        page.open(self.tmp / "report/index.html")
        return page

    def test_a_step_its_lines_and_its_estimates(self):
        out, page = self.kernels(TESTDATA / "h100-waits"), self.open(TESTDATA / "h100-waits")
        self.assertIn("triton", page.text("#step-timeline"))
        self.assertIn(out["lines"][0]["code"], page.text("#line-times"))
        estimated = [row for row in out["kernels"] if row["estimate_ns"]]
        self.assertEqual(len(page.texts("#kernel-estimate-plot circle")), len(estimated))
        self.assertIn("programs.py:222", page.text("#idle"))
        self.assertEqual(page.problems, [])

    def test_a_diff_has_run_time_above_its_timelines(self):
        runs = TESTDATA / "h100-gpt", TESTDATA / "h100-cudagraphs"
        page = run("diff", *runs, "--format", "html").stdout
        self.assertLess(page.index("id='run-time'"), page.index("<h2>Timelines"))

    def test_a_long_step_makes_a_small_page_and_names_stay_text(self):
        name = "<img src=x onerror=alert`1`>"
        page = self.open(self.profile(*(launch(name, 3 * i, 3 * i + 5, 1) for i in range(50000))))
        self.assertIn(name, page.text("#kernels"))
        self.assertLess((self.tmp / "report/index.html").stat().st_size, 1e6)
        self.assertEqual(page.problems, [])


if __name__ == "__main__":
    main()
