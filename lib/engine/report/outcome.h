/* What the search and the solver arrived at. Figures are in the user's terms, and NAN stands for a
 * figure that is not known. */
#ifndef GA_REPORT_OUTCOME_H
#define GA_REPORT_OUTCOME_H

#include "lib/engine/population/history.h"
#include "lib/fit/statistics/validation.h"

struct ga_outcome {
    double *genes;    /* the free ones, as they are written */
    bool maximised;   /* higher is better, and the bound is an upper one */
    bool whole;       /* scores are whole numbers */
    bool from_solver; /* or from the population */
    double score, objective;
    double ga_score, ga_objective; /* of the population's best */
    double bound;                  /* on the objective */
    struct ga_validation validation;

    /* The search; `histories` is NULL if only the solver's file was given. */
    struct ga_settings settings;
    int generation;
    int64_t evaluations;
    /* By shard, with no records for one that was not given. They hold objectives. Record r belongs
     * to ga_outcome_generation(outcome, r). */
    struct ga_history *histories;
    struct ga_buffer *surveys; /* by shard: what the problem's `survey` wrote */
};

void ga_outcome_free(struct ga_outcome *outcome);

int ga_outcome_generation(const struct ga_outcome *outcome, int record);

/* By how much one objective is worse than another. */
double ga_outcome_excess(const struct ga_outcome *outcome, double objective, double other);

/* The objective's excess over the bound, relative to the larger of the two. */
double ga_outcome_gap(const struct ga_outcome *outcome);

#endif
