#include "tools/ga-prep/aids.h"

#include "lib/io/output.h"
#include "lib/io/paths.h"
#include "lib/torsion/prep/listing.h"
#include "lib/torsion/prep/options.h"
#include "lib/torsion/prep/starter.h"
#include "lib/torsion/training/training_writer.h"

static struct ga_patterns after_the_first(struct cli_operands operands) {
    return (struct ga_patterns){(const char *const *)operands.values + 1, operands.count - 1, NULL};
}

static int finish_text(bool ok, struct ga_buffer *text, const char *output,
                       struct ga_error *error) {
    ok = ok && ga_write_file(output, text, error);
    ga_buffer_free(text);
    return cli_finish(ok, error);
}

int list_torsions(struct cli_operands operands, const char *output) {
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

int write_starter_job(struct cli_operands operands, struct energy_options energies,
                      const char *output) {
    if (operands.count < 2)
        cli_bad_usage("--init needs a topology and its conformers");
    if (operands.count > 2 && energies.file)
        cli_bad_usage("with --energies, give one file of conformers or a pattern in quotes: the "
                      "shell would put 10 before 2");
    struct ga_starter starter = {
        operands.values[0],
        after_the_first(operands),
        {{&energies.file, energies.file != NULL, NULL}, GA_UNIT_UNSTATED, energies.column},
        output,
    };
    struct ga_error error;
    if (energies.unit && !ga_parse_energy_unit(energies.unit, (struct ga_place){"--unit", 0},
                                               &starter.energies.unit, &error))
        cli_bad_usage("%s", error.message);
    struct ga_buffer text = {0};
    bool ok = (!ga_is_regular_file(output) ||
               GA_FAIL_IN(&error, output, "this file exists; remove it, or name another")) &&
              ga_print_starter(&starter, &text, &error);
    return finish_text(ok, &text, output, &error);
}

int write_training_file(const char *job_path, const char *output) {
    struct ga_error error;
    struct ga_job job = {0};
    struct ga_torsion_model model = {0};
    struct ga_buffer text = {0};
    struct ga_buffer notes = {0};
    bool ok = ga_job_read(&job, job_path, &error) &&
              (ga_job_has_datasets(&job) ||
               GA_FAIL_IN(&error, job_path, "--training needs a job with fit and datasets")) &&
              ga_job_spares(&job, output, &error) &&
              ga_torsion_load(&model, &job, &notes, &error) &&
              ga_print_training(&model, &job, &text, &notes, &error);
    cli_say_lines("", &notes);
    ga_buffer_free(&notes);
    ga_torsion_model_free(&model);
    ga_job_free(&job);
    return finish_text(ok, &text, output, &error);
}
