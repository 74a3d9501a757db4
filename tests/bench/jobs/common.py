"""What the jobs share. Each compiles a library's model, with random weights."""

import fcntl
import os

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def take_gpu() -> None:
    """Jobs that run side by side take turns at their last steps, so that those can be timed."""
    if "JOB_LOCK" in os.environ:
        fcntl.lockf(os.open(os.environ["JOB_LOCK"], os.O_WRONLY | os.O_CREAT), fcntl.LOCK_EX)


def release_gpu() -> None:
    if "JOB_LOCK" in os.environ:
        os.close(os.open(os.environ["JOB_LOCK"], os.O_WRONLY))  # any close ends this process's lock
