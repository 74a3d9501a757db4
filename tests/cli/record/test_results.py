"""How the results of runs are judged. test_real_steps.py has the samples of real programs."""

import json
import math
import tempfile
from pathlib import Path

from record_support import RecordCase, judge_results
from support import Case, main


def value(*buckets, kind="result", dtype="float32", **fields):
    return {
        **{"kind": kind, "name": "y", "shape": f"[{len(buckets)}]", "dtype": dtype},
        **{"nans": 0, "infinities": 0, "elements": len(buckets), "norm": math.hypot(*buckets)},
        **{"sketch": buckets, **fields},
    }


def call(*values, **fields):
    place = {"function": "f", "file": "/a/m.py", "line": 3, "instance": 0, "call": 1}
    return {**place, "precision": "float32", "backward": True, "values": values, **fields}


class ResultsCase(Case):
    def recording(self, sample, stdout="", stderr=""):
        folder = Path(tempfile.mkdtemp(dir=self.tmp))
        (folder / "probe_1.json").write_text(json.dumps({"samples": [sample] if sample else []}))
        (folder / "stdout.log").write_bytes(stdout.encode())
        (folder / "console.log").write_bytes(stderr.encode())
        return folder


class Values(ResultsCase):
    def judge(self, first, changed, repeat=None, mode="judge"):
        return judge_results(mode, *map(self.recording, (first, repeat or first, changed)))

    def outcome(self, first, changed, **fields):
        return self.judge(call(first, **fields), call(changed, **fields)).partition(":")[0]

    def test_the_dtype_sets_the_allowance(self):
        for precision, within, beyond in [
            ("float64", 1e-10, 1e-6),
            ("float32", 1e-5, 1e-3),
            ("bfloat16", 0.014, 0.1),
        ]:
            for error, outcome in (within, "same"), (beyond, "differ"):
                changed = value(3 + 5 * error, 4)
                self.assertEqual(self.outcome(value(3, 4), changed, precision=precision), outcome)

    def test_the_difference_is_shown(self):
        self.assertEqual(
            self.judge(call(value(3, 4)), call(value(4, 3))),
            "differ: y of call 1 of f at m.py:3 differs by about 28.3% of its norm, "
            "where 0.01% is allowed",
        )
        self.assertRegex(self.judge(call(value(2.5)), call(value(3))), "^differ: .* is 3, not 2.5$")
        self.assertRegex(self.judge(call(value(1)), call(value(1, 0))), r"shape \[2\], not \[1\]")
        self.assertRegex(self.judge(call(value(1)), call()), "^differ: y .* is missing")

    def test_the_repeats_widen_it(self):
        first, repeat = call(value(3, 4)), call(value(3.01, 4))
        self.assertRegex(self.judge(first, call(value(3.03, 4)), repeat), "^same")
        self.assertRegex(self.judge(first, call(value(3.1, 4)), repeat), "^differ")
        self.assertRegex(self.judge(first, first, repeat, "repeat"), "^same")
        wild = call(value(-9, 1))
        self.assertRegex(self.judge(first, first, wild, "repeat"), "^differ")
        self.assertRegex(self.judge(first, call(value(8, -8)), wild), "^unknown")

    def test_random_numbers_excuse_a_difference_but_no_nan(self):
        self.assertEqual(self.outcome(value(3, 4), value(4, 3), random=True), "unknown")
        self.assertEqual(self.outcome(value(3, 4), value(3, 4), random=True), "same")
        self.assertEqual(self.outcome(value(3, 4), value(3, 4, nans=1), random=True), "differ")
        self.assertEqual(self.outcome(value(3, 4, nans=1), value(3, 4, nans=1)), "same")
        self.assertEqual(self.outcome(value(3, 4), value(3, 4, infinities=1)), "differ")

    def test_gradients(self):
        large = value(3, 4, kind="gradient", name="weight")

        def with_bias(*buckets):
            return call(large, value(*buckets, kind="gradient", name="bias"))

        self.assertRegex(self.judge(with_bias(1e-9, 0), with_bias(0, -2e-9)), "^same")
        self.assertRegex(self.judge(with_bias(0, 0), call(large)), "^same")
        self.assertRegex(self.judge(with_bias(1, 1), call(large)), "^differ: the gradient of bias")

    def test_a_returned_timing_is_no_result(self):
        first, repeat, changed = (
            call(value(1), value(seconds, name="took", dtype="float")) for seconds in (4, 4.1, 0.3)
        )
        self.assertRegex(self.judge(first, changed, repeat), "^same")

    def test_what_was_not_sampled_is_unknown(self):
        self.assertRegex(self.judge(call(value(1)), None), "^unknown")
        self.assertRegex(self.judge(None, None), "^unknown")

    def test_far_from_eager(self):
        self.assertRegex(self.judge(call(value(1)), call(value(2)), mode="eager"), "is 1, not 2$")


