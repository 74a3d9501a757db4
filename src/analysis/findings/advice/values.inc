/* Recompiles for a Python value or object. */
ADVICE(INT, "int",
       .remedy = "{course} To save the compile for the first value, apply the fix, which makes it "
                 "dynamic from the first call.",
       .fix = "import torch\n{sources}",
       .course = COURSE_SETTLES)
ADVICE(FLOAT, "float",
       .remedy = "{course} To save the compile for the first value, pass {source} as a 0-d "
                 "tensor.",
       .course = COURSE_SETTLES,
       .edit = EDIT_CALL)
ADVICE(NUMBER_SETTLED, "number-settled",
       .remedy = "Nothing needs doing: PyTorch has made this dynamic.",
       .needs_nothing = true,
       .course = COURSE_SETTLES)
ADVICE(NUMBER_NOT_SHOWN, "number-not-shown",
       .remedy = "{course} If it did, this recompile is the last for it.")
ADVICE(INT_STATIC, "int-static",
       .remedy = "Each value gets a compile, because a global's or a module's integer is held "
                 "static. Keep {source} in a 0-d tensor.",
       .fix = "import torch\n{sources}",
       .fix_remedy = "Each value gets a compile, because a global's or a module's integer is "
                     "held static. Apply the fix, which makes it dynamic, or keep {source} in a "
                     "0-d tensor.",
       .course = COURSE_GROWS,
       .edit = EDIT_LINE)
ADVICE(LAYER_INDEX, "layer-index",
       .remedy = "Each layer gets a compile for its own index, and making that dynamic, as "
                 "PyTorch hints, does not help where it picks from a list. Pick the layer's item "
                 "in the caller and pass it in.",
       .course = COURSE_GROWS,
       .edit = EDIT_LINE)
ADVICE(LAYER_CACHE, "layer-cache",
       .remedy = "Each layer gets a compile, because it reads its own part of the cache, and no "
                 "setting changes that. If you are not generating, pass use_cache=False, and the "
                 "layers share their compiles. Otherwise keep the recompile limit above the "
                 "number of layers times the compiles of one.",
       .course = COURSE_GROWS)
ADVICE(DECORATOR, "decorator",
       .remedy = "This is a library's decorator, which a graph break has left to be compiled for "
                 "each function that it wraps. There is no remedy but to remove that break.")
ADVICE(OPTIMIZER_STATE, "optimizer-state",
       .remedy = "Nothing needs doing: the optimizer creates its state in the first step, so the "
                 "second needs one more compile.",
       .needs_nothing = true,
       .course = COURSE_SETTLES)
ADVICE(INDEX, "index",
       .remedy = "Each value of {source} gets a compile, because it picks an item. Pick the item "
                 "in the caller, outside the compiled function, and pass it in.",
       .course = COURSE_GROWS,
       .edit = EDIT_LINE)
ADVICE(VALUE_NEEDED, "value-needed",
       .remedy = "This line needs the value of {source} as a constant, so neither a tensor nor a "
                 "dynamic number helps. Keep to a few values, or move the line outside the "
                 "compiled function; of a loop, compile only the body.",
       .course = COURSE_GROWS,
       .edit = EDIT_LINE)
ADVICE(FLOAT_SPECIALIZED, "float-specialized",
       .remedy = "Each value gets a compile, because an operator needs it as a number. Pass "
                 "{source} as a 0-d tensor and use it in tensor arithmetic: x + y * a in place "
                 "of alpha=a, torch.exp in place of math.exp. If the operator takes no tensor, "
                 "move it outside the compiled function.",
       .course = COURSE_GROWS,
       .edit = EDIT_LINE)
ADVICE(LEARNING_RATE, "learning-rate",
       .remedy = "Each learning rate gets a compile. Create the optimizer with "
                 "lr=torch.tensor(...), which schedulers update in place.",
       .course = COURSE_GROWS)
