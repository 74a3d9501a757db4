ADVICE(FAILURE_HINT, "failure-hint",
       .remedy = "{hint}")
ADVICE(FAILURE_BREAK, "failure-break",
       .explanation = "A graph break made PyTorch skip the function, which runs eagerly.",
       .remedy = "{remedy}")
ADVICE(NOT_COMPILED, "not-compiled",
       .remedy = "{remedy}")
ADVICE(NO_BFLOAT16, "no-bfloat16",
       .remedy = "Inductor compiles bfloat16 only for GPUs from Ampere on. Use float16 or float32 "
                 "for the model and for autocast on this one.")
ADVICE(DECLINED, "declined",
       .remedy = "The trace does not say why, but the console does. Inductor skips a graph with "
                 "bfloat16 tensors on a GPU before Ampere, such as a T4 or V100: use float16 or "
                 "float32 there.")
ADVICE(FLEX_UNFUSED, "flex-unfused",
       .remedy = "Call it through torch.compile(flex_attention), made once. If you do, its caller "
                 "was given up or hit the recompile limit: see those findings, or record with "
                 "`pt2scope record`.")
ADVICE(FAILURE_COMPILER, "failure-compiler",
       .remedy = "The C or C++ compiler failed. Run its command by hand to see why: a missing "
                 "header or library is the usual cause.")
ADVICE(FAILURE_OTHER, "failure-other",
       .remedy = "The dynamo_error artifact or the console has the traceback; "
                 "TORCHDYNAMO_VERBOSE=1 adds PyTorch's own frames.")
ADVICE(FAILURE_BENCHMARK, "failure-benchmark",
       .remedy = "Run this benchmark alone, with TORCH_TRACE set.")
ADVICE(UNFINISHED, "unfinished",
       .remedy = "The process was killed or is still running, or the log was cut. Look for a "
                 "time limit or an out-of-memory kill.")

ADVICE(EXPORT_DATA_DEPENDENT, "export-data-dependent", .cause = EXPORT_DATA_DEPENDENT,
       .title = "Data-dependent condition",
       .explanation = "Export could not decide this without real data, and took the example's "
                      "result.",
       .remedy = "State what always holds with torch._check(...), or branch with torch.cond.")
ADVICE(EXPORT_GUARD, "export-guard", .cause = EXPORT_GUARD,
       .title = "Guard on a dynamic shape",
       .explanation = "The exported program is valid only while this holds.",
       .remedy = "Change dynamic_shapes to agree with it, or remove the code that depends on the "
                 "size.")
ADVICE(EXPORT_MISSING_KERNEL, "export-missing-kernel", .cause = EXPORT_MISSING_KERNEL,
       .title = "Missing fake kernel",
       .explanation = "Export cannot tell the output shapes of this operator.",
       .remedy = "Register one with torch.library.register_fake.")
ADVICE(EXPORT_WRONG_KERNEL, "export-wrong-kernel", .cause = EXPORT_WRONG_KERNEL,
       .title = "Wrong fake kernel",
       .explanation = "The fake kernel disagrees with the real one for this operator.",
       .remedy = "Make the fake kernel return the real one's shapes, dtypes and aliasing.")
