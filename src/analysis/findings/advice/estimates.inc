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
