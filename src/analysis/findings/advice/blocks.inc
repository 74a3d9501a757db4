/* Code that one graph repeats. */
#define REGIONAL_COMPILATION "https://docs.pytorch.org/tutorials/recipes/regional_compilation.html"
#define INSTEAD_OF_THE_MODEL                                                                       \
    "each {block} instead of the whole model, as below. {compiles} What is around the blocks "     \
    "then runs eagerly, which can slow each step: on an H100 it doubled a GPT's. So compile the "  \
    "head and the loss too, as one function."

ADVICE(REPEATED_BLOCK, "repeated-block",
       .remedy = "Compile " INSTEAD_OF_THE_MODEL,
       .example = "{loop}\n",
       .url = REGIONAL_COMPILATION)
ADVICE(REPEATED_BLOCK_OR_REGION, "repeated-block-or-region",
       .remedy = "Put @torch.compiler.nested_compile_region on the forward of each {block}. That "
                 "keeps one graph and the speed of a step, but may save less, and fails if the "
                 "block changes its inputs or returns a view of them. Or else "
                 "compile " INSTEAD_OF_THE_MODEL,
       .example = "{loop}\n",
       .url = REGIONAL_COMPILATION)
ADVICE(REPEATED_BLOCK_VARIES, "repeated-block-varies",
       .explanation = "The blocks differ in {attribute}, so each is still traced, but then hits "
                      "the caches.",
       .remedy = "Compile " INSTEAD_OF_THE_MODEL " If {attribute} only picks from a cache that you "
                 "do not need, pass use_cache=False, and the blocks share their compiles.",
       .example = "{loop}\n",
       .url = REGIONAL_COMPILATION)
ADVICE(UNROLLED_LOOP, "unrolled-loop",
       .remedy = "Make the repeated code, such as the loop's body, a function. Compile only that, and "
                 "call it from outside torch.compile. "
                 "Ops are then no longer fused across iterations.")
ADVICE(REPEATS_IN_SHORT_STEP, "repeats-in-short-step", .needs_nothing = true,
       .remedy = "Nothing needs doing, unless the job is short. A step takes only {step}, so "
                 "compiling the repeats one by one, as {count} calls, would slow every step.{trial}")
