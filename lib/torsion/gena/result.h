/* The best individual of a legacy run, as its frcmod holds it. */
#ifndef GA_LEGACY_RESULT_H
#define GA_LEGACY_RESULT_H

#include "lib/torsion/gena/run.h"

struct ga_legacy_result {
    const struct ga_legacy_run *run;
    const struct ga_torsion_model *model;
    double *amplitudes;     /* rounded to the frcmod's six decimals */
    double *dataset_scores; /* weighted, of those amplitudes, in double */
    double score;           /* their sum */
    int *type_order;        /* the model's types, bytewise by their first label */
};

/* Borrows the run, which has been searched. `warnings` gets a line for each reason to doubt the
 * amplitudes. Free the result even if this fails. */
GA_CHECKED bool ga_legacy_conclude(struct ga_legacy_result *result, const struct ga_legacy_run *run,
                                   struct ga_buffer *warnings, struct ga_error *error);
void ga_legacy_result_free(struct ga_legacy_result *result);

#endif
