/* Recompiles for a property of a tensor. */
ADVICE(SIZE, "size",
       .remedy = "{course} To save the compile for the first size, call "
                 "torch._dynamo.maybe_mark_dynamic({source}, {dimension}) on the first call's "
                 "input, and on others that vary with it. Calls at that size then lose their "
                 "specialized kernels, which can slow each step, so leave it if most calls have "
                 "that size.",
       .fix = "import torch\n{sources}",
       .fix_remedy = "{course} To save the compile for the first size, apply the fix, which makes "
                     "it dynamic from the first call. Calls at that size then lose their "
                     "specialized kernels, which can slow each step, so leave it if most calls "
                     "have that size.",
       .course = COURSE_SETTLES,
       .edit = EDIT_CALL)
ADVICE(KV_CACHE, "kv-cache",
       .explanation = "This looks like a key-value cache that grows with each step.",
       .remedy = "{course} To save a compile, allocate the cache at its full length and write "
                 "into it.",
       .fix = "import torch\n{sources}",
       .fix_remedy = "{course} To save a compile, allocate the cache at its full length and write "
                     "into it. Or else apply the fix, whose dynamic kernels can be slower.",
       .course = COURSE_SETTLES,
       .edit = EDIT_LINE)
ADVICE(SIZE_STATIC, "size-static",
       .remedy = "Each size gets a compile, because it is held static. Pad to a few fixed sizes, "
                 "which keeps the kernels specialized. Or else pass dynamic=True to torch.compile "
                 "in place of dynamic=False, which can slow each step.",
       .fix = "import torch\n{sources}",
       .fix_remedy = "Each size gets a compile, because it is held static: by dynamic=False, or "
                     "as a module's attribute. For a few sizes that gives the fastest steps. For "
                     "more, remove dynamic=False or else apply the fix, which makes it dynamic "
                     "all the same; either can slow each step.",
       .course = COURSE_GROWS)
ADVICE(SIZE_REPEATED, "size-repeated",
       .remedy = "Each size gets a compile. If torch.compile has dynamic=False, remove that. "
                 "Otherwise the code needs the size as a constant, as a Python loop over it "
                 "does: use tensor operators there, or pad to a few fixed sizes.",
       .course = COURSE_GROWS)
ADVICE(SIZE_AT_LIMIT, "size-at-limit",
       .remedy = "The last compile still had this size fixed. If torch.compile has dynamic=False, "
                 "remove that; otherwise pad {source} to a few sizes, or make it dynamic from "
                 "the first call with torch._dynamo.maybe_mark_dynamic({source}, {dimension}). "
                 "These logs give only the last guard: record with `pt2scope record` to see what "
                 "used up the other compiles.",
       .course = COURSE_GROWS)
ADVICE(RESIZE, "resize",
       .explanation = "The line at {place} computes sizes through floats, as a resize by a scale "
                      "does. Once they are symbolic, all that follows is slow to trace.",
       .remedy = "Resize before the compiled function, or else in a function marked with "
                 "torch.compiler.disable. Making the input dynamic from the first call does not "
                 "help.")
ADVICE(RESIZE_ATTRIBUTE, "resize-attribute",
       .explanation = "The line at {place} computes sizes through floats, as a resize by a scale "
                      "does. Once they are symbolic, all that follows is slow to trace.",
       .remedy = "Keep the call of {attribute} out of the graph, as below, before compiling. "
                 "Making the input dynamic from the first call does not help.",
       .example = "# model is the object of {function}\n"
                  "model.{attribute} = torch.compiler.disable(model.{attribute})\n")
ADVICE(SIZE_SPECIALIZED, "size-specialized",
       .remedy = "This line needs the size as a constant, so marking it dynamic does not help. "
                 "Use tensor operators in place of a Python loop or list over it, or pad "
                 "dimension {dimension} of {source} to a few fixed sizes.",
       .course = COURSE_GROWS,
       .edit = EDIT_LINE)
ADVICE(SIZE_OF_LAYER, "size-of-layer",
       .remedy = "A layer needs this size to match its weights, so each width gets a compile, "
                 "and marking it dynamic does not help. Compile the model around these layers as "
                 "a whole.",
       .course = COURSE_GROWS)
