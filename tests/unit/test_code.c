/* The tables of graphs, kernels and calls, against what Inductor itself scheduled and launched. */
#include "logs.h"

#include "base/data/json_scan.h"
#include "parsers/text/code/code.h"

#include <math.h>

struct sample {
    struct run run;
    struct buf truth;
};

static struct sample open_sample(const char *name, const char *logs)
{
    struct pool *pool = pool_create();
    struct sample sample = {.run = {.pool = pool}};
    struct error error = {0};
    const char *path = pool_format(pool, "%s/%s/%s", TESTDATA, name, logs);
    struct load_options options = {.needs = NEED_KERNELS | NEED_MATMULS, .threads = 1};
    assert_true(load_run(&sample.run, &path, 1, &options, &error));
    sample.truth = read_sample(pool_format(pool, "truth/%s.json", name), false);
    return sample;
}

static void close_sample(struct sample *sample)
{
    buf_free(&sample->truth);
    run_free(&sample->run);
    pool_destroy(sample->run.pool);
}

static const graph_vec *graphs_of(const struct sample *sample, size_t compile)
{
    return &sample->run.processes.items[0].compiles.items[compile].graphs;
}

/* Returns how many calls lack their node. The truth has no sums of workspaces. */
static size_t compare_calls(const struct graph *graph, struct str rows)
{
    size_t unknown = 0;
    struct json_cursor cursor = json_enter(rows);
    struct str row = {0}, node = {0}, kernel = {0}, estimate = {0};
    VEC_EACH (call, graph->calls) {
        if (text_equal(graph_kernel(graph, call)->name, WORKSPACE_SUM))
            continue;
        assert_true(json_next_item(&cursor, &row));
        struct json_cursor cells = json_enter(row);
        assert_true(json_next_item(&cells, &node) && json_next_item(&cells, &kernel) &&
                    json_next_item(&cells, &estimate));
        assert_true(str_is(json_raw_string(kernel), graph_kernel(graph, call)->name));
        assert_non_null(call->lines);
        unknown += !call->nodes;
        assert_true(call->nodes ? str_is(json_raw_string(node), call->nodes) &&
                                      call->estimate == json_number(estimate)
                                : isnan(call->estimate));
    }
    assert_false(json_next_item(&cursor, &row));
    return unknown;
}

static size_t compare_graphs(const struct sample *sample)
{
    size_t unknown = 0;
    struct json_cursor cursor = json_enter(json_member(buf_view(&sample->truth), "graphs"));
    struct str rows;
    VEC_EACH (graph, *graphs_of(sample, 0)) {
        assert_true(json_next_item(&cursor, &rows));
        assert_non_null(graph->cache_key);
        unknown += compare_calls(graph, rows);
    }
    assert_false(json_next_item(&cursor, &rows));
    return unknown;
}

static void a_forward_and_its_backward(void **state)
{
    (void)state;
    struct sample sample = open_sample("h100-gpt", "trace");
    assert_in_range(compare_graphs(&sample), 0, 5);
    const struct graph *forward = &graphs_of(&sample, 0)->items[0];
    assert_true(!forward[0].is_backward && forward[1].is_backward);

    const struct kernel_call *qkv = &forward->calls.items[3];
    assert_string_equal(graph_kernel(forward, qkv)->op, "aten::addmm");
    assert_string_equal(qkv->matmul, "aten.addmm_8192_2304_768");
    assert_string_equal(qkv->module, "self.blocks.0.qkv");
    assert_non_null(strstr(qkv->lines->items[0].code, "self.qkv("));
    assert_int_equal(qkv->handle, 4);
    assert_string_equal(forward->kernels.items[1].source_hash,
                        "c5gtw5dqhqkhlbg2taolemw2pzrbijavt3vtsgdjrzuxot4o7xea");
    assert_int_equal(forward->kernels.items[0].in_out_arguments, 1);
    close_sample(&sample);
}

static void a_graph_partition(void **state)
{
    (void)state;
    struct sample sample = open_sample("h100-cudagraphs", "trace");
    assert_int_equal(compare_graphs(&sample), 0);
    close_sample(&sample);
}

static void module_level_kernels_and_subgraphs(void **state)
{
    (void)state;
    struct sample sample = open_sample("triton-2.16", "trace");
    const struct graph *graph = &graphs_of(&sample, 0)->items[0];
    struct json_cursor launched = json_enter(json_member(buf_view(&sample.truth), "launched"));
    struct str name;
    VEC_EACH (call, graph->calls) {
        const struct kernel *kernel = graph_kernel(graph, call);
        if (kernel->kind == KERNEL_LIBRARY)
            continue;
        assert_true(json_next_item(&launched, &name) &&
                    str_is(json_raw_string(name), kernel->name));
        assert_int_equal(kernel->uses_float64, call == VEC_LAST(graph->calls));
    }
    assert_false(json_next_item(&launched, &name));
    assert_false(graph->has_control_flow);
    assert_true(graphs_of(&sample, 1)->items[0].has_control_flow);
    close_sample(&sample);
}

static void a_debug_directory(void **state)
{
    (void)state;
    struct sample sample = open_sample("debug", "torch_compile_debug");
    const graph_vec *graphs = graphs_of(&sample, 0);
    assert_int_equal(graphs->count, 1);
    assert_false(graphs->items[0].is_backward);
    assert_non_null(graphs->items[0].calls.items[0].matmul);
    close_sample(&sample);
}

static void what_is_no_call(void **state)
{
    (void)state;
    struct code code = code_read(str_of("\"\"\"\nCompile-time auto-tuning block:\n"
                                        "triton_poi_0.run(buf0)\n\"\"\"\n"
                                        "kernel_cpp_0 = async_compile.cpp('''\ncpp_x(1);\n''')\n"
                                        "def call(args):\n"
                                        "    triton_poi_0_xnumel = 4*s0\n"
                                        "    # torch.ops._c10d_functional.wait_tensor.default(a)\n"
                                        "    kernel_cpp_0(buf0)\n"
                                        "    call(args)\n"));
    assert_int_equal(code.kernels.count, 1);
    assert_int_equal(code.kernels.items[0].kind, KERNEL_CPP);
    assert_true(code.has_control_flow);
    code_free(&code);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forward_and_its_backward),
        cmocka_unit_test(a_graph_partition),
        cmocka_unit_test(module_level_kernels_and_subgraphs),
        cmocka_unit_test(a_debug_directory),
        cmocka_unit_test(what_is_no_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
