#include "lib/engine/population/edit/edit.h"

#include <stdlib.h>

#include "lib/engine/population/population.h"

/* Flags, by rank, the genomes of island `from` that are new to `island`. NULL if out of memory. */
static bool *find_new(const struct ga_population *population, int island,
                      const struct ga_population *other, int from) {
    int count = other->header.settings.population;
    struct ga_ranked_row *residents = ga_members_by_genes(population, island);
    struct ga_ranked_row *guests = ga_members_by_genes(other, from);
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

/* A new guest gets a place if it beats the worst resident that would otherwise stay. */
static bool admit(struct ga_population *population, int island, const struct ga_population *other,
                  int from, const bool *is_new) {
    int size = population->header.settings.population;
    int offered = other->header.settings.population;
    const double *residents = population->scores + ga_row(island, size);
    struct ga_arrival *arrivals = calloc((size_t)ga_min(size, offered), sizeof *arrivals);
    if (!arrivals)
        return false;
    int count = 0;
    for (int rank = 0; rank < offered && count < size; rank++) {
        int row = from * offered + rank;
        if (is_new[rank] && other->scores[row] < residents[size - 1 - count])
            arrivals[count++] =
                (struct ga_arrival){other->scores[row], rank, ga_population_row(other, row)};
    }
    ga_population_settle(population, island, arrivals, count);
    free(arrivals);
    return true;
}

bool ga_population_merge(struct ga_population *population, const struct ga_population *other,
                         struct ga_error *error) {
    if (population->layout.state != other->layout.state)
        return GA_FAIL(error,
                       "the rows of algorithm %s do not fit a population of algorithm %s; 'ga-pop "
                       "import' carries their genes over",
                       ga_algorithm_names[other->header.settings.algorithm],
                       ga_algorithm_names[population->header.settings.algorithm]);
    population->header.edited = true;
    for (int from = 0; from < other->header.settings.islands; from++) {
        int island = from % population->header.settings.islands;
        bool *is_new = find_new(population, island, other, from);
        bool ok = is_new && admit(population, island, other, from, is_new);
        free(is_new);
        if (!ok)
            return GA_NO_MEMORY(error);
    }
    return true;
}
