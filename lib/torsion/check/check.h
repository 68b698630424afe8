/* Judging a frcmod from anywhere: by its scores, and by a topology that tleap built with it. */
#ifndef GA_TORSION_CHECK_CHECK_H
#define GA_TORSION_CHECK_CHECK_H

#include "lib/engine/job/job.h"
#include "lib/torsion/report/report.h"

/* --- The torsions that it reaches (reach.c) */

/* A frcmod sets every torsion of a type, where a class of GA_BOND_SCOPE holds only some. This gives
 * those that it would treat otherwise than their class a class of their own, so the model can then
 * be scored but no longer fitted. That takes every frame, which only datasets that relax keep;
 * `notes` hears of the torsions that are left out. */
GA_CHECKED bool ga_follow_frcmod(struct ga_torsion_model *model, struct ga_frcmod *frcmod,
                                 struct ga_buffer *notes, struct ga_error *error);

/* --- How well it fits a problem's data (scoring.c) */

/* A class that the frcmod lacks keeps its base. `notes` gets all that the scores leave out. The
 * problem's model follows the frcmod, as above. Free the review even if this fails. */
GA_CHECKED bool ga_review_frcmod(struct ga_review *review, const struct ga_problem *problem,
                                 struct ga_frcmod *frcmod, struct ga_buffer *notes,
                                 struct ga_error *error);

/* The table, datasets.tsv, conformers.tsv and summary.json. Free the findings either way. */
GA_CHECKED bool ga_score_frcmod(struct ga_findings *findings, const struct ga_problem *problem,
                                struct ga_frcmod *frcmod, struct ga_error *error);

/* Fails if the directory belongs to a run, whose results have the same names. */
GA_CHECKED bool ga_check_holds_no_run(const char *directory, struct ga_error *error);

/* --- Whether tleap built a topology with it, as its score assumed (topology.c) */

struct ga_check {
    const char *prmtop;
    struct ga_frcmod *frcmod;
    /* If the job has `datasets`, the problem is its own, and their energies are compared too. */
    const struct ga_job *job;
    const struct ga_problem *problem;

    struct ga_buffer report; /* as far as the check got; empty if a file could not be read */
    struct ga_buffer warnings;
};

/* Fails if the topology does not pass. Free both buffers either way. */
GA_CHECKED bool ga_check_topology(struct ga_check *check, struct ga_error *error);

#endif
