/* From a job to the bytes of problem.bin. */
#include "lib/engine/run/run.h"

#include "lib/engine/population/import/import.h"
#include "lib/engine/problem/file.h"
#include "lib/io/paths.h"

/* --- `fixed` and `start` */

static bool fix_gene(struct ga_problem *problem, const struct ga_fixed_gene *fixed,
                     const struct ga_imported *start, struct ga_error *error) {
    int index = ga_problem_find_gene(problem, fixed->name, fixed->place, error);
    if (index < 0)
        return false;
    struct ga_declared_gene *gene = &problem->declared[index];
    double value = isnan(fixed->value) && start->rows > 0 ? start->genomes[index] : fixed->value;
    if (isnan(value))
        return GA_FAIL_AT(error, fixed->place,
                          "the start file has no value for %s; give one, as in fixed: {%s: 0}",
                          fixed->name, fixed->name);
    if (fabs(value) > problem->gene_limit)
        return GA_FAIL_AT(error, fixed->place, "%s is fixed at %g, not within +-%g", fixed->name,
                          value, problem->gene_limit);
    if (gene->slot == GA_FIXED && gene->value != value)
        return GA_FAIL_AT(error, fixed->place,
                          "%s is the gene %s, already fixed at %.10g; keep one of the two",
                          fixed->name, gene->name.text, gene->value);
    gene->slot = GA_FIXED;
    gene->value = value;
    return true;
}

/* A term that is fixed only in part would need a limit and a count of its own. */
static bool check_goal(const struct ga_problem *problem, const struct ga_job *job,
                       struct ga_error *error) {
    const struct ga_goal *goal = &job->goal;
    for (int i = 0; i < job->fixed_count && (goal->max_amplitude > 0 || goal->max_terms > 0); i++) {
        const struct ga_fixed_gene *fixed = &job->fixed[i];
        const struct ga_declared_gene *gene =
            &problem->declared[problem->kind->find_gene(problem, fixed->name)];
        struct ga_declared_gene partner = {.slot = GA_FIXED}; /* a lone gene's is fixed at zero */
        if (gene->partner != GA_NO_PARTNER)
            partner = problem->declared[gene->partner];
        if (partner.slot != GA_FIXED && gene->value != 0)
            return GA_FAIL_AT(error, fixed->place,
                              "max_amplitude and max_terms judge whole terms; fix %s too",
                              partner.name.text);
        double size = hypot(gene->value, partner.value);
        if (goal->max_amplitude > 0 && size > goal->max_amplitude)
            return GA_FAIL_AT(error, fixed->place,
                              "%s is fixed at an amplitude of %g, above max_amplitude (%g); change "
                              "one of the two",
                              fixed->name, size, goal->max_amplitude);
    }
    int terms = ga_count_fixed_terms(problem);
    return goal->max_terms == 0 || terms < goal->max_terms ||
           GA_FAIL_AT(error, job->fixed[0].place,
                      "%d fixed terms are not zero, which leaves none of max_terms (%d) to fit; "
                      "raise it",
                      terms, goal->max_terms);
}

/* `problem` has nothing fixed yet; this marks the genes that the job fixes. */
static bool compile_steering(struct ga_problem *problem, const struct ga_job *job,
                             struct ga_buffer *out, struct ga_buffer *notes,
                             struct ga_error *error) {
    struct ga_imported start = {0};
    bool ok =
        !job->start[0] || ga_import(&start, job->start, GA_IMPORT_AUTO, problem, notes, error);
    for (int i = 0; ok && i < job->fixed_count; i++)
        ok = fix_gene(problem, &job->fixed[i], &start, error);
    int fixed = ga_count_fixed_genes(problem);
    if (ok && fixed == problem->declared_genes)
        ok = GA_FAIL_AT(error, job->fixed[job->fixed_count - 1].place,
                        "all %d genes are fixed, which leaves nothing to fit; free at least one",
                        fixed);
    ok = ok && check_goal(problem, job, error);
    if (ok && fixed > 0)
        ga_buffer_print(notes, "%d of %d genes held fixed\n", fixed, problem->declared_genes);
    if (ok)
        ga_steering_encode(problem, start.genomes, start.rows, out);
    ga_imported_free(&start);
    return ok;
}

/* Names can be matched only against the data just compiled. */
static bool add_steering(const struct ga_job *job, struct ga_problem_parts *parts,
                         struct ga_buffer *notes, struct ga_error *error) {
    if (!job->start[0] && job->fixed_count == 0)
        return true;
    struct ga_problem problem = {.kind = ga_problem_kind_of(&job->settings)};
    bool ok = ga_problem_open_compiled(&problem, &parts->compiled, error) &&
              compile_steering(&problem, job, &parts->steering, notes, error);
    ga_problem_free(&problem);
    return ok;
}

/* --- The restraint and the bound */

/* Whether the earlier file holds this problem, given its restraint. */
static bool reuse_earlier(const char *earlier, struct ga_problem_parts *parts, double *bound,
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
    if ((restraint || bound) && reuse_earlier(earlier, parts, &earlier_bound, image))
        restraint = false;
    if (bound)
        parts->bound = earlier_bound;
    if (restraint && !choose_restraint(parts, image, error))
        return false;
    if (bound && isnan(earlier_bound) && !find_bound(job, parts, image, solution, notes, error))
        return false;
    if (job->goal.auto_restraint)
        ga_buffer_print(notes, "cross-validation chose restraint: %g\n", parts->goal.restraint);
    return true;
}

/* --- The whole */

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
