"""Cache hits that PyTorch logs in other ways, and whether `record --cold` held."""

import json

from support import Case, event, json_artifact, main, run, summary


def compiled(number, name, key=None, pid=77):
    where = {"frame": (number, 0), "pid": pid}
    return (
        event("B", "entire_frame_compile", number, **where)
        + json_artifact(name, {"key": key} if key else {}, at=number + 0.2, **where)
        + event("E", "entire_frame_compile", number + 0.5, **where)
    )


def miss(number, key, **options):
    return compiled(number, "fx_graph_cache_miss", key, **options)


def hit(number, key, **options):
    return compiled(number, "fx_graph_cache_hit", key, **options)


def says_warm(document):
    return any("--cold did not hold" in note for note in document["notes"])


class Cold(Case):
    def recording(self, trace, cold=True):
        about = {"format": "pt2scope-recording", "version": 1, "cold": cold, "exit_status": 0}
        self.write("logs/recording.json", json.dumps(about))
        return self.write("logs/trace.log", trace).parent

    def test_a_precompiled_graph_is_a_hit(self):
        document = summary(self.recording(compiled(0, "fx_graph_bundled_cache_hit")))
        self.assertEqual(document["totals"]["cache_hits"], 1)
        self.assertTrue(says_warm(document))

    def test_only_an_entry_of_an_earlier_run_is_warm(self):
        for name, trace, is_warm in (
            ("its own entry", miss(0, "a") + hit(1, "a"), False),
            ("another process's", hit(0, "a") + miss(1, "a", pid=78), False),
            ("nobody's", miss(0, "a") + hit(1, "b"), True),
            ("missed only later", hit(0, "a") + miss(1, "a"), True),
        ):
            with self.subTest(name):
                logs = self.recording(trace)
                self.assertEqual(says_warm(summary(logs)), is_warm)
                run("summary", logs, "--compact", "-o", self.tmp / "saved.json")
                self.assertEqual(says_warm(summary(self.tmp / "saved.json")), is_warm)

    def test_a_run_without_cold_may_hit(self):
        self.assertFalse(says_warm(summary(self.recording(hit(0, "a"), cold=False))))


if __name__ == "__main__":
    main()
