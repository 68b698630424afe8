/* The parts of a torsion report. */
#ifndef GA_TORSION_REPORT_INTERNAL_H
#define GA_TORSION_REPORT_INTERNAL_H

#include "lib/torsion/report/report.h"

#define GA_ENERGY_UNIT "kcal/mol"

/* --- review.c */

/* The score that the fit set out from: the base's if known, or else that with no torsions. */
double ga_score_before(const struct ga_scores *scores);

/* Mean errors, compared as both the warnings and the page's verdict do. */
bool ga_is_worse_error(double error, double before);
bool ga_is_far_above(double unseen, double fitted);

/* What the page calls the parameters before the fit. */
const char *ga_before_label(const struct ga_torsion_model *model);

/* One of the model's files, less the folder of an absolute path, which belongs to one machine. */
const char *ga_portable_file_name(const struct ga_torsion_model *model, int file);

/* --- advice.c: the ends of warnings, which say what to do and then the job line that does it */

enum { GA_MOST_ADVISED_GENES = 12 };

/* Free genes to hold at their base values. Starts as {0}. */
struct ga_gene_choice {
    int count; /* may exceed what is kept */
    int slots[GA_MOST_ADVISED_GENES];
};

void ga_choose_gene(struct ga_gene_choice *choice, int slot);

bool ga_is_restrained(const struct ga_problem *problem);

/* A strength that leaves the base all but unchanged. */
double ga_rigid_restraint(const struct ga_problem *problem);

/* `restraint: auto` or, if the job has that, a stronger one than it chose. */
void ga_advise_restraint(const struct ga_problem *problem, struct ga_buffer *out);

/* `fixed`, or a restraint if the genes are too many or the job could not take that line. */
void ga_advise_fixing(const struct ga_problem *problem, const struct ga_gene_choice *choice,
                      struct ga_buffer *out);

/* --- outliers.c and undetermined.c: kinds of warning. Each is false if out of memory. */

GA_CHECKED bool ga_warn_of_outliers(const struct ga_review *review, struct ga_buffer *out);

/* For amplitudes that were fitted here. */
GA_CHECKED bool ga_warn_of_loose_terms(const struct ga_review *review, struct ga_buffer *out);
GA_CHECKED bool ga_warn_of_gaps(const struct ga_review *review, struct ga_buffer *out);

/* --- page.c, scatter.c and profiles.c: report.html. Running out of memory marks it as failed. */

/* All of the torsion problem's part. */
void ga_add_torsion_page(const struct ga_review *review, struct ga_page *page);

/* QM against MM, and the conformers that fit worst. */
void ga_add_agreement(const struct ga_review *review, struct ga_page *page);

/* Each class's profile and amplitudes. */
void ga_add_profiles(const struct ga_review *review, struct ga_page *page);

#endif
