#include "lib/engine/population/edit/edit.h"

#include <stdlib.h>

#include "lib/engine/population/population.h"

bool ga_population_create(struct ga_population *population, const struct ga_problem *problem,
                          const struct ga_settings *settings, int shard, struct ga_error *error) {
    if (!ga_population_begin(population, problem, settings, shard, error))
        return false;
    population->header.evaluations = ga_population_rows(population);
    for (int island = 0; island < settings->islands; island++)
        population->vacant[island] = settings->population;
    if (!ga_population_rescore(population, NULL, problem, NULL, error))
        return false;
    if (problem->start_rows == 0)
        return true;
    ga_population_seed(population, problem);
    return ga_population_rescore(population, NULL, problem, NULL, error);
}

static int island_for(const struct ga_imported *imported, int row, struct ga_adoption how,
                      int islands) {
    if (how.island != GA_ANY_ISLAND)
        return how.island;
    return (imported->islands ? imported->islands[row] : row) % islands;
}

static void overlay(const struct ga_layout *layout, uint32_t *row, int first_cell, int count,
                    const double *values) {
    for (int i = 0; i < count; i++)
        if (!isnan(values[i]))
            ga_set_cell(layout, row, first_cell + i, values[i]);
}

/* `arrivals` counts by island. */
static bool queue_rows(struct ga_population *population, const struct ga_workbench *bench,
                       const struct ga_imported *imported, struct ga_adoption how, int *arrivals,
                       struct ga_error *error) {
    const struct ga_settings *settings = &population->header.settings;
    const struct ga_layout *layout = &population->layout;
    int state_cells = layout->cells - layout->genes;
    int size = settings->population;
    for (int i = 0; i < imported->rows; i++) {
        int island = island_for(imported, i, how, settings->islands);
        int turn = arrivals[island]++ % size;
        int rank = how.whole_islands ? turn : size - 1 - turn;
        uint32_t *row = ga_population_add_extra(population, island, error);
        if (!row)
            return false;
        if (state_cells > 0)
            ga_workbench_spawn(bench, island, rank, row);
        memcpy(row, ga_population_row(population, island * size + rank),
               (size_t)layout->genome_words * sizeof *row);
        overlay(layout, row, 0, layout->genes, imported->genomes + ga_row(i, layout->genes));
        if (imported->state)
            overlay(layout, row, layout->genes, state_cells,
                    imported->state + ga_row(i, state_cells));
    }
    return true;
}

static void make_room(struct ga_population *population, struct ga_adoption how,
                      const int *arrivals) {
    int size = population->header.settings.population;
    for (int island = 0; island < population->header.settings.islands; island++)
        population->vacant[island] =
            how.whole_islands && arrivals[island] > 0 ? size : ga_min(arrivals[island], size - 1);
}

/* A new population's history starts with what it has adopted. */
static bool start_history(struct ga_population *population, struct ga_error *error) {
    struct ga_header *header = &population->header;
    if (header->history.records > 0)
        return true;
    double *best = ga_history_append(&header->history);
    if (!best)
        return GA_NO_MEMORY(error);
    for (int island = 0; island < header->settings.islands; island++)
        best[island] = population->scores[ga_row(island, header->settings.population)];
    return true;
}

bool ga_population_adopt(struct ga_population *population, const char *file,
                         const struct ga_problem *problem, const struct ga_imported *imported,
                         struct ga_adoption how, struct ga_buffer *notes, struct ga_error *error) {
    int islands = population->header.settings.islands;
    if (!ga_check_island(population, file, how.island, error))
        return false;
    /* Wrapping round would let a mistyped island wipe out another. */
    for (int row = 0; how.whole_islands && how.island == GA_ANY_ISLAND && imported->islands &&
                      row < imported->rows;
         row++)
        if (!ga_check_island(population, file, imported->islands[row], error))
            return false;
    int *arrivals = calloc((size_t)islands, sizeof *arrivals);
    struct ga_workbench bench;
    bool ok = ga_workbench_open(&bench, population, problem, error) &&
              (arrivals || GA_NO_MEMORY(error)) &&
              queue_rows(population, &bench, imported, how, arrivals, error);
    ga_workbench_close(&bench);
    if (ok)
        make_room(population, how, arrivals);
    free(arrivals);
    population->header.edited = true;
    return ok && ga_population_rescore(population, file, problem, notes, error) &&
           start_history(population, error);
}
