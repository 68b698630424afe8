#include "lib/torsion/report/warnings/warnings.h"

#include <stdlib.h>

#include "lib/torsion/prep/agreement.h"
#include "lib/torsion/report/warnings/checks.h"

/* Silence would read as a clean bill of health. */
static void warn_of_size(const struct ga_review *review, struct ga_buffer *warnings) {
    if (review->precision.too_large)
        ga_buffer_print(warnings,
                        "so many amplitudes interact that their uncertainties were not estimated, "
                        "and loose or cancelling terms were not looked for; fit fewer at once\n");
}

/* Causes come before their symptoms. */
static bool check_fit(const struct ga_review *review, struct ga_buffer *warnings) {
    const struct ga_problem *problem = review->problem;
    double *genes = calloc((size_t)problem->genes, sizeof *genes);
    if (!genes)
        return false;
    for (int g = 0; g < problem->declared_genes; g++)
        if (problem->declared[g].slot != GA_FIXED)
            genes[problem->declared[g].slot] = review->amplitudes[g];
    warn_of_size(review, warnings);
    bool ok = ga_warn_of_loose_terms(review, warnings) && ga_warn_of_gaps(review, warnings);
    ga_warn_of_large_amplitudes(review, genes, warnings);
    ga_warn_of_cancelling_terms(review, genes, warnings);
    free(genes);
    return ok && ga_warn_of_predictions(review, warnings);
}

bool ga_torsion_warn(const struct ga_review *review, struct ga_buffer *warnings) {
    if (!ga_warn_of_data(review->model, warnings) || !ga_warn_of_outliers(review, warnings))
        return false;
    if (review->amplitudes)
        return check_fit(review, warnings);
    ga_warn_of_given_amplitudes(review, warnings);
    ga_warn_of_given_scores(review, warnings);
    return true;
}