ADVICE(SIZE_ONE, "size-one",
       .remedy = "Nothing needs doing: sizes 0 and 1 always get one compile of their own, even "
                 "in a dynamic dimension. Only keeping such inputs out, as drop_last=True does "
                 "for a last batch, saves it reliably; mark_unbacked adds graph breaks to many "
                 "programs.",
       .needs_nothing = true,
       .course = COURSE_SETTLES)
/* No fix: with backed_size_oblivious, Inductor's squeeze() keeps a dimension of size 1. */
ADVICE(SIZE_ONES, "size-ones",
       .remedy = "Nothing needs doing below the recompile limit. Sizes 0 and 1 get a compile for "
                 "each combination of dimensions that has them, and no setting prevents it "
                 "safely. Padding those dimensions to at least 2 does.",
       .needs_nothing = true,
       .course = COURSE_SETTLES)
ADVICE(SIZE_CONDITION, "size-condition",
       .remedy = "The size is dynamic already, but this line compiles differently on each side "
                 "of a condition. Remove the branch if it is yours, or pad to sizes on one side "
                 "of it.",
       .is_fine_if_few = true,
       .edit = EDIT_LINE)
ADVICE(SIZE_MULTIPLE, "size-multiple",
       .remedy = "The code was compiled for whether the size is a multiple of {expected}. Pad "
                 "dimension {dimension} of {source} to a multiple of it in every call.",
       .edit = EDIT_CALL)
ADVICE(SIZES_EQUAL, "sizes-equal",
       .remedy = "Two sizes were equal in the first call, and PyTorch took them to be always "
                 "equal. Make the first call with unequal sizes.",
       .fix = "import torch.fx.experimental._config\n"
              "torch.fx.experimental._config.use_duck_shape = False\n",
       .fix_remedy = "Two sizes were equal in the first call, and PyTorch took them to be always "
                     "equal. The fix turns that off.",
       .course = COURSE_SETTLES)
ADVICE(SIZES_RELATED, "sizes-related",
       .remedy = "Two sizes that had to be equal now differ, as when a size of 1 is broadcast. "
                 "To save these compiles, expand the smaller input to the full size before the "
                 "call.",
       .course = COURSE_SETTLES,
       .edit = EDIT_CALL)
ADVICE(PARAMETER_SIZE, "parameter-size",
       .remedy = "Parameters never become dynamic by themselves, so each layer width gets a "
                 "compile. Compile the model around these layers as a whole.",
       .fix = "import torch\n{sources}",
       .fix_remedy = "Parameters never become dynamic by themselves, so each layer width gets a "
                     "compile. The fix makes them dynamic, which force_parameter_static_shapes "
                     "alone does not; the kernels may then be slower.",
       .is_fine_if_few = true)
#define STATIC_CACHE_EXAMPLE                                                                       \
    "settings = transformers.CompileConfig()\n"                                                    \
    "settings._compile_all_devices = True  # needed only on a CPU\n"                               \
    "model.generate(**inputs, cache_implementation=\"static\", compile_config=settings,\n"         \
    "               max_cache_len=1024)  # the longest prompt plus max_new_tokens\n"
#define KEEP_SHAPES                                                                                \
    "Keep one batch size, and for an encoder-decoder model pad the encoder's input to one "        \
    "length. If your transformers lacks max_cache_len, left-pad every prompt to one length "       \
    "instead."
ADVICE(GENERATE, "generate",
       .explanation = "Under generate, the prompt's length and the key-value cache keep changing "
                      "shape.",
       .remedy = "Remove your torch.compile, and give generate a static cache as below. It then "
                 "compiles only the decoding step, once; the prompt and any encoder run eagerly. "
                 KEEP_SHAPES " Marking the inputs dynamic does not help.",
       .example = STATIC_CACHE_EXAMPLE)
ADVICE(GENERATE_STATIC, "generate-static",
       .explanation = "The cache is static already, but the inputs or its length still change.",
       .remedy = "Remove any torch.compile of your own, so that generate compiles only the "
                 "decoding step, and fix the cache's length as below. " KEEP_SHAPES,
       .example = STATIC_CACHE_EXAMPLE)
