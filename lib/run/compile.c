#include "lib/run/compile.h"

#include "lib/problems/steering.h"

/* Names can be matched only against the data just compiled. */
static bool add_steering(const struct ga_job *job, struct ga_problem_parts *parts,
                         struct ga_buffer *notes, struct ga_error *error) {
    if (!job->start[0] && job->fixed_count == 0)
        return true;
    struct ga_problem problem = {.kind = ga_problem_kind_of(&job->settings)};
    bool ok = ga_problem_open_compiled(&problem, &parts->compiled, error) &&
              ga_steering_compile(&problem, job, &parts->steering, notes, error);
    ga_problem_free(&problem);
    return ok;
}

bool ga_problem_compile(const struct ga_job *job, const char *earlier, struct ga_buffer *image,
                        struct ga_buffer *sources, struct ga_buffer *notes,
                        struct ga_error *error) {
    (void)earlier;
    struct ga_problem_parts parts = {
        .name = ga_problem_names[job->settings.problem], .goal = job->goal, .bound = NAN};
    bool ok = ga_problem_kind_of(&job->settings)->compile(job, &parts.compiled, notes, error) &&
              add_steering(job, &parts, notes, error) && ga_problem_pack(&parts, image, error);
    *sources = parts.compiled.sources;
    parts.compiled.sources = (struct ga_buffer){0};
    ga_compiled_free(&parts.compiled);
    ga_buffer_free(&parts.steering);
    return ok && (!notes->failed || GA_NO_MEMORY(error));
}
