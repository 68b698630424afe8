/* A symmetric matrix over a fit's genes, in which only genes that share a set or a term meet, and
 * its Cholesky factor. Only each row's envelope is stored, so that a fit of many molecules costs
 * little more than its parts. LAPACK has no such layout, and its last bits vary by processor. */
#ifndef GA_SOLVE_GRAM_H
#define GA_SOLVE_GRAM_H

#include "lib/fit/linear.h"
#include "lib/fit/solver/dense.h"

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

/* Where a cell is among the values, by positions. */
GA_OP size_t ga_gram_offset(const struct ga_gram *gram, int row, int column) {
    return gram->start[row] - (size_t)gram->first[row] + (size_t)column;
}

/* The one cell for (gene, other) and (other, gene). They share a set or a term. */
double *ga_gram_cell(const struct ga_gram *gram, int gene, int other);

/* Adds `factor` times a set's own matrix: the lower half of columns x columns, row after row. */
void ga_gram_add_block(struct ga_gram *gram, const struct ga_linear_set *set, const double *block,
                       double factor);

/* Replaces the matrix by its factor. Where rounding leaves a pivot below `least` times its diagonal
 * cell, the pivot is raised to that; every diagonal cell must be positive. */
void ga_gram_factor(struct ga_gram *gram, double least);

/* With the factor: replaces b, by gene, with the solution of M x = b. */
void ga_gram_solve(const struct ga_gram *gram, double *b);

#endif
