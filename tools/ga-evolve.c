#include "lib/files/paths.h"
#include "lib/population/reader.h"
#include "lib/population/writer.h"
#include "lib/run/device_choice.h"
#include "lib/run/directory.h"
#include "tools/cli.h"
#include "tools/progress.h"

static const char help[] =
    "Usage: ga-evolve PROBLEM [--job JOB] [--from POPULATION] [-o POPULATION]\n"
    "Runs all of a shard's islands for one epoch: from one checkpoint to the next.\n"
    "\n"
    "      --job FILE     the settings (default: those of --from, or the default job)\n"
    "      --from FILE    the checkpoint to go on from (default: a random start)\n"
    "      --shard N      which shard to run, from 0 (default: that of --from, or 0)\n"
    "  -o, --output FILE  the checkpoint to write (default: standard output); in a\n"
    "                     directory, it is named by its generation and shard\n"
    "      --device D     auto (the default), cpu or gpu\n"
    "      --threads N    CPU threads (default: every available core)\n"
    "      --simd S       auto (the default), portable, avx2 or avx512\n"
    "  -q, --quiet        show no progress\n"
    "  -h, --help, --version\n"
    "\n"
    "The device, threads and SIMD change the speed, never the result. - is standard input.\n"
    "\n"
    "Example: ga-evolve problem.bin --job job.yaml --from 1.pop.gz -o 2.pop.gz\n";

static const char *const simd_names[] = {"auto", "portable", "avx2", "avx512", NULL};

struct request {
    const char *problem, *job, *from, *output;
    int shard; /* -1 if not given */
    int device, threads, simd;
    bool quiet;
};

static bool begin_afresh(const struct request *request, const struct ga_problem *problem,
                         const struct ga_settings *settings, struct ga_population *population,
                         struct ga_error *error) {
    if (request->shard >= settings->shards)
        return GA_FAIL(error, "the job has no shard %d; its shards are 0 to %d", request->shard,
                       settings->shards - 1);
    population->header = (struct ga_header){.problem_hash = problem->hash,
                                            .settings = *settings,
                                            .shard = ga_max(request->shard, 0),
                                            .history = {.islands = settings->islands}};
    return ga_population_allocate(population, problem->genes, error);
}

static bool resume(const struct request *request, const struct ga_problem *problem,
                   const struct ga_settings *settings, struct ga_population *population,
                   struct ga_error *error) {
    struct ga_header *header = &population->header;
    const char *file = ga_input_name(request->from);
    if (!ga_population_read(population, request->from, problem, error))
        return false;
    if (request->shard >= 0 && request->shard != header->shard)
        return GA_FAIL_IN(error, file, "this is shard %d, not shard %d; give that shard's file",
                          header->shard, request->shard);
    if (request->job) {
        if (!ga_header_check_settings(header, file, settings, error))
            return false;
        header->settings = *settings;
    }
    if (population->stale)
        cli_say("%s was edited or has other numerics, so its rows are scored again", file);
    return true;
}

static bool evolve(const struct request *request, const struct ga_problem *problem,
                   struct ga_population *population, struct ga_error *error) {
    const struct ga_header *header = &population->header;
    struct ga_hardware hardware = {NULL, request->threads, (enum ga_simd)request->simd};
    struct ga_engine engine = {0};
    struct ga_error reason;
    bool ok = ga_choose_device((enum ga_device_wish)request->device, problem, header, &hardware,
                               &reason, error) &&
              ga_engine_open(&engine, hardware, problem, population, error);
    if (ok) {
        struct progress_display display;
        struct ga_observer observer = progress_observer(&display, header, request->quiet);
        if (!request->quiet)
            cli_say("%srunning on %s%s%s", display.shard_label, ga_engine_describe(&engine),
                    reason.message[0] ? ": " : "", reason.message);
        ok = ga_run_epoch(&engine, &observer, error);
    }
    ga_engine_close(&engine);
    return ok;
}

static bool save(const struct request *request, const struct ga_problem *problem,
                 const struct ga_population *population, struct ga_error *error) {
    struct ga_checkpoint checkpoint = {population->header.generation, population->header.shard};
    char path[PATH_MAX];
    bool named = ga_is_directory(request->output)
                     ? ga_checkpoint_path(path, request->output, checkpoint, error)
                     : ga_path_copy(path, request->output, error);
    return named && ga_population_write(population, problem, path, request->threads, error);
}

static bool run(const struct request *request, struct ga_error *error) {
    struct ga_job job = {.settings = ga_default_settings()};
    struct ga_problem problem = {0};
    struct ga_population population = {0};
    bool ok = ga_check_writable(request->output, error) &&
              ga_check_not_overwriting(request->output, request->problem, error) &&
              (!request->job || (ga_check_not_overwriting(request->output, request->job, error) &&
                                 ga_job_read(&job, request->job, error))) &&
              ga_problem_read(&problem, request->problem, error) &&
              (request->from ? resume : begin_afresh)(request, &problem, &job.settings, &population,
                                                      error) &&
              evolve(request, &problem, &population, error) &&
              save(request, &problem, &population, error);
    ga_population_free(&population);
    ga_problem_free(&problem);
    return ok;
}

int main(int argc, char **argv) {
    struct request request = {.output = "-", .shard = -1};
    const struct cli_option options[] = {
        {"job", .text = &request.job},
        {"from", .text = &request.from},
        {"shard", .number = &request.shard, .most = GA_MOST_SHARDS - 1},
        {"output", 'o', .text = &request.output},
        {"device", .number = &request.device, .choices = cli_devices},
        {"threads", .number = &request.threads, .least = 1, .most = CLI_MOST_THREADS},
        {"simd", .number = &request.simd, .choices = simd_names},
        {"quiet", 'q', .flag = &request.quiet},
        {0},
    };
    request.problem =
        cli_parse(&(struct cli_tool){"ga-evolve", help, options, 1, 1}, argc, argv).values[0];
    cli_refuse_terminal(request.output);
    struct ga_error error;
    return cli_finish(run(&request, &error), &error);
}
