#include "lib/engine/population/edit/edit.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/engine/population/population.h"

/* The mean, over genes, of the standard deviation within the island. */
static double mean_deviation(const struct ga_population *population, int island) {
    int size = population->header.settings.population;
    double total = 0;
    for (int g = 0; g < population->layout.genes; g++) {
        double mean = 0;
        double squares = 0;
        for (int rank = 0; rank < size; rank++) {
            double gene = ga_cell(&population->layout,
                                  ga_population_row(population, island * size + rank), g);
            double step = gene - mean;
            mean += step / (rank + 1);
            squares += step * (gene - mean);
        }
        total += sqrt(squares / size);
    }
    return total / population->layout.genes;
}

/* Of the pairs of neighbours in the island's cycles, the share that its best lacks. NAN if out of
 * memory. */
static double share_of_other_links(const struct ga_population *population, int island) {
    int size = population->header.settings.population;
    int genes = population->layout.genes;
    uint32_t *next = calloc((size_t)genes, sizeof *next);
    if (!next)
        return NAN;
    const uint32_t *best = ga_population_row(population, island * size);
    for (int g = 0; g < genes; g++)
        next[best[g]] = best[(g + 1) % genes];
    double others = 0;
    for (int rank = 1; rank < size; rank++) {
        const uint32_t *row = ga_population_row(population, island * size + rank);
        for (int g = 0; g < genes; g++) {
            uint32_t neighbour = row[(g + 1) % genes];
            others += next[row[g]] != neighbour && next[neighbour] != row[g];
        }
    }
    free(next);
    return others / size / genes;
}

/* 0 if out of memory. */
static int count_distinct(const struct ga_population *population, int island) {
    struct ga_ranked_row *members = ga_members_by_genes(population, island);
    int count = 0;
    for (int i = 0; members && i < population->header.settings.population; i++)
        count += i == 0 || ga_compare_genes(&members[i - 1], &members[i]) != 0;
    free(members);
    return count;
}

static void print_score(double score, struct ga_buffer *out) {
    bool whole_or_half = 2 * score == floor(2 * score);
    ga_buffer_print(out, whole_or_half ? "%.17g" : "%#.9g", score);
}

static void print_island(const struct ga_population *population, int island,
                         struct ga_buffer *out) {
    int size = population->header.settings.population;
    int first = island * size;
    int distinct = count_distinct(population, island);
    double diversity = population->layout.genome == GA_PERMUTATION
                           ? share_of_other_links(population, island)
                           : mean_deviation(population, island);
    if (distinct == 0 || isnan(diversity))
        out->failed = true;
    ga_buffer_print(out, "  - {island: %d, best: ", island);
    print_score(ga_shown_score(population, first), out);
    ga_buffer_print(out, ", median: ");
    print_score((ga_shown_score(population, first + (size - 1) / 2) +
                 ga_shown_score(population, first + size / 2)) /
                    2,
                out);
    ga_buffer_print(out, ", diversity: %#.4g, distinct: %d}\n", diversity, distinct);
}

void ga_print_info(const struct ga_population *population, struct ga_buffer *out) {
    const struct ga_header *header = &population->header;
    ga_buffer_print(out, "problem_hash: \"%08x\"\ngenes: %d\nsettings:\n", header->problem_hash,
                    population->layout.genes);
    ga_settings_print(&header->settings, GA_SEARCH_SETTINGS, "  ", out);
    ga_buffer_print(out, "shard: %d\ngeneration: %d\nevaluations: %" PRId64 "\nedited: %s\nbest: ",
                    header->shard, header->generation, header->evaluations,
                    header->edited ? "true" : "false");
    ga_print_real(out, ga_shown_score(population, ga_population_best(population)));
    ga_buffer_print(out, "\nislands:\n");
    for (int island = 0; island < header->settings.islands; island++)
        print_island(population, island, out);
}

static void print_best_overall(const struct ga_population *population, struct ga_view view,
                               struct ga_buffer *out) {
    int *rows = ga_rows_by_score(population);
    if (!rows)
        out->failed = true;
    for (int i = 0; rows && i < ga_min(view.top, ga_population_rows(population)); i++)
        ga_print_row(population, rows[i], view.separator, out);
    free(rows);
}

void ga_print_view(const struct ga_population *population, const struct ga_problem *problem,
                   struct ga_view view, struct ga_buffer *out) {
    ga_print_column_names(&population->layout, problem, view.separator, out);
    if (view.top > 0 && !view.by_island && view.island == GA_ANY_ISLAND) {
        print_best_overall(population, view, out);
        return;
    }
    int size = population->header.settings.population;
    for (int row = 0; row < ga_population_rows(population); row++)
        if ((view.island == GA_ANY_ISLAND || row / size == view.island) &&
            (view.top == 0 || row % size < view.top))
            ga_print_row(population, row, view.separator, out);
}
