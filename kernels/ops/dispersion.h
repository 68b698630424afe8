/* The objective that the back ends score: a weighted sum, over datasets, of the mean of
 * |r_i - r_j| over all pairs of linear residuals (Jaeckel's rank dispersion).
 *
 * A row's residual starts as its first cell and takes fmaf(gene, cell, residual) for each further
 * column in turn; it is then rounded to the nearest int32, ties to even. Sorted ascending, the pair
 * sum is the sum of (2k - rows + 1) r_k, taken in int64. Everything after the rounding is exact,
 * so any sorting method and any order of summation agree.
 *
 * Tables are scaled so that no genome within +-gene_limit can overflow either integer type. */
#ifndef GA_OPS_DISPERSION_H
#define GA_OPS_DISPERSION_H

#include "kernels/ops/op.h"

struct ga_dispersion_set {
    int rows;
    int columns;        /* only the genes that this dataset uses */
    int *column_genes;  /* the gene that each column multiplies */
    float *table;       /* rows x (1 + columns), row-major */
    double cost_factor; /* from an integer pair sum to cost */
};

/* A cost is a score in fixed point, so that datasets can be added in any order. */
struct ga_dispersion {
    int set_count;
    struct ga_dispersion_set *sets;
    float gene_limit;
    double cost_per_score; /* a power of ten that keeps every cost below 10^15 */
};

GA_OP int64_t ga_dispersion_cost(int64_t pair_sum, double cost_factor) {
    return llrint((double)pair_sum * cost_factor);
}

#endif
