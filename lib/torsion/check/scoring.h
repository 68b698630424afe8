/* How well a frcmod from anywhere fits a torsion problem's data. */
#ifndef GA_PARAMETERS_SCORING_H
#define GA_PARAMETERS_SCORING_H

#include "lib/chem/amber/amber.h"
#include "lib/engine/problem/problem.h"
#include "lib/torsion/report/review.h"

/* A type that the frcmod lacks keeps its base. `notes` gets all that the scores leave out. Free the
 * review even if this fails. */
GA_CHECKED bool ga_review_frcmod(struct ga_review *review, const struct ga_problem *problem,
                                 struct ga_frcmod *frcmod, struct ga_buffer *notes,
                                 struct ga_error *error);

/* The table, datasets.tsv, conformers.tsv and summary.json. Free the findings either way. */
GA_CHECKED bool ga_score_frcmod(struct ga_findings *findings, const struct ga_problem *problem,
                                struct ga_frcmod *frcmod, struct ga_error *error);

/* Fails if the directory belongs to a run, whose results have the same names. */
GA_CHECKED bool ga_check_holds_no_run(const char *directory, struct ga_error *error);

#endif