ADVICE(LEARNING_RATE_SETTLED, "learning-rate-settled",
       .remedy = "{course} To save this compile, create the optimizer with lr=torch.tensor(...), "
                 "which schedulers update in place.",
       .course = COURSE_SETTLES)
ADVICE(OPTIMIZER_SETTING, "optimizer-setting",
       .remedy = "Each value of this setting gets a compile. Stop the schedule from changing it "
                 "(cycle_momentum=False in OneCycleLR and CyclicLR), or call the optimizer's "
                 "step outside the compiled function.",
       .course = COURSE_GROWS)
ADVICE(FLAG, "flag",
       .remedy = "Nothing needs doing: each value of a flag needs one compile.",
       .needs_nothing = true,
       .course = COURSE_SETTLES)
ADVICE(CONSTANT, "constant",
       .remedy = "Each value of {source} gets a compile. Use it outside the compiled function, "
                 "and pass in only what follows from it.",
       .is_fine_if_few = true,
       .edit = EDIT_LINE)
ADVICE(OPTIONAL, "optional",
       .remedy = "None and a value each get a compile. To save one, pass {source} in every call; "
                 "if the code fills it in itself, do that before the first call.",
       .course = COURSE_SETTLES,
       .edit = EDIT_CALL)
ADVICE(LENGTH, "length",
       .remedy = "Each length gets a compile. Stack the items of {source} into one tensor. If "
                 "the compiled code appends to it, return the item and append it outside the "
                 "compiled function.",
       .is_fine_if_few = true,
       .edit = EDIT_LINE)
ADVICE(KEYS, "keys",
       .remedy = "Give {source} the same keys, in the same order, in every call.",
       .is_fine_if_few = true,
       .edit = EDIT_CALL)
ADVICE(ATTRIBUTE, "attribute",
       .remedy = "The attribute {expected} of {source} came or went. Set it before the first "
                 "call.",
       .edit = EDIT_CALL)
ADVICE(MISSING, "missing",
       .remedy = "The earlier compile read {source}, which is now gone. Give the input the same "
                 "keys and attributes in every call.",
       .edit = EDIT_CALL)
ADVICE(DICT_VERSION, "dict-version",
       .remedy = "Any write to {source} causes a recompile. Fill it before the first call, and "
                 "leave it unchanged.",
       .course = COURSE_GROWS,
       .edit = EDIT_LINE)
ADVICE(TYPE, "type",
       .remedy = "Each class of {source} gets a compile. Define the class once, not in a "
                 "function that runs again. If they are really different classes, there is no "
                 "remedy but a higher recompile limit.",
       .is_fine_if_few = true,
       .edit = EDIT_CALL)
ADVICE(FUNCTION, "function",
       .remedy = "Each function passed as {source} gets a compile. Call it outside the compiled "
                 "function, or compile each by itself.",
       .is_fine_if_few = true,
       .edit = EDIT_LINE)
ADVICE(OBJECT_ID, "object-id",
       .remedy = "{source} is compared by identity. Create it once, and reuse that object.",
       .is_fine_if_few = true,
       .edit = EDIT_CALL)
ADVICE(SHARED_WRAPPER, "shared-wrapper",
       .remedy = "Nothing needs doing: these are different modules or functions of PyTorch's "
                 "own, which it compiles through one wrapper. They share one recompile limit.",
       .needs_nothing = true,
       .course = COURSE_SETTLES)
ADVICE(DEALLOCATED, "deallocated",
       .remedy = "The compile depended on {source}, which was then freed. Create it once, keep "
                 "it alive and reuse it.",
       .course = COURSE_GROWS,
       .edit = EDIT_CALL)
ADVICE(ITERATOR, "iterator",
       .remedy = "Each position of the iterator gets a compile. Call next() outside the compiled "
                 "function, and pass the item in.",
       .course = COURSE_GROWS,
       .edit = EDIT_LINE)
