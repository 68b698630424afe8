#include "lib/engine/run/run.h"

#include <stdlib.h>

#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"
#include "lib/engine/run/stale.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"

static bool check_names_spare(const char *directory, const char *const *names,
                              const struct ga_job *job, struct ga_error *error) {
    char path[PATH_MAX];
    for (; *names; names++)
        if (!ga_path_join(path, directory, *names, error) || !ga_job_spares(job, path, error))
            return false;
    return true;
}

bool ga_check_run_spares(const char *directory, const struct ga_job *job, struct ga_error *error) {
    static const char *const names[] = {GA_PROBLEM_FILE,
                                        GA_SETTINGS_FILE,
                                        GA_SCORES_FILE,
                                        GA_SUMMARY_FILE,
                                        GA_PAGE_FILE,
                                        GA_SOLUTION_FILE,
                                        NULL};
    return check_names_spare(directory, names, job, error) &&
           check_names_spare(directory, ga_problem_kind_of(&job->settings)->result_files, job,
                             error);
}

/* Shards trade at epoch ends, so the epoch shapes their search, though no checkpoint records it. */
static bool check_same_epoch(const char *settings_path, const struct ga_settings *settings,
                             struct ga_error *error) {
    struct ga_settings earlier;
    if (settings->shards == 1 || !ga_is_regular_file(settings_path))
        return true;
    if (!ga_job_read_settings(&earlier, settings_path, error))
        return false;
    return earlier.epoch == settings->epoch ||
           GA_FAIL_IN(error, settings_path,
                      "this run's shards trade with epoch %d, not %d as in the job; change the job "
                      "back, or start again in a new directory",
                      earlier.epoch, settings->epoch);
}

/* Improves on a message about hashes, if the checkpoints' problem is still in the directory. */
static void explain_change(const char *directory, uint32_t old_hash, const struct ga_buffer *image,
                           struct ga_error *error) {
    struct ga_problem before = {0};
    struct ga_problem now = {0};
    struct ga_error ignored;
    char path[PATH_MAX];
    if (old_hash != ga_problem_hash(image) &&
        ga_path_join(path, directory, GA_PROBLEM_FILE, &ignored) &&
        ga_problem_read(&before, path, &ignored) && before.hash == old_hash &&
        ga_problem_open(&now, image, path, &ignored) && now.kind == before.kind) {
        ga_error_set(error, (struct ga_place){directory, 0},
                     "its checkpoints belong to another problem: ");
        ga_describe_change(&before, &now, error);
        ga_error_add(
            error,
            "; undo that, or use a new directory, where 'start:' can name an old checkpoint");
    }
    ga_problem_free(&before);
    ga_problem_free(&now);
}

static bool check_checkpoints(const char *directory, const char *settings_path,
                              const struct ga_buffer *image, const struct ga_settings *settings,
                              struct ga_error *error) {
    struct ga_checkpoints list;
    struct ga_population newest = {0};
    bool ok = ga_list_checkpoints(directory, GA_CHECKPOINT_FOLDER, &list, error) &&
              (list.count > 0 || ga_list_checkpoints(directory, GA_PARTIAL_FOLDER, &list, error));
    if (ok && list.count > 0)
        ok = ga_peek_at_checkpoint(directory, list.items[0], ga_problem_hash(image), settings,
                                   &newest, error) &&
             check_same_epoch(settings_path, settings, error);
    if (!ok)
        explain_change(directory, newest.header.problem_hash, image, error);
    ga_population_free(&newest);
    free(list.items);
    return ok;
}

bool ga_prepare_directory(const char *directory, const struct ga_buffer *problem_image,
                          const struct ga_job *job, struct ga_buffer *notes,
                          struct ga_error *error) {
    const struct ga_settings *settings = &job->settings;
    char problem_path[PATH_MAX];
    char settings_path[PATH_MAX];
    struct ga_buffer text = {0};
    ga_buffer_print(&text, "# Written by ga-prep, with every default. Edit the job, not this.\n");
    ga_settings_print(settings, GA_ALL_SETTINGS, "", &text);
    bool ok = ga_path_join(problem_path, directory, GA_PROBLEM_FILE, error) &&
              ga_path_join(settings_path, directory, GA_SETTINGS_FILE, error) &&
              check_checkpoints(directory, settings_path, problem_image, settings, error) &&
              ga_check_batches(directory, ga_problem_hash(problem_image), settings, error) &&
              ga_make_directory(directory, error) &&
              ga_remove_stale_results(directory, problem_image, job, notes, error) &&
              ga_update_file(problem_path, problem_image, error) &&
              ga_update_file(settings_path, &text, error);
    ga_buffer_free(&text);
    return ok;
}

bool ga_offer_solution(const char *directory, const struct ga_buffer *problem_image,
                       const struct ga_population *solution, const struct ga_settings *settings,
                       struct ga_error *error) {
    struct ga_problem problem = {0};
    char path[PATH_MAX];
    bool ok = ga_path_join(path, directory, GA_SOLUTION_FILE, error) &&
              ga_problem_open(&problem, problem_image, NULL, error) &&
              (ga_solution_is_current(path, &problem, settings) ||
               ga_population_write(solution, &problem, path, 1, error));
    ga_problem_free(&problem);
    return ok;
}