ADVICE(GENERATE_BEAMS, "generate-beams",
       .explanation = "Under generate, the prompt's length and the key-value cache keep changing "
                      "shape.",
       .remedy = "Give generate a static cache, and in place of your torch.compile, compile only "
                 "the decoding step as below. Beam search does not do that by itself. It takes one "
                 "or two compiles. " KEEP_SHAPES,
       .example = "eager, compiled = model.forward, torch.compile(model.forward)\n"
                  "\n"
                  "@functools.wraps(eager)\n"
                  "def forward(**inputs):\n"
                  "    ids = inputs.get(\"decoder_input_ids\", inputs.get(\"input_ids\"))\n"
                  "    return (compiled if ids.shape[1] == 1 else eager)(**inputs)\n"
                  "\n"
                  "model.forward = forward\n"
                  "model.generate(**inputs, cache_implementation=\"static\",\n"
                  "               max_cache_len=1024)  # the longest prompt plus max_new_tokens\n")
ADVICE(GENERATE_LAYERS, "generate-layers",
       .explanation = "Each layer gets its own compiles, because it reads its own part of the "
                      "cache.",
       .remedy = "Do not compile the layers one by one under generate. Give it a static cache as "
                 "below, and it compiles only the decoding step, once. " KEEP_SHAPES,
       .example = STATIC_CACHE_EXAMPLE,
       .course = COURSE_GROWS)
ADVICE(GENERATE_SETTLED, "generate-settled",
       .remedy = "Nothing needs doing: generate needs one compile for its first step and one for "
                 "the rest.",
       .needs_nothing = true,
       .course = COURSE_SETTLES)
ADVICE(STRIDE, "stride",
       .remedy = "Pass {source}.clone(memory_format=torch.contiguous_format), so that every call "
                 "has the same strides. contiguous() is not enough for a slice with a dimension "
                 "of size 1. If the strides still differ, a later dimension changed size.",
       .edit = EDIT_CALL)
ADVICE(RANK, "rank",
       .remedy = "Each number of dimensions gets a compile, and dynamic shapes do not help. "
                 "Reshape {source} to one rank before the call.",
       .edit = EDIT_CALL)
ADVICE(DTYPE, "dtype",
       .remedy = "Each dtype gets a compile. Cast {source} to one dtype before the call.",
       .edit = EDIT_CALL)
ADVICE(REQUIRES_GRAD, "requires-grad",
       .remedy = "Nothing needs doing: an input with a gradient and one without each need one "
                 "compile.",
       .needs_nothing = true,
       .course = COURSE_SETTLES)
ADVICE(DISPATCH_KEYS, "dispatch-keys",
       .remedy = "Make {source} the same way for every call: on one device, and outside "
                 "torch.inference_mode, for which torch.no_grad can stand in.",
       .edit = EDIT_CALL)
ADVICE(DEVICE, "device",
       .remedy = "Each device gets a compile. Run one process for each GPU.",
       .is_fine_if_few = true)
ADVICE(TENSOR_TYPE, "tensor-type",
       .remedy = "Pass {source} as the same type in every call; detach() turns a Parameter into "
                 "a plain tensor.",
       .edit = EDIT_CALL)
ADVICE(DYNAMIC_MARK, "dynamic-mark",
       .remedy = "Mark the same dimensions dynamic in every call, from the first one on.")
ADVICE(ALIASING, "aliasing",
       .remedy = "One call passed the same tensor twice, and another passed two. Pass distinct "
                 "tensors in every call, with clone() if need be.",
       .edit = EDIT_CALL)
ADVICE(OVERLAP, "overlap",
       .remedy = "Inputs that are changed in place share their storage differently from call to "
                 "call. Pass tensors that do not overlap.",
       .is_fine_if_few = true,
       .edit = EDIT_CALL)
ADVICE(METADATA, "metadata",
       .remedy = "Keep the tensor subclass's metadata, or the DTensor's placements, the same in "
                 "every call.",
       .is_fine_if_few = true)
