"""A device whose clock a test moves, by adding to `seconds` as it would queue a kernel."""

is_started = is_capturing = False
seconds = 0.0
default_generators = ()


def is_initialized():
    return is_started


def is_current_stream_capturing():
    return is_capturing


def current_stream(device):
    return None


def manual_seed_all(seed):
    pass


class Event:
    def __init__(self, enable_timing):
        assert enable_timing

    def record(self, stream):
        assert not is_capturing
        self.seconds = seconds

    def query(self):
        assert not is_capturing
        return True

    def elapsed_time(self, later):
        return (later.seconds - self.seconds) * 1e3
