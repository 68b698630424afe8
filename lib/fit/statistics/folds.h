/* Parts of a fit's data to hold out, and the error on them. */
#ifndef GA_SOLVE_FOLDS_H
#define GA_SOLVE_FOLDS_H

#include "lib/fit/linear.h"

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

#endif
