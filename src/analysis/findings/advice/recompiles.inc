/* Recompiles for the state of the process, or for no known reason; and the limit. */
ADVICE(GRAD_MODE, "grad-mode",
       .remedy = "Nothing needs doing: training, evaluation and each autocast mode need one "
                 "compile each.",
       .needs_nothing = true,
       .course = COURSE_SETTLES)
ADVICE(GLOBAL_STATE, "global-state",
       .remedy = "A setting of the whole process changed. Set it once, before the first call.")
ADVICE(CONTEXT, "context",
       .remedy = "Make every call under the same context: the same `with torch.device`, saved "
                 "tensor hooks, vmap or other mode.")
ADVICE(STREAM, "stream",
       .remedy = "Make every call on the same stream.",
       .is_fine_if_few = true)
ADVICE(BACKEND, "backend",
       .remedy = "Each backend object or set of options gets a compile. Call torch.compile once, "
                 "and reuse its result.",
       .course = COURSE_GROWS)
ADVICE(AFTER_BREAK, "after-break",
       .remedy = "The value comes from the graph break at {place}. {remedy}")
ADVICE(GUARD_OTHER, "guard-other",
       .remedy = "There is no known remedy for this guard, other than to keep what it tests the "
                 "same from call to call.")
ADVICE(GUARD_UNEXPLAINED, "guard-unexplained",
       .remedy = "There is no remedy: PyTorch could not tell which guard failed. Report it to "
                 "PyTorch.")
ADVICE(GUARD_NOT_LOGGED, "guard-not-logged",
       .remedy = "Record with TORCH_LOGS=recompiles to see the guard.")
ADVICE(LIMIT, "limit",
       .remedy = "{remedy}")
ADVICE(LIMIT_TOO_LOW, "limit-too-low",
       .remedy = "If these are all cases that the program needs, raise "
                 "torch._dynamo.config.{limit} above their number.")
ADVICE(LIMIT_ARGUMENT, "limit-argument",
       .remedy = "If these are all cases that the program needs, raise the limit above their "
                 "number. From PyTorch 2.12, pass recompile_limit= to torch.compile: that "
                 "argument overrides torch._dynamo.config.recompile_limit, and holds in every "
                 "thread. Before that version, raise the setting.")
ADVICE(CASE_AT_LIMIT, "case-at-limit",
       .remedy = "Each of these cases needs a compile of its own, and they count toward the limit "
                 "that the function hit. Remove the other causes of its recompiles, or else "
                 "raise the limit.")
