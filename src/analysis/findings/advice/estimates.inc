ADVICE(ESTIMATE_IMPLAUSIBLE, "estimate-implausible",
       .remedy = "Inductor overlaps compute and collectives by it. Check "
                 "torch._inductor.utils.get_device_tflops(), or correct --device.")
ADVICE(ESTIMATE_UNIT, "estimate-unit", .is_routine = true,
       .remedy = "pt2scope shows true times. Scale the field in other tools that read it.")
ADVICE(ESTIMATE_NEEDS_GPU, "estimate-needs-gpu", .is_routine = true,
       .remedy = "Inductor estimates only for a GPU, and logs that with LOG_TLPARSE=1.")
ADVICE(ESTIMATE_ZERO, "estimate-zero",
       .remedy = "Inductor logs 0 for a device or dtype whose peak it does not know, and then "
                 "schedules the op as if it were free.")
ADVICE(ESTIMATE_NOT_LOGGED, "estimate-not-logged",
       .remedy = "Record with LOG_TLPARSE=1 or TORCH_LOGS=inductor_metrics, on a cold cache.")
ADVICE(MATMUL_MISALIGNED, "matmul-misaligned",
       .explanation = "A GPU's fast kernels need rows that are a multiple of 16 bytes long.",
       .remedy = "Pad {changes} in the model, such as by a larger vocabulary or layer, and slice or "
                 "mask the extra outputs. `replay --backend torch` measures the gain on your GPU.")
ADVICE(MATMUL_TF32, "matmul-tf32",
       .explanation = "TF32 runs on tensor cores, and rounds the inputs to 10 bits of mantissa.",
       .remedy = "If that precision will do, call torch.set_float32_matmul_precision(\"high\") "
                 "before the first compile.")
ADVICE(ESTIMATE_CLOCK_UNIT, "estimate-clock-unit",
       .explanation = "Inductor takes the peak for {tflops} TFLOP/s. Before 2.16, for a GPU that is "
                      "not in its table, PyTorch gives Triton the clock in MHz where kHz is meant.",
       .remedy = "Set torch._inductor.config.runtime_estimations_mms_benchmark = True, so that "
                 "Inductor times mm, addmm and bmm. For other ops no remedy is known.")
ADVICE(ESTIMATE_WRONG_PEAK, "estimate-wrong-peak",
       .explanation = "Inductor divides their FLOPs by a peak that is far under this GPU's.",
       .remedy = "Set torch._inductor.config.runtime_estimations_mms_benchmark = True, so that "
                 "Inductor times mm, addmm and bmm. For other ops no remedy is known.")
ADVICE(ESTIMATE_NO_MODEL, "estimate-no-model",
       .explanation = "Inductor has no model for them, and schedules them as if they were free.",
       .remedy = "No remedy is known.")
ADVICE(ESTIMATE_OF_SLOW_KERNEL, "estimate-of-slow-kernel",
       .explanation = "The kernel {cause}, which the estimate leaves out.",
       .remedy = "No remedy is known for the estimate, but the kernel may be made faster.")
ADVICE(ESTIMATE_NO_REMEDY, "estimate-no-remedy",
       .explanation = "The estimate counts only bytes and FLOPs, at the GPU's peaks.",
       .remedy = "No remedy is known.")
