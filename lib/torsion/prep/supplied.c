#include "lib/torsion/prep/supplied.h"

#include <math.h>

/* In kcal/mol. Rounding the coordinates to three decimals moves energies by less. */
static const double least_telling_range = 0.1;
/* Energies from another model, as with a solvent, never match one choice this much better. */
static const double telling_ratio = 10;

static int stated_choice(const struct ga_dataset_entry *entry) {
    return (int)entry->protocol - GA_SUPPLIED_WITH_ALL;
}

double ga_adopt_supplied(const struct ga_dataset_entry *entry, double supplied,
                         const struct ga_frame_energies *computed,
                         struct ga_supplied_offsets *offsets) {
    for (int i = 0; i < GA_OLD_TERM_CHOICES; i++) {
        double offset = supplied - computed->holding[i];
        offsets->least[i] = offsets->count == 0 ? offset : fmin(offsets->least[i], offset);
        offsets->most[i] = offsets->count == 0 ? offset : fmax(offsets->most[i], offset);
    }
    offsets->count++;
    return supplied +
           (computed->holding[GA_UNFITTED_OLD_TERMS] - computed->holding[stated_choice(entry)]);
}

static double range_of(const struct ga_supplied_offsets *offsets, int choice) {
    return offsets->most[choice] - offsets->least[choice];
}

bool ga_check_supplied(const struct ga_dataset_entry *entry,
                       const struct ga_supplied_offsets *offsets, struct ga_error *error) {
    if (offsets->count == 0)
        return true;
    int best = 0;
    for (int i = 1; i < GA_OLD_TERM_CHOICES; i++)
        if (range_of(offsets, i) <= range_of(offsets, best))
            best = i;
    double stated = range_of(offsets, stated_choice(entry));
    return stated < least_telling_range || stated < telling_ratio * range_of(offsets, best) ||
           GA_FAIL_AT(error, entry->place,
                      "the mm_energies of '%s' follow the topology's to %.2g kcal/mol with "
                      "'mm_old_terms: %s', but only to %.2g with '%s'; correct that key",
                      entry->name, range_of(offsets, best), ga_old_term_names[best], stated,
                      ga_old_term_names[stated_choice(entry)]);
}
