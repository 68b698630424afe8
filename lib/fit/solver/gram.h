/* Symmetric matrices over a fit's genes, for the solver and the statistics.
 *
 * These are not LAPACK's, because a result must have the same bits everywhere. Here each cell is
 * one sum in a fixed order, with no fused operation; in a BLAS the order depends on the processor,
 * the threads and the version. */
#ifndef GA_FIT_SOLVER_GRAM_H
#define GA_FIT_SOLVER_GRAM_H

#include "lib/fit/fit.h"

struct ga_pool;

/* --- Sums of outer products. */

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

/* Adds factor x y' to dense->triangle, by the time that ga_dense_flush returns. */
void ga_dense_add(struct ga_dense *dense, double factor, const double *x, const double *y);
void ga_dense_flush(struct ga_dense *dense);

/* About the multiplications that sum a set's own matrix over `rows` rows and add it to a gram. */
double ga_block_cost(const struct ga_linear_set *set, int rows);

/* --- A matrix in which only genes that share a set or a term meet. Only each row's envelope is
 * stored, so a fit of many molecules costs little more than its parts. */

struct ga_gram {
    int genes;
    int *position; /* of each gene's row and column */
    int *first;    /* by position: the first column that its row stores */
    size_t *start; /* by position: where that row begins; one more marks the end */
    int tallest;   /* the most cells in a column, so no fewer than any set has columns */
    double cost;   /* about the multiplications that the factor takes */
    double *values;
    /* Room to work in, which copies may share. */
    double *work;
    int *panel_rows;
    size_t *panel_offsets;
    struct ga_dense *dense;
};

/* The layout alone, with no values. False if out of memory; close it either way, here and below. */
GA_CHECKED bool ga_gram_plan(struct ga_gram *gram, const struct ga_linear_fit *fit);

/* All zero. `threads` 0 means every available core; no result depends on it. */
GA_CHECKED bool ga_gram_open(struct ga_gram *gram, const struct ga_linear_fit *fit, int threads);
void ga_gram_close(struct ga_gram *gram);

size_t ga_gram_size(const struct ga_gram *gram);

/* The one cell for (gene, other) and (other, gene). They share a set or a term. */
double *ga_gram_cell(const struct ga_gram *gram, int gene, int other);

/* Any cell: 0 outside the envelope. */
double ga_gram_value(const struct ga_gram *gram, int gene, int other);

/* Adds `factor` times a set's own matrix: the lower half of columns x columns, row after row. */
void ga_gram_add_block(struct ga_gram *gram, const struct ga_linear_set *set, const double *block,
                       double factor);

/* Replaces the matrix by its Cholesky factor. Where rounding leaves a pivot below `least` times its
 * diagonal cell, the pivot is raised to that; every diagonal cell must be positive. */
void ga_gram_factor(struct ga_gram *gram, double least);

/* With the factor: replaces b, by gene, with the solution of M x = b. */
void ga_gram_solve(const struct ga_gram *gram, double *b);

#define GA_LEAST_PIVOT 1e-14 /* with which the inverse calls ga_gram_factor */

/* Replaces M, which is positive definite, by the cells of its inverse that lie in the envelope.
 * `middle` is NULL, or holds the values of a matrix V of the same layout, and then gets those of
 * M^-1 V M^-1. False if out of memory. */
GA_CHECKED bool ga_gram_invert(struct ga_gram *gram, double *middle);

#endif
