#include <string.h>

#include "kernels/cpu/pool.h"
#include "lib/engine/problem/problem.h"
#include "lib/engine/run/run.h"
#include "lib/io/input.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"
#include "lib/torsion/prep/prep.h"
#include "lib/torsion/training/training.h"
#include "tools/cli.h"

static const char help[] =
    "Usage: ga-prep JOB-or-INPUT [-o PROBLEM | --run DIR]\n"
    "       ga-prep --list JOB | --list TOPOLOGY [CONFORMERS...]\n"
    "       ga-prep --init TOPOLOGY CONFORMERS... [TOPOLOGY CONFORMERS...]... [-o JOB]\n"
    "       ga-prep --training JOB [-o FILE]\n"
    "Checks a YAML job, a genA or RAGTAG training file or a .tsp file, and compiles its data.\n"
    "\n"
    "  -i, --input FILE   read FILE as a training file, in place of JOB-or-INPUT\n"
    "  -o, --output FILE  the file to write (default: standard output)\n"
    "      --sources      also write FILE" GA_SOURCES_SUFFIX ", so that reports can name the\n"
    "                     file and line of each conformer; --run always does\n"
    "      --run DIR      write DIR/" GA_PROBLEM_FILE " and DIR/" GA_SETTINGS_FILE " for ga.mk,\n"
    "                     unless DIR holds checkpoints of other data or settings\n"
    "      --list         show rotatable bonds, types, present terms and sampled angles\n"
    "      --init         write a starter job, which fits the bonds that are scanned;\n"
    "                     each topology applies to the files after it\n"
    "      --energies FILE, --unit UNIT, --column NAME\n"
    "                     for --init, if the conformers' files do not state them\n"
    "      --solvent S    for --init, if the QM energies are in implicit water: obc1\n"
    "                     (igb=2) or obc2 (igb=5); the default is none\n"
    "      --training     write a job's fit and datasets as a RAGTAG training file\n"
    "      --threads N    CPU threads (default: every available core)\n"
    "  -h, --help, --version\n"
    "\n"
    "- is standard input: a job, or with --input a training file.\n"
    "\n"
    "Example: ga-prep job.yaml -o problem.bin\n";

/* --- --list, --init and --training, which write text. Each gives the exit status. */

static struct ga_patterns after_the_first(struct cli_operands operands) {
    return (struct ga_patterns){(const char *const *)operands.values + 1, operands.count - 1, NULL};
}

static int finish_text(bool ok, struct ga_buffer *text, const char *output,
                       struct ga_error *error) {
    ok = ok && ga_write_file(output, text, error);
    ga_buffer_free(text);
    return cli_finish(ok, error);
}

static int list_torsions(struct cli_operands operands, const char *output) {
    if (operands.count == 0)
        cli_bad_usage("--list needs a topology or a job");
    const char *path = operands.values[0];
    struct ga_error error;
    struct ga_job job = {0};
    struct ga_buffer text = {0};
    bool ok = true;
    for (int i = 0; ok && i < operands.count; i++)
        ok = ga_check_not_overwriting(output, operands.values[i], &error);
    if (operands.count > 1 || ga_is_prmtop(path) || ga_is_training_file(path))
        ok = ok && ga_list_topology(path, after_the_first(operands), &text, &error);
    else
        ok = ok && ga_job_read(&job, path, &error) && ga_job_spares(&job, output, &error) &&
             ga_list_job(&job.root, &text, &error);
    ga_job_free(&job);
    return finish_text(ok, &text, output, &error);
}

/* The options that --init turns into keys. */
struct energy_options {
    const char *file, *unit, *column; /* each may be NULL */
    int solvent;                      /* or -1 */
};

static int write_starter_job(struct cli_operands operands, struct energy_options energies,
                             const char *output) {
    if (operands.count < 2)
        cli_bad_usage("--init needs a topology and its conformers");
    if (operands.count > 2 && energies.file)
        cli_bad_usage("with --energies, give one file of conformers or a pattern in quotes: the "
                      "shell would put 10 before 2; add any other scans to the job afterwards");
    struct ga_starter starter = {
        {(const char *const *)operands.values, operands.count, NULL},
        {{&energies.file, energies.file != NULL, NULL}, GA_UNIT_UNSTATED, energies.column},
        energies.solvent < 0 ? GA_VACUUM : (enum ga_solvent)energies.solvent,
        output,
    };
    struct ga_error error;
    if (energies.unit && !ga_parse_energy_unit(energies.unit, (struct ga_place){"--unit", 0},
                                               &starter.qm_energies.unit, &error))
        cli_bad_usage("%s", error.message);
    struct ga_buffer text = {0};
    bool ok = (!ga_is_regular_file(output) ||
               GA_FAIL_IN(&error, output, "this file exists; remove it, or name another")) &&
              ga_print_starter(&starter, &text, &error);
    return finish_text(ok, &text, output, &error);
}

