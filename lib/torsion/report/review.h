/* Everything that reports and warnings say about one set of torsion parameters. Energies are in
 * kcal/mol, and NAN stands for a figure that is not known. */
#ifndef GA_TORSION_REVIEW_H
#define GA_TORSION_REVIEW_H

#include "lib/engine/problem/problem.h"
#include "lib/fit/statistics/statistics.h"
#include "lib/torsion/series.h"

/* Weighted mean pair errors. */
struct ga_scores {
    double no_torsions; /* of E_MM alone */
    double base;        /* with the base force field's terms */
    double fitted;
    double held_out; /* each conformer under a fit that did not see it */
    double left_out; /* a whole dataset under a fit that did not see it */
};

struct ga_dataset_review {
    struct ga_scores scores;
    /* E_QM - E_MM by row, less its median. Before is with the base if known, else no torsions. */
    double *before, *after;
};

struct ga_review {
    const struct ga_problem *problem;
    const struct ga_torsion_model *model;
    double *amplitudes;       /* by declared gene; NULL for parameters that were not fitted here */
    struct ga_series *series; /* by type, kept terms included */
    struct ga_precision precision; /* of the free genes, if there are amplitudes */
    struct ga_dataset_review *datasets;
    struct ga_scores total; /* over the fitted datasets; left_out over those that have it */
    struct ga_scores test;  /* over the test datasets */
};

/* Both are false if out of memory. Free the review either way. `validation` may be NULL. */
GA_CHECKED bool ga_review_genes(struct ga_review *review, const struct ga_problem *problem,
                                const double *genes, const struct ga_validation *validation);
GA_CHECKED bool ga_review_series(struct ga_review *review, const struct ga_problem *problem,
                                 const struct ga_series *series);
void ga_review_free(struct ga_review *review);

/* A declared gene's standard error, in kcal/mol. INFINITY if neither the data nor a restraint
 * determine it. NAN if it was not fitted here, is fixed, or was dropped by max_terms, and in a fit
 * too large to analyse. */
double ga_amplitude_error(const struct ga_review *review, int declared);

/* The score that the fit set out from: the base's if known, or else that with no torsions. */
double ga_score_before(const struct ga_scores *scores);

/* Mean errors, compared as both the warnings and the page's verdict do. */
bool ga_is_worse_error(double error, double before);
bool ga_is_far_above(double unseen, double fitted);

#endif
