#define PAD_TO_FEW_SIZES                                                                           \
    "Pad the inputs to a few fixed sizes before the call. Or use the default mode in place of "    \
    "\"reduce-overhead\", or \"max-autotune-no-cudagraphs\" in place of \"max-autotune\"."

ADVICE(CUDAGRAPH_SKIP, "cudagraph-skip", .cause = CUDAGRAPH_OTHER,
       .remedy = "No remedy is known for this reason. TORCH_LOGS=cudagraphs may say more.")
ADVICE(CUDAGRAPH_MUTATED_INPUT, "cudagraph-mutated-input", .cause = CUDAGRAPH_MUTATED_INPUT,
       .remedy = "If the tensor lasts from call to call, as a cache of keys and values does, call "
                 "torch._dynamo.mark_static_address(tensor) on it before the first call, or make it "
                 "a buffer of the module. Otherwise return a new tensor instead of changing it.")
ADVICE(CUDAGRAPH_CPU_TENSOR, "cudagraph-cpu-tensor", .cause = CUDAGRAPH_CPU_TENSOR,
       .edit = EDIT_LINE,
       .remedy = "Make the tensor on the GPU with device=, or move it there before the call. Move "
                 "results to the CPU only after the call.")
ADVICE(CUDAGRAPH_SEVERAL_GPUS, "cudagraph-several-gpus", .cause = CUDAGRAPH_SEVERAL_GPUS,
       .remedy = "A CUDA graph runs on one GPU. Compile each GPU's part of the model by itself.")
ADVICE(CUDAGRAPH_NO_GPU_WORK, "cudagraph-no-gpu-work", .cause = CUDAGRAPH_NO_GPU_WORK,
       .needs_nothing = true,
       .remedy = "Nothing needs doing, as this graph launches nothing on a GPU.")
ADVICE(CUDAGRAPH_READS_VALUE, "cudagraph-reads-value", .cause = CUDAGRAPH_READS_VALUE,
       .edit = EDIT_LINE,
       .remedy = "This op has to read a value from the GPU. Keep the number as a tensor instead of "
                 "calling item(), and use torch.where in place of a boolean index or nonzero().")
ADVICE(CUDAGRAPH_CONTROL_FLOW, "cudagraph-control-flow", .cause = CUDAGRAPH_CONTROL_FLOW,
       .edit = EDIT_LINE,
       .remedy = "Compute both branches and choose with torch.where, or branch or loop in Python, "
                 "outside the compiled function.")
ADVICE(CUDAGRAPH_UNSAFE_OP, "cudagraph-unsafe-op", .cause = CUDAGRAPH_UNSAFE_OP, .edit = EDIT_LINE,
       .remedy = "Move this op out of the compiled function. From PyTorch 2.9, "
                 "torch._inductor.config.graph_partition = True records the ops around it.")
ADVICE(CUDAGRAPH_IN_LIBRARY, "cudagraph-in-library",
       .remedy = "The line is in a library. See that the model and every input are on the GPU. If they "
                 "are, compile only the parts without that line, such as the repeated blocks, or use "
                 "a mode without CUDA graphs.")
ADVICE(CUDAGRAPH_PARTITION_OP, "cudagraph-partition-op", .needs_nothing = true,
       .remedy = "Nothing needs doing: the op is tagged cudagraph_unsafe, and the ops around it are "
                 "still recorded.")
ADVICE(CUDAGRAPH_OVERLAPPING_INPUT, "cudagraph-overlapping-input",
       .cause = CUDAGRAPH_OVERLAPPING_INPUT,
       .remedy = "An input's elements share memory, as after unfold() or as_strided(). Call "
                 ".contiguous() on it before the call.")
ADVICE(CUDAGRAPH_MOVED_INPUT, "cudagraph-moved-input", .cause = CUDAGRAPH_MOVED_INPUT,
       .explanation = "The graph was recorded again each time that a parameter, a buffer or "
                      "another graph's output had a new address.",
       .remedy = "Update parameters and buffers in place, with copy_(), instead of assigning new "
                 "tensors. If they have to move, as with offloading, use a mode without CUDA graphs.")
ADVICE(CUDAGRAPH_ALLOCATOR, "cudagraph-allocator", .cause = CUDAGRAPH_ALLOCATOR,
       .remedy = "CUDA graphs need PyTorch's own allocator. Unset PYTORCH_NO_CUDA_MEMORY_CACHING, "
                 "and use no torch.cuda.MemPool inside the compiled function.")
ADVICE(CUDAGRAPH_BY_SETTING, "cudagraph-by-setting", .cause = CUDAGRAPH_BY_SETTING,
       .needs_nothing = true,
       .remedy = "Nothing needs doing, as a setting asks for this.")

ADVICE(CUDAGRAPH_MANY_SIZES, "cudagraph-many-sizes",
       .explanation = "Each new size costs a warm-up, a recording and memory.",
       .remedy = PAD_TO_FEW_SIZES)
ADVICE(CUDAGRAPH_PENDING_BACKWARD, "cudagraph-pending-backward",
       .explanation = "PyTorch takes each call for a part of the same step, so it warms up or "
                      "records again instead of replaying.",
       .remedy = "For inference, make the call under torch.no_grad(). For training, call backward() "
                 "on each result, or torch.compiler.cudagraph_mark_step_begin() before each step.")
ADVICE(CUDAGRAPH_RECORDED_AGAIN, "cudagraph-recorded-again", .needs_nothing = true,
       .remedy = "Nothing needs doing if one step calls the function that often, as with a compiled "
                 "block. Otherwise a parameter or a buffer keeps moving, and each step records "
                 "again: update it in place, with copy_().")
ADVICE(CUDAGRAPH_RECORDING, "cudagraph-recording",
       .explanation = "No cache keeps CUDA graphs, so every run records them again.",
       .remedy = PAD_TO_FEW_SIZES)
