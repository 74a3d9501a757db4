"""Events in Kineto's forms, and checks that hold for every profile. Times are microseconds."""

import json
import tarfile

from support import TESTDATA, Case, read, run

H100 = {"deviceProperties": [{"name": "NVIDIA H100 80GB HBM3"}]}
DEVICE_WORK = ("kernel", "gpu_memcpy", "gpu_memset")


def timed(category, name, start, duration, pid=7, tid=7, **args):
    args = {key.replace("_", " "): value for key, value in args.items()}
    where = {"pid": pid, "tid": tid, "ts": start, "dur": duration}
    return {"ph": "X", "cat": category, "name": name, **where, "args": args}


def host(name, start, duration, **args):
    return timed("cpu_op", name, start, duration, **args)


def graph(key, start, duration, **where):
    return timed("user_annotation", f"## Call CompiledFxGraph {key} ##", start, duration, **where)


def step(number, start, duration):
    return timed("user_annotation", f"ProfilerStep#{number}", start, duration)


def runtime(name, start, duration=2, **args):
    return timed("cuda_runtime", name, start, duration, correlation=int(start * 10), **args)


def kernel(name, start, duration, launched, device=0, stream=7):
    return timed("kernel", name, start, duration, device, stream, correlation=int(launched * 10))


def launch(name, at, start, duration, **where):
    """The host's call `at` one time, and its kernel at another."""
    return [runtime("cudaLaunchKernel", at), kernel(name, start, duration, at, **where)]


def events_of(path):
    return [each for each in json.loads(read(path))["traceEvents"] if each.get("ph") == "X"]


def microseconds(rows, field, *keys):
    """The rows' times, added up by the keys."""
    sums = {}
    for row in rows:
        key = tuple(row[each] for each in keys) if len(keys) > 1 else row[keys[0]]
        sums[key] = round(sums.get(key, 0) + row[field] * 1e6, 3)
    return sums


class KernelsCase(Case):
    def profile(self, *events, name="profile.json", **top):
        flat = [each for item in events for each in (item if isinstance(item, list) else [item])]
        return self.write(name, json.dumps({"schemaVersion": 1, **top, "traceEvents": flat}))

    def kernels(self, *args):
        """The JSON of `kernels`, whose rows must add up."""
        out = json.loads(run("kernels", "--format=json", *args).stdout)
        totals = out["totals"]
        for rows, field, whole in [
            ("kernels", "device_s", totals["device_s"]),
            ("kernels", "calls", totals["calls"]),
            ("kinds", "device_s", totals["device_s"]),
            ("ranks", "device_s", totals["device_s"]),
            ("lines", "device_s", totals["placed_s"]),
            ("idle", "idle_s", totals["window_s"] - totals["busy_s"]),
        ]:
            self.assertAlmostEqual(sum(row[field] for row in out[rows]), whole, 7, rows)
        return out

    def idle(self, *events):
        return microseconds(
            self.kernels(self.profile(*events))["idle"], "idle_s", "cause", "context"
        )

    def remedies(self):
        """A folder with the runs of tests/remedies/run_time.py on an H100."""
        with tarfile.open(TESTDATA / "h100-remedies.tar.xz") as archive:
            for member in archive:
                self.write(f"remedies/{member.name}", archive.extractfile(member).read())
        return self.tmp / "remedies"
