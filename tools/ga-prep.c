#include <string.h>

#include "lib/files/input.h"
#include "lib/files/output.h"
#include "lib/files/paths.h"
#include "lib/problems/sources.h"
#include "lib/run/compile.h"
#include "lib/run/directory.h"
#include "lib/run/prepare.h"
#include "tools/cli.h"

static const char help[] =
    "Usage: ga-prep JOB-or-INPUT [-o PROBLEM | --run DIR]\n"
    "Checks a YAML job, or a genA or RAGTAG training file, and compiles its data.\n"
    "\n"
    "  -i, --input FILE   read FILE as a training file, in place of JOB-or-INPUT\n"
    "  -o, --output FILE  the problem file to write (default: standard output)\n"
    "      --sources      also write FILE" GA_SOURCES_SUFFIX ", so that reports can name the\n"
    "                     file and line of each conformer; --run always does\n"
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

struct products {
    struct ga_buffer image, sources, notes;
};

static bool fill_directory(const char *directory, const struct ga_job *job, struct products *made,
                           struct ga_error *error) {
    char problem[PATH_MAX];
    return ga_check_run_spares(directory, job, error) &&
           ga_path_join(problem, directory, GA_PROBLEM_FILE, error) &&
           ga_problem_compile(job, problem, &made->image, &made->sources, &made->notes, error) &&
           ga_prepare_directory(directory, &made->image, &job->settings, error) &&
           ga_sources_write(problem, &made->image, &made->sources, error);
}

static bool write_problem(const char *output, bool with_sources, const struct ga_job *job,
                          struct products *made, struct ga_error *error) {
    return ga_job_spares(job, output, error) &&
           ga_problem_compile(job, NULL, &made->image, &made->sources, &made->notes, error) &&
           ga_write_file(output, &made->image, error) &&
           (!with_sources || ga_sources_write(output, &made->image, &made->sources, error));
}

int main(int argc, char **argv) {
    const char *input = NULL;
    const char *output = NULL;
    const char *directory = NULL;
    bool with_sources = false;
    const struct cli_option options[] = {
        {"input", 'i', .text = &input},
        {"output", 'o', .text = &output},
        {"sources", .flag = &with_sources},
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
    if (with_sources && !directory && strcmp(output, "-") == 0)
        cli_bad_usage("--sources needs -o FILE");
    if (!directory)
        cli_refuse_terminal(output);

    const char *path = input ? input : operands.values[0];
    struct ga_error error;
    struct ga_job job = {0};
    struct products made = {0};
    bool ok = read_job(&job, path, input != NULL, &error) &&
              (directory ? fill_directory(directory, &job, &made, &error)
                         : write_problem(output, with_sources, &job, &made, &error));
    cli_say_lines("", &made.notes);
    ga_job_free(&job);
    ga_buffer_free(&made.image);
    ga_buffer_free(&made.sources);
    ga_buffer_free(&made.notes);
    return cli_finish(ok, &error);
}
