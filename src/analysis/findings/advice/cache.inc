ADVICE(CACHE_KEY_CHANGED, "cache-key-changed",
       .remedy = "Keep these the same from one run to the next to get a hit.")
ADVICE(CACHE_NEW_VARIANT, "cache-new-variant", .needs_nothing = true,
       .remedy = "This run compiled the same graph before, with these differences. The next run hits "
                 "both entries, if TORCHINDUCTOR_CACHE_DIR is kept.")
ADVICE(CACHE_GUARD_MISS, "cache-guard-miss",
       .title = "Cache miss: the key was there, but its shape guards failed",
       .remedy = "The cached graph was compiled for other sizes; warm the cache with these too.")
ADVICE(CACHE_NOT_KEPT, "cache-not-kept",
       .title = "Cache miss on a key that the baseline had already",
       .remedy = "The cache was not kept: point TORCHINDUCTOR_CACHE_DIR at lasting storage.")
ADVICE(CACHE_COLD, "cache-cold", .needs_nothing = true,
       .title = "Cache miss, with no earlier key for the same graph to compare",
       .remedy = "Normal on a first run. Otherwise pass --baseline with an earlier run's logs to "
                 "see what changed.")
ADVICE(CACHE_BYPASS, "cache-bypass", .cause = BYPASS_OTHER,
       .remedy = "This work is repeated in every run, until the graph does without what the "
                 "cache refuses.")
ADVICE(BYPASS_AUTOGRAD_FUNCTION, "bypass-autograd-function", .cause = BYPASS_AUTOGRAD_FUNCTION,
       .explanation = "The graph holds a torch.autograd.Function.",
       .remedy = "Set torch._functorch.config.autograd_cache_allow_custom_autograd_functions = True "
                 "before the first compile.",
       .fix = "import torch._functorch.config\n"
              "torch._functorch.config.autograd_cache_allow_custom_autograd_functions = True")
ADVICE(BYPASS_FUNCTION, "bypass-function", .cause = BYPASS_FUNCTION,
       .explanation = "The key cannot see into this function, as with allow_in_graph.",
       .remedy = "Set torch._inductor.config.unsafe_marked_cacheable_functions[\"{function}\"] = "
                 "\"1\" before the first compile. Change that value whenever the function changes, "
                 "or the cache will give you the old code.")
ADVICE(BYPASS_HIGHER_ORDER_OP, "bypass-higher-order-op", .cause = BYPASS_HIGHER_ORDER_OP,
       .remedy = "No setting lets this operator be cached, but later versions of PyTorch cache more "
                 "of them. Compile it in a function of its own, so that the rest is cached.")
ADVICE(BYPASS_CHECKPOINT_CONTEXT, "bypass-checkpoint-context", .cause = BYPASS_CHECKPOINT_CONTEXT,
       .remedy = "Set context_fn.cache_hash = \"1\" on the function or functools.partial that you "
                 "pass to checkpoint, and change that value whenever the policy changes. Give the "
                 "policy as a function, since a list of ops cannot be pickled.")
ADVICE(BYPASS_CUSTOM_PASS, "bypass-custom-pass", .cause = BYPASS_CUSTOM_PASS,
       .remedy = "Make the pass an instance of a subclass of "
                 "torch._inductor.custom_graph_pass.CustomGraphPass, whose uuid() returns "
                 "get_hash_for_files((__file__,)), from the same module.")
ADVICE(BYPASS_PARTITIONER_HOOK, "bypass-partitioner-hook", .cause = BYPASS_PARTITIONER_HOOK,
       .remedy = "Make it a CustomRuntimeEstimator or a CustomKnapsackSolver, from "
                 "torch._inductor.custom_graph_pass, whose uuid() returns a hash of its source.")
ADVICE(BYPASS_FREEZING, "bypass-freezing", .cause = BYPASS_FREEZING,
       .remedy = "Turn off freezing (TORCHINDUCTOR_FREEZING, or the option of that name), which may "
                 "slow each call. To keep it, compile ahead of time with AOTInductor.")
ADVICE(BYPASS_CONSTANT_FOLDING, "bypass-constant-folding", .cause = BYPASS_CONSTANT_FOLDING,
       .remedy = "Leave torch._inductor.config.aot_inductor.use_runtime_constant_folding off.")
ADVICE(BYPASS_TURNED_OFF, "bypass-turned-off", .cause = BYPASS_TURNED_OFF,
       .remedy = "Take out TORCHINDUCTOR_FX_GRAPH_CACHE=0, or fx_graph_cache = False in Inductor's "
                 "config.")
ADVICE(BYPASS_UNPICKLABLE, "bypass-unpicklable", .cause = BYPASS_UNPICKLABLE,
       .remedy = "Something in the graph or in a config cannot be pickled, such as a lambda or a "
                 "local class. Define it at the top level of a module.")
ADVICE(BYPASS_SCRIPT_OBJECT, "bypass-script-object", .cause = BYPASS_SCRIPT_OBJECT,
       .remedy = "No setting lets a torchbind object be cached. Use it outside the compiled "
                 "function, or inside a custom op that takes only tensors.")
ADVICE(BYPASS_OLD_TRITON, "bypass-old-triton", .cause = BYPASS_OLD_TRITON,
       .remedy = "Install the version of Triton that your PyTorch requires.")
ADVICE(BYPASS_NO_DYNAMO, "bypass-no-dynamo", .cause = BYPASS_NO_DYNAMO,
       .remedy = "Inductor was called without Dynamo's record of shapes. Compile through "
                 "torch.compile, or torch._inductor.standalone_compile.")
ADVICE(BYPASS_BISECTOR, "bypass-bisector", .cause = BYPASS_BISECTOR, .needs_nothing = true,
       .remedy = "Nothing needs doing: the cache is off while the compiler bisector runs.")
ADVICE(PRECOMPILE_BYPASS, "precompile-bypass",
       .explanation = "Every start traces this function again, in spite of TORCH_CACHING_PRECOMPILE.",
       .remedy = "Change what the reason names, such as by defining a class at the top level of a "
                 "module. If you cannot, unset TORCH_CACHING_PRECOMPILE, which then only slows the "
                 "start.")
ADVICE(CACHE_NOT_SAVED, "cache-not-saved",
       .remedy = "Every run misses, and repeats AOTAutograd's work, until the object that the "
                 "error names can be pickled.")
