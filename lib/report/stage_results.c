#include "lib/report/stage_results.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/files/json.h"
#include "lib/report/page.h"
#include "lib/report/summary.h"

static void print_summary(const struct ga_run *run, const struct ga_stage_totals *totals,
                          const struct ga_findings *findings, struct ga_buffer *out) {
    const struct ga_settings *settings = &run->settings;
    bool searches = run->problem.kind->stage->searches;
    ga_buffer_print(out, "{\n  \"problem\": \"%s\",\n", ga_problem_names[settings->problem]);
    if (searches)
        ga_buffer_print(out,
                        "  \"algorithm\": \"%s\",\n  \"seed\": %" PRId64 ",\n"
                        "  \"population\": %d,\n",
                        ga_algorithm_names[settings->algorithm], settings->seed,
                        settings->population);
    ga_json_member(out, "score", totals->score);
    ga_json_member(out, "ga_score", searches ? totals->score : NAN);
    ga_json_member(out, "objective", totals->score);
    ga_json_member(out, "bound", NAN);
    ga_json_member(out, "held_out", NAN);
    ga_buffer_print(out, "  \"generations\": %d,\n  \"evaluations\": %" PRId64 ",\n",
                    totals->generations, totals->evaluations);
    ga_print_summary_end(&run->problem, findings, out);
}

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
    print_summary(run, totals, findings, ga_findings_add_file(findings, GA_SUMMARY_FILE));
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
