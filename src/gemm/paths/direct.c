/* The path for small products, where the loops of the blocked path would take most of the time. */
#include "gemm/paths/direct.h"

#include "gemm/paths/output.h"
#include "gemm/paths/pack.h"
#include "gemm/paths/tiles.h"

/* The strides along k, for a kernel's unpacked tiles. */
static void set_elements(const struct gemm_kernel *kernel, const struct gemm_problem *problem,
                         const struct gemm_direct *direct, struct gemm_tiles *tiles)
{
    size_t size = gemm_element_size(kernel);
    tiles->a_element = direct->packs_a || problem->k == 1 ? size : problem->a.col_stride * size;
    tiles->b_element = direct->packs_b ? 0 : problem->b.row_stride * size;
    tiles->last_elements = gemm_last_elements(kernel, problem->k);
}

/* How many of a stack's rows have their last lane's overhang covered by the rows that follow. */
static size_t count_padded_rows(const struct gemm_kernel *kernel, const struct gemm_direct *direct,
                                const struct gemm_tiles *tiles)
{
    size_t size = gemm_element_size(kernel);
    size_t overhang = direct->packs_a ? 0 : (kernel->k_per_lane - tiles->last_elements) * size;
    if (tiles->a_element != size || (overhang > 0 && tiles->a_row == 0))
        return 0;
    return tiles->count -
           (overhang ? gemm_min(tiles->count, gemm_ceil_div(overhang, tiles->a_row)) : 0);
}

/* Add the calls for `panels` panels of `cols` columns, from the panel at this index on. */
static void add_calls(const struct gemm_kernel *kernel, const struct gemm_problem *problem,
                      size_t first, size_t panels, size_t cols, struct gemm_direct *direct)
{
    size_t size = kernel->lane_size, k = gemm_depth_in_lanes(kernel, problem->k);
    struct gemm_tiles tiles = {
        .depth = k,
        .a_row = direct->packs_a ? size : problem->a.row_stride * gemm_element_size(kernel),
        .a_lane = direct->a_lane,
        .b_row = (direct->packs_b ? direct->width : problem->b.row_stride) * size,
        .c_row = direct->c_row,
        .addend_row = problem->bias.row_stride * size,
    };
    set_elements(kernel, problem, direct, &tiles);
    size_t vecs = gemm_set_width(kernel, &tiles, cols,
                                 direct->packs_b ? k : gemm_padded_depth(kernel, k, tiles.b_row));
    struct gemm_stack stacks[2];
    size_t count = gemm_cut_rows(kernel, problem->m, k, vecs, stacks);
    for (const struct gemm_stack *stack = stacks; stack < stacks + count; stack++) {
        struct gemm_call *call = &direct->calls[direct->call_count++];
        *call = (struct gemm_call){
            .run = stack->run,
            .tiles = tiles,
            .panels = panels,
            .a_offset = stack->row * tiles.a_row,
            .b_offset = first * direct->panel_stride,
            .c_offset = stack->row * tiles.c_row + first * direct->width * size,
            .bias_offset = stack->row * tiles.addend_row + first * direct->width * size,
        };
        gemm_move_down(&call->tiles, stack);
        call->tiles.padded_rows = count_padded_rows(kernel, direct, &call->tiles);
        if (panels > 1 && problem->m <= kernel->tile_rows[vecs - 1]) {
            call->run = kernel->tiles[vecs - 1][problem->m - 1];
            call->panels = 1;
            gemm_move_across(&call->tiles, panels, direct->panel_stride, direct->width * size);
        }
    }
}

void gemm_prepare_direct(const struct gemm_kernel *kernel, const struct gemm_problem *problem,
                         struct gemm_direct *direct)
{
    enum {
        /* With fewer elements of A, the tiles gather them in less time than a call takes. */
        MIN_ELEMENTS_TO_PACK = 64
    };
    kernel = kernel->unpacked ? kernel->unpacked : kernel;
    size_t size = kernel->lane_size, lanes = gemm_depth_in_lanes(kernel, problem->k);
    size_t packed_row = gemm_padded_stride(problem->m * size);
    direct->packs_a =
        kernel->k_per_lane > 1 && problem->a.row_stride == 1 && problem->m > 1 &&
        lanes * packed_row <= GEMM_BUFFER_BYTES(a) &&
        gemm_flipped(problem->tuning, GEMM_OPTION_FLIP_PACK_A,
                     problem->k > 1 && problem->m * problem->k >= MIN_ELEMENTS_TO_PACK);
    direct->a_lane = direct->packs_a ? packed_row : problem->a.col_stride * size;

