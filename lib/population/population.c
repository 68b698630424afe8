#include "lib/population/population.h"

#include <stdlib.h>
#include <unistd.h>

bool ga_population_allocate(struct ga_population *population, int genes, struct ga_error *error) {
    const struct ga_settings *settings = &population->header.settings;
    int rows = ga_population_rows(population);

    /* malloc rarely refuses; the kernel kills the process later instead. The CPU back end holds
     * three more copies of the genomes, and some bookkeeping for each row. */
    double needed = rows * (4.0 * sizeof(float) * genes + 96);
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed > installed)
        return GA_FAIL(error,
                       "%d islands of %d with %d genes need %.1f GiB, and this machine has %.1f; "
                       "use a smaller population, or fewer islands in more shards",
                       settings->islands, settings->population, genes, needed / 0x1p30,
                       installed / 0x1p30);

    population->genes = genes;
    population->genomes = calloc(ga_row(rows, genes), sizeof(float));
    population->scores = calloc((size_t)rows, sizeof(double));
    return (population->genomes && population->scores) || GA_NO_MEMORY(error);
}

void ga_population_free(struct ga_population *population) {
    ga_history_free(&population->header.history);
    free(population->genomes);
    free(population->scores);
    *population = (struct ga_population){0};
}

int ga_population_rows(const struct ga_population *population) {
    return population->header.settings.islands * population->header.settings.population;
}

int ga_population_best(const struct ga_population *population) {
    int best = 0;
    int rows = ga_population_rows(population);
    for (int row = 0; row < rows; row += population->header.settings.population)
        if (population->scores[row] < population->scores[best])
            best = row;
    return best;
}
