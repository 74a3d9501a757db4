/* Causes in a library's code, which the user cannot edit. */
ADVICE(COMPILE_LESS, "compile-less",
       .remedy = "The cause is in a library's code around your network. Compile less: remove the "
                 "torch.compile that covers both, and compile only {network}, as below. What is "
                 "around it, such as the loss, then runs eagerly, which can slow each step.",
       .example = "{statement}\n")
ADVICE(BREAK_LIBRARY_CALL, "break-library-call",
       .remedy = "The break is inside a library's function that this line calls. Return what the "
                 "call needs, and make it outside the compiled function.")
ADVICE(BREAK_IN_LIBRARY, "break-in-library",
       .remedy = "There is no remedy in your own code, as the break is inside a library's model. "
                 "See whether the library has an option or a later version that avoids this line.")
ADVICE(BREAK_EXPERTS, "break-experts",
       .remedy = "transformers runs these experts in a Python loop over those that got tokens. "
                 "Choose its implementation without that loop, as below, before compiling. "
                 "\"batched_mm\" copies the weights for each token, so on a GPU prefer "
                 "\"grouped_mm\" for long inputs.",
       .example = "model.set_experts_implementation(\"batched_mm\")  # transformers 5\n")
ADVICE(FIX_FOR_LIBRARY, "fix-for-library",
       .remedy = "The line is a library's, so apply the fix, which lets PyTorch trace it. If the "
                 "library goes on to branch on the result, the break only moves there.")
ADVICE(STATIC_IN_LIBRARY, "static-in-library",
       .remedy = "Each value of {source} gets a compile, as a library's code holds it static. "
                 "Apply the fix, which makes it dynamic.",
       .fix = "import torch\n{sources}",
       .course = COURSE_GROWS)
ADVICE(RECOMPILE_IN_LIBRARY, "recompile-in-library",
       .remedy = "There is no remedy in your own code, as a library sets or uses {source}. Keep "
                 "to a few values of what it follows from, and keep the recompile limit above "
                 "their number.",
       .is_fine_if_few = true)
ADVICE(SPLIT_OFF, "split-off",
       .explanation = "PyTorch compiles this function of a library by itself only because of the "
                      "graph break at {place}.",
       .remedy = "{remedy}")
