#include "lib/population/population.h"

#include <stdlib.h>
#include <unistd.h>

bool ga_population_allocate(struct ga_population *population, const struct ga_problem *problem,
                            struct ga_error *error) {
    const struct ga_settings *settings = &population->header.settings;
    const struct ga_algorithm *algorithm = ga_algorithm_of(settings);
    if (!algorithm || !algorithm->method.cpu)
        return GA_FAIL(error, "problem %s has no populations; run its job with ga-run",
                       ga_problem_names[settings->problem]);
    population->layout = ga_layout_of(problem, algorithm->state);
    int genes = problem->genes;
    int rows = ga_population_rows(population);

    /* malloc rarely refuses; the kernel kills the process later instead. The CPU back end holds
     * three more copies of the rows, and some bookkeeping for each row. */
    double needed = rows * (4.0 * (double)ga_row_bytes(population) + 96);
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed > installed)
        return GA_FAIL(error,
                       "%d islands of %d with %d genes need %.1f GiB, and this machine has %.1f; "
                       "use a smaller population, or fewer islands in more shards",
                       settings->islands, settings->population, genes, needed / 0x1p30,
                       installed / 0x1p30);

    population->rows = calloc((size_t)rows, ga_row_bytes(population));
    population->scores = calloc((size_t)rows, sizeof(double));
    population->vacant = calloc((size_t)settings->islands, sizeof(int));
    if (population->header.solved)
        population->exact = calloc((size_t)genes, sizeof(double));
    return ((population->exact || !population->header.solved) && population->rows &&
            population->scores && population->vacant) ||
           GA_NO_MEMORY(error);
}

void ga_population_free(struct ga_population *population) {
    ga_history_free(&population->header.history);
    free(population->header.validation.sets);
    free(population->rows);
    free(population->exact);
    free(population->scores);
    free(population->vacant);
    ga_extras_free(&population->extras);
    *population = (struct ga_population){0};
}

int ga_population_rows(const struct ga_population *population) {
    return population->header.settings.islands * population->header.settings.population;
}

uint32_t *ga_population_row(const struct ga_population *population, int row) {
    return population->rows + ga_row(row, population->layout.words);
}

size_t ga_row_bytes(const struct ga_population *population) {
    return (size_t)population->layout.words * sizeof *population->rows;
}

float *ga_genome(const struct ga_population *population, int row) {
    return ga_as_reals(ga_population_row(population, row));
}

double ga_shown_score(const struct ga_population *population, int row) {
    return ga_orient(&population->header.settings, population->scores[row]);
}

struct ga_backend_config ga_population_config(const struct ga_population *population,
                                              const struct ga_problem *problem) {
    const struct ga_settings *settings = &population->header.settings;
    const struct ga_algorithm *algorithm = ga_algorithm_of(settings);
    struct ga_backend_config config = {
        .shard = {.islands = settings->islands,
                  .size = settings->population,
                  .genes = population->layout.genes,
                  .words = population->layout.words,
                  .first_island = population->header.shard * settings->islands,
                  .seed = (uint64_t)settings->seed,
                  .migration = settings->migration},
        .method = algorithm->method,
    };
    algorithm->configure(problem, settings, &config);
    return config;
}

uint32_t *ga_population_add_extra(struct ga_population *population, int island,
                                  struct ga_error *error) {
    struct ga_extras *extras = &population->extras;
    size_t bytes = ga_row_bytes(population);
    /* A small gzip file can hold any number of rows. */
    size_t most = ((size_t)1 << 31) / (bytes + 32) + (size_t)ga_population_rows(population);
    if ((size_t)extras->count >= most) {
        ga_error_set(error, (struct ga_place){0}, "more than %zu surplus rows; give fewer", most);
        return NULL;
    }
    uint32_t *row = ga_array_extend(&extras->rows, extras->count, bytes);
    int *home = row ? ga_array_push(&extras->islands, &extras->count, sizeof *home) : NULL;
    if (!home) {
        (void)GA_NO_MEMORY(error);
        return NULL;
    }
    *home = island;
    population->stale = true;
    return row;
}

void ga_extras_free(struct ga_extras *extras) {
    free(extras->islands);
    free(extras->rows);
    *extras = (struct ga_extras){0};
}

bool ga_population_was_edited(const struct ga_population *population) {
    return population->altered || population->header.edited;
}

int ga_population_best(const struct ga_population *population) {
    int best = 0;
    int rows = ga_population_rows(population);
    for (int row = 0; row < rows; row += population->header.settings.population)
        if (population->scores[row] < population->scores[best])
            best = row;
    return best;
}
