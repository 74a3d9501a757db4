ADVICE(CRASH_OTHER, "crash-other", .cause = CRASH_OTHER, .title = "compiled code raised an error",
       .remedy = "Run with TORCH_COMPILE_DISABLE=1 to see whether the program fails without "
                 "compiling too.")
ADVICE(CRASH_OUTPUT_OVERWRITTEN, "crash-output-overwritten", .cause = CRASH_OUTPUT_OVERWRITTEN,
       .title = "a CUDA graph overwrote an output that was still in use",
       .remedy = "Call .clone(), outside the compiled function, on each output that you keep past "
                 "the next call. If the calls are all one step, call "
                 "torch.compiler.cudagraph_mark_step_begin() once before them.")
ADVICE(CRASH_GENERATE_OVERWRITTEN, "crash-generate-overwritten",
       .title = "a CUDA graph overwrote the cache that generate had kept",
       .remedy = "Take out your torch.compile call, and pass cache_implementation=\"static\" to "
                 "generate, which then compiles the model by itself.")
ADVICE(CRASH_GRADIENT_OVERWRITTEN, "crash-gradient-overwritten",
       .cause = CRASH_GRADIENT_OVERWRITTEN,
       .title = "a CUDA graph overwrote a gradient that was being accumulated",
       .remedy = "Before the first step, set p.grad = torch.zeros_like(p) for each parameter, and "
                 "clear them with zero_grad(set_to_none=False).")
ADVICE(CRASH_WHILE_RECORDING, "crash-while-recording", .cause = CRASH_WHILE_RECORDING,
       .title = "recording a CUDA graph failed",
       .remedy = "Use the default mode in place of \"reduce-overhead\", or "
                 "\"max-autotune-no-cudagraphs\" in place of \"max-autotune\". The usual cause is a "
                 "custom op that waits for the GPU, or that keeps a tensor between calls.")
ADVICE(CRASH_DONATED_BUFFER, "crash-donated-buffer", .cause = CRASH_DONATED_BUFFER,
       .title = "a compiled backward had freed tensors that retain_graph needs",
       .remedy = "Set torch._functorch.config.donated_buffer = False before the first compile, "
                 "which takes more memory.",
       .fix = "import torch._functorch.config\ntorch._functorch.config.donated_buffer = False")
ADVICE(CRASH_DOUBLE_BACKWARD, "crash-double-backward", .cause = CRASH_DOUBLE_BACKWARD,
       .title = "a compiled function was differentiated twice",
       .remedy = "Call the uncompiled function or module wherever create_graph=True goes through "
                 "it, as for a gradient penalty.")
ADVICE(CRASH_WRONG_STRIDE, "crash-wrong-stride", .cause = CRASH_WRONG_STRIDE,
       .title = "a tensor had other sizes or strides than it was compiled for",
       .remedy = "If it is the result of a custom op, make the op's register_fake function give the "
                 "real sizes and strides; torch.library.opcheck tests that. Then empty the compile "
                 "cache, whose key leaves that function out. Otherwise report it to PyTorch.")
