#include "lib/engine/population/edit/edit.h"

#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/engine/population/population.h"

static bool find_row(const struct ga_population *population, const char *file,
                     struct ga_gene_change change, int *row, struct ga_error *error) {
    bool anywhere = change.island == GA_ANY_ISLAND;
    int count = anywhere ? ga_population_rows(population) : population->header.settings.population;
    if (!ga_check_island(population, file, change.island, error))
        return false;
    if (change.rank > count)
        return GA_FAIL_IN(error, file, "there is no rank %d; the ranks are 1 to %d", change.rank,
                          count);
    if (!anywhere) {
        *row = change.island * count + change.rank - 1;
        return true;
    }
    int *rows = ga_rows_by_score(population);
    if (!rows)
        return GA_NO_MEMORY(error);
    *row = rows[change.rank - 1];
    free(rows);
    return true;
}

/* -1 on failure. */
static int find_cell(const struct ga_layout *layout, const struct ga_problem *problem,
                     const char *file, const char *name, struct ga_error *error) {
    int cell = ga_find_state_cell(layout, problem, name);
    if (cell >= 0)
        return cell;
    int found = ga_problem_find_gene(problem, name, (struct ga_place){file, 0}, error);
    if (found < 0)
        return -1;
    const struct ga_declared_gene *gene = &problem->declared[found];
    if (gene->slot != GA_FIXED)
        return gene->slot;
    ga_error_set(error, (struct ga_place){file, 0}, "%s is held fixed at %g; change it in the job",
                 gene->name.text, gene->value);
    return -1;
}

/* In a permutation, the gene that had the value takes this one's. */
static bool assign(const struct ga_layout *layout, uint32_t *row, const struct ga_problem *problem,
                   const char *file, struct ga_assignment assignment, struct ga_error *error) {
    int cell = find_cell(layout, problem, file, assignment.gene, error);
    if (cell < 0)
        return false;
    if (!ga_cell_allows(layout, cell, assignment.value)) {
        ga_error_set(error, (struct ga_place){file, 0}, "%s cannot be %g; give ",
                     ga_cell_name(layout, problem, cell).text, assignment.value);
        ga_describe_cell(layout, cell, error);
        return false;
    }
    bool swaps = layout->genome == GA_PERMUTATION && cell < layout->genes;
    for (int g = 0; swaps && g < layout->genes; g++)
        if (ga_cell(layout, row, g) == assignment.value)
            row[g] = row[cell];
    ga_set_cell(layout, row, cell, assignment.value);
    return true;
}

/* In a permutation, the later of two such assignments would undo the earlier. */
static bool check_values_differ(struct ga_gene_change change, const char *file,
                                struct ga_error *error) {
    const struct ga_assignment *all = change.assignments;
    for (int i = 0; i < change.count; i++)
        for (int j = 0; j < i; j++)
            if (all[j].value == all[i].value && strcmp(all[j].gene, all[i].gene) != 0)
                return GA_FAIL_IN(error, file,
                                  "%s and %s cannot both be %g: a permutation has each value once",
                                  all[j].gene, all[i].gene, all[i].value);
    return true;
}

/* Scoring may repair a row. Doing that first lets the row be found again. */
static bool repair(struct ga_population *population, const struct ga_problem *problem, int row,
                   struct ga_error *error) {
    struct ga_workbench bench;
    int64_t cost = 0;
    bool ok = ga_workbench_open(&bench, population, problem, error);
    if (ok)
        ga_workbench_score(&bench, (struct ga_rows){ga_population_row(population, row), &cost}, 1);
    ga_workbench_close(&bench);
    return ok;
}

static void tell_repairs(const struct ga_layout *layout, const struct ga_problem *problem,
                         const uint32_t *asked, const uint32_t *repaired, const char *file,
                         struct ga_buffer *notes) {
    struct ga_name_list changed = {0};
    for (int g = 0; g < layout->genes; g++)
        if (ga_cell(layout, asked, g) != ga_cell(layout, repaired, g))
            ga_name_list_add(&changed, problem->gene_names[g].text);
    ga_name_list_note(&changed, file, "the problem's limits then changed", notes);
}

/* Ranking moves the row, so it is found again by its words. */
static void tell_outcome(const struct ga_population *population, int row, double before,
                         const uint32_t *words, struct ga_buffer *notes) {
    int size = population->header.settings.population;
    int first = row - row % size;
    int rank = 0;
    while (rank < size - 1 && memcmp(ga_population_row(population, first + rank), words,
                                     ga_row_bytes(population)) != 0)
        rank++;
    double after = ga_shown_score(population, first + rank);
    ga_buffer_print(notes, "island %d: rank %d, score %.*g, is now rank %d, score %.*g\n",
                    row / size, row % size + 1, ga_score_digits(before), before, rank + 1,
                    ga_score_digits(after), after);
}

bool ga_population_set(struct ga_population *population, const char *file,
                       const struct ga_problem *problem, struct ga_gene_change change,
                       struct ga_buffer *notes, struct ga_error *error) {
    int row = 0;
    if (!find_row(population, file, change, &row, error))
        return false;
    uint32_t *words = ga_population_row(population, row);
    for (int i = 0; i < change.count; i++)
        if (!assign(&population->layout, words, problem, file, change.assignments[i], error))
            return false;
    if (population->layout.genome == GA_PERMUTATION && !check_values_differ(change, file, error))
        return false;
    uint32_t *copy = malloc(ga_row_bytes(population));
    if (!copy)
        return GA_NO_MEMORY(error);
    memcpy(copy, words, ga_row_bytes(population));
    bool ok = repair(population, problem, row, error);
    tell_repairs(&population->layout, problem, copy, words, file, notes);
    memcpy(copy, words, ga_row_bytes(population));
    double score = ga_shown_score(population, row);
    population->header.edited = true;
    ok = ok && ga_population_rescore(population, file, problem, NULL, error);
    if (ok)
        tell_outcome(population, row, score, copy, notes);
    free(copy);
    return ok;
}
