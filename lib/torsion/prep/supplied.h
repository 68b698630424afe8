/* MM energies that the user supplies. */
#ifndef GA_PREP_SUPPLIED_H
#define GA_PREP_SUPPLIED_H

#include "lib/torsion/prep/row.h"

/* How far they stray from the computed energies, were they to hold each choice of old terms. Starts
 * as {0}. */
struct ga_supplied_offsets {
    long count;
    double least[GA_OLD_TERM_CHOICES], most[GA_OLD_TERM_CHOICES];
};

/* Notes the offsets, and gives the energy as E_MM must be: with only the unfitted old terms. */
double ga_adopt_supplied(const struct ga_dataset_entry *entry, double supplied,
                         const struct ga_frame_energies *computed,
                         struct ga_supplied_offsets *offsets);

/* Fails if the energies plainly hold other old terms than the job says. */
GA_CHECKED bool ga_check_supplied(const struct ga_dataset_entry *entry,
                                  const struct ga_supplied_offsets *offsets,
                                  struct ga_error *error);

#endif
