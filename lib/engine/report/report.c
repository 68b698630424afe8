#include "lib/engine/report/report.h"

#include "lib/engine/report/gather.h"
#include "lib/engine/report/summary.h"
#include "lib/engine/run/run.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"

static bool write_up(const struct ga_problem *problem, const struct ga_outcome *outcome,
                     struct ga_findings *findings) {
    if (!problem->kind->report(problem, outcome, findings))
        return false;
    int shards = 0;
    for (int shard = 0; outcome->histories && shard < outcome->settings.shards; shard++)
        shards += outcome->histories[shard].records > 0;
    if (shards > 0 && shards < outcome->settings.shards)
        ga_buffer_print(&findings->warnings,
                        "this report covers %d of the run's %d shards; give them all for the best "
                        "result\n",
                        shards, outcome->settings.shards);
    if (!ga_findings_complete(findings))
        return false;
    ga_print_history(outcome, ga_findings_add_file(findings, GA_SCORES_FILE));
    ga_print_page(problem, outcome, findings, ga_findings_add_file(findings, GA_PAGE_FILE));
    ga_print_summary(problem, outcome, findings, ga_findings_add_file(findings, GA_SUMMARY_FILE));
    return ga_findings_complete(findings);
}

bool ga_report_make(const struct ga_problem *problem, char *const *paths, int count,
                    struct ga_findings *findings, struct ga_buffer *notes, struct ga_error *error) {
    *findings = (struct ga_findings){0};
    struct ga_outcome outcome;
    bool ok = ga_gather(&outcome, problem, paths, count, notes, error) &&
              (write_up(problem, &outcome, findings) || GA_NO_MEMORY(error));
    ga_outcome_free(&outcome);
    return ok;
}

static bool write_files(const struct ga_findings *findings, const char *directory,
                        struct ga_error *error) {
    struct ga_output outputs[GA_MOST_RESULT_FILES];
    int opened = 0;
    bool ok = ga_make_directory(directory, error);
    for (int i = 0; ok && i < findings->file_count; i++) {
        const struct ga_result_file *file = &findings->files[i];
        char path[PATH_MAX];
        ok = ga_path_join(path, directory, file->name, error);
        if (ok && !ga_file_holds(path, &file->contents)) {
            struct ga_output *output = &outputs[opened++];
            ok = ga_output_open(output, path, error) &&
                 ga_output_write(output, &file->contents, error) && ga_output_sync(output, error);
        }
    }
    for (int i = 0; i < opened; i++) {
        ok = ok && (i == opened - 1 ? ga_output_publish : ga_output_rename)(&outputs[i], error);
        ga_output_release(&outputs[i]);
    }
    return ok;
}

bool ga_report_deliver(const struct ga_findings *findings, const char *output,
                       struct ga_error *error) {
    if (output && strcmp(output, "-") == 0)
        return ga_write_file("-", &findings->files[0].contents, error);
    return (!output || write_files(findings, output, error)) &&
           ga_write_file("-", &findings->table, error);
}
