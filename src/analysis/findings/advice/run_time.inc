ADVICE(IDLE_CUDA_GRAPHS, "idle-cuda-graphs",
       .remedy = "Compile with mode=\"reduce-overhead\", so that one CUDA graph launches them all. "
                 "It needs inputs of a few fixed sizes, and each call overwrites the last one's "
                 "outputs.")
ADVICE(IDLE_CUDA_GRAPHS_SKIPPED, "idle-cuda-graphs-skipped",
       .explanation = "CUDA graphs were asked for, but PyTorch skipped them.",
       .remedy = "The console says why. If it is for a mutated input, such as a cache, pass it once to "
                 "torch._dynamo.mark_static_address(). For other reasons no remedy is known.")
ADVICE(IDLE_NOT_COMPILED, "idle-not-compiled",
       .remedy = "Compile the step with torch.compile(mode=\"reduce-overhead\"), which fuses "
                 "operators and launches them in one CUDA graph.")
ADVICE(IDLE_COMPILE_MORE, "idle-compile-more",
       .remedy = "Compile the function that calls both the graphs and the operators between them.")
ADVICE(IDLE_OPTIMIZER, "idle-optimizer",
       .remedy = "Give the optimizer fused=True, if it takes that.")
ADVICE(IDLE_FUSED_OPTIMIZER, "idle-fused-optimizer",
       .explanation = "The optimizer is fused already.", .remedy = "No remedy is known.")
ADVICE(IDLE_DATA_LOADER, "idle-data-loader",
       .remedy = "Give the DataLoader more num_workers, so that batches are made ahead.")
ADVICE(IDLE_VALUE_AT_BREAK, "idle-value-at-break",
       .remedy = "Keep the value on the GPU: choose between results with torch.where(), or drop "
                 "the test.")
ADVICE(IDLE_WAIT, "idle-wait",
       .explanation = "The GPU runs out of work, and the host must then catch up.",
       .remedy = "Read values and synchronize only every so many steps, or after the loop.")
ADVICE(IDLE_GRAPH_BREAK, "idle-graph-break",
       .remedy = "Remove the break. With the run's logs, `pt2scope summary` gives its cause.")
ADVICE(IDLE_NO_REMEDY, "idle-no-remedy",
       .explanation = "The program uses CUDA graphs already.", .remedy = "No remedy is known.")

ADVICE(KERNEL_FLOAT64, "kernel-float64",
       .explanation = "One float64 tensor makes every result that it meets float64.",
       .remedy = "Make that tensor float32, if that precision will do. NumPy's arrays are float64 "
                 "by default.")
ADVICE(KERNEL_ATOMICS, "kernel-atomics",
       .explanation = "Atomic adds to one address run one after another.",
       .remedy = "If they go into a few rows, sum each row with a mask, as in "
                 "(x * (index == row)[:, None]).sum(0). Otherwise no remedy is known.")
ADVICE(KERNEL_MISALIGNED, "kernel-misaligned",
       .explanation = "A GPU's fast kernels need rows that are a multiple of 16 bytes long.",
       .remedy = "Pad {size} to {padded} in the model, such as by a larger vocabulary or layer, and "
                 "slice or mask the extra outputs.")
ADVICE(KERNEL_NO_REMEDY, "kernel-no-remedy",
       .remedy = "Its code shows no cause, and no remedy is known.")
