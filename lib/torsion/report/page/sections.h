/* The torsion problem's parts of report.html. Running out of memory marks the page as failed. */
#ifndef GA_TORSION_PAGE_SECTIONS_H
#define GA_TORSION_PAGE_SECTIONS_H

#include "lib/io/html/html.h"
#include "lib/torsion/report/review.h"

#define GA_ENERGY_UNIT "kcal/mol"

/* The title, the tleap lines and the rows of provenance. */
void ga_add_torsion_overview(const struct ga_review *review, struct ga_page *page);

void ga_add_trust_verdict(const struct ga_review *review, struct ga_page *page);

/* QM against MM, and the conformers that fit worst. */
void ga_add_agreement(const struct ga_review *review, struct ga_page *page);

/* Each type's profile and amplitudes. */
void ga_add_profiles(const struct ga_review *review, struct ga_page *page);

void ga_add_dataset_scores(const struct ga_review *review, struct ga_page *page);

static inline const char *ga_before_label(const struct ga_torsion_model *model) {
    return model->base ? "base force field" : "without these torsions";
}

#endif
