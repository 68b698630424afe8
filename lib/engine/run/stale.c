#include "lib/engine/run/stale.h"

#include "lib/engine/problem/problem.h"
#include "lib/engine/run/run.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"

static bool is_disposable(const char *path, const struct ga_job *job) {
    struct ga_error ignored;
    return ga_is_regular_file(path) && ga_job_spares(job, path, &ignored);
}

static bool remove_named(const char *directory, const char *const *names, const struct ga_job *job,
                         struct ga_error *error) {
    char path[PATH_MAX];
    for (; *names; names++)
        if (!ga_path_join(path, directory, *names, error) ||
            (is_disposable(path, job) && !ga_remove_file(path, error)))
            return false;
    return true;
}

/* If not, a solution in the directory is the user's own work. */
static bool ran_solver(const char *directory) {
    char path[PATH_MAX];
    struct ga_settings earlier;
    struct ga_error ignored;
    return ga_path_join(path, directory, GA_SETTINGS_FILE, &ignored) &&
           ga_job_read_settings(&earlier, path, &ignored) && earlier.solve;
}

bool ga_remove_stale_results(const char *directory, const struct ga_buffer *image,
                             const struct ga_job *job, struct ga_buffer *notes,
                             struct ga_error *error) {
    static const char *const shared[] = {GA_SUMMARY_FILE, GA_PAGE_FILE, GA_SCORES_FILE, NULL};
    char problem[PATH_MAX];
    char solution[PATH_MAX];
    if (!ga_path_join(problem, directory, GA_PROBLEM_FILE, error) ||
        !ga_path_join(solution, directory, GA_SOLUTION_FILE, error))
        return false;
    bool has_solution = is_disposable(solution, job);
    bool unwanted = has_solution && !job->settings.solve && ran_solver(directory);
    if (!ga_is_regular_file(problem) || (!unwanted && ga_file_holds(problem, image)))
        return true;

    struct ga_problem before;
    struct ga_error ignored; /* without it there is no telling which files are its results */
    bool ok = true;
    if (ga_problem_read_any(&before, problem, &ignored)) {
        bool changed = before.hash != ga_problem_hash(image);
        if (changed)
            ok = remove_named(directory, shared, job, error) &&
                 remove_named(directory, before.kind->result_files, job, error);
        if (ok && (unwanted || (has_solution && changed)))
            ok = ga_partial_spare_edit(solution, &before, notes, error) &&
                 ga_remove_file(solution, error);
    }
    ga_problem_free(&before);
    return ok;
}
