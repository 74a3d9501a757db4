#define MOVE_OR_SKIP_CALL                                                                          \
    "Move the call outside the compiled function, or put it under `if not "                        \
    "torch.compiler.is_compiling():`, which skips it in compiled code."
#define REORDER_CALL                                                                               \
    "Apply the fix, which runs the call after the graph, or move it outside the "                  \
    "compiled function. With the fix, such calls in the functions that this "                      \
    "one calls are dropped."
ADVICE(BREAK_OTHER, "break-other", .cause = BREAK_OTHER,
       .remedy = "There is no known remedy, other than to move this line outside the compiled "
                 "function. PyTorch's own hints, if it gave any, are in the details.")
ADVICE(BREAK_PRINT, "break-print", .cause = BREAK_PRINT,
       .remedy = MOVE_OR_SKIP_CALL,
       .fix = "import torch._dynamo\n"
              "torch._dynamo.config.reorderable_logging_functions.add(print)\n",
       .fix_remedy = REORDER_CALL)
ADVICE(BREAK_WARNING, "break-warning", .cause = BREAK_WARNING,
       .remedy = MOVE_OR_SKIP_CALL,
       .fix = "import warnings\n"
              "import torch._dynamo\n"
              "torch._dynamo.config.reorderable_logging_functions.add(warnings.warn)\n",
       .fix_remedy = REORDER_CALL)
ADVICE(BREAK_LOGGER, "break-logger", .cause = BREAK_LOGGER,
       .remedy = MOVE_OR_SKIP_CALL,
       .fix = "import logging\n"
              "import torch._dynamo\n"
              "torch._dynamo.config.reorderable_logging_functions.add(logging.Logger.{method})\n",
       .fix_remedy = REORDER_CALL,
       .fix_since = 216)
ADVICE(BREAK_SILENT_LOGGER, "break-silent-logger",
       .remedy = MOVE_OR_SKIP_CALL,
       .fix = "import logging\n"
              "import torch._dynamo\n"
              "torch._dynamo.config.ignore_logger_methods.add(logging.Logger.{method})\n",
       .fix_remedy = "The message is below the logger's level, and is not shown. Apply the fix, "
                     "which skips every {method}() call in compiled code, or remove the call.")
ADVICE(BREAK_SCALAR, "break-scalar", .cause = BREAK_SCALAR,
       .remedy = "Keep the value as a tensor, without item(), float() or tolist(), and convert "
                 "it outside the compiled function if need be. "
                 "torch._dynamo.config.capture_scalar_outputs = True traces it, but Inductor can "
                 "then fail if the number sets a size in attention or a convolution, "
                 "and squeeze() keeps that size even when it is 1.",
       .fix = "import torch._dynamo\n"
              "torch._dynamo.config.capture_scalar_outputs = True\n",
       .fix_remedy = "Apply the fix, which keeps the number in the graph, or keep the value as a "
                     "tensor. If the code goes on to branch on it, use torch.where on the "
                     "tensor instead.")
ADVICE(BREAK_SCALAR_MATH, "break-scalar-math",
       .remedy = "Keep the value as a tensor, and use PyTorch's operator: loss.exp() in place of "
                 "math.exp(loss.item()). Capturing scalars does not help here.")
ADVICE(BREAK_SCALAR_NEEDED, "break-scalar-needed",
       .remedy = "The code needs this number as a constant, so capturing scalars does not help. "
                 "Read it outside the compiled function and pass it in; or, where it picks from "
                 "a list, stack the items and index that with the tensor.")
ADVICE(BREAK_FLOAT_LIST, "break-float-list", .cause = BREAK_FLOAT_LIST,
       .remedy = "Keep the values as tensors: unbind() in place of tolist().")
ADVICE(BREAK_COMPARISON, "break-comparison", .cause = BREAK_COMPARISON,
       .remedy = "Keep the result as a tensor: (a == b).all() in place of torch.equal, "
                 "torch.isclose(a, b).all() in place of torch.allclose.")
ADVICE(BREAK_DATA_SHAPE, "break-data-shape", .cause = BREAK_DATA_SHAPE,
       .remedy = "The result's size depends on the data. Keep the shape fixed with "
                 "torch.where(mask, x, 0) in place of selecting. Or else set "
                 "torch._dynamo.config.capture_dynamic_output_shape_ops = True, but Inductor can "
                 "then fail if the result reaches attention or a convolution, and squeeze() keeps "
                 "such a size even when it is 1.",
       .fix = "import torch._dynamo\n"
              "torch._dynamo.config.capture_dynamic_output_shape_ops = True\n",
       .fix_remedy = "The result's size depends on the data. Apply the fix, which traces such "
                     "operators, and delete any test that only skips an empty result, as "
                     "operators accept empty tensors. If the code must branch on that size, keep "
                     "the shape fixed with torch.where(mask, x, 0) instead.")