class Recorded(RecordCase):
    def sampled(self, result):
        self.record(f"""
            import random, sys, torch, torch._dynamo.eval_frame
            sys.meta_path[0].probe.start("samples")
            sys.meta_path[0].probe.start("seeds")
            step = torch.compile(lambda i: {{"loss": {result}}})
            for i in range(5): step(i)
        """)
        return self.folder

    def test_numbers_that_a_program_returns(self):
        first, repeat = (self.sampled("random.random() + i") for _ in range(2))
        for result, verdict in [
            ("i + random.random()", "^same"),
            ("random.random() + i * (i < 2)", r"^differ: result\['loss'\] of call 3 of <lambda>"),
            ("float('nan')", "^differ: .* is NaN"),
        ]:
            self.assertRegex(judge_results("judge", first, repeat, self.sampled(result)), verdict)


class Lines(ResultsCase):
    def judge(self, first, changed, repeat=None, stream="stderr", mode="judge"):
        texts = first, first if repeat is None else repeat, changed
        return judge_results(mode, *(self.recording(call(value(1)), **{stream: t}) for t in texts))

    def test_a_lost_line_on_either_stream(self):
        self.assertEqual(
            self.judge("start\nclipped\n", "start\n", stream="stdout"),
            'differ: standard output lost the line "clipped"',
        )
        self.assertEqual(
            self.judge("layer 1\nlayer 2\nlayer 3\n", "layer 3\n"),
            'differ: standard error lost 2 of 3 lines like "layer 1"',
        )
        for first, changed in [
            ("loss 0.5\n", "loss nan\n"),
            ("1\n2\n", "2\n"),
            ("step 1 took 3 ms\n", ""),
            ("m.py:3: UserWarning: clipped\n  warn()\n", ""),
            (" 10%|#  | 1/10\r      \rsaved\n", ""),
        ]:
            self.assertRegex(self.judge(first, changed), "^differ", first)

    def test_what_varies_is_no_loss(self):
        for first, changed in [
            ("took 950 ms, 1,204.5 tokens/s, 900 MiB\n", "took 1.2s, 87 tokens/s, 1.1 GiB\n"),
            ("Elapsed: 0:01:12\nwaited 3 s\nwaited 3 s\n", "Elapsed: 9.1\nwaited 4 s\n"),
            ("2027-01-02 09:18:27,003 [412] saved\n", "2027-01-03T00:00:01 [9] saved\n"),
            ("wrote /tmp/abc/model.pt in tmpqwertyui\n", "wrote runs/x.pt in tmpasdfghjk\n"),
            ("<Net at 0x7fa3> run a1b2c3\n", "<Net at 0x55ef> run 9ffd0e\n"),
            (" 50%|##  | 1/2 [00:09<00:09, 9.1s/it]\r100%|####| 2/2 [9.1s/it]\n", ""),
            ("\x1b[32mdone\x1b[0m\r\n", "done\nand more\n"),
            ("tensor(1., grad_fn=<CompiledFunctionBackward>)\n", "tensor(-1e-3, grad_fn=<Mul0>)\n"),
            ("tensor([1.5, 2.5,\n        3.5])\n", "tensor([1., 2., 3.])\n"),
            (
                "W0102 09:18:27.123000 77 torch/_dynamo/variables/tensor.py:9] [0/0] Graph break\n",
                "",
            ),
            (
                "/v/torch/_dynamo/utils.py:1: UserWarning: Dynamo cannot\ntrace this.\n  warn(m)\n",
                "",
            ),
            ("/v/site-packages/lightning/x.py:70: You defined a `validation_step`\n", ""),
            ("m.py:3: UserWarning: a\n  warn()\n" * 2, "/v/torch/x.py:8: UserWarning: a\n  f()\n"),
        ]:
            self.assertRegex(self.judge(first, changed), "^same", first)

    def test_a_line_that_the_program_itself_varies(self):
        self.assertRegex(self.judge("run brave-fox\n", "run shy-owl\n", "run calm-elk\n"), "^same")
        self.assertRegex(self.judge("alive\n" * 9, "alive\n", "alive\n" * 8), "^same")
        self.assertRegex(self.judge("alive\n" * 9, "", "alive\n" * 8), "^differ")

    def test_compiling_lost_a_line(self):
        self.assertRegex(self.judge("a\n", "a\nb\n", mode="eager"), '^differ: .* the line "b"')


if __name__ == "__main__":
    main()
