/* Turns one frame into a row of a dataset. */
#ifndef GA_PREP_ROW_H
#define GA_PREP_ROW_H

#include "lib/torsion/prep/datasets.h"
#include "lib/torsion/prep/instances.h"

struct ga_row_recipe {
    const struct ga_torsion_model *model;
    const struct ga_dataset_entry *entry;
    struct ga_instances instances;
};

/* A frame's vacuum energy, in kcal/mol, by what it holds. */
struct ga_frame_energies {
    double holding[GA_OLD_TERM_CHOICES];
};

/* Checks the frame, and gives the angle of each instance. Threads may share a recipe. */
GA_CHECKED bool ga_measure_frame(const struct ga_row_recipe *recipe, const struct ga_frame *frame,
                                 double *angles, struct ga_frame_energies *energies,
                                 struct ga_error *error);

#endif
