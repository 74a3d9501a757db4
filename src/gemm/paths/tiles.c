#include "gemm/paths/tiles.h"

#include "gemm/paths/pack.h"

size_t gemm_cut_rows(const struct gemm_kernel *kernel, size_t rows, size_t depth, size_t vecs,
                     struct gemm_stack stacks[2])
{
    if (depth <= GEMM_MAX_SHALLOW_DEPTH && kernel->shallow[vecs - 1][depth - 1]) {
        stacks[0] = (struct gemm_stack){kernel->shallow[vecs - 1][depth - 1], 0, rows, 1};
        return 1;
    }
    size_t count = gemm_ceil_div(rows, kernel->tile_rows[vecs - 1]);
    size_t height = rows / count, taller = rows % count, shorter = count - taller;
    stacks[0] = (struct gemm_stack){kernel->tiles[vecs - 1][height - 1], 0, shorter, height};
    if (taller == 0)
        return 1;
    stacks[1] =
        (struct gemm_stack){kernel->tiles[vecs - 1][height], shorter * height, taller, height + 1};
    return 2;
}

/* Computes `panels` panels of one width, each from top to bottom. */
static void run_down(const struct gemm_kernel *kernel, struct gemm_tiles *tiles, size_t rows,
                     size_t vecs, size_t panels, size_t panel_stride)
{
    struct gemm_stack stacks[2];
    size_t count = gemm_cut_rows(kernel, rows, tiles->depth, vecs, stacks);
    const char *a = tiles->a, *b = tiles->b, *addend = tiles->addend;
    char *c = tiles->c;
    const int32_t *corrections = tiles->corrections;
    for (size_t panel = 0; panel < panels; panel++) {
        size_t offset = panel * vecs * kernel->vec_lanes * kernel->lane_size;
        tiles->b = b + panel * panel_stride;
        for (const struct gemm_stack *stack = stacks; stack < stacks + count; stack++) {
            tiles->a = a + stack->row * tiles->a_row;
            tiles->c = c + stack->row * tiles->c_row + offset;
            tiles->addend = addend ? addend + stack->row * tiles->addend_row + offset : NULL;
            tiles->corrections = corrections ? corrections + stack->row : NULL;
            gemm_move_down(tiles, stack);
            stack->run(tiles);
        }
    }
    tiles->a = a;
    tiles->b = b;
    tiles->c = c;
    tiles->addend = addend;
    tiles->corrections = corrections;
}

void gemm_run_tiles(const struct gemm_kernel *kernel, struct gemm_tiles *tiles, size_t rows,
                    const struct gemm_panels *panels)
{
    size_t width = panels->vecs * kernel->vec_lanes;
    size_t whole = panels->cols / width, rest = panels->cols % width;
    tiles->last_lanes = kernel->vec_lanes;
    tiles->padded_depth = tiles->depth;
    if (whole > 1 && rows <= kernel->tile_rows[panels->vecs - 1]) {
        gemm_move_across(tiles, whole, panels->stride, width * kernel->lane_size);
        kernel->tiles[panels->vecs - 1][rows - 1](tiles);
    } else if (whole > 0) {
        run_down(kernel, tiles, rows, panels->vecs, whole, panels->stride);
    }
    if (rest == 0)
        return;

    const char *b = tiles->b, *addend = tiles->addend;
    size_t offset = whole * width * kernel->lane_size;
    tiles->b += whole * panels->stride;
    tiles->c += offset;
    tiles->addend = addend ? addend + offset : NULL;
    run_down(kernel, tiles, rows, gemm_set_width(kernel, tiles, rest, panels->padded_depth), 1, 0);
    tiles->b = b;
    tiles->c -= offset;
    tiles->addend = addend;
}

void gemm_run_tiles_packing(const struct gemm_kernel *kernel, struct gemm_tiles *tiles, size_t rows,
                            struct gemm_panels *panels, char *buffer)
{
    size_t width = panels->vecs * kernel->vec_lanes, size = kernel->lane_size;
    size_t height = kernel->tile_rows[kernel->tile_vecs - 1];
    size_t stride = gemm_padded_stride(tiles->depth * width * size);
    for (size_t col = 0; col < panels->cols; col += width) {
        struct gemm_tiles part = *tiles;
        size_t vecs = gemm_set_width(kernel, &part, gemm_min(width, panels->cols - col),
                                     panels->padded_depth);
        part.b += col * size;
        part.c += col * size;
        part.addend = part.addend ? part.addend + col * size : NULL;
        part.b_copy = buffer + col / width * stride;
        part.copy_row = width * size;
        gemm_move_across(&part, 1, 0, 0);
        kernel->packing_tile[vecs - 1](&part);

        part.a += height * part.a_row;
        part.c += height * part.c_row;
        part.addend = part.addend ? part.addend + height * part.addend_row : NULL;
        part.b = part.b_copy;
        part.b_row = width * size;
        part.padded_depth = part.depth;
        run_down(kernel, &part, rows - height, vecs, 1, 0);
    }
    tiles->b = buffer;
    tiles->b_row = width * size;
    panels->stride = stride;
    panels->padded_depth = tiles->depth;
}

void gemm_run_dots(const struct gemm_kernel *kernel, struct gemm_dots *dots, size_t rows)
{
    const char *a = dots->a;
    char *c = dots->c;
    while (rows > kernel->dot_rows) {
        size_t now = gemm_min(kernel->dot_rows, (rows + 1) / 2);
        kernel->dots[now - 1](dots);
        dots->a += now * dots->a_line;
        dots->c += now * dots->c_row;
        rows -= now;
    }
    kernel->dots[rows - 1](dots);
    dots->a = a;
    dots->c = c;
}
