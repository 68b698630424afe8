#include "tools/ga-run/driver.h"

#include <unistd.h>

#include "lib/files/lock.h"
#include "lib/files/paths.h"
#include "lib/run/upkeep.h"
#include "tools/cli.h"
#include "tools/stop.h"

/* A whole run holds the first alone; the tasks of a cluster share it, and take turns at the second.
 */
#define RUN_LOCK ".run.lock"
#define UPKEEP_LOCK ".upkeep.lock"

static int take_lock(const char *directory, const char *name, bool shared, int *descriptor) {
    struct ga_error error;
    char path[PATH_MAX];
    if (!ga_path_join(path, directory, name, &error) || !ga_lock_open(descriptor, path, &error))
        return cli_finish(false, &error);
    for (int tries = 0; !ga_lock_try(*descriptor, shared); tries++) {
        if (stop_requested())
            return CLI_STOPPED;
        if (tries == 20 && strcmp(name, RUN_LOCK) == 0)
            cli_say("another run is using %s; waiting for it to end", directory);
        usleep(25000);
    }
    return CLI_DONE;
}

/* The length of the part of `path` that exists. */
static size_t existing_length(const char *path) {
    char prefix[PATH_MAX] = "";
    strncat(prefix, path, sizeof prefix - 1);
    for (char *slash; ga_is_gone(prefix); *slash = '\0')
        if ((slash = strrchr(prefix, '/')) == NULL)
            return 0;
    return strlen(prefix);
}

/* The lock needs the directory before ga-prep has seen the job, but a bad job must leave nothing.
 */
static void remove_if_unused(const char *directory, size_t existed) {
    struct ga_error ignored;
    char path[PATH_MAX];
    if (!ga_path_join(path, directory, GA_SETTINGS_FILE, &ignored) || !ga_is_gone(path) ||
        !ga_path_join(path, directory, RUN_LOCK, &ignored) || unlink(path) != 0)
        return;
    for (char *slash; (slash = strrchr(path, '/')) != NULL && (size_t)(slash - path) > existed;) {
        *slash = '\0';
        rmdir(path);
    }
}

static int lock_and_prepare(const struct steps *steps, struct order order) {
    struct ga_error error;
    size_t existed = existing_length(steps->directory);
    if (!ga_make_directory(steps->directory, &error))
        return cli_finish(false, &error);
    int lock = -1; /* held until the last process of this run ends */
    int outcome = take_lock(steps->directory, RUN_LOCK, false, &lock);
    if (outcome != CLI_DONE)
        return outcome;
    outcome = step_prepare(steps, order.source, order.is_input);
    if (outcome != CLI_DONE)
        remove_if_unused(steps->directory, existed);
    return outcome;
}

static int find_next_step(const struct ga_run *run, struct ga_status *status) {
    int lock = -1;
    int outcome = take_lock(run->directory, UPKEEP_LOCK, false, &lock);
    if (outcome == CLI_DONE) {
        struct ga_error error;
        struct ga_buffer notes = {0};
        bool ok = ga_run_upkeep(run, status, &notes, &error);
        cli_say_lines("", &notes);
        ga_buffer_free(&notes);
        outcome = cli_finish(ok, &error);
    }
    if (lock >= 0)
        close(lock);
    return outcome;
}

static int run_epochs(const struct steps *steps, const struct ga_run *run,
                      struct ga_status *status) {
    int outcome = CLI_DONE;
    int repeats = 0;
    while (outcome == CLI_DONE && !status->finished) {
        if (stop_requested())
            return CLI_STOPPED;
        int before = status->generation;
        outcome = step_epoch(steps, run, status, EVERY_SHARD);
        if (outcome == CLI_DONE)
            outcome = find_next_step(run, status);
        /* An edit during the epoch repeats it once. Under make -i, a crash would for ever. */
        repeats = status->generation == before ? repeats + 1 : 0;
        if (outcome == CLI_DONE && repeats == 3) {
            cli_say("the epoch did not end at a new checkpoint; run the same command again");
            return CLI_FAILED;
        }
    }
    return outcome;
}

static int run_stage(const struct steps *steps, const struct ga_run *run, struct order order) {
    struct ga_error error;
    if (order.shard >= run->settings.shards)
        return cli_finish(GA_FAIL_IN(&error, run->directory,
                                     "this run has no shard %d; its shards are 0 to %d",
                                     order.shard, run->settings.shards - 1),
                          &error);
    struct ga_status status;
    int outcome = find_next_step(run, &status);
    if (outcome != CLI_DONE || order.stage == STAGE_PREP)
        return outcome;
    if (order.stage == STAGE_SHARD)
        return step_epoch(steps, run, &status, order.shard);
    if (order.stage == STAGE_ALL)
        outcome = run_epochs(steps, run, &status);
    if (outcome != CLI_DONE)
        return outcome;
    if (!status.finished)
        return CLI_STOPPED;
    outcome = step_report(steps, &status);
    if (outcome == CLI_DONE)
        cli_say("the results are in %s", run->directory);
    return outcome;
}

int drive(const struct steps *steps, struct order order) {
    struct ga_error error;
    struct ga_run run = {0};
    int outcome = CLI_DONE;
    if (order.source) {
        outcome = lock_and_prepare(steps, order);
    } else {
        /* Once before the lock, to leave none in a wrong directory; the files may change meanwhile.
         */
        int lock = -1;
        outcome = cli_finish(ga_run_open(&run, steps->directory, &error), &error);
        ga_problem_free(&run.problem);
        if (outcome == CLI_DONE)
            outcome = take_lock(steps->directory, RUN_LOCK, true, &lock);
    }
    if (outcome == CLI_DONE)
        outcome = cli_finish(ga_run_open(&run, steps->directory, &error), &error);
    if (outcome == CLI_DONE) {
        if (order.source)
            ga_run_sweep(&run);
        outcome = run_stage(steps, &run, order);
        if (order.source)
            ga_run_sweep(&run);
    }
    if (outcome == CLI_STOPPED)
        cli_say("the run in %s is unfinished; its work is saved, and running it again goes on",
                steps->directory);
    ga_problem_free(&run.problem);
    return outcome;
}