ADVICE(BREAK_BRANCH, "break-branch", .cause = BREAK_BRANCH,
       .remedy = "Python cannot branch on a tensor's value inside a graph, and no setting "
                 "changes that. Compute both sides and choose with torch.where, or use "
                 "torch.cond. For a check that only raises an error, use "
                 "torch._assert_async(condition, message).")
ADVICE(BREAK_LOOP, "break-loop", .cause = BREAK_LOOP,
       .remedy = "Python cannot test a tensor's value inside a graph. Use torch.while_loop, or "
                 "compile only the loop's body.")
ADVICE(BREAK_UNDECIDED, "break-undecided", .cause = BREAK_UNDECIDED,
       .remedy = "This line needs a number that depends on the data. If a condition on it always "
                 "holds, say so with torch._check(...) before the line; otherwise there is no "
                 "remedy but to keep the value as a tensor.")
ADVICE(BREAK_EMPTY_TEST, "break-empty-test",
       .remedy = "PyTorch traces the selection already, and only this test of its size is left. "
                 "If it just skips the empty case, delete it and keep your settings: operators "
                 "accept empty tensors, though mean() of one is NaN and max() raises. Otherwise "
                 "keep the shape fixed with torch.where(mask, x, 0).")
ADVICE(BREAK_VALIDATION, "break-validation", .cause = BREAK_VALIDATION,
       .remedy = "The distribution checks its arguments' values. Create it with "
                 "validate_args=False.")
ADVICE(BREAK_NUMPY, "break-numpy", .cause = BREAK_NUMPY,
       .remedy = "Use PyTorch's operator in place of this NumPy function, and keep its result as "
                 "a tensor.")
ADVICE(BREAK_BACKWARD, "break-backward", .cause = BREAK_BACKWARD,
       .remedy = "Return the loss, and call backward() outside the compiled function. The "
                 "backward is compiled all the same.")
ADVICE(BREAK_PARAMETER, "break-parameter", .cause = BREAK_PARAMETER,
       .remedy = "Create the Parameter outside the compiled function, as in the module's "
                 "__init__.")
ADVICE(BREAK_REQUESTED, "break-requested", .cause = BREAK_REQUESTED,
       .remedy = "The code asks for this break. Remove the call of graph_break() if it is no "
                 "longer needed.")
ADVICE(BREAK_DISABLED, "break-disabled", .cause = BREAK_DISABLED,
       .remedy = "The function is marked with torch.compiler.disable. Remove that if it can be "
                 "traced; otherwise the break is intended.")
ADVICE(BREAK_DISABLED_MODULE, "break-disabled-module",
       .remedy = "Nothing needs doing: the module is wrapped in torch.compiler.disable, so this "
                 "break is intended.",
       .needs_nothing = true)
ADVICE(BREAK_UNTRACEABLE, "break-untraceable", .cause = BREAK_UNTRACEABLE,
       .remedy = "PyTorch cannot trace this call. Make it outside the compiled function, and "
                 "pass in its result.")
ADVICE(BREAK_RNN, "break-rnn", .cause = BREAK_RNN,
       .remedy = "Nothing needs doing: the recurrent layer runs eagerly, and the code around it "
                 "is compiled. torch._dynamo.config.allow_rnn = True traces it, but is "
                 "experimental.",
       .needs_nothing = true)
ADVICE(BREAK_RNN_SKIPS, "break-rnn-skips",
       .remedy = "Call the recurrent layer from a function marked with torch.compiler.disable, "
                 "so that the code around it is compiled.")
ADVICE(BREAK_OPTIMIZER, "break-optimizer", .cause = BREAK_OPTIMIZER,
       .remedy = "Nothing needs doing: PyTorch's optimizers break the graph on purpose, and "
                 "their step is still compiled.",
       .needs_nothing = true)
ADVICE(BREAK_IN_TORCH, "break-in-torch",
       .remedy = "Nothing needs doing: PyTorch's own code asks for this break, and yours has no "
                 "such call to remove.",
       .needs_nothing = true)
ADVICE(BREAK_NOT_LOGGED, "break-not-logged",
       .remedy = "Record with TORCH_LOGS=graph_breaks to see the reason.")
ADVICE(WASTED_PROFILING, "wasted-profiling",
       .remedy = "Run code that is called only once under torch.jit.optimized_execution(False), "
                 "which skips profiling; otherwise warm it up with more calls.")
