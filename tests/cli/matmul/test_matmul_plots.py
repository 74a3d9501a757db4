# ctest labels: release
"""The report's pictures of matmuls, in headless Chromium."""

from matmul_support import estimates, gpu_graph

from browser import Browser
from peers import needs_chromium
from support import TESTDATA, Case, main, run


@needs_chromium
class Plots(Case):
    def open(self, page, name, *args):
        run("report", *args, "-o", self.tmp / name, "--no-browser")
        page.open(self.tmp / name / "index.html")

    def test_outliers_are_named_and_shapes_need_no_estimate(self):
        page = Browser()
        self.addCleanup(page.close)
        trace, tuning = "", ""
        for rows, factor in [(512, 1), (1024, 1), (1536, 1000), (2048, 1), (4096, 1)]:
            time = 2 * rows * 4096**2 / 989e3
            trace += gpu_graph(rows, 4096, 4096)
            trace += estimates(("extern_kernels.mm", factor * time, [rows, 4096]))
            tuning += f"AUTOTUNE mm({rows}x4096, 4096x4096)\n  mm {1.5 * time / 1e6:.4f} ms 100%\n"
        paths = self.write("trace.log", trace), self.write("stderr.log", tuning)
        self.open(page, "estimated", *paths, "--device=H100")
        for plot in ("#device-roofline", "#estimate-measured"):
            self.assertEqual(len(page.texts(f"{plot} circle")), 5)
            self.assertEqual(page.texts(f"{plot} .name.bad"), ["mm_1536_4096_4096"])

        (label,) = page.each("#device-roofline .label", "e.getBBox().x + e.getBBox().width")
        self.assertLess(label, min(page.each("#device-roofline circle", "e.getBBox().x")))

        self.open(page, "plain", TESTDATA / "attention-2.16", "--device=A100")
        self.assertEqual(len(page.texts("#device-roofline circle")), 4)
        self.assertIn("convolution_backward", page.text("#other-ops"))
        self.assertEqual(page.problems, [])


if __name__ == "__main__":
    main()
