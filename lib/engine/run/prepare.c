/* Setting a run directory up for a job, without harm to the run that may be there. */
#include "lib/engine/run/internal.h"

#include <stdlib.h>

#include "lib/engine/problem/file.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"

/* --- Saying what changed between two problems */

#define SAY(message, ...) (ga_error_add(message, __VA_ARGS__), true)

static bool describe_genes(const struct ga_problem *before, const struct ga_problem *now,
                           struct ga_error *message) {
    if (now->declared_genes != before->declared_genes)
        return SAY(message, "the data has %d genes, not %d", now->declared_genes,
                   before->declared_genes);
    for (int g = 0; g < now->declared_genes; g++) {
        const struct ga_declared_gene *was = &before->declared[g];
        const struct ga_declared_gene *is = &now->declared[g];
        if (strcmp(is->name.text, was->name.text) != 0)
            return SAY(message, "gene %d is %s, not %s", g + 1, is->name.text, was->name.text);
        if (is->slot != was->slot || (is->slot == GA_FIXED && is->value != was->value))
            return SAY(message, "'fixed' changed for %s", is->name.text);
    }
    return false;
}

static bool describe_goal(const struct ga_goal *before, const struct ga_goal *now,
                          struct ga_error *message) {
    if (now->auto_restraint != before->auto_restraint ||
        (!now->auto_restraint && now->restraint != before->restraint))
        return SAY(message, "'restraint' changed");
    if (now->max_amplitude != before->max_amplitude)
        return SAY(message, "'max_amplitude' changed");
    return now->max_terms != before->max_terms && SAY(message, "'max_terms' changed");
}

static bool describe_datasets(const struct ga_linear_fit *before, const struct ga_linear_fit *now,
                              struct ga_error *message) {
    if (now->set_count != before->set_count)
        return SAY(message, "the data has %d datasets, not %d", now->set_count, before->set_count);
    for (int i = 0; i < now->set_count; i++) {
        const struct ga_linear_set *was = &before->sets[i];
        const struct ga_linear_set *is = &now->sets[i];
        size_t bytes = (size_t)is->rows * sizeof(double);
        if (is->rows != was->rows)
            return SAY(message, "dataset %d has %d rows, not %d", i + 1, is->rows, was->rows);
        if (is->columns != was->columns || memcmp(is->targets, was->targets, bytes) != 0 ||
            memcmp(is->cells, was->cells, bytes * (size_t)is->columns) != 0)
            return SAY(message, "the values in dataset %d changed", i + 1);
        for (int row = 0; row < is->rows; row++)
            if (ga_row_weight(is->row_weights, row) != ga_row_weight(was->row_weights, row))
                return SAY(message, "the weights of dataset %d's conformers changed", i + 1);
    }
    return false;
}

/* Appends the first difference to the message, as in "dataset 2 has 73 rows, not 72". */
static void describe_change(const struct ga_problem *before, const struct ga_problem *now,
                            struct ga_error *message) {
    if (now->nonconvex != before->nonconvex) {
        ga_error_add(message, "'relax' is %s, and was %s", now->nonconvex ? "on" : "off",
                     now->nonconvex ? "off" : "on");
        return;
    }
    if (describe_genes(before, now, message) || describe_goal(&before->goal, &now->goal, message) ||
        describe_datasets(&before->fit, &now->fit, message))
        return;
    if (now->goal.auto_restraint && now->guards_restraint != before->guards_restraint) {
        ga_error_add(message, "'relax' changed, and with it what 'restraint: auto' chooses");
        return;
    }
    size_t bytes = ga_row(now->start_rows, now->genes) * sizeof *now->start;
    bool same_start = now->start_rows == before->start_rows &&
                      (bytes == 0 || memcmp(now->start, before->start, bytes) == 0);
    const char *data =
        now->fit.set_count > 0 ? "a weight, name or value in the data or its base" : "the data";
    if (now->nonconvex)
        data = "what is held, or a weight, name or value in the data or its base";
    ga_error_add(message, "%s changed", same_start ? data : "'start' or its file");
}

/* --- Removing the results of another problem */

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

/* Call before `image` replaces the directory's problem file. If that holds another problem, its
 * results are removed; so is the solver's file, then and on a change to `solve: false`. A solution
 * that was edited is renamed instead, with a note. A file that the job names stays. */
static bool remove_stale_results(const char *directory, const struct ga_buffer *image,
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

/* --- Checking and filling the directory */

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
    if (old_hash == ga_problem_hash(image) ||
        !ga_path_join(path, directory, GA_PROBLEM_FILE, &ignored))
        return;
    bool found = ga_problem_read(&before, path, &ignored) && before.hash == old_hash;
    if (found && ga_problem_open(&now, image, path, &ignored) && now.kind == before.kind) {
        ga_error_set(error, (struct ga_place){directory, 0},
                     "its checkpoints belong to another problem: ");
        describe_change(&before, &now, error);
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

static bool asks_for_search(const struct ga_job *job) {
    static const char *const keys[] = {"algorithm",   "population", "islands", "shards",
                                       "generations", "epoch",      "target",  "gap",
                                       "stall",       "migration",  "genetic", "swarm"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (ga_yaml_find(&job->root, keys[i]))
            return true;
    return false;
}

/* No search can beat a proven optimum. So unless the job shapes the search, it stops at the first
 * record of its history that has not halved the score, and leaves a population to inspect or to go
 * on from. */
static struct ga_settings settings_for_run(const struct ga_job *job, struct ga_buffer *notes) {
    struct ga_settings settings = job->settings;
    if (!job->is_convex || !settings.search || !settings.solve || asks_for_search(job))
        return settings;
    if (job->first_defaults)
        ga_buffer_print(notes, "this run keeps the defaults that it was started with; a new one "
                               "would cut the search short, as the solver proves the optimum\n");
    else
        settings.stall = (struct ga_stall_rule){ga_recorded_generation(1), 1};
    return settings;
}

bool ga_prepare_directory(const char *directory, const struct ga_buffer *problem_image,
                          const struct ga_job *job, struct ga_buffer *notes,
                          struct ga_error *error) {
    const struct ga_settings planned = settings_for_run(job, notes);
    const struct ga_settings *settings = &planned;
    char problem_path[PATH_MAX];
    char settings_path[PATH_MAX];
    if (!ga_path_join(problem_path, directory, GA_PROBLEM_FILE, error) ||
        !ga_path_join(settings_path, directory, GA_SETTINGS_FILE, error))
        return false;
    if (!check_checkpoints(directory, settings_path, problem_image, settings, error) ||
        !ga_check_batches(directory, ga_problem_hash(problem_image), settings, error))
        return false;
    if (!ga_make_directory(directory, error) ||
        !remove_stale_results(directory, problem_image, job, notes, error))
        return false;
    struct ga_buffer text = {0};
    ga_buffer_print(&text, "# Written by ga-prep, with every default. Edit the job, not this.\n");
    ga_settings_print(settings, GA_ALL_SETTINGS, "", &text);
    bool ok = ga_update_file(problem_path, problem_image, error) &&
              ga_update_file(settings_path, &text, error);
    ga_buffer_free(&text);
    return ok;
}
