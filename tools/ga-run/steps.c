/* Values reach ga.mk through the environment: Make would expand a $ on its command line. */
#include "tools/ga-run/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/engine/run/run.h"
#include "lib/io/paths.h"
#include "tools/cli.h"
#include "tools/stop.h"

static char makefile[PATH_MAX];
static char prep[PATH_MAX];
static int status_pipe[2];
static bool environment_failed;

static GA_PRINTF(2, 3) void pass(const char *name, const char *format, ...) {
    char *value = NULL;
    va_list arguments;
    va_start(arguments, format);
    bool printed = vasprintf(&value, format, arguments) >= 0;
    va_end(arguments);
    environment_failed = environment_failed || !printed || setenv(name, value, 1) != 0;
    if (printed)
        free(value);
}

bool steps_set_up(const struct steps *steps, struct ga_error *error) {
    char self[PATH_MAX];
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", self) || pipe2(status_pipe, O_NONBLOCK) != 0 ||
        fcntl(status_pipe[1], F_SETOWN, getpid()) != 0)
        return GA_FAIL(error, "cannot start: %s", strerror(errno));
    if (!ga_path_beside(path, self, "../share/gapipe/ga.mk", error) ||
        !ga_path_beside(prep, self, "ga-prep", error))
        return false;
    const char *wanted = steps->makefile ? steps->makefile : path;
    if (!realpath(wanted, makefile))
        return GA_FAIL_IN(error, wanted, "cannot open: %s", strerror(errno));
    /* The options of a Makefile that calls ga-run are not meant for ga.mk. */
    if (!getenv("GA_MAKE"))
        unsetenv("MAKEFLAGS");
    *strrchr(self, '/') = '\0';
    pass("GA_BIN", "%s", self);
    pass(CLI_STATUS_PIPE, "%d", status_pipe[1]);
    pass("GA_EVOLVE_OPTIONS", "--device %s --simd %s --save-every %g", cli_devices[steps->device],
         cli_instruction_sets[steps->simd], steps->save_every);
    if (steps->threads > 0)
        pass("GA_THREAD_OPTION", "--threads %d", steps->threads);
    else
        pass("GA_THREAD_OPTION", "%s", "");
    return true;
}

/* A failure outranks a stop: work that could not be saved must not be called saved. */
static int outcome_of(int wait_status) {
    bool stopped = false;
    bool failed = false;
    for (char status = 0; read(status_pipe[0], &status, 1) == 1;) {
        stopped = stopped || status == CLI_STOPPED;
        failed = failed || status != CLI_STOPPED;
    }
    if (failed)
        return CLI_FAILED;
    if (stopped || (wait_status != 0 && stop_requested()))
        return CLI_STOPPED;
    return wait_status == 0 ? CLI_DONE : CLI_FAILED;
}

static int take_step(const struct steps *steps, const char *name, const char *directory) {
    pass("GA_STEP", "%s", name);
    if (environment_failed) {
        cli_say("out of memory");
        return CLI_FAILED;
    }
    char jobs[16];
    snprintf(jobs, sizeof jobs, "-j%d", steps->jobs);
    char place[PATH_MAX + 2]; /* Make would expand a leading ~ */
    snprintf(place, sizeof place, "%s%s", directory[0] == '~' ? "./" : "", directory);
    const char *make = getenv("GA_MAKE");
    const char *command[] = {make ? make : "make",
                             "--no-print-directory",
                             "-C",
                             place,
                             "-f",
                             makefile,
                             name,
                             steps->jobs > 0 ? jobs : NULL,
                             NULL};
    int status = stop_supervise((char *const *)command);
    if (status < 0)
        cli_say("cannot run make: %s", strerror(errno));
    return outcome_of(status);
}

/* Not through Make, which would follow each complaint about a job with one of its own. */
int step_prepare(const struct steps *steps, const char *source, bool is_input) {
    char threads[32];
    snprintf(threads, sizeof threads, "--threads=%d", steps->threads);
    const char *command[7] = {prep, "--run", steps->directory};
    int words = 3;
    if (steps->threads > 0)
        command[words++] = threads;
    command[words++] = is_input ? "--input" : "--";
    command[words] = source;
    int status = stop_supervise((char *const *)command);
    if (status < 0)
        cli_say("cannot run ga-prep: %s", strerror(errno));
    else if (WIFSIGNALED(status) && !stop_requested())
        cli_say("ga-prep ended: %s", strsignal(WTERMSIG(status)));
    return outcome_of(status);
}

static void pass_start(const struct ga_run *run, const struct ga_status *status) {
    pass("GA_IN_BATCHES", "%s", run->problem.kind->batching ? "yes" : "");
    if (status->generation == GA_NOT_STARTED)
        pass("GA_FROM", "%s", "");
    else
        pass("GA_FROM", GA_GENERATION_STEM, status->generation);
}

int step_epoch(const struct steps *steps, const struct ga_run *run, const struct ga_status *status,
               int shard) {
    struct ga_buffer pending = {0};
    for (int s = 0; s < run->settings.shards; s++)
        if ((shard == EVERY_SHARD || shard == s) && ga_shard_is_pending(status, run, s))
            ga_buffer_print(&pending, "s%04d ", s);
    environment_failed = environment_failed || pending.failed;
    pass("GA_SHARDS", "%s", pending.data ? pending.data : "");
    ga_buffer_free(&pending);
    pass_start(run, status);
    pass("GA_MIGRATE", "%s", status->migrates ? "yes" : "");
    return take_step(steps, "epoch", steps->directory);
}

int step_report(const struct steps *steps, const struct ga_run *run,
                const struct ga_status *status) {
    struct ga_error error;
    char path[PATH_MAX];
    if (!ga_path_join(path, run->directory, GA_SOLUTION_FILE, &error))
        return cli_finish(false, &error);
    bool solves = run->settings.solve;
    pass("GA_SOLUTION", "%s", solves ? GA_SOLUTION_FILE : "");
    pass("GA_SOLVE", "%s",
         solves && !ga_solution_is_current(path, &run->problem, &run->settings) ? "solve" : "");
    pass_start(run, status);
    return take_step(steps, "report", steps->directory);
}
