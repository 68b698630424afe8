#include "lib/engine/population/edit/edit.h"

#include <stdlib.h>

bool ga_check_island(const struct ga_population *population, const char *file, int island,
                     struct ga_error *error) {
    int islands = population->header.settings.islands;
    return island < islands ||
           GA_FAIL_IN(error, file, "there is no island %d; the islands are 0 to %d", island,
                      islands - 1);
}

static int compare_scores(const void *left, const void *right, void *context) {
    const double *scores = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    if (scores[a] != scores[b])
        return scores[a] < scores[b] ? -1 : 1;
    return a - b;
}

int *ga_rows_by_score(const struct ga_population *population) {
    int count = ga_population_rows(population);
    int *rows = calloc((size_t)count, sizeof *rows);
    if (!rows)
        return NULL;
    for (int row = 0; row < count; row++)
        rows[row] = row;
    qsort_r(rows, (size_t)count, sizeof *rows, compare_scores, population->scores);
    return rows;
}

int ga_compare_genes(const void *left, const void *right) {
    const struct ga_ranked_row *a = left;
    const struct ga_ranked_row *b = right;
    const struct ga_layout *layout = a->layout;
    if (layout->genome != GA_REALS)
        return memcmp(a->row, b->row, (size_t)layout->genome_words * sizeof *a->row);
    for (int g = 0; g < layout->genes; g++) {
        double one = ga_cell(layout, a->row, g);
        double other = ga_cell(layout, b->row, g);
        if (one != other)
            return one < other ? -1 : 1;
    }
    return 0;
}

static int compare_members(const void *left, const void *right) {
    const struct ga_ranked_row *a = left;
    const struct ga_ranked_row *b = right;
    int order = ga_compare_genes(a, b);
    return order != 0 ? order : a->rank - b->rank;
}

struct ga_ranked_row *ga_members_by_genes(const struct ga_population *population, int island) {
    int size = population->header.settings.population;
    struct ga_ranked_row *members = calloc((size_t)size, sizeof *members);
    if (!members)
        return NULL;
    for (int rank = 0; rank < size; rank++)
        members[rank] = (struct ga_ranked_row){
            &population->layout, ga_population_row(population, island * size + rank), rank};
    qsort(members, (size_t)size, sizeof *members, compare_members);
    return members;
}
