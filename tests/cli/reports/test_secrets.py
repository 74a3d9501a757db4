"""Values from the command line and the environment reach nothing that users share."""

import json
import re

from support import TESTDATA, Case, artifact, findings, json_artifact, main, record, run, summary

SAMPLE = TESTDATA / "secrets-2.16"


def recompiled(guard):
    metrics = {"co_name": "f", "co_filename": "m.py", "co_firstlineno": 1}
    return (
        record({"compilation_metrics": metrics}, frame=(0, 0))
        + json_artifact("recompile_reasons", [f"0/0: {guard}"], frame=(0, 1), at=1)
        + record({"compilation_metrics": metrics}, frame=(0, 1), at=2)
    )


class Secrets(Case):
    def shared_outputs(self, path):
        page, baseline = self.tmp / "page.html", self.tmp / "baseline.json"
        run("report", path, "--single-file", "-o", page, "--overwrite", "--no-browser")
        run("check", "--baseline", baseline, "--update", path)
        yield page.read_text()
        yield baseline.read_text()
        for form in ("text", "markdown", "json"):
            yield run("summary", path, "--top", "99", "--format", form).stdout
        yield run("summary", path, "--compact").stdout
        yield run("timeline", path, "--format", "json").stdout
        for form in ("github", "junit", "json"):
            yield run("check", path, "--max-recompiles", "0", "--format", form, code=1).stdout

    def test_a_real_recording_and_the_summary_that_a_release_saved_of_it(self):
        self.assertIn(
            "SECRETbbb", run("show", SAMPLE / "run", "--id", "0/1", "recompile_reasons").stdout
        )
        for path in (SAMPLE / "run", SAMPLE / "released-summary.json.gz"):
            for output in self.shared_outputs(path):
                self.assertEqual(re.findall(r".{0,60}SECRET\w*", output), [])

    def test_names_stay_and_masking_again_changes_nothing(self):
        document = summary(SAMPLE / "run")
        self.assertEqual(
            document["recordings"][0]["command"][1:], ["p.py", "--key", "***", "--mode=***", "***"]
        )
        guards = {each["guard"]["test"]: each["guard"] for each in findings(document, "recompile")}
        self.assertEqual(guards["G['os'].environ._data[b'TOK_B'] == b'***'"]["kind"], "constant")
        self.assertEqual(summary(self.write("saved.json", json.dumps(document))), document)

    def test_guards(self):
        for logged, shown in {
            "s == 'swordfish'  # if s == 'a':  # m.py:3 in f": "s == '***'",
            "s == 'a  # b'": "s == '***'",
            's == "it\'s"': 's == "***"',
            "s == 'a\\'b'": "s == '***'",
            "s == ('a', 'b', '')": "s == ('***', '***', '')",
            "s == ['a']": "s == ['***']",
            "s == 'cut off": "s == '***",
            "list(dict.keys(d))[0] == 'hunter2'": "list(dict.keys(d))[0] == '***'",
            "KeyError on d['sk-A1b2c3']": "KeyError on d['***']",
            "KeyError on batch['input_ids']": None,
            "L['Net']._modules['Conv2d_1a'].p == 3": None,
            "tensor 'batch['Pixels']' size mismatch at index 0. expected 2, actual 3": None,
            "___check_type_id(x, 1), type=<class 'f.<locals>.C'>": None,
            'Duplicate tensors found: ["x", "y"]': None,
            "not ___dict_contains('Forward', m.__dict__)": None,
            "d == device(type='cuda', index=0)": None,
        }.items():
            document = summary(self.write("t.log", recompiled(logged)))
            self.assertEqual(findings(document, "recompile")[0]["guard"]["test"], shown or logged)

    def test_failures(self):
        call = "call_method to(*(FakeTensor(..., device='cuda:0'), '{}'), **{{'mode': '{}'}}): got"
        for logged, shown in {
            call.format("swordfish", "b"): call.format("***", "***"),
            call.format("swordfish", "b") + " Error('bad device: swordfish')": (
                call.format("***", "***") + " Error('bad device: ***')"
            ),
            "cannot reach hf_aBcDeFgHiJ, AKIA4XQ7RZ2M8PLW or " + "0f" * 20: (
                "cannot reach ***, *** or ***"
            ),
            "no access to https://me:word@host.invalid/?token=abc&x=1": (
                "no access to https://***@host.invalid/?token=***&x=1"
            ),
            "'Qwen2ForCausalLM' has no hf_device_map in /tmp/Run2027_01_02/a.py": None,
        }.items():
            metrics = {"compilation_metrics": {"fail_type": "Error", "fail_reason": logged}}
            document = summary(self.write("t.log", record(metrics, frame=(0, 0))))
            self.assertEqual(
                document["processes"][0]["compiles"][0]["fail_reason"], shown or logged
            )

    def recorded(self, log, *arguments):
        self.write("run/t.log", log)
        recording = {"format": "pt2scope-recording", "version": 1, "exit_status": 0}
        command = ["python", "p.py", *arguments]
        self.write("run/recording.json", json.dumps({**recording, "command": command}))
        return self.tmp / "run"

    def test_integers(self):
        for logged, shown in {
            "account == 7731902  # if account:  # m.py:3 in f": "account == ***",
            "code == 4821": "code == ***",
            "L['phone'] == 15550123456": "L['phone'] == ***",
            "batch == 2048": None,
            "step == 77319020": None,
            "x.size()[0] == 7731902": None,
        }.items():
            path = self.recorded(recompiled(logged), "--to=7731902", "--batch", "2048")
            [found] = findings(summary(path, env={"DOOR_PIN": "4821"}), "recompile")
            self.assertEqual(found["guard"]["test"], shown or logged)
            self.assertNotEqual(found["guard"]["kind"], "other")

    def test_a_masked_integer_is_the_same_site(self):
        baseline = self.tmp / "baseline.json"
        run("check", "--baseline", baseline, "--update", self.recorded(recompiled("n == 7731902")))
        plain = baseline.read_text()
        path = self.recorded(recompiled("n == 7731902"), "7731902")
        run("check", "--baseline", baseline, "--update", path)
        self.assertEqual(baseline.read_text(), plain)

    def test_plain_words_in_an_exception(self):
        for kind, text in (
            ("ValueError", "no login {} with {} among alices"),
            ("BackendCompilerFailed", "backend='inductor' raised:\nValueError: {}, {}"),
            ("TorchRuntimeError", "Failed\n  Explanation: got KeyError('{}:{}')\n  Hint: inductor"),
        ):
            reason = text.format("alice", "sword fish")
            metrics = {"compilation_metrics": {"fail_type": kind, "fail_reason": reason}}
            path = self.recorded(record(metrics, frame=(0, 0)), "--user", "alice", "inductor")
            document = summary(path, env={"DB_PASSWORD": "sword fish"})
            self.assertEqual(
                document["processes"][0]["compiles"][0]["fail_reason"], text.format("***", "***")
            )

    def test_a_value_that_is_part_of_another(self):
        reason = "no login alice-S3cr3t, alice smith, Pa55word9x or sk-live-AB12cd34"
        metrics = {"compilation_metrics": {"fail_type": "ValueError", "fail_reason": reason}}
        values = "alice", "alice-S3cr3t", "alice smith", "Pa55word", "Pa55word9x", "live"
        document = summary(self.recorded(record(metrics, frame=(0, 0)), *values))
        shown = document["processes"][0]["compiles"][0]["fail_reason"]
        self.assertEqual(shown, "no login ***, ***, *** or ***")

    def test_words_on_the_command_line_change_no_advice(self):
        def broken(reason, failure=None):
            message = f"Graph break in user code at m.py:1\nReason: {reason}\n"
            metrics = {"co_name": "f", "co_filename": "m.py", "co_firstlineno": 1}
            if failure:
                metrics |= {"fail_type": failure, "fail_reason": reason}
            return artifact("dynamo_graph_break_reason", message, frame=(0, 0)) + record(
                {"compilation_metrics": metrics}, frame=(0, 0), at=1
            )

        def failed(reason):
            metrics = {"fail_type": "Unsupported", "fail_reason": reason}
            return record({"compilation_metrics": metrics}, frame=(0, 0))

        undecided = "Could not guard on data-dependent expression"
        bypass = {"cache_state": "bypass", "cache_bypass_reason": "TypeError: cannot pickle it"}
        for log, advice, *words in (
            (broken(f"UserError: {undecided}"), "break-undecided", "--dir", "data"),
            (broken(undecided, "UserError"), "failure-break", "--dir", "data"),
            (failed(f"No\n  Explanation: Error('{undecided}')"), "break-undecided", "data"),
            (broken("Skip `torch.compiler.disable()`d"), "break-disabled", "--tag", "compile"),
            (json_artifact("fx_graph_cache_bypass", bypass), "bypass-unpicklable", "pickle"),
            (recompiled("flag == True"), "flag", "--use_auth_token", "True"),
            (recompiled("tensor 'x' dtype mismatch"), "dtype", "--sort-key", "dtype"),
        ):
            with self.subTest(advice):
                plain, masked = (
                    [each["advice"] for each in summary(self.recorded(log, *given))["findings"]]
                    for given in ([], words)
                )
                self.assertIn(advice, plain)
                self.assertEqual(masked, plain)
                document = summary(self.tmp / "run")
                self.assertEqual(summary(self.write("s.json", json.dumps(document))), document)

    def test_no_fix_names_a_masked_key(self):
        guard = "tensor 'd['Key99OfMine']' size mismatch at index 0. expected 2, actual 3"
        document = summary(self.write("t.log", recompiled(guard)))
        self.assertIn("d['***']", findings(document, "recompile")[0]["message"])
        self.assertNotIn("fix", document)

    def test_commands(self):
        self.write("run/t.log", recompiled("x == 1"))
        for words in (
            "env A=«x» python -m pkg.train -p«word» «postgres://u:p@h/db?a=b» «YWJj==» «-1»",
            "python -c «print(1)» --token «a.py» db.password=«x»",
        ):
            command = re.sub("[«»]", "", words).split()
            recording = {"format": "pt2scope-recording", "version": 1, "command": command}
            self.write("run/recording.json", json.dumps({**recording, "exit_status": 0}))
            shown = summary(self.tmp / "run")["recordings"][0]["command"]
            masked = re.sub("«.*?»", "***", words).replace(" python", " ***")
            self.assertEqual(shown, masked.split())


