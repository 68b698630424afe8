#include "lib/engine/report/report.h"

#include <stdlib.h>

#include "lib/engine/report/summary.h"

static bool load_states(const struct ga_run *run, struct ga_buffer *states, int count,
                        struct ga_error *error) {
    bool ok = true;
    for (int number = 0; ok && number < count; number++) {
        struct ga_batch batch = {.number = number};
        ok = ga_batch_load(run, &batch, error) &&
             (batch.finished || GA_FAIL_IN(error, run->directory,
                                           "batch %d is unfinished; run the job again", number));
        states[number] = batch.state;
    }
    return ok;
}

static bool add_shared_files(const struct ga_run *run, const struct ga_stage_totals *totals,
                             struct ga_findings *findings) {
    if (!ga_findings_complete(findings))
        return false;
    ga_print_stage_page(&run->problem, findings, ga_findings_add_file(findings, GA_PAGE_FILE));
    ga_print_stage_summary(&run->problem, &run->settings, totals, findings,
                           ga_findings_add_file(findings, GA_SUMMARY_FILE));
    return ga_findings_complete(findings);
}

bool ga_stage_results(const struct ga_run *run, struct ga_findings *findings,
                      struct ga_error *error) {
    *findings = (struct ga_findings){0};
    int count = ga_count_batches(run);
    struct ga_buffer *states = calloc((size_t)count, sizeof *states);
    if (!states)
        return GA_NO_MEMORY(error);
    struct ga_stage_totals totals = {0};
    bool ok = load_states(run, states, count, error) &&
              run->problem.kind->stage->report(&run->problem, &run->settings, states, findings,
                                               &totals, error) &&
              (add_shared_files(run, &totals, findings) || GA_NO_MEMORY(error));
    for (int number = 0; number < count; number++)
        ga_buffer_free(&states[number]);
    free(states);
    return ok;
}
