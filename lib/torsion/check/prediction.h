/* Whether one of a job's molecules, rebuilt with a frcmod, is what the frcmod's score assumed. */
#ifndef GA_PARAMETERS_PREDICTION_H
#define GA_PARAMETERS_PREDICTION_H

#include "lib/torsion/check/uptake.h"
#include "lib/torsion/prep/datasets.h"
#include "lib/torsion/report/review.h"

/* Fails if the topologies differ in any energy term but the torsions that the frcmod sets.
 * `rebuilt` is the whole of the uptake's topology. `*changed` counts the torsions that differ. */
GA_CHECKED bool ga_check_only_torsions_changed(const struct ga_mm_topology *original,
                                               const struct ga_mm_topology *rebuilt,
                                               const struct ga_uptake *uptake, int *changed,
                                               struct ga_error *error);

/* Scores the molecule's datasets by the full MM energy of `rebuilt`, and prints both scores. Fails
 * if they are not the review's. */
GA_CHECKED bool ga_check_prediction(const struct ga_review *review,
                                    const struct ga_dataset_list *datasets,
                                    const struct ga_molecule *molecule,
                                    const struct ga_mm_topology *rebuilt, struct ga_buffer *out,
                                    struct ga_error *error);

#endif