static int write_training_file(const char *job_path, const char *output) {
    struct ga_error error;
    struct ga_job job = {0};
    struct ga_torsion_model model = {0};
    struct ga_buffer text = {0};
    struct ga_buffer notes = {0};
    bool ok = ga_job_read(&job, job_path, &error) &&
              (ga_job_has_datasets(&job) ||
               GA_FAIL_IN(&error, job_path, "--training needs a job with fit and datasets"));
    job.first_defaults = true; /* under which nothing relaxes, as in a training file */
    ok = ok && ga_job_spares(&job, output, &error) &&
         ga_torsion_load(&model, &job, &notes, &error) &&
         ga_print_training(&model, &job, &text, &notes, &error);
    cli_say_lines("", &notes);
    ga_buffer_free(&notes);
    ga_torsion_model_free(&model);
    ga_job_free(&job);
    return finish_text(ok, &text, output, &error);
}

/* --- Compiling a job */

static bool read_job(struct ga_job *job, const char *path, bool is_input, struct ga_error *error) {
    if (is_input || ga_is_training_file(path))
        return ga_job_for_input(job, path, error);
    if (ga_is_prmtop(path))
        return GA_FAIL_IN(error, path, "this is a topology, not a job; ga-prep --init writes one");
    return ga_job_read(job, path, error) && ga_job_check_data(job, error);
}

struct products {
    struct ga_buffer image, sources, notes;
};

static bool fill_directory(const char *directory, struct ga_job *job, struct products *made,
                           struct ga_error *error) {
    char problem[PATH_MAX];
    if (!ga_check_run_spares(directory, job, error) ||
        !ga_path_join(problem, directory, GA_PROBLEM_FILE, error))
        return false;
    struct ga_population solution = {0};
    bool ok =
        ga_problem_compile_keeping(job, problem, &made->image, &made->sources,
                                   job->settings.solve ? &solution : NULL, &made->notes, error) &&
        ga_job_fit_to_image(job, &made->image, error);
    ok = ok && ga_prepare_directory(directory, &made->image, job, &made->notes, error) &&
         ga_sources_write(problem, &made->image, &made->sources, error);
    if (ok && solution.rows)
        ok = ga_offer_solution(directory, &made->image, &solution, &job->settings, error);
    ga_population_free(&solution);
    return ok;
}

static bool write_problem(const char *output, bool with_sources, struct ga_job *job,
                          struct products *made, struct ga_error *error) {
    if (!ga_job_spares(job, output, error) ||
        !ga_problem_compile(job, NULL, &made->image, &made->sources, &made->notes, error) ||
        !ga_job_fit_to_image(job, &made->image, error))
        return false;
    return ga_write_file(output, &made->image, error) &&
           (!with_sources || ga_sources_write(output, &made->image, &made->sources, error));
}

struct request {
    const char *input, *output, *directory;
    bool with_sources;
};

static int compile(struct request request, struct cli_operands operands) {
    if (operands.count != (request.input ? 0 : 1))
        cli_bad_usage("give one job or one training file");
    if (request.with_sources && !request.directory && strcmp(request.output, "-") == 0)
        cli_bad_usage("--sources needs -o FILE");
    if (!request.directory)
        cli_refuse_terminal(request.output);

    const char *path = request.input ? request.input : operands.values[0];
    struct ga_error error;
    struct ga_job job = {0};
    struct products made = {0};
    bool ok = read_job(&job, path, request.input != NULL, &error) &&
              (request.directory
                   ? fill_directory(request.directory, &job, &made, &error)
                   : write_problem(request.output, request.with_sources, &job, &made, &error));
    cli_say_lines("", &made.notes);
    ga_job_free(&job);
    ga_buffer_free(&made.image);
    ga_buffer_free(&made.sources);
    ga_buffer_free(&made.notes);
    return cli_finish(ok, &error);
}

int main(int argc, char **argv) {
    struct request request = {0};
    struct energy_options energies = {.solvent = -1};
    int threads = 0;
    bool list = false;
    bool init = false;
    bool training = false;
    const struct cli_option options[] = {
        {"input", 'i', .text = &request.input},
        {"output", 'o', .text = &request.output},
        {"sources", .flag = &request.with_sources},
        {"run", .text = &request.directory},
        {"list", .flag = &list},
        {"init", .flag = &init},
        {"energies", .text = &energies.file},
        {"unit", .text = &energies.unit},
        {"column", .text = &energies.column},
        {"solvent", .number = &energies.solvent, .choices = ga_solvent_names},
        {"training", .flag = &training},
        {"threads", .number = &threads, .least = 1, .most = CLI_MOST_THREADS},
        {0},
    };
    struct cli_operands operands =
        cli_parse(&(struct cli_tool){"ga-prep", help, options, 0, INT_MAX}, argc, argv);
    ga_set_default_threads(threads);
    if (request.output && request.directory)
        cli_bad_usage("give -o or --run, not both");
    if (!request.output)
        request.output = "-";
    bool compiles = request.input || request.directory || request.with_sources;
    if (list + init + training + compiles > 1)
        cli_bad_usage("--list, --init and --training go neither with each other nor with --input, "
                      "--run or --sources");
    if (!init && (energies.file || energies.unit || energies.column || energies.solvent >= 0))
        cli_bad_usage(
            "--energies, --unit, --column and --solvent are for --init; a job states its own");
    if (training && operands.count != 1)
        cli_bad_usage("--training needs one job");

    if (list)
        return list_torsions(operands, request.output);
    if (init)
        return write_starter_job(operands, energies, request.output);
    if (training)
        return write_training_file(operands.values[0], request.output);
    return compile(request, operands);
}
