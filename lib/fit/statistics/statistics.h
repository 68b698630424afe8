/* How far a linear fit can be trusted. */
#ifndef GA_FIT_STATISTICS_STATISTICS_H
#define GA_FIT_STATISTICS_STATISTICS_H

#include "kernels/cpu/pool.h"
#include "lib/fit/fit.h"
#include "lib/fit/solver/solver.h"

/* --- How well a way of fitting predicts data that it has not seen. */

/* Repeats the whole fit on parts of the data: the choice of a restraint too, if `auto_restraint`,
 * and of the terms, for which the parts share `effort`. False if out of memory. */
GA_CHECKED bool ga_validate(struct ga_validation *validation, const struct ga_linear_fit *fit,
                            bool auto_restraint, double effort, struct ga_pool *pool);

/* Over all sets; NAN if unknown. */
double ga_held_out_total(const struct ga_validation *validation);

/* --- How well the data and the restraint determine each gene of a fit. */

enum {
    GA_MOST_ANALYSED_GENES = 4608, /* that all interact, or any number that cost as much */
    GA_MOST_MOMENTS = 1 << 27,     /* pairs of genes in one set, summed over the sets */
};

/* All three are NAN for a gene that most_terms left out, and in a fit too large to analyse. */
struct ga_gene_precision {
    double error; /* the standard error; INFINITY if nothing determines the gene */
    /* The objective's curvature along this gene: from the data as they are, and were its column a
     * cosine scanned evenly in each set that has it. */
    double curvature, ideal;
};

struct ga_precision {
    bool too_large;
    struct ga_gene_precision *genes;
    struct ga_gram
        hessian; /* the objective's, expected; positive definite wherever errors are known */
};

/* `validation` may be NULL. False if out of memory; free it either way. */
GA_CHECKED bool ga_precision_estimate(struct ga_precision *precision,
                                      const struct ga_linear_fit *fit, const double *genes,
                                      const struct ga_validation *validation);
void ga_precision_free(struct ga_precision *precision);

/* --- The genes of a fit that are loose because of how the data were sampled, not because of noise.
 */

enum { GA_NO_GROUP = -1, GA_MOST_SURPLUS = 12 };

struct ga_ambiguity {
    bool *is_constant; /* by gene: loose because its columns hardly vary */
    int *groups;       /* by gene: the first of those that can stand in for it, or GA_NO_GROUP */
    int surplus_count;
    int surplus[GA_MOST_SURPLUS]; /* members of groups, to hold fixed */
    bool settled;                 /* whether that would leave no gene loose but the constant ones */
};

/* A loose gene has a standard error above `tolerance`, and over five times what an even scan of it
 * alone would give. Genes of a higher `rank` are surplus first. False if out of memory; free it
 * either way. */
GA_CHECKED bool ga_find_ambiguity(struct ga_ambiguity *ambiguity,
                                  const struct ga_precision *precision, int genes, double tolerance,
                                  const int *rank);
void ga_ambiguity_free(struct ga_ambiguity *ambiguity);

/* --- Parts of a fit's data to hold out, and the error on them. */

/* A fit in which some rows or sets have no weight. It borrows the rest from the whole. */
struct ga_part {
    struct ga_linear_fit fit;
    double *weights;
};

/* Rows are numbered through all the sets. */
struct ga_folds {
    const struct ga_linear_fit *fit;
    int count;
    size_t rows;
    unsigned char *fold_of; /* by row */
};

/* Deals the rows of each set out evenly, in an order that depends on their cells alone. Rows with
 * equal cells are the same question, and go together. False if out of memory; free `fold_of`. */
GA_CHECKED bool ga_folds_deal(struct ga_folds *folds, const struct ga_linear_fit *fit);

/* Both are false if out of memory. Free the part either way. */
GA_CHECKED bool ga_part_without_fold(struct ga_part *part, const struct ga_folds *folds, int fold);
GA_CHECKED bool ga_part_without_sets(struct ga_part *part, const struct ga_linear_fit *fit,
                                     const int *group_of_set, int group);
void ga_part_free(struct ga_part *part);

/* A copy in which a very large set keeps only a sample of its rows, heavy ones first. It borrows
 * the centre and partners, so free its sets alone. False if out of memory. */
GA_CHECKED bool ga_sample_fit(struct ga_linear_fit *sample, const struct ga_linear_fit *fit);
int ga_sampled_rows(const struct ga_linear_set *set);

/* Fills in the errors of one fold's rows: their residuals, less each set's median, since the score
 * knows energies only up to a constant. False if out of memory. */
GA_CHECKED bool ga_folds_predict(const struct ga_folds *folds, int fold, const double *genes,
                                 double *errors);

/* --- Chooses the restraint's strength by cross-validation. */

/* Weights multiply the score and not the restraint. This takes a strength of one digit, meant for
 * sets of weight 1, and multiplies it by the power of ten nearest the fit's mean weight. */
double ga_scaled_restraint(const struct ga_linear_fit *fit, double strength);

/* One of 10, 3, 1, ... 1e-5, so scaled, whatever the number of threads; NAN if out of memory. The
 * limit on the number of terms plays no part. `pool` may be NULL. */
double ga_choose_restraint(const struct ga_linear_fit *fit, struct ga_pool *pool);

#endif
