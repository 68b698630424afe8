#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernels/cpu/pool.h"
#include "lib/base/text.h"
#include "lib/engine/run/run.h"
#include "lib/io/paths.h"
#include "lib/torsion/torsion.h"
#include "tools/cli.h"
#include "tools/ga-run/steps.h"
#include "tools/stop.h"

static const char help[] =
    "Usage: ga-run JOB-or-INPUT -o DIR [-j N] [--device D]\n"
    "Runs a YAML job, or the default job on a training or .tsp file, through ga.mk.\n"
    "Run it again to resume.\n"
    "\n"
    "  -o, --output DIR    the directory for checkpoints and results\n"
    "  -j, --jobs N        shards to run at once (default: 1)\n"
    "      --device D      auto (the default), cpu or gpu\n"
    "      --threads N     CPU threads for each shard (default: every available core)\n"
    "      --simd S        auto (the default), portable, avx2 or avx512\n"
    "      --max-time T    stop after T, such as 90s, 15m or 2h\n"
    "      --save-every T  how often to save an unfinished epoch (default: 5m)\n"
    "      --job FILE, --input FILE   say which JOB-or-INPUT is; - is standard input\n"
    "      --makefile FILE a Makefile to use in place of ga.mk\n"
    "  -h, --help, --version\n"
    "\n"
    "For a scheduler, one stage at a time:\n"
    "      --stage prep              check the job and fill DIR\n"
    "      --stage shard --shard N   do shard N's part of the next epoch (no job needed)\n"
    "      --stage report            write the results, or exit with 75 if unfinished\n"
    "\n"
    "SIGTERM, SIGINT, SIGUSR1 and --max-time save the work and exit with 75.\n"
    "\n"
    "Example: ga-run train.in -o out\n";

enum stage { STAGE_ALL, STAGE_PREP, STAGE_SHARD, STAGE_REPORT };

struct order {
    enum stage stage;
    const char *source; /* the job or input, for STAGE_ALL and STAGE_PREP */
    bool is_input;
    int shard; /* for STAGE_SHARD; otherwise EVERY_SHARD */
};

/* A whole run holds the first alone. A cluster's tasks share it, and take turns at the second. */
#define RUN_LOCK ".run.lock"
#define RECONCILE_LOCK ".upkeep.lock" /* the name that released versions lock */

static int open_lock(const char *directory, const char *name, int *descriptor) {
    struct ga_error error;
    char path[PATH_MAX];
    return cli_finish(ga_path_join(path, directory, name, &error) &&
                          ga_lock_open(descriptor, path, &error),
                      &error);
}

/* False once a stop is requested. Waits grow to a second. */
static bool wait_a_while(const char *directory, int tries) {
    if (tries == 20)
        cli_say("another run is using %s; waiting for it to end", directory);
    usleep(1000U * (unsigned)ga_min(5 * tries + 5, 999));
    return !stop_requested();
}

/* The length of the part of `path` that exists. */
static size_t existing_length(const char *path) {
    char prefix[PATH_MAX];
    snprintf(prefix, sizeof prefix, "%s", path);
    while (ga_is_gone(prefix)) {
        char *slash = strrchr(prefix, '/');
        if (!slash)
            return 0;
        *slash = '\0';
    }
    return strlen(prefix);
}

/* The lock needs the directory before ga-prep has seen the job; a bad job must leave nothing. */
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
    int outcome = open_lock(steps->directory, RUN_LOCK, &lock);
    if (outcome != CLI_DONE)
        return outcome;
    for (int tries = 0; !ga_lock_try(lock, false); tries++)
        if (!wait_a_while(steps->directory, tries))
            return CLI_STOPPED;
    outcome = step_prepare(steps, order.source, order.is_input);
    if (outcome != CLI_DONE)
        remove_if_unused(steps->directory, existed);
    return outcome;
}

static int find_next_step(const struct ga_run *run, enum ga_access access,
                          struct ga_status *status) {
    struct ga_error error;
    struct ga_buffer notes = {0};
    bool ok = ga_reconcile_run(run, access, status, &notes, &error);
    cli_say_lines("", &notes);
    ga_buffer_free(&notes);
    return cli_finish(ok, &error);
}

