/* Turns linear datasets, in double, into the fixed-point objective of ops/dispersion.h. */
#ifndef GA_PROBLEMS_FIXED_POINT_H
#define GA_PROBLEMS_FIXED_POINT_H

#include "kernels/ops/dispersion.h"
#include "lib/base/error.h"

/* A row's residual is its target minus the sum, over columns, of gene x cell. */
struct ga_linear_set {
    double weight;
    int rows;
    int columns;
    int *column_genes;
    double *targets;
    double *cells; /* rows x columns */
};

struct ga_centre {
    double median; /* of the targets */
    double spread; /* the median distance from it */
};

/* False if out of memory. */
GA_CHECKED bool ga_find_centre(const struct ga_linear_set *set, struct ga_centre *centre);

/* Frees an array of sets, which may be NULL or partly built. */
void ga_linear_sets_free(struct ga_linear_set *sets, int count);

/* False if out of memory; free the objective either way. */
GA_CHECKED bool ga_dispersion_build(struct ga_dispersion *objective,
                                    const struct ga_linear_set *sets, int count);
void ga_dispersion_free(struct ga_dispersion *objective);

/* The set's weighted mean pair error, in double. NULL genes are all zero. NAN if out of memory. */
double ga_linear_set_score(const struct ga_linear_set *set, const double *genes);

#endif
