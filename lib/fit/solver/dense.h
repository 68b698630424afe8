/* The two matrix products that take nearly all the time of a large fit, in tiles that stay in
 * registers. Each cell is one sum in a fixed order, with no fused operation, so its bits depend on
 * neither the threads nor the processor. A BLAS promises no such thing. */
#ifndef GA_SOLVE_DENSE_H
#define GA_SOLVE_DENSE_H

#include "kernels/cpu/pool.h"
#include "kernels/ops/op.h"
#include "lib/base/error.h"

enum { GA_DENSE_DEPTH = 128 }; /* vectors that are worked on together */

/* The lower half of a symmetric matrix, which may be part of a larger one. Cell (a, b), for b <= a,
 * is values[rows[a] + columns[b]]. If both lists are NULL, the rows follow each other. */
struct ga_triangle {
    double *values;
    int count;
    const size_t *rows;
    const int *columns;
};

/* The number of cells in such a half, which is also where row `count` of a larger one starts. */
GA_OP size_t ga_triangle_size(int count) {
    return ga_row(count, count + 1) / 2;
}

/* Room to work on one triangle at a time. */
struct ga_dense {
    struct ga_triangle triangle;
    int waiting; /* products that are not yet added */
    double *left, *right;
    struct ga_pool *pool; /* NULL where threads would not pay */
};

/* For triangles of up to `widest` rows. `threads` 0 means every available core. NULL if out of
 * memory. */
struct ga_dense *ga_dense_open(int widest, int threads);
void ga_dense_close(struct ga_dense *dense);

/* Adds factor x y' to dense->triangle, by the time that ga_dense_flush returns. */
void ga_dense_add(struct ga_dense *dense, double factor, const double *x, const double *y);
void ga_dense_flush(struct ga_dense *dense);

/* Adds dense->triangle times each of `count` vectors, GA_DENSE_DEPTH at most, to its product. Both
 * are stored one after another. */
void ga_dense_multiply(struct ga_dense *dense, const double *vectors, int count, double *products);

#endif