class TextStaysText(Case):
    def lines(self, text, form):
        message = (
            "Graph break in user code at m.py:1\nGraph Break Reason: why\n"
            f"  Explanation: {text}\n  Hint: {text}\n"
        )
        log = self.write(
            "t.log",
            recompiled("x == 1")
            + artifact("dynamo_graph_break_reason", message, frame=(0, 1), at=3),
        )
        lines = run("summary", log, "--format", form).stdout.splitlines()
        return [line for line in lines if "zz" in line]

    def test_markdown(self):
        for text, shown in {
            "- zz": r"\- zz",
            "+ zz": r"\+ zz",
            "12. zz": r"12\. zz",
            "1) zz": r"1\) zz",
            "--- zz": r"\--- zz",
            "# zz": r"\# zz",
            "> zz": "&gt; zz",
            "```zz": r"\`\`\`zz",
            "|zz|": r"\|zz\|",
            "![zz](u)": r"!\[zz\](u)",
            "http://zz.invalid www.zz.invalid": r"http\://zz.invalid www\.zz.invalid",
            "::error::zz": "&#58;:error::zz",
            "1.5 zz -1": "1.5 zz -1",
        }.items():
            self.assertIn(f"  - {shown}", self.lines(text, "markdown"))

    def test_workflow_commands_in_a_job_log(self):
        for text in ("::error::zz", "a ##[error]zz", "a ##vso[task.complete]zz"):
            lines = self.lines(text, "text")
            self.assertTrue(lines)
            for line in lines:
                self.assertNotRegex(line, r"^\s*::|##\w*\[")


if __name__ == "__main__":
    main()
