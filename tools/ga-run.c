#include <stdlib.h>

#include "kernels/cpu/pool.h"
#include "lib/engine/job/job.h"
#include "tools/cli.h"
#include "tools/ga-run/driver.h"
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
