"""How text output names a place in the user's code."""

from support import Case, event, main, record, run

SPAN = event("B", "entire_frame_compile", 0) + event("E", "entire_frame_compile", 1)


class Places(Case):
    def test_the_timeline_leaves_out_an_unknown_line(self):
        for line, place in ((7, "net.py:7"), (None, "net.py")):
            metrics = {"co_name": "f", "co_filename": "net.py", "co_firstlineno": line}
            log = SPAN + record({"compilation_metrics": metrics}, frame=(0, 0))
            title = run("timeline", "-", stdin=log.encode()).stdout.splitlines()[0]
            self.assertEqual(title, f"[0/0] f  {place}")


if __name__ == "__main__":
    main()
