/* What the topologies hold for the fitted types. A frcmod gives every instance of a type the same
 * terms and 1-4 scaling, so whatever is not refitted must be the same in all of them already. */
#ifndef GA_PREP_OLD_TERMS_H
#define GA_PREP_OLD_TERMS_H

#include "lib/torsion/prep/datasets.h"

/* Gives the model its base, and cautions about it. */
GA_CHECKED bool ga_gather_old_terms(struct ga_torsion_model *model,
                                    const struct ga_dataset_list *list, struct ga_error *error);

/* Adds a caution for each old term that a fit with fixed phases cannot reproduce. */
void ga_caution_about_phases(struct ga_torsion_model *model);

#endif
