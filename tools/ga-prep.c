#include <string.h>

#include "lib/files/input.h"
#include "lib/files/output.h"
#include "lib/files/paths.h"
#include "lib/problems/problem.h"
#include "lib/run/directory.h"
#include "lib/run/prepare.h"
#include "tools/cli.h"

static const char help[] =
    "Usage: ga-prep JOB-or-INPUT [-o PROBLEM | --run DIR]\n"
    "Checks a YAML job, or a genA or RAGTAG training file, and compiles its data.\n"
    "\n"
    "  -i, --input FILE   read FILE as a training file, in place of JOB-or-INPUT\n"
    "  -o, --output FILE  the problem file to write (default: standard output)\n"
    "      --run DIR      write DIR/" GA_PROBLEM_FILE " and DIR/" GA_SETTINGS_FILE " for ga.mk,\n"
    "                     unless DIR holds checkpoints of other data or settings\n"
    "  -h, --help, --version\n"
    "\n"
    "- is standard input: a job, or with --input a training file.\n"
    "\n"
    "Example: ga-prep job.yaml -o problem.bin\n";

static bool read_job(struct ga_job *job, const char *path, bool is_input, struct ga_error *error) {
    if (is_input || ga_is_training_file(path))
        return ga_job_for_input(job, path, error);
    if (!ga_job_read(job, path, error))
        return false;
    return job->input[0] ||
           GA_FAIL_IN(error, ga_input_name(path), "the job names no data; add 'input: FILE'");
}

static bool check_sources_survive(const char *output, const char *path, const struct ga_job *job,
                                  struct ga_error *error) {
    return ga_check_not_overwriting(output, path, error) &&
           ga_check_not_overwriting(output, job->input, error) &&
           ga_check_not_overwriting(output, job->start, error);
}

static bool fill_directory(const char *directory, const char *path, const struct ga_job *job,
                           const struct ga_buffer *image, struct ga_error *error) {
    return ga_check_run_spares(directory, &job->settings, path, error) &&
           ga_check_run_spares(directory, &job->settings, job->input, error) &&
           ga_check_run_spares(directory, &job->settings, job->start, error) &&
           ga_prepare_directory(directory, image, &job->settings, error);
}

int main(int argc, char **argv) {
    const char *input = NULL;
    const char *output = NULL;
    const char *directory = NULL;
    const struct cli_option options[] = {
        {"input", 'i', .text = &input},
        {"output", 'o', .text = &output},
        {"run", .text = &directory},
        {0},
    };
    struct cli_operands operands =
        cli_parse(&(struct cli_tool){"ga-prep", help, options, 0, 1}, argc, argv);
    if (operands.count != (input ? 0 : 1))
        cli_bad_usage("give one job or one training file");
    if (output && directory)
        cli_bad_usage("give -o or --run, not both");
    if (!output)
        output = "-";
    if (!directory)
        cli_refuse_terminal(output);

    const char *path = input ? input : operands.values[0];
    struct ga_error error;
    struct ga_job job;
    struct ga_buffer image = {0};
    struct ga_buffer notes = {0};
    bool ok = read_job(&job, path, input != NULL, &error) &&
              ga_problem_compile(&job, &image, &notes, &error);
    cli_say_lines("", &notes);
    if (ok && directory)
        ok = fill_directory(directory, path, &job, &image, &error);
    else if (ok)
        ok = check_sources_survive(output, path, &job, &error) &&
             ga_write_file(output, &image, &error);
    ga_buffer_free(&image);
    ga_buffer_free(&notes);
    return cli_finish(ok, &error);
}