static int open_run(struct ga_run *run, const char *directory) {
    struct ga_error error;
    ga_problem_free(&run->problem);
    return cli_finish(ga_run_open(run, directory, &error), &error);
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
            outcome = find_next_step(run, GA_SOLE_USE, status);
        /* An edit during the epoch repeats it once. Under make -i, a crash would for ever. */
        repeats = !status->finished && status->generation == before ? repeats + 1 : 0;
        if (outcome == CLI_DONE && repeats == 3) {
            cli_say("the epoch did not end at a new checkpoint; run the same command again");
            return CLI_FAILED;
        }
    }
    return outcome;
}

/* As one word for the shell, which a tool will not take for an option. */
static void print_path_for_shell(const char *path, struct ga_buffer *out) {
    bool plain = true;
    for (const char *at = path; *at; at++)
        plain = plain && (ga_is_letter(*at) || ga_is_digit(*at) || strchr("_-+./,:@", *at));
    ga_buffer_print(out, "%s%s", plain ? "" : "'", *path == '-' ? "./" : "");
    for (const char *at = path; *at; at++)
        ga_buffer_print(out, *at == '\'' ? "%c\\''" : "%c", *at);
    ga_buffer_print(out, "%s", plain ? "" : "'");
}

static void show_how_to_apply(const char *directory) {
    struct ga_buffer word = {0};
    print_path_for_shell(directory, &word);
    if (!word.failed)
        cli_say("to use them: ga-apply %s --to SYSTEM.prmtop -o NEW.prmtop", word.data);
    ga_buffer_free(&word);
}

static int report(const struct steps *steps, const struct ga_run *run,
                  const struct ga_status *status) {
    int outcome = status->finished ? step_report(steps, run, status) : CLI_STOPPED;
    if (outcome == CLI_DONE)
        cli_say("the results are in %s", steps->directory);
    if (outcome == CLI_DONE && run->problem.kind == &ga_torsion_kind &&
        ga_torsion_model_of(&run->problem)->datasets[0].protocol != GA_FROM_TRAINING_FILE)
        show_how_to_apply(steps->directory);
    return outcome;
}

/* The solver comes last, so it must not be the first to find that it cannot run. A scheduler's
 * tasks run on other machines, whose memory they check themselves. */
static int check_size(const struct steps *steps, const struct ga_run *run, bool runs_here) {
    const struct ga_settings *settings = &run->settings;
    bool searches = runs_here && settings->search && !run->problem.kind->batching;
    int at_once = ga_max(1, ga_min(steps->jobs, settings->shards));
    struct ga_error error;
    return cli_finish(
        (!searches || ga_check_shards_fit(settings, &run->problem, at_once, &error)) &&
            (!settings->solve ||
             ga_check_solver_budget(&run->problem, settings->effort, runs_here, &error)),
        &error);
}

static int drive_alone(const struct steps *steps, struct order order, struct ga_run *run) {
    int outcome = lock_and_prepare(steps, order);
    if (outcome == CLI_DONE)
        outcome = open_run(run, steps->directory);
    if (outcome == CLI_DONE)
        outcome = check_size(steps, run, order.stage == STAGE_ALL);
    if (outcome != CLI_DONE)
        return outcome;
    ga_run_sweep(run);
    struct ga_status status;
    outcome = find_next_step(run, GA_SOLE_USE, &status);
    if (outcome == CLI_DONE && order.stage == STAGE_ALL) {
        outcome = run_epochs(steps, run, &status);
        if (outcome == CLI_DONE)
            outcome = report(steps, run, &status);
        ga_run_sweep(run);
    }
    return outcome;
}

/* Tries for a share of the run lock. It is not to be had during a whole run or, after an edit,
 * while tasks from before it are still running. */
static int try_to_join(int lock, struct ga_run *run, struct ga_status *status, bool *joined) {
    bool alone = ga_lock_try(lock, false);
    if (!alone && !ga_lock_try(lock, true))
        return CLI_DONE;
    int outcome = open_run(run, run->directory);
    if (outcome == CLI_DONE)
        outcome = find_next_step(run, alone ? GA_SOLE_USE : GA_SHARED_USE, status);
    *joined = outcome == CLI_DONE && !status->edit_waits && ga_lock_try(lock, true);
    if (!*joined)
        ga_lock_release(lock);
    return outcome;
}

