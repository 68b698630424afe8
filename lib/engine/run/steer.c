#include "lib/engine/run/steer.h"

#include "lib/engine/population/import/import.h"
#include "lib/engine/problem/problem.h"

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

bool ga_steering_compile(struct ga_problem *problem, const struct ga_job *job,
                         struct ga_buffer *out, struct ga_buffer *notes, struct ga_error *error) {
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
