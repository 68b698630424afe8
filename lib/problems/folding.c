#include "lib/problems/folding.h"

#include <stdlib.h>

int ga_count_free_columns(const struct ga_problem *problem, const struct ga_linear_set *set) {
    int count = 0;
    for (int column = 0; column < set->columns; column++)
        count += problem->declared[set->column_genes[column]].slot != GA_FIXED;
    return count;
}

/* Kernels expect a column, so a set with no free gene gets one of zeros. */
static bool fold_set(const struct ga_problem *problem, const struct ga_linear_set *set,
                     struct ga_linear_set *folded) {
    int columns = ga_max(1, ga_count_free_columns(problem, set));
    *folded = (struct ga_linear_set){.weight = set->weight, .rows = set->rows, .columns = columns};
    folded->column_genes = calloc((size_t)columns, sizeof(int));
    folded->targets = calloc((size_t)set->rows, sizeof(double));
    folded->cells = calloc(ga_row(set->rows, columns), sizeof(double));
    if (!folded->column_genes || !folded->targets || !folded->cells)
        return false;
    const double *cell = set->cells;
    for (int row = 0; row < set->rows; row++) {
        folded->targets[row] = set->targets[row];
        for (int column = 0, kept = 0; column < set->columns; column++, cell++) {
            const struct ga_declared_gene *gene = &problem->declared[set->column_genes[column]];
            if (gene->slot == GA_FIXED) {
                folded->targets[row] -= gene->value * *cell;
            } else {
                folded->column_genes[kept] = gene->slot;
                folded->cells[ga_row(row, columns) + (size_t)kept++] = *cell;
            }
        }
    }
    return true;
}

bool ga_build_folded_objective(struct ga_problem *problem, const struct ga_linear_set *sets,
                               int count) {
    if (problem->genes == problem->declared_genes)
        return ga_dispersion_build(&problem->objective, sets, count);
    struct ga_linear_set *folded = calloc((size_t)count, sizeof *folded);
    bool ok = folded != NULL;
    for (int i = 0; ok && i < count; i++)
        ok = fold_set(problem, &sets[i], &folded[i]);
    ok = ok && ga_dispersion_build(&problem->objective, folded, count);
    ga_linear_sets_free(folded, count);
    return ok;
}
