/* The results that every problem has. */
#ifndef GA_ENGINE_REPORT_REPORT_H
#define GA_ENGINE_REPORT_REPORT_H

#include <stdint.h>

#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"
#include "lib/engine/run/run.h"
#include "lib/fit/statistics/statistics.h"

/* --- A memo records the bytes that a report was made from, the program's included, those that it
 * wrote and what it said, so that it need not be made again while all are unchanged. It saves time
 * and nothing else: one that is missing, damaged or cannot be written is no failure. */

struct ga_memo {
    const char *path;
    const char *directory; /* of the results */
    uint64_t sources;      /* a digest; 0 if they cannot be read twice, and so have no memo */
};

/* `files` are the problem and then its populations. Call it before they are read for the report.
 * Borrows `path` and `directory`. */
struct ga_memo ga_memo_for(const char *path, const char *directory, char *const *files, int count);

/* Whether the directory holds that report. If so, it gives back the table, warnings and notes. */
bool ga_memo_recall(const struct ga_memo *memo, struct ga_findings *findings,
                    struct ga_buffer *notes);

/* Call once the findings' files are written. */
void ga_memo_keep(const struct ga_memo *memo, const struct ga_findings *findings,
                  const struct ga_buffer *notes);

/* --- What the search and the solver arrived at. Figures are in the user's terms, and NAN stands
 * for a figure that is not known. */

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

/* --- report.html: the frame that every problem shares, around the problem's own sections. */

/* Adds the shared sections to findings->page, and prints the whole. */
void ga_print_page(const struct ga_problem *problem, const struct ga_outcome *outcome,
                   struct ga_findings *findings, struct ga_buffer *out);

/* The same for a problem that is run in batches, which has no outcome. */
void ga_print_stage_page(const struct ga_problem *problem, struct ga_findings *findings,
                         struct ga_buffer *out);

/* --- A checkpoint's results: the problem's own files, scores.tsv, report.html and summary.json. */

/* `paths` are as for ga_gather. Free the findings even if this fails. */
GA_CHECKED bool ga_report_make(const struct ga_problem *problem, char *const *paths, int count,
                               struct ga_findings *findings, struct ga_buffer *notes,
                               struct ga_error *error);

/* For a tool's -o: the files, unless `output` is NULL, and then the table on standard output. "-"
 * gets the result alone. No file appears until all are safely on disk, and summary.json appears
 * last. Files that would not change keep their times. */
GA_CHECKED bool ga_report_deliver(const struct ga_findings *findings, const char *output,
                                  struct ga_error *error);

/* --- The results of a stage: the problem's own files, report.html and summary.json. */

/* Fails if a batch is unfinished. Free the findings even then. */
GA_CHECKED bool ga_stage_results(const struct ga_run *run, struct ga_findings *findings,
                                 struct ga_error *error);

#endif
