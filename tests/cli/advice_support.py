"""Builds small traces with recompiles and graph breaks, in PyTorch's words."""

from support import artifact, event, findings, record, summary

MODULE_HINT = " (HINT: ... torch._dynamo.config.allow_unspec_int_on_nn_module = True ...)"
LIBRARY = "/env/site-packages/lib/layers.py"


def compiled(frame, inner="", *, name="forward", line=3, stack=(), version="2.16.0", **metrics):
    """One compile of a second, as (frame id, compile id)."""
    start = frame[1] * 10 + frame[0] * 2
    frames = [*stack, {"filename": metrics.pop("file", "/src/m.py"), "line": line, "name": name}]
    return (
        record({"dynamo_start": {"stack": frames}}, at=start, frame=frame)
        + event("B", "entire_frame_compile", start, frame)
        + inner
        + event("E", "entire_frame_compile", start + 1, frame)
        + record(
            {"compilation_metrics": {"pytorch_version": version, **metrics}},
            at=start + 1,
            frame=frame,
        )
    )


def recompiled(frame, guard, inner="", **options):
    reason = f"{frame[0]}/{frame[1] - 1}: {guard}"
    logged = artifact("recompile_reasons", reason, frame=frame, at=frame[1] * 10 + frame[0] * 2)
    return logged + compiled(frame, inner, **options)


def graph(frame, *inputs, body=""):
    """The graph that Dynamo traced, with inputs such as 'L_x_: "f32[s0]"'."""
    text = f"class GraphModule:\n    def forward(self, {', '.join(inputs)}):\n{body}"
    return record({"dynamo_output_graph": {}}, text, frame=frame)


def dynamic(guard, *inputs, **options):
    """A recompile whose graph has those inputs."""
    return compiled((0, 0), **options) + recompiled(
        (0, 1), guard, graph((0, 1), *inputs), **options
    )


def recompiles(*guards, **options):
    log = compiled((0, 0), **options)
    return log + "".join(recompiled((0, i + 1), each, **options) for i, each in enumerate(guards))


def size(name, old, new, dimension=0):
    return f"tensor '{name}' size mismatch at index {dimension}. expected {old}, actual {new}"


def at(guard, code):
    return f"{guard}  # {code}  # src/m.py:5 in forward"


def break_record(reason, code="y = f(x)", *, explanation="-", context="", inner="", frame=(0, 0)):
    text = (
        f"Graph break in user code at /src/m.py:5\nGraph Break Reason: {reason}\n"
        f"  Explanation: {explanation}\n  Hint: PyTorch's words.\n"
        f"  Developer debug context: {context}\n"
        f'User code traceback:\n  File "/src/m.py", line 5, in forward\n    {code}\n{inner}'
    )
    return artifact("dynamo_graph_break_reason", text, frame=frame)


def broken(*args, **options):
    return compiled((0, 0), break_record(*args, **options))


def inside(file, function="helper"):
    return f'  File "{file}", line 40, in {function}\n    if mask.any():\n'


def printed(code, types, keywords=False, **options):
    words = f"builtin operator `print` with argument types {types} (has_kwargs {keywords})"
    return broken("Failed to trace builtin operator", code, explanation=words, **options)


def logged(method):
    context = f"method: <Logger m (WARNING)>.{method}, args: [], kwargs: {{}}"
    return broken("logging.Logger method not supported for non-export cases", context=context)


def failed(reason, inner=""):
    return compiled((0, 0), inner, fail_type="Unsupported", fail_reason=reason)


def at_limit(*guards, fail_type="Unsupported", **options):
    reason = "recompile_limit reached, currently set to 8"
    last = recompiled(
        (0, len(guards)), guards[-1], fail_type=fail_type, fail_reason=reason, **options
    )
    return recompiles(*guards[:-1], **options) + last


def resized(code):
    """A recompile of nine seconds, whose line computes a size through floats."""
    frames = [{"filename": "/src/m.py", "line": 5, "name": "forward", "loc": code}]
    guard = {"expr": "TruncToInt(ToFloat(s0)*0.5) >= 2", "user_stack": frames}
    slow = recompiled((0, 1), size("x", 2, 3), record({"guard_added_fast": guard}, frame=(0, 1)))
    ends = [event("E", "entire_frame_compile", at, (0, 1)) for at in (11, 19)]
    return compiled((0, 0)) + slow.replace(*ends)


ITEM = "Unsupported Tensor.item() call with capture_scalar_outputs=False"
RNN = "Attempted to wrap RNN, GRU, or LSTM"
BRANCH = "Data-dependent branching"
SKIPPED = "Attempted to call function marked as skipped"
REQUESTED = "Call to `torch._dynamo.graph_break()`"
GENERATE = [{"filename": "/env/site-packages/transformers/utils.py", "line": 1, "name": "generate"}]
RESUMED = {"name": "torch_dynamo_resume_in_forward_at_5", "line": 5}
IN_CONVOLUTION = {
    "symbolic_shape_specialization": {
        "sources": ["L['x'].size()[0]"],
        "user_stack": [{"filename": "/git/torch/nn/modules/conv.py", "line": 5, "name": "forward"}],
    }
}
SKIPS = "Skipping the function and falling back\n"
PER_LAYER = "cache.layers[1].full == False\n0/0: cache.layers[0].full == False"
UNFUSED = "a.py:1: UserWarning: flex_attention called without torch.compile() - this will use\n"
GROWING = [size("x", n, n + 1) for n in (2, 3, 4)]
COUNTER = [at(f"self.step == {n}", "self.step += 1") + MODULE_HINT for n in range(3)]


def read(log):
    return summary("-", stdin=log.encode())


def only(log, kind):
    [found] = findings(read(log), kind)
    return found
