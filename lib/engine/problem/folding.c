#include "lib/engine/problem/problem.h"

#include <stdlib.h>

#include "lib/fit/fit.h"

/* In place: cells only ever move towards the front. */
static void fold_set(const struct ga_problem *problem, struct ga_linear_set *set) {
    const double *cell = set->cells;
    double *kept = set->cells;
    for (int row = 0; row < set->rows; row++) {
        for (int column = 0; column < set->columns; column++, cell++) {
            const struct ga_declared_gene *gene = &problem->declared[set->column_genes[column]];
            if (gene->slot == GA_FIXED)
                set->targets[row] -= gene->value * *cell;
            else
                *kept++ = *cell;
        }
    }
    int columns = 0;
    for (int column = 0; column < set->columns; column++) {
        int slot = problem->declared[set->column_genes[column]].slot;
        if (slot != GA_FIXED)
            set->column_genes[columns++] = slot;
    }
    /* Kernels expect a column, so a set with no free gene gets one of zeros. */
    if (columns == 0) {
        set->column_genes[columns++] = 0;
        memset(set->cells, 0, (size_t)set->rows * sizeof *set->cells);
    }
    set->columns = columns;
}

bool ga_build_linear_problem(struct ga_problem *problem, struct ga_linear_set *sets, int count) {
    struct ga_linear_fit *fit = &problem->fit;
    *fit = (struct ga_linear_fit){
        .genes = problem->genes,
        .set_count = count,
        .sets = sets,
        .restraint = problem->goal.restraint,
        .centre = calloc((size_t)problem->genes, sizeof *fit->centre),
        .partners = calloc((size_t)problem->genes, sizeof *fit->partners),
        .limit = problem->goal.max_amplitude,
        .most_terms = problem->goal.max_terms,
    };
    if (!sets || !fit->centre || !fit->partners)
        return false;
    if (fit->most_terms != GA_ANY_TERMS)
        fit->most_terms = ga_max(1, fit->most_terms - ga_count_fixed_terms(problem));
    for (int g = 0; g < problem->declared_genes; g++) {
        const struct ga_declared_gene *gene = &problem->declared[g];
        if (gene->slot == GA_FIXED)
            continue;
        bool paired =
            gene->partner != GA_NO_PARTNER && problem->declared[gene->partner].slot != GA_FIXED;
        fit->centre[gene->slot] = gene->base;
        fit->partners[gene->slot] = paired ? problem->declared[gene->partner].slot : GA_NO_PARTNER;
    }
    for (int i = 0; i < count; i++)
        fold_set(problem, &sets[i]);
    bool ok = ga_dispersion_build(&problem->objective, fit);
    problem->cost_per_score = problem->objective.cost_per_score;
    problem->gene_limit = problem->objective.gene_limit;
    return ok;
}
