/* Each island's best score at fixed generations, ever further apart: about 30 records for each
 * tenfold in generations. A population file carries its whole history, so it is short. */
#ifndef GA_POPULATION_HISTORY_H
#define GA_POPULATION_HISTORY_H

#include "lib/engine/job/settings.h"

/* Starts as {.islands = n}. Record r belongs to generation ga_recorded_generation(r). */
struct ga_history {
    int islands;
    int records;
    int judged_from; /* records of earlier generations precede an edit, and cannot end a run */
    bool divided;    /* the islands that were folded into it differ at the last record */
    double *best;    /* records x islands; lower is better, as in a population */
};

/* 0, 10, ... 200, 220, ... 400, 450, ... 1000, 1100, ... */
int ga_recorded_generation(int record);

/* How many records a run has after `generation` generations. */
int ga_records_until(int generation);

/* Room for the next record's scores, or NULL if out of memory. */
double *ga_history_append(struct ga_history *history);
void ga_history_free(struct ga_history *history);

/* Folds a history into `overall`, which has one island: the best of all. False if out of memory. */
GA_CHECKED bool ga_history_fold(struct ga_history *overall, const struct ga_history *history);

/* Whether, at the last record, the best score has gained at most the tolerance, relative, over
 * both the rule's generations and the last fifth of the run. The fifth gives slow, large fits the
 * patience that they need. */
bool ga_history_stalled(const struct ga_history *history, struct ga_stall_rule rule);

/* Whether all islands have the same best score at the last record. */
bool ga_history_agreed(const struct ga_history *history);

/* Whether the last record has reached the job's target, or the agreement that the job waits for,
 * or, with no set generations, has stalled. */
bool ga_history_ends_run(const struct ga_history *history, const struct ga_settings *settings);

#endif
