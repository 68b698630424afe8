/* The objective that the back ends score: a weighted sum, over datasets, of the mean of
 * |r_i - r_j| over all pairs of linear residuals (Jaeckel's rank dispersion), plus a restraint.
 *
 * A row's residual starts as its first cell and takes fmaf(gene, cell, residual) for each further
 * column in turn; it is then rounded to the nearest int32, ties to even. Sorted ascending, the pair
 * sum is the sum of (2k - rows + 1) r_k, taken in int64. Everything after the rounding is exact,
 * so any sorting method and any order of summation agree.
 *
 * With row weights, rows are sorted by residual and then by weight, and the pair sum is the sum of
 * ga_weighted_share. Weights are multiples of one power of two and total under 2^52 of it, so their
 * sums are exact in double. Rows that tie in both are interchangeable, so again all methods agree.
 *
 * Tables are scaled so that no genome within +-gene_limit can overflow either integer type: no
 * residual passes 0.995 x 2^30, and the weights of all pairs total at most 2^20. */
#ifndef GA_OPS_DISPERSION_H
#define GA_OPS_DISPERSION_H

#include "kernels/ops/restraint.h"
#include "kernels/ops/terms.h"

struct ga_dispersion_set {
    int rows;
    int columns;        /* only the genes that this dataset uses */
    int *column_genes;  /* the gene that each column multiplies */
    float *table;       /* rows x (1 + columns), row-major */
    double cost_factor; /* from an integer pair sum to cost */
    float *row_weights; /* all positive; NULL if they are equal */
    double total_weight;
};

/* A cost is a score in fixed point, so that datasets can be added in any order. */
struct ga_dispersion {
    int set_count;
    struct ga_dispersion_set *sets;
    float gene_limit;
    double cost_per_score; /* a power of ten that keeps every cost below 10^15 */
    struct ga_term_rules rules;
    struct ga_restraint restraint;
    const struct ga_relaxed_objective *relaxed; /* borrowed, and adds its own cost; or NULL */
    const float *origin;                        /* borrowed: see ga_starter_gene */
};

/* `balance` is the weight of the rows sorted below this one, less that of the rows above. */
GA_OP int64_t ga_weighted_share(int32_t residual, double weight, double balance) {
    return llrint(residual * (weight * balance));
}

/* Rounded shares can leave the sum of a perfect fit just below zero. */
GA_OP int64_t ga_dispersion_cost(int64_t pair_sum, double cost_factor) {
    return pair_sum > 0 ? llrint((double)pair_sum * cost_factor) : 0;
}

#endif
