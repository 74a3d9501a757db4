ADVICE(SERVER_WEIGHTS, "server-weights",
       .remedy = "This is not compiling, so no compile cache shortens it. Download the weights "
                 "beforehand, to a local disk.")
ADVICE(VLLM_WARM_UP, "vllm-warm-up",
       .explanation = "Kernels that are not in vLLM's compile cache are built and tuned at their "
                      "first launch.",
       .remedy = "Keep VLLM_CACHE_ROOT, ~/.triton and ~/.cache/flashinfer between starts.")
ADVICE(VLLM_CAPTURE, "vllm-capture",
       .explanation = "No cache keeps CUDA graphs, so every start captures them again.",
       .remedy = "Capture fewer batch sizes, with --cudagraph-capture-sizes or a lower "
                 "--max-num-seqs. --enforce-eager skips both capture and compiling, and slows each "
                 "step.")
ADVICE(SGLANG_WARM_UP, "sglang-warm-up",
       .explanation = "Kernels are built and tuned at their first launch.",
       .remedy = "Keep SGLANG_CACHE_DIR between starts; in older versions, ~/.triton and "
                 "~/.cache/flashinfer.")
ADVICE(SGLANG_CAPTURE, "sglang-capture",
       .explanation = "Every start captures again. With --enable-torch-compile, this time also holds "
                      "a compile for each batch size.",
       .remedy = "Capture fewer batch sizes, with --cuda-graph-max-bs-decode (in older versions, "
                 "--cuda-graph-max-bs). If you compile, lower --torch-compile-max-bs, and keep "
                 "TORCHINDUCTOR_CACHE_DIR between starts.")

ADVICE(VLLM_KEY_CHANGED, "vllm-key-changed",
       .remedy = "Keep these the same from one start to the next. vLLM puts nearly all of its "
                 "environment variables in the key, also those that do not change the code.")
ADVICE(VLLM_KEY_UNEXPLAINED, "vllm-key-unexplained",
       .remedy = "To see what changed, compare cache_key_factors.json in {before} and {after}.")
ADVICE(VLLM_NOT_KEPT, "vllm-not-kept",
       .title = "vLLM's cache missed, on a key that the baseline had already",
       .remedy = "The cache was not kept: point VLLM_CACHE_ROOT at lasting storage.")
ADVICE(VLLM_LOAD_ERROR, "vllm-load-error",
       .remedy = "vLLM replaces the entry, so the next start should hit. If it does not, see whether "
                 "other versions of the code share this VLLM_CACHE_ROOT.")
ADVICE(VLLM_CACHE_OFF, "vllm-cache-off",
       .title = "vLLM's compile cache is disabled, so every start compiles again",
       .remedy = "Unset VLLM_DISABLE_COMPILE_CACHE and TORCHINDUCTOR_FORCE_DISABLE_CACHES.")
