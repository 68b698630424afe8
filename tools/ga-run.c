#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/files/paths.h"
#include "lib/job/job.h"
#include "tools/cli.h"

static const char help[] =
    "Usage: ga-run JOB-or-INPUT -o DIR [-j N] [--device D]\n"
    "Runs a YAML job, or the default job on a training file, through ga.mk.\n"
    "Run it again to resume.\n"
    "\n"
    "  -o, --output DIR   the directory for checkpoints and results\n"
    "  -j, --jobs N       shards to run at once (default: 1)\n"
    "      --device D     auto (the default), cpu or gpu\n"
    "      --threads N    CPU threads for each shard (default: every available core)\n"
    "  -h, --help, --version\n"
    "\n"
    "- is a training file on standard input.\n"
    "\n"
    "Example: ga-run train.in -o out\n";

static bool find_makefile(char path[PATH_MAX], struct ga_error *error) {
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return GA_FAIL(error, "cannot find my own path: %s", strerror(errno));
    return ga_path_beside(path, self, "../share/gapipe/ga.mk", error) &&
           (ga_is_regular_file(path) || GA_FAIL_IN(error, path, "missing; build gapipe again"));
}

static pid_t make;

static void forward(int signal_number) {
    kill(make, signal_number);
}

/* Waits instead of becoming Make, which exits with 2 whatever failed; here 2 means bad usage. */
static int run_make(char *const *arguments) {
    int cause = posix_spawnp(&make, "make", NULL, NULL, arguments, environ);
    if (cause != 0) {
        cli_say("cannot start make: %s; install GNU Make", strerror(cause));
        return CLI_FAILED;
    }
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = forward, .sa_flags = SA_RESTART}, NULL);
    int status = 0;
    return waitpid(make, &status, 0) == make && status == 0 ? CLI_DONE : CLI_FAILED;
}

int main(int argc, char **argv) {
    const char *output = NULL;
    int jobs = 1;
    int device = 0;
    int threads = 0;
    const struct cli_option options[] = {
        {"output", 'o', .text = &output},
        {"jobs", 'j', .number = &jobs, .least = 1, .most = GA_MOST_SHARDS},
        {"device", .number = &device, .choices = cli_devices},
        {"threads", .number = &threads, .least = 1, .most = CLI_MOST_THREADS},
        {0},
    };
    const char *source =
        cli_parse(&(struct cli_tool){"ga-run", help, options, 1, 1}, argc, argv).values[0];
    if (!output || strcmp(output, "-") == 0)
        cli_bad_usage("name the output directory with -o");

    struct ga_error error;
    char makefile[PATH_MAX];
    if (!find_makefile(makefile, &error))
        return cli_finish(false, &error);

    /* Paths go through the environment: Make would expand a $ on its command line. */
    bool is_input = strcmp(source, "-") == 0 || ga_is_training_file(source);
    char count[16];
    snprintf(count, sizeof count, "%d", threads);
    if (setenv("GA_JOB", is_input ? "" : source, 1) ||
        setenv("GA_INPUT", is_input ? source : "", 1) || setenv("GA_OUT", output, 1) ||
        setenv("GA_DEVICE", cli_devices[device], 1) ||
        setenv("GA_THREADS", threads > 0 ? count : "", 1))
        return cli_finish(GA_NO_MEMORY(&error), &error);
    snprintf(count, sizeof count, "-j%d", jobs);
    return run_make((char *[]){"make", "--no-print-directory", "-f", makefile, count, NULL});
}
