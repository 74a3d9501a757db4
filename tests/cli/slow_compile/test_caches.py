"""Why a cache did not help. The samples come from the programs in tests/remedies/start."""

import json

from support import TESTDATA, Case, findings, json_artifact, main, run, summary

SAMPLES = TESTDATA / "start-2.16"


def advice(document, kind="cache-bypass"):
    return {each["advice"]: each for each in findings(document, kind)}


class Bypasses(Case):
    def test_each_real_bypass_names_what_ends_it(self):
        document = summary(SAMPLES / "bypasses.log.gz", "--strict")
        expected = {
            "bypass-autograd-function": "autograd_cache_allow_custom_autograd_functions = True",
            "bypass-function": 'unsafe_marked_cacheable_functions["__main__.helper"]',
            "bypass-checkpoint-context": "cache_hash",
            "bypass-custom-pass": "CustomGraphPass",
            "bypass-freezing": "TORCHINDUCTOR_FREEZING",
            "bypass-turned-off": "fx_graph_cache",
        }
        self.assertEqual(len(findings(document, "cache-bypass")), len(expected))
        for key, words in expected.items():
            self.assertIn(words, advice(document)[key]["remedy"])
        self.assertIn(expected["bypass-autograd-function"], document["fix"]["python"])
        saved = summary("-", stdin=json.dumps(document).encode())
        self.assertEqual(saved["findings"], document["findings"])

    def test_after_the_remedies_every_function_hits(self):
        document = summary(SAMPLES / "bypasses-followed.log.gz")
        self.assertEqual((advice(document), document["totals"]["aot_cache_hits"]), ({}, 6))

    def test_each_other_wording(self):
        for reason, key in (
            ("Can't cache HigherOrderOperator: cond", "bypass-higher-order-op"),
            ("Unsupported _pre_fusion_custom_pass", "bypass-custom-pass"),
            (
                "CustomKnapsackSolver.uuid() returned None, bypassing cache",
                "bypass-partitioner-hook",
            ),
            ("Skipping graph with frozen constants", "bypass-freezing"),
            ("Runtime constant folding can introduce constants", "bypass-constant-folding"),
            ("Failed to pickle cache key", "bypass-unpicklable"),
            ("Can't cache torchbind objects", "bypass-script-object"),
            ("AOTAutogradCache requires triton 3.2.0", "bypass-old-triton"),
            ("No shape env", "bypass-no-dynamo"),
            ("compiler bisector enabled", "bypass-bisector"),
            ("a new reason", "cache-bypass"),
        ):
            log = json_artifact(
                "fx_graph_cache_bypass", {"cache_bypass_reason": reason}, frame=(0, 0)
            )
            self.assertEqual(list(advice(summary("-", stdin=log.encode()))), [key])

    def test_a_console_names_the_function_on_further_lines(self):
        header = (
            "I0611 09:14:02.118000 41 torch/_functorch/_aot_autograd/autograd_cache.py:9] [0/0] "
        )
        lines = (
            "Bypassing autograd cache due to: Unsupported call_function target <function f at "
            "0x1>. ",
            " Function module: lib.ops, ",
            "Function name: f",
        )
        log = "".join(f"{header}{line}\n" for line in lines)
        self.assertIn(
            '["lib.ops.f"]', advice(summary("-", stdin=log.encode()))["bypass-function"]["remedy"]
        )


class Precompile(Case):
    def test_a_bypass_in_the_trace_or_the_console(self):
        trace, console = SAMPLES / "precompile.log.gz", SAMPLES / "precompile-console.log.gz"
        for paths in ([trace], [console], [trace, console]):
            found = advice(summary(*paths))["precompile-bypass"]
            self.assertIn("defined in local scope", found["message"])
            self.assertEqual(found["count"], 1)
        self.assertNotIn("set TORCH_CACHING_PRECOMPILE=1", run("summary", trace).stdout)

    def test_hits(self):
        for sample, count in (("precompile", 1), ("precompile-followed", 2)):
            document = summary(SAMPLES / f"{sample}.log.gz")
            self.assertEqual(advice(document, "slow-stage")["warm-precompiled"]["count"], count)


if __name__ == "__main__":
    main()
