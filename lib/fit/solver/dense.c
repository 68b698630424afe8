/* The two matrix products that take nearly all the time of a large fit, in tiles that stay in
 * registers. Operands are packed in strips: TILE numbers side by side for each step of a sum. Two
 * strips make a tile of the result. */
#include "lib/fit/solver/internal.h"

#include <stdlib.h>

#include "kernels/cpu/pool.h"

enum { TILE = 8, STRIP_CELLS = TILE * GA_DENSE_DEPTH, FEWEST_THREADED_ROWS = 256 };

typedef double quad __attribute__((vector_size(4 * sizeof(double)), aligned(8), may_alias));

/* Half a tile is eight vectors: enough sums to hide the latency of an addition. */
GA_OP void multiply_half(const double *left, const double *right, int steps, double *half) {
    quad sums[TILE] = {{0}};
    for (int step = 0; step < steps; step++, left += TILE, right += TILE) {
#pragma GCC unroll 8
        for (int i = 0; i < TILE; i++)
            sums[i] += left[i / 2] * ((const quad *)right)[i % 2];
    }
#pragma GCC unroll 8
    for (int i = 0; i < TILE; i++)
        ((quad *)half)[i] = sums[i];
}

GA_OP void multiply_halves(const double *left, const double *right, int steps, double *tile) {
    multiply_half(left, right, steps, tile);
    multiply_half(left + TILE / 2, right, steps, tile + TILE * TILE / 2);
}

#ifdef __x86_64__
__attribute__((target("avx"))) static void
multiply_with_avx(const double *left, const double *right, int steps, double *tile) {
    multiply_halves(left, right, steps, tile);
}
#endif

/* Cell (a, b) of the tile is the sum over steps of left[a] x right[b]. */
static void multiply_strips(const double *left, const double *right, int steps, double *tile) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) {
        multiply_with_avx(left, right, steps, tile);
        return;
    }
#endif
    multiply_halves(left, right, steps, tile);
}

static int count_strips(int rows) {
    return ga_divide_up(rows, TILE);
}

struct ga_dense *ga_dense_open(int widest, int threads) {
    size_t cells = ga_row(count_strips(widest) + 1, STRIP_CELLS);
    struct ga_dense *dense = calloc(1, sizeof *dense);
    if (!dense)
        return NULL;
    bool threaded = threads != 1 && widest >= FEWEST_THREADED_ROWS;
    dense->pool = threaded ? ga_pool_open(threads) : NULL;
    dense->left = aligned_alloc(TILE * sizeof(double), 2 * cells * sizeof(double));
    if (!dense->left || (threaded && !dense->pool)) {
        ga_dense_close(dense);
        return NULL;
    }
    memset(dense->left, 0, 2 * cells * sizeof(double)); /* cells past an edge are multiplied too */
    dense->right = dense->left + cells;
    return dense;
}

void ga_dense_close(struct ga_dense *dense) {
    if (!dense)
        return;
    ga_pool_close(dense->pool);
    free(dense->left);
    free(dense);
}

static void for_each_strip(const struct ga_dense *dense, ga_task *task, void *context) {
    int strips = count_strips(dense->triangle.count);
    if (dense->pool && dense->triangle.count >= FEWEST_THREADED_ROWS)
        ga_pool_run(dense->pool, task, context, strips);
    else
        for (int strip = 0; strip < strips; strip++)
            task(context, strip, 0);
}

GA_OP double *row_of(const struct ga_triangle *triangle, int a) {
    return triangle->values + (triangle->rows ? triangle->rows[a] : ga_triangle_size(a));
}

GA_OP int column_of(const struct ga_triangle *triangle, int b) {
    return triangle->columns ? triangle->columns[b] : b;
}

static void add_tile(const struct ga_triangle *triangle, int top, int left, const double *tile) {
    for (int a = top; a < ga_min(top + TILE, triangle->count); a++, tile += TILE) {
        double *row = row_of(triangle, a);
        for (int b = left; b < ga_min(left + TILE, a + 1); b++)
            row[column_of(triangle, b)] += tile[b - left];
    }
}

/* The longest rows go first, so that threads end together. */
static void add_strip(void *context, int item, int thread) {
    (void)thread;
    const struct ga_dense *dense = context;
    int strip = count_strips(dense->triangle.count) - 1 - item;
    double tile[TILE * TILE];
    for (int other = 0; other <= strip; other++) {
        multiply_strips(dense->left + ga_row(strip, STRIP_CELLS),
                        dense->right + ga_row(other, STRIP_CELLS), dense->waiting, tile);
        add_tile(&dense->triangle, strip * TILE, other * TILE, tile);
    }
}

void ga_dense_flush(struct ga_dense *dense) {
    if (dense->waiting > 0)
        for_each_strip(dense, add_strip, dense);
    dense->waiting = 0;
}

static void pack_step(double *restrict step, double factor, const double *restrict x, int count) {
    for (; count >= TILE; count -= TILE, x += TILE, step += STRIP_CELLS)
        for (int i = 0; i < TILE; i++)
            step[i] = factor * x[i];
    for (int i = 0; i < count; i++)
        step[i] = factor * x[i];
}

void ga_dense_add(struct ga_dense *dense, double factor, const double *x, const double *y) {
    size_t step = ga_row(dense->waiting++, TILE);
    pack_step(dense->left + step, factor, x, dense->triangle.count);
    pack_step(dense->right + step, 1, y, dense->triangle.count);
    if (dense->waiting == GA_DENSE_DEPTH)
        ga_dense_flush(dense);
}

struct multiplication {
    const struct ga_dense *dense; /* `left` holds the vectors, TILE of them to a strip */
    int count;
    double *products;
};

/* Rows from `top` and columns from `from`, on either side of the diagonal. */
static void pack_cells(const struct ga_triangle *triangle, int top, int from, int steps,
                       double *strip) {
    for (int b = from; b < from + steps; b++, strip += TILE)
        for (int a = top; a < ga_min(top + TILE, triangle->count); a++)
            strip[a - top] = row_of(triangle, ga_max(a, b))[column_of(triangle, ga_min(a, b))];
}

static void multiply_rows(void *context, int strip, int thread) {
    (void)thread;
    const struct multiplication *job = context;
    int size = job->dense->triangle.count;
    int top = strip * TILE;
    double *cells = job->dense->right + ga_row(strip, STRIP_CELLS);
    double tile[TILE * TILE];
    for (int from = 0; from < size; from += GA_DENSE_DEPTH) {
        int steps = ga_min(GA_DENSE_DEPTH, size - from);
        pack_cells(&job->dense->triangle, top, from, steps, cells);
        for (int first = 0; first < job->count; first += TILE) {
            multiply_strips(job->dense->left + ga_row(first, size) + ga_row(from, TILE), cells,
                            steps, tile);
            for (int v = first; v < ga_min(first + TILE, job->count); v++)
                for (int a = top; a < ga_min(top + TILE, size); a++)
                    job->products[ga_row(v, size) + (size_t)a] +=
                        tile[(v - first) * TILE + a - top];
        }
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the tasks write the products
void ga_dense_multiply(struct ga_dense *dense, const double *vectors, int count, double *products) {
    int size = dense->triangle.count;
    for (int v = 0; v < count; v++) {
        double *lane = dense->left + ga_row(v - v % TILE, size) + v % TILE;
        for (int b = 0; b < size; b++)
            lane[ga_row(b, TILE)] = *vectors++;
    }
    for_each_strip(dense, multiply_rows, &(struct multiplication){dense, count, products});
}
