"""Stands in for a Python with PyTorch and a GPU: it answers as src/replay/torch_worker.py does.

FAKE_WORKER in the environment is JSON. It has the `device`, the `microseconds` of each shape
(negative for a wrong product), a file for the `requests`, and perhaps a `failure` to start with.
"""

import json
import os
import signal
import sys

SETUP = json.loads(os.environ["FAKE_WORKER"])


def send(**reply):
    print("a wrapper's chatter\npt2scope-reply", json.dumps(reply), flush=True)


if "failure" in SETUP:
    send(**SETUP["failure"])
    sys.exit()
described = {
    "torch": "2.9.0",
    "torch_device": sys.argv[-3],
    "device": SETUP["device"],
    "threads": 1,
}
send(**described, on_gpu=True, bandwidth_gbs=3000, buffer_bytes=1 << 29)
for line in sys.stdin:
    request = json.loads(line)
    matmul = request["matmul"]
    with open(SETUP["requests"], "a") as requests:
        requests.write(line)
    microseconds = SETUP["microseconds"].get("{m}_{n}_{k}".format(**matmul), 10)
    if request["do"] == "speed":
        send(peak_flops_per_s=7e14, setup_s_per_byte=0, **SETUP.get("speed", {}))
    elif microseconds == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    elif microseconds == "unsupported":
        send(error="CUDA error: CUBLAS_STATUS_NOT_SUPPORTED")
    else:
        samples = [abs(microseconds) * factor / 1e6 for factor in (1.01, 0.99, 1, 1, 3)]
        send(seconds=samples, verified=microseconds > 0)
