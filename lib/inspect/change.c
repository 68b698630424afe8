#include "lib/inspect/change.h"

#include <stdlib.h>

#include "lib/population/refresh.h"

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

static bool assign(float *genome, const struct ga_problem *problem, const char *file,
                   struct ga_assignment assignment, struct ga_error *error) {
    int found = ga_problem_find_gene(problem, assignment.gene, (struct ga_place){file, 0}, error);
    if (found < 0)
        return false;
    const struct ga_declared_gene *gene = &problem->declared[found];
    if (gene->slot == GA_FIXED)
        return GA_FAIL_IN(error, file, "%s is held fixed at %g; change it in the job",
                          gene->name.text, gene->value);
    double limit = problem->objective.gene_limit;
    if (fabs(assignment.value) > limit)
        return GA_FAIL_IN(error, file, "%s cannot be %g; give a number within +-%g",
                          gene->name.text, assignment.value, limit);
    genome[gene->slot] = (float)assignment.value;
    return true;
}

/* Ranking moves the row, so it is found again by its genes. */
static void tell_outcome(const struct ga_population *population, int row, double score,
                         const float *genome, struct ga_buffer *notes) {
    int size = population->header.settings.population;
    int first = row - row % size;
    size_t bytes = (size_t)population->genes * sizeof(float);
    int rank = 0;
    while (rank < size - 1 && memcmp(ga_genome(population, first + rank), genome, bytes) != 0)
        rank++;
    ga_buffer_print(notes, "island %d: rank %d, score %.9g, is now rank %d, score %.9g\n",
                    row / size, row % size + 1, score, rank + 1, population->scores[first + rank]);
}

bool ga_population_set(struct ga_population *population, const char *file,
                       const struct ga_problem *problem, struct ga_gene_change change,
                       struct ga_buffer *notes, struct ga_error *error) {
    int row = 0;
    if (!find_row(population, file, change, &row, error))
        return false;
    for (int i = 0; i < change.count; i++)
        if (!assign(ga_genome(population, row), problem, file, change.assignments[i], error))
            return false;
    size_t bytes = (size_t)population->genes * sizeof(float);
    float *genome = malloc(bytes);
    if (!genome)
        return GA_NO_MEMORY(error);
    memcpy(genome, ga_genome(population, row), bytes);
    double score = population->scores[row];
    population->header.edited = true;
    bool ok = ga_population_rescore(population, file, problem, NULL, error);
    if (ok)
        tell_outcome(population, row, score, genome, notes);
    free(genome);
    return ok;
}

/* Flags, by rank, the genomes of island `from` that are new to `island`. NULL if out of memory. */
static bool *find_new(const struct ga_population *population, int island,
                      const struct ga_population *other, int from) {
    int count = other->header.settings.population;
    struct ga_member *residents = ga_members_by_genes(population, island);
    struct ga_member *guests = ga_members_by_genes(other, from);
    bool *is_new = residents && guests ? calloc((size_t)count, sizeof *is_new) : NULL;
    for (int i = 0; is_new && i < count; i++)
        is_new[guests[i].rank] =
            (i == 0 || ga_compare_genes(&guests[i - 1], &guests[i]) != 0) &&
            !bsearch(&guests[i], residents, (size_t)population->header.settings.population,
                     sizeof *residents, ga_compare_genes);
    free(residents);
    free(guests);
    return is_new;
}

static void copy_row(struct ga_population *to, int row, const struct ga_population *from,
                     int source) {
    to->scores[row] = from->scores[source];
    memcpy(ga_genome(to, row), ga_genome(from, source), (size_t)to->genes * sizeof(float));
}

/* Counts the guests that earn a place, then merges from the worst end. Ties go to residents. */
static void admit(struct ga_population *population, int island, const struct ga_population *other,
                  int from, const bool *is_new) {
    int size = population->header.settings.population;
    int offered = other->header.settings.population;
    int first = island * size;
    const double *scores = other->scores + ga_row(from, offered);
    int resident = first + size - 1; /* the worst that stays */
    int guest = 0;
    for (; guest < offered && resident >= first && scores[guest] < population->scores[resident];
         guest++)
        resident -= is_new[guest];
    for (int row = first + size - 1; guest-- > 0;) {
        if (!is_new[guest])
            continue;
        while (resident >= first && population->scores[resident] > scores[guest])
            copy_row(population, row--, population, resident--);
        copy_row(population, row--, other, from * offered + guest);
    }
}

bool ga_population_merge(struct ga_population *population, const struct ga_population *other,
                         struct ga_error *error) {
    population->header.edited = true;
    for (int from = 0; from < other->header.settings.islands; from++) {
        int island = from % population->header.settings.islands;
        bool *is_new = find_new(population, island, other, from);
        if (!is_new)
            return GA_NO_MEMORY(error);
        admit(population, island, other, from, is_new);
        free(is_new);
    }
    return true;
}