    size_t width =
        gemm_panel_vecs(kernel, problem->m, problem->n, problem->tuning) * kernel->vec_lanes;
    size_t whole = problem->n / width, rest = problem->n % width;
    direct->width = width;
    direct->packs_b = problem->b.col_stride != 1 && problem->n > 1;
    direct->panel_stride = width * (direct->packs_b ? lanes * size : gemm_element_size(kernel));
    direct->buffers_c = problem->c.col_stride != 1 && problem->n > 1;
    direct->c_row = direct->buffers_c ? gemm_padded_stride(problem->n * kernel->lane_size)
                                      : problem->c.row_stride * kernel->lane_size;
    direct->call_count = 0;
    if (whole > 0)
        add_calls(kernel, problem, 0, whole, width, direct);
    if (rest > 0)
        add_calls(kernel, problem, whole, 1, rest, direct);
}

static const char *transpose_b(const struct gemm_worker *worker, const struct gemm_problem *problem,
                               const struct gemm_direct *direct, const char *b)
{
    struct gemm_copy copy = {.to = worker->workspace->b,
                             .to_stride = direct->width * worker->kernel->lane_size,
                             .from_stride =
                                 problem->b.col_stride * gemm_element_size(worker->kernel),
                             .cols = problem->k,
                             .is_b = true};
    for (size_t col = 0; col < problem->n; col += direct->width, copy.to += direct->panel_stride) {
        copy.from = b + col * copy.from_stride;
        copy.rows = gemm_min(direct->width, problem->n - col);
        worker->kernel->transpose(&copy);
    }
    return worker->workspace->b;
}

static const char *interleave_a(const struct gemm_worker *worker,
                                const struct gemm_problem *problem,
                                const struct gemm_direct *direct, const char *a)
{
    worker->kernel->interleave(&(struct gemm_copy){.to = worker->workspace->a,
                                                   .from = a,
                                                   .to_stride = direct->a_lane,
                                                   .from_stride = problem->a.col_stride *
                                                                  gemm_element_size(worker->kernel),
                                                   .rows = problem->k,
                                                   .cols = problem->m});
    return worker->workspace->a;
}

/* The bias may be NULL. */
static inline void run_call(const struct gemm_direct *direct, struct gemm_call *call, size_t size,
                            const char *a, const char *b, char *c, const char *bias)
{
    struct gemm_tiles *tiles = &call->tiles;
    tiles->a = a + call->a_offset;
    tiles->b = b + call->b_offset;
    tiles->c = c + call->c_offset;
    tiles->addend = bias ? bias + call->bias_offset : NULL;
    call->run(tiles);
    for (size_t panel = 1; panel < call->panels; panel++) {
        tiles->b += direct->panel_stride;
        tiles->c += direct->width * size;
        if (bias)
            tiles->addend += direct->width * size;
        call->run(tiles);
    }
}

static __attribute__((noinline)) void run_batch(const struct gemm_worker *worker,
                                                const struct gemm_problem *problem)
{
    struct gemm_direct own, *direct = worker->direct ? worker->direct : &own;
    if (!worker->direct)
        gemm_prepare_direct(worker->kernel, problem, &own);
    size_t size = gemm_element_size(worker->kernel);
    for (size_t item = 0; item < problem->batch; item++) {
        const char *a = (const char *)problem->a.data + item * problem->a.batch_stride * size;
        const char *b = (const char *)problem->b.data + item * problem->b.batch_stride * size;
        char *c = direct->buffers_c ? worker->workspace->sums
                                    : gemm_c_at(worker->kernel, problem, item, 0, 0);
        const char *bias =
            problem->bias.data ? gemm_bias_at(worker->kernel, &problem->bias, item, 0, 0) : NULL;
        if (direct->packs_a)
            a = interleave_a(worker, problem, direct, a);
        if (direct->packs_b)
            b = transpose_b(worker, problem, direct, b);
        for (size_t i = 0; i < direct->call_count; i++)
            run_call(direct, &direct->calls[i], worker->kernel->lane_size, a, b, c, bias);
        if (direct->buffers_c)
            gemm_store_sums(
                worker, problem,
                (struct gemm_region){.item = item, .rows = problem->m, .cols = problem->n}, c,
                direct->c_row);
    }
}

void gemm_direct_path(const struct gemm_worker *worker, const struct gemm_problem *problem)
{
    /* The tiniest products take a few nanoseconds, so even an idle loop would show. */
    struct gemm_direct *direct = worker->direct;
    if (!direct || problem->batch > 1 || direct->call_count > 1 || direct->calls[0].panels > 1 ||
        direct->packs_a || direct->packs_b || direct->buffers_c) {
        run_batch(worker, problem);
        return;
    }
    struct gemm_tiles *tiles = &direct->calls[0].tiles;
    tiles->a = problem->a.data;
    tiles->b = problem->b.data;
    tiles->c = problem->c.data;
    tiles->addend = problem->bias.data;
    direct->calls[0].run(tiles);
}