static int join_tasks(struct ga_run *run, struct ga_status *status) {
    int lock = -1;
    int turn = -1;
    if (open_lock(run->directory, RUN_LOCK, &lock) != CLI_DONE ||
        open_lock(run->directory, RECONCILE_LOCK, &turn) != CLI_DONE)
        return CLI_FAILED;
    for (int tries = 0; wait_a_while(run->directory, tries);) {
        if (!ga_lock_try(turn, false)) /* held only briefly */
            continue;
        bool joined = false;
        int outcome = try_to_join(lock, run, status, &joined);
        ga_lock_release(turn);
        if (joined || outcome != CLI_DONE)
            return outcome;
        tries++;
    }
    return CLI_STOPPED;
}

static int drive_as_task(const struct steps *steps, struct order order, struct ga_run *run) {
    /* Before the locks, so that none is left in a wrong directory. */
    int outcome = open_run(run, steps->directory);
    if (outcome != CLI_DONE)
        return outcome;
    if (order.shard >= run->settings.shards) {
        cli_say("%s has no shard %d; its shards are 0 to %d", steps->directory, order.shard,
                run->settings.shards - 1);
        return CLI_FAILED;
    }
    struct ga_status status = {0};
    outcome = join_tasks(run, &status);
    if (outcome != CLI_DONE)
        return outcome;
    return order.stage == STAGE_SHARD ? step_epoch(steps, run, &status, order.shard)
                                      : report(steps, run, &status);
}

/* Takes the directory from step to step, while holding its lock. Gives the exit status. */
static int drive(const struct steps *steps, struct order order) {
    struct ga_run run = {0};
    int outcome = (order.source ? drive_alone : drive_as_task)(steps, order, &run);
    if (outcome == CLI_STOPPED)
        cli_say("the run in %s is unfinished; its work is saved, and running it again goes on%s",
                steps->directory, getenv("GA_MAKE") ? " (Make calls this Error 75)" : "");
    ga_problem_free(&run.problem);
    return outcome;
}

static const char *const stage_names[] = {"all", "prep", "shard", "report", NULL};

static void choose_source(struct order *order, struct cli_operands operands, const char *job,
                          const char *input) {
    bool needed = order->stage == STAGE_ALL || order->stage == STAGE_PREP;
    if (operands.count + (job != NULL) + (input != NULL) != needed)
        cli_bad_usage("%s", needed ? "give one job or one training file"
                                   : "this stage takes its job from the directory; name none");
    order->source = job ? job : input;
    order->is_input = input != NULL;
    if (operands.count > 0) {
        order->source = operands.values[0];
        order->is_input = strcmp(order->source, "-") == 0 || ga_is_training_file(order->source);
    }
}

int main(int argc, char **argv) {
    stop_catch_signals();
    struct steps steps = {.save_every = 300};
    struct order order = {.shard = EVERY_SHARD};
    const char *job = NULL;
    const char *input = NULL;
    int stage = STAGE_ALL;
    double max_time = 0;
    const struct cli_option options[] = {
        {"output", 'o', .text = &steps.directory},
        {"jobs", 'j', .number = &steps.jobs, .least = 1, .most = GA_MOST_SHARDS},
        {"device", .number = &steps.device, .choices = cli_devices},
        {"threads", .number = &steps.threads, .least = 1, .most = CLI_MOST_THREADS},
        {"simd", .number = &steps.simd, .choices = cli_instruction_sets},
        {"max-time", .seconds = &max_time},
        {"save-every", .seconds = &steps.save_every},
        {"job", .text = &job},
        {"input", .text = &input},
        {"makefile", .text = &steps.makefile},
        {"stage", .number = &stage, .choices = stage_names},
        {"shard", .number = &order.shard, .most = GA_MOST_SHARDS - 1},
        {0},
    };
    struct cli_operands operands =
        cli_parse(&(struct cli_tool){"ga-run", help, options, 0, 1}, argc, argv);
    order.stage = (enum stage)stage;
    choose_source(&order, operands, job, input);
    if (!steps.directory || strcmp(steps.directory, "-") == 0)
        cli_bad_usage("name the output directory with -o");
    if ((order.stage == STAGE_SHARD) != (order.shard != EVERY_SHARD))
        cli_bad_usage("--stage shard and --shard go together");

    ga_set_default_threads(steps.threads);
    stop_after(max_time);
    if (getenv("GA_MAKE")) /* started by ga.mk, which cannot pass on a SIGKILL */
        stop_with_parent();
    struct ga_error error;
    return steps_set_up(&steps, &error) ? drive(&steps, order) : cli_finish(false, &error);
}
