#include "lib/run/status.h"

#include <stdlib.h>

#include "lib/files/paths.h"
#include "lib/run/directory.h"
#include "lib/run/epoch.h"

/* Checkpoints beyond the job's `generations` are left alone, and do not count. */
static int newest_whole_generation(const struct ga_settings *settings,
                                   const struct ga_checkpoint *list, int count) {
    int last = settings->shards - 1;
    for (int i = 0; i + last < count; i++) {
        int generation = list[i].generation;
        bool wanted =
            settings->generations == GA_UNTIL_STALLED || generation <= settings->generations;
        if (wanted && list[i + last].generation == generation && list[i + last].shard == last)
            return generation;
    }
    return GA_NOT_STARTED;
}

static bool fold_histories(const struct ga_status *status, const char *directory,
                           uint32_t problem_hash, struct ga_history *overall,
                           struct ga_error *error) {
    bool ok = true;
    for (int shard = 0; ok && shard < status->settings.shards; shard++) {
        struct ga_population population;
        ok = ga_peek_at_checkpoint(directory, (struct ga_checkpoint){status->generation, shard},
                                   problem_hash, &status->settings, &population, error) &&
             (ga_history_fold(overall, &population.header.history) || GA_NO_MEMORY(error));
        ga_population_free(&population);
    }
    return ok;
}

static bool judge(struct ga_status *status, const char *directory, uint32_t problem_hash,
                  struct ga_error *error) {
    const struct ga_settings *settings = &status->settings;
    status->next_generation = ga_epoch_end(settings, ga_max(status->generation, 0));
    if (status->generation == GA_NOT_STARTED)
        return true;

    struct ga_history overall = {.islands = 1};
    bool ok = fold_histories(status, directory, problem_hash, &overall, error);
    if (ok && overall.records > 0) {
        bool at_epoch_end = status->generation > 0 && status->generation % settings->epoch == 0;
        bool may_stall =
            settings->generations == GA_UNTIL_STALLED && (settings->shards == 1 || at_epoch_end);
        status->best = overall.best[overall.records - 1];
        status->finished = status->next_generation == status->generation ||
                           (may_stall && ga_history_stalled(&overall, settings->stall));
        status->migrates =
            at_epoch_end && ga_migration_happens(&settings->migration, settings->shards);
    }
    ga_history_free(&overall);
    return ok;
}

bool ga_status_read(struct ga_status *status, const char *directory, struct ga_error *error) {
    char path[PATH_MAX];
    struct ga_job job;
    if (!ga_path_join(path, directory, GA_SETTINGS_FILE, error))
        return false;
    if (!ga_is_regular_file(path))
        return GA_FAIL_IN(error, directory,
                          "not a run directory: it has no " GA_SETTINGS_FILE
                          ", which ga-prep --run writes");
    if (!ga_job_read(&job, path, error))
        return false;
    *status = (struct ga_status){.settings = job.settings};

    struct ga_problem problem = {0};
    struct ga_checkpoint *list = NULL;
    int count = 0;
    bool ok = ga_path_join(path, directory, GA_PROBLEM_FILE, error) &&
              ga_problem_read(&problem, path, error) &&
              ga_list_checkpoints(directory, &list, &count, error);
    if (ok) {
        status->generation = newest_whole_generation(&job.settings, list, count);
        ok = judge(status, directory, problem.hash, error);
    }
    free(list);
    ga_problem_free(&problem);
    return ok;
}
