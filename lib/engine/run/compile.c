#include "lib/engine/run/run.h"

#include "lib/engine/problem/problem.h"
#include "lib/engine/run/steer.h"
#include "lib/io/paths.h"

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

/* Whether the earlier file holds this problem, given its restraint. */
static bool borrow(const char *earlier, struct ga_problem_parts *parts, double *bound,
                   struct ga_buffer *image) {
    struct ga_problem problem = {0};
    struct ga_error ignored; /* the work is then done afresh */
    bool same =
        earlier && ga_is_regular_file(earlier) && ga_problem_peek(&problem, earlier, &ignored);
    if (same && parts->goal.auto_restraint)
        parts->goal.restraint = problem.goal.restraint;
    same =
        same && ga_problem_pack(parts, image, &ignored) && ga_problem_hash(image) == problem.hash;
    *bound = same ? problem.bound : NAN;
    ga_problem_free(&problem);
    return same;
}

static bool choose_restraint(struct ga_problem_parts *parts, struct ga_buffer *image,
                             struct ga_error *error) {
    struct ga_problem problem = {0};
    bool ok = ga_problem_pack(parts, image, error) &&
              ga_problem_open(&problem, image, NULL, error) &&
              ga_solve_for_restraint(&parts->goal.restraint, &problem, error);
    ga_problem_free(&problem);
    return ok;
}

/* A solution that is to be kept must be just what ga-solve would write. */
static bool find_bound(const struct ga_job *job, struct ga_problem_parts *parts,
                       struct ga_buffer *image, struct ga_population *kept, struct ga_buffer *notes,
                       struct ga_error *error) {
    struct ga_problem problem = {0};
    struct ga_population discarded = {0};
    struct ga_population *solution = kept ? kept : &discarded;
    struct ga_solving solving = {kept && job->settings.held_out, job->settings.effort, 0};
    bool ok = ga_problem_pack(parts, image, error) &&
              ga_problem_open(&problem, image, NULL, error) &&
              ga_solve(solution, &problem, solving, notes, error);
    parts->bound = solution->header.bound;
    ga_population_free(&discarded);
    ga_problem_free(&problem);
    return ok;
}

/* Both steer the search, so they are rounded and stored with the problem. */
static bool add_solved_parts(const struct ga_job *job, const char *earlier,
                             struct ga_problem_parts *parts, struct ga_buffer *image,
                             struct ga_population *solution, struct ga_buffer *notes,
                             struct ga_error *error) {
    bool restraint = job->goal.auto_restraint;
    bool bound = job->settings.gap != GA_NO_TARGET;
    double earlier_bound = NAN;
    if ((restraint || bound) && borrow(earlier, parts, &earlier_bound, image))
        restraint = false;
    if (bound)
        parts->bound = earlier_bound;
    if ((restraint && !choose_restraint(parts, image, error)) ||
        (bound && isnan(earlier_bound) && !find_bound(job, parts, image, solution, notes, error)))
        return false;
    if (job->goal.auto_restraint)
        ga_buffer_print(notes, "cross-validation chose restraint: %g\n", parts->goal.restraint);
    return true;
}

bool ga_problem_compile(const struct ga_job *job, const char *earlier, struct ga_buffer *image,
                        struct ga_buffer *sources, struct ga_buffer *notes,
                        struct ga_error *error) {
    return ga_problem_compile_keeping(job, earlier, image, sources, NULL, notes, error);
}

bool ga_problem_compile_keeping(const struct ga_job *job, const char *earlier,
                                struct ga_buffer *image, struct ga_buffer *sources,
                                struct ga_population *solution, struct ga_buffer *notes,
                                struct ga_error *error) {
    struct ga_problem_parts parts = {
        .name = ga_problem_names[job->settings.problem], .goal = job->goal, .bound = NAN};
    bool ok = ga_problem_kind_of(&job->settings)->compile(job, &parts.compiled, notes, error) &&
              add_steering(job, &parts, notes, error) &&
              add_solved_parts(job, earlier, &parts, image, solution, notes, error) &&
              ga_problem_pack(&parts, image, error);
    *sources = parts.compiled.sources;
    parts.compiled.sources = (struct ga_buffer){0};
    ga_compiled_free(&parts.compiled);
    ga_buffer_free(&parts.steering);
    return ok && (!notes->failed || GA_NO_MEMORY(error));
}

bool ga_job_fit_to_image(struct ga_job *job, const struct ga_buffer *image,
                         struct ga_error *error) {
    const struct ga_algorithm *algorithm = ga_algorithm_of(&job->settings);
    if (!algorithm || !algorithm->set_defaults)
        return true;
    struct ga_problem problem;
    bool ok = ga_problem_open(&problem, image, NULL, error) &&
              ga_settings_read(&job->settings, &job->root, &problem, error);
    ga_problem_free(&problem);
    return ok;
}
