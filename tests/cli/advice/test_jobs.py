"""The findings for the library jobs of tests/remedies/jobs, from their recorded traces.

Each remedy that is expected here was followed with PyTorch: see docs/advice.md.
"""

import ast
import tarfile
import unittest

from support import TESTDATA, compiles, summary

# For each job: the advice of each finding that asks for something and follows from no other.
REMEDIES = {
    "adapter_server": {"size", "break-scalar"},
    "augmented_resnet": {"compile-less", "stride"},
    "bart_beam_search": {"generate-beams"},
    "bert_classifier": {"size"},
    "diffusion_sampler": {"break-library-call"},
    "flex_lengths": {"size-static"},
    "lightning_vae": {"static-in-library", "break-library-call"},
    "metrics_in_step": {"compile-less"},
    "mixtral_experts": {"break-experts", "break-in-library"},
}


class Jobs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with tarfile.open(TESTDATA / "remedies/jobs.tar.xz") as archive:
            cls.jobs = {
                each.name.removesuffix(".log"): summary("-", stdin=archive.extractfile(each).read())
                for each in archive
            }

    def finding(self, job, advice):
        return next(each for each in self.jobs[job]["findings"] if each["advice"] == advice)

    def test_each_job_gets_its_remedies(self):
        found = {
            name: {
                each["advice"]
                for each in job["findings"]
                if each["kind"] in ("graph-break", "recompile")
                and each["severity"] != "info"
                and "cause" not in each
            }
            for name, job in self.jobs.items()
        }
        self.assertEqual(found, REMEDIES)

    def test_examples_are_python_and_savings_are_within_costs(self):
        for name, job in self.jobs.items():
            for each in job["findings"]:
                with self.subTest(job=name, message=each["message"]):
                    ast.parse(each.get("example", ""))
                    self.assertLessEqual(each["saving_s"] or 0, each["cost_s"] or 0)
                    self.assertLessEqual(each["cost_s"] or 0, job["totals"]["compile_s"])

    def test_the_network_is_named_as_the_program_names_it(self):
        for job, module in (("augmented_resnet", "self.resnet"), ("metrics_in_step", "model")):
            self.assertEqual(self.finding(job, "compile-less")["example"], f"{module}.compile()\n")
        self.assertIn("result.clone(", self.finding("augmented_resnet", "stride")["remedy"])

    def test_blocks_get_a_loop_over_a_path_that_exists_and_a_count(self):
        found = self.finding("bert_classifier", "repeated-block")
        self.assertIn("for block in model.bert.encoder.layer.children():", found["example"])
        self.assertIn("Expect about 4 compiles", found["remedy"])

    def test_the_probe_names_what_wrappers_call(self):
        names = {
            (each["function"], each["name"]) for each in compiles(self.jobs["bert_classifier"])
        }
        self.assertEqual(names, {("wrapper", "BertForSequenceClassification.forward")})

    def test_no_cache_is_advised_without_inductor(self):
        for name, job in self.jobs.items():
            remedies = [each["remedy"] or "" for each in (job["headline"], *job["findings"])]
            self.assertNotIn("TORCHINDUCTOR_CACHE_DIR", "".join(remedies), name)

    def test_what_runs_eagerly_leads(self):
        for job in ("flex_lengths", "mixtral_experts"):
            self.assertEqual(self.jobs[job]["findings"][0]["kind"], "not-compiled")


if __name__ == "__main__":
    unittest.main()
