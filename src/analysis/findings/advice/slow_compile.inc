ADVICE(KERNELS_IN_TURN, "kernels-in-turn", .never_leads = true,
       .title = "one at a time, as compile_threads is 1",
       .remedy = "Set TORCHINDUCTOR_COMPILE_THREADS to the number of free cores. If it is unset, "
                 "the process sees only one core. The saving shown is for two.",
       .fix_remedy = "Use all the job's cores, as below or with TORCHINDUCTOR_COMPILE_THREADS. The saving shown "
                     "is for two; a machine with one gains nothing.",
       .fix = "import os\nimport torch._inductor.config\n"
              "_cpus = getattr(os, \"sched_getaffinity\", lambda _: range(os.cpu_count()))(0)\n"
              "torch._inductor.config.compile_threads = min(32, len(_cpus))")
ADVICE(TOO_FEW_WORKERS, "too-few-workers", .never_leads = true,
       .title = "with every worker busy",
       .remedy = "Give the job more cores, and raise TORCHINDUCTOR_COMPILE_THREADS to match. The "
                 "saving shown is for twice as many.")
ADVICE(IDLE_WORKERS, "idle-workers", .title = "with the workers mostly idle",
       .remedy = "More workers would not help: the time goes to starting them or to loading their "
                 "results. Keep TORCHINDUCTOR_CACHE_DIR between runs, so that kernels are built once.")
ADVICE(ONE_SLOW_KERNEL, "one-slow-kernel", .title = "most of it for one kernel",
       .remedy = "More workers would not help. Keep TORCHINDUCTOR_CACHE_DIR between runs, so that "
                 "it is built once.")
/* By default the results of these two are kept, so only fresh machines pay again. */
ADVICE(CPU_PROBES, "cpu-probes", .needs_nothing = true,
       .title = "Testing which vector instructions the C++ compiler can use",
       .remedy = "Keep TORCHINDUCTOR_CACHE_DIR between runs, which holds the test programs. Or skip "
                 "most tests with TORCHINDUCTOR_VEC_ISA_OK=1, if the compiler supports all that the "
                 "CPU does.")
ADVICE(PRECOMPILED_HEADER, "precompiled-header", .needs_nothing = true,
       .title = "Precompiling the header of the C++ kernels",
       .remedy = "It is built once for a machine or container. Keep the folder "
                 "/tmp/torchinductor_$USER/precompiled_headers between runs: TMPDIR moves it, but "
                 "TORCHINDUCTOR_CACHE_DIR does not.")

ADVICE(MAX_AUTOTUNE, "max-autotune",
       .remedy = "Leave out mode=\"max-autotune\" while developing, which may cost speed at run "
                 "time. Where you need it, keep TORCHINDUCTOR_CACHE_DIR between runs.")
ADVICE(COORDINATE_DESCENT, "coordinate-descent",
       .explanation = "It compiles each Triton kernel for many block sizes, and can run again in spite "
                      "of a warm cache.",
       .remedy = "Take out coordinate_descent_tuning, which may cost speed. mode=\"max-autotune\" "
                 "turns it on, so pass options=dict(max_autotune=True) instead, with "
                 "\"triton.cudagraphs\" too if you use CUDA graphs.")
ADVICE(KERNEL_TUNING, "kernel-tuning",
       .remedy = "Keep TORCHINDUCTOR_CACHE_DIR between runs, which holds the results. Without "
                 "max_autotune, each kernel has fewer configurations to time.")
#define LESS_PADDING                                                                               \
    "Keep TORCHINDUCTOR_CACHE_DIR between runs, or make the matmuls' sizes multiples of 8. "       \
    "TORCHINDUCTOR_SHAPE_PADDING=0 skips it too, but can make such a matmul three times as slow."
ADVICE(PADDING, "padding",
       .remedy = LESS_PADDING)
ADVICE(PADDING_PASS, "padding-pass",
       .explanation = "On a GPU, this pass times matmuls with and without padding. The trace does not "
                      "say how much of it that took.",
       .remedy = LESS_PADDING)
ADVICE(SYMBOLIC_SHAPES, "symbolic-shapes",
       .explanation = "The sizes were symbolic from the first compile on, as dynamic=True or "
                      "mark_dynamic asks.",
       .remedy = "If the sizes never change, leave out dynamic=True or mark_dynamic. If they do, this "
                 "costs less than a recompile.")
ADVICE(MODULE_GUARDS, "module-guards",
       .remedy = "One sample can be ten times the usual cost. Run torch.profiler over a few "
                 "steps, where \"TorchDynamo Cache Lookup\" is the time of the guards. If that is "
                 "large, and no module's attributes, mode or hooks change after the first call, "
                 "pass options={\"guard_filter_fn\": "
                 "torch.compiler.skip_guard_on_all_nn_modules_unsafe} to torch.compile (PyTorch "
                 "2.10 or later), in place of any mode=. Such a change then goes unnoticed.")
ADVICE(GUARD_SAMPLE, "guard-sample",
       .remedy = "One sample can be ten times the usual cost. Run torch.profiler over a few "
                 "steps, where \"TorchDynamo Cache Lookup\" is the time of the guards. If that is "
                 "large, `pt2scope costs` shows which modules and lines add most guards.")
ADVICE(MANY_GUARDS, "many-guards",
       .remedy = "`pt2scope costs` shows which modules and lines add most guards.")
ADVICE(LOGGING_OVERHEAD, "logging-overhead", .title = "Writing the trace itself",
       .remedy = "A run without TORCH_TRACE is that much faster, so set it only to investigate.")
ADVICE(CUSTOM_PASS, "custom-pass",
       .remedy = "This pass is not PyTorch's: your program or a library put it into "
                 "torch._inductor.config. Profile it, or take it out.")
ADVICE(SLOW_PASS, "slow-pass",
       .remedy = "No setting is known to shorten this pass. Keep TORCHINDUCTOR_CACHE_DIR between "
                 "runs, and report the graph to PyTorch if it is small.")

ADVICE(WARM_TRACING, "warm-tracing",
       .remedy = "To skip the tracing too, set TORCH_CACHING_PRECOMPILE=1 in every run, and call "
                 "torch.compiler.save_cache_artifacts() at the end of the first. That drops some "
                 "guards, with a warning for each.")
ADVICE(WARM_PRECOMPILED, "warm-precompiled", .needs_nothing = true,
       .remedy = "Nothing needs doing: these were neither traced nor compiled.")
ADVICE(WARM_BACKEND, "warm-backend",
       .remedy = "AOTAutograd's cache removes this. It must be turned on, the graph must not bypass "
                 "it, and an earlier run must have compiled the backward too.")
ADVICE(WARM_CPU_PROBES, "warm-cpu-probes",
       .remedy = "Every process tests the CPU's vector instructions again. TORCHINDUCTOR_VEC_ISA_OK=1 "
                 "skips some tests, if the compiler supports all that the CPU does.")
ADVICE(WARM_REST, "warm-rest", .remedy = "Every process pays for this once; no setting is known to remove it.")
