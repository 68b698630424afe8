#include "lib/engine/problem/problem.h"
#include "lib/engine/report/report.h"
#include "lib/io/paths.h"
#include "lib/problems/tsp/tsp.h"
#include "lib/torsion/torsion.h"
#include "tools/ga-report/request.h"

/* No text opens with the first byte of a problem file. A pipe, which can be read only once, is
 * taken for a problem file. */
static bool is_text_file(const char *path) {
    if (!ga_is_regular_file(path))
        return false;
    struct ga_input input;
    struct ga_error ignored; /* whoever reads the file next reports it */
    bool text = ga_input_open(&input, path, &ignored) && *ga_input_peek(&input) != '\x89';
    ga_input_close(&input);
    return text;
}

/* Only the data: scoring needs no restraint chosen, and no start file. */
static bool compile(struct inputs *inputs, const char *path, struct ga_error *error) {
    struct ga_job *job = &inputs->job;
    if (!ga_job_read_or_default(job, path, error))
        return false;
    struct ga_compiled compiled = {0};
    struct ga_buffer notes = {0}; /* on the fit, which is for ga-prep to give */
    inputs->problem.kind = ga_problem_kind_of(&job->settings);
    bool ok = inputs->problem.kind->compile(job, &compiled, &notes, error) &&
              ga_problem_open_compiled(&inputs->problem, &compiled, error);
    ga_compiled_free(&compiled);
    ga_buffer_free(&notes);
    return ok;
}

static bool read_data(struct inputs *inputs, const struct request *request,
                      struct ga_error *error) {
    const char *path = request->files.values[0];
    if ((request->frcmod || request->tour) && is_text_file(path))
        return compile(inputs, path, error);
    return ga_problem_read(&inputs->problem, path, error) &&
           ga_sources_read(&inputs->problem, path, error);
}

static bool parse_result(struct inputs *inputs, struct ga_error *error) {
    const struct ga_result_file *file = &inputs->result.files[0];
    struct ga_buffer text = {0};
    ga_buffer_add(&text, file->contents.data, file->contents.size);
    struct ga_input input;
    bool ok = ga_input_adopt(&input, file->name, &text, error) &&
              ga_frcmod_parse(&inputs->frcmod, &input, error);
    ga_input_close(&input);
    return ok;
}

bool inputs_read(struct inputs *inputs, const struct request *request, struct ga_buffer *notes,
                 struct ga_error *error) {
    struct cli_operands files = request->files;
    bool needs_frcmod = request->frcmod || request->prmtop || request->format != NO_EXPORT;
    if (request->frcmod && !ga_frcmod_load(&inputs->frcmod, request->frcmod, notes, error))
        return false;
    if (files.count == 0)
        return true;
    if (!read_data(inputs, request, error))
        return false;
    if (needs_frcmod && inputs->problem.kind != &ga_torsion_kind)
        return GA_FAIL_IN(error, files.values[0],
                          "--frcmod, --export and --check are for torsion problems only");
    if (request->tour)
        return inputs->problem.kind == &ga_tsp_kind
                   ? ga_score_tour(&inputs->result, &inputs->problem, request->tour, error)
                   : GA_FAIL_IN(error, files.values[0], "--tour is for tsp problems only");
    return request->frcmod || (ga_report_make(&inputs->problem, files.values + 1, files.count - 1,
                                              &inputs->result, notes, error) &&
                               (!needs_frcmod || parse_result(inputs, error)));
}

void inputs_free(struct inputs *inputs) {
    ga_frcmod_free(&inputs->frcmod);
    ga_findings_free(&inputs->result);
    ga_problem_free(&inputs->problem);
    ga_job_free(&inputs->job);
}

bool inputs_spare(const struct inputs *inputs, const struct request *request, const char *output,
                  struct ga_error *error) {
    for (int i = 0; i < request->files.count; i++)
        if (!ga_check_not_overwriting(output, request->files.values[i], error))
            return false;
    return (!request->frcmod || ga_check_not_overwriting(output, request->frcmod, error)) &&
           (!request->prmtop || ga_check_not_overwriting(output, request->prmtop, error)) &&
           ga_job_spares(&inputs->job, output, error);
}
