/* How well the data and the restraint determine each gene of a fit. */
#ifndef GA_SOLVE_PRECISION_H
#define GA_SOLVE_PRECISION_H

#include "lib/fit/solver/gram.h"
#include "lib/fit/statistics/validation.h"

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

#endif
