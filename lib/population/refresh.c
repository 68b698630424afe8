#include "lib/population/refresh.h"

#include <stdlib.h>

#include "kernels/cpu/scorer.h"
#include "kernels/ops/breeding.h"

struct candidate {
    int island;
    int index; /* among the rows, then the extras; breaks ties */
    int64_t cost;
};

/* Rows that a note tells of. */
struct tally {
    int rows, islands, last_island;
};

static void count_in(struct tally *tally, int island) {
    tally->islands += tally->rows == 0 || island != tally->last_island;
    tally->last_island = island;
    tally->rows++;
}

static void tell(struct ga_buffer *notes, const char *file, struct tally tally, const char *kind,
                 const char *fate) {
    if (!notes || tally.rows == 0)
        return;
    ga_buffer_print(notes, "%s: %d %s row%s of ", file, tally.rows, kind,
                    tally.rows == 1 ? "" : "s");
    if (tally.islands == 1)
        ga_buffer_print(notes, "island %d", tally.last_island);
    else
        ga_buffer_print(notes, "%d islands", tally.islands);
    ga_buffer_print(notes, " %s %s\n", tally.rows == 1 ? "was" : "were", fate);
}

static size_t genome_bytes(const struct ga_population *population) {
    return (size_t)population->genes * sizeof(float);
}

/* Extras take their island's vacant rows while there are any. */
static void seat_extras(struct ga_population *population) {
    struct ga_extras *extras = &population->extras;
    int size = population->header.settings.population;
    int left = 0;
    for (int i = 0; i < extras->count; i++) {
        int island = extras->islands[i];
        float *seat = extras->genomes + ga_row(left, population->genes);
        if (population->vacant[island] > 0)
            seat = ga_genome(population, (island + 1) * size - population->vacant[island]--);
        else
            extras->islands[left++] = island;
        memmove(seat, extras->genomes + ga_row(i, population->genes), genome_bytes(population));
    }
    extras->count = left;
}

static struct tally refill(struct ga_population *population, float gene_limit) {
    const struct ga_header *header = &population->header;
    const struct ga_settings *settings = &header->settings;
    const struct ga_operators operators = {.gene_limit = gene_limit};
    int size = settings->population;
    struct tally tally = {0};
    for (int i = 0; i < settings->islands; i++) {
        struct ga_island island = {.at = {(uint64_t)settings->seed, header->generation,
                                          header->shard * settings->islands + i},
                                   .genes = population->genes};
        /* Generation 0 has used the first 2 x size starters. */
        for (int rank = size - population->vacant[i]; rank < size; rank++) {
            ga_spawn(&operators, &island, 2 * size + rank, (struct ga_team){0, 1},
                     ga_genome(population, i * size + rank));
            count_in(&tally, i);
        }
        population->vacant[i] = 0;
    }
    return tally;
}

/* The rows' costs, then the extras'. False if out of memory. */
static bool score(const struct ga_population *population, const struct ga_problem *problem,
                  int64_t *costs) {
    int rows = ga_population_rows(population);
    struct ga_pool *pool = ga_pool_open(0);
    struct ga_cpu_scorer *scorer = pool ? ga_cpu_scorer_open(&problem->objective, problem->genes,
                                                             ga_simd_find(GA_SIMD_AUTO), pool)
                                        : NULL;
    bool ok = scorer != NULL;
    if (ok)
        ga_cpu_score(scorer, population->genomes, rows, costs);
    if (ok && population->extras.count > 0)
        ga_cpu_score(scorer, population->extras.genomes, population->extras.count, costs + rows);
    ga_cpu_scorer_close(scorer);
    ga_pool_close(pool);
    return ok;
}

static int compare_candidates(const void *left, const void *right) {
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->island != b->island)
        return a->island - b->island;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    return a->index - b->index;
}

static void rank(const struct ga_population *population, const int64_t *costs,
                 struct candidate *candidates) {
    int rows = ga_population_rows(population);
    int count = rows + population->extras.count;
    for (int i = 0; i < count; i++) {
        int island = i < rows ? i / population->header.settings.population
                              : population->extras.islands[i - rows];
        candidates[i] = (struct candidate){island, i, costs[i]};
    }
    qsort(candidates, (size_t)count, sizeof *candidates, compare_candidates);
}

/* Writes the survivors' genes to `genomes`, and tallies the rest. */
static struct tally keep_best(struct ga_population *population, const struct candidate *candidates,
                              double cost_per_score, float *genomes) {
    const struct ga_extras *extras = &population->extras;
    int rows = ga_population_rows(population);
    struct tally dropped = {0};
    for (int i = 0, row = 0; i < rows + extras->count; i++) {
        struct candidate next = candidates[i];
        if (row / population->header.settings.population != next.island) {
            count_in(&dropped, next.island);
            continue;
        }
        const float *genome = next.index < rows
                                  ? ga_genome(population, next.index)
                                  : extras->genomes + ga_row(next.index - rows, population->genes);
        memcpy(genomes + ga_row(row, population->genes), genome, genome_bytes(population));
        population->scores[row++] = (double)next.cost / cost_per_score;
    }
    return dropped;
}

bool ga_population_rescore(struct ga_population *population, const char *file,
                           const struct ga_problem *problem, struct ga_buffer *notes,
                           struct ga_error *error) {
    seat_extras(population);
    tell(notes, file, refill(population, problem->objective.gene_limit), "missing",
         "refilled at random");
    size_t rows = (size_t)ga_population_rows(population);
    size_t count = rows + (size_t)population->extras.count;
    int64_t *costs = calloc(count, sizeof *costs);
    struct candidate *candidates = calloc(count, sizeof *candidates);
    float *genomes = calloc(rows, genome_bytes(population));
    bool ok = costs && candidates && genomes && score(population, problem, costs);
    if (ok) {
        rank(population, costs, candidates);
        tell(notes, file,
             keep_best(population, candidates, problem->objective.cost_per_score, genomes),
             "surplus", "dropped, worst first");
        memcpy(population->genomes, genomes, rows * genome_bytes(population));
        ga_extras_free(&population->extras);
        population->stale = false;
        population->header.numerics = GA_NUMERICS;
    }
    free(costs);
    free(candidates);
    free(genomes);
    return ok || GA_NO_MEMORY(error);
}

bool ga_population_refresh(struct ga_population *population, const char *file,
                           const struct ga_problem *problem, struct ga_buffer *notes,
                           struct ga_error *error) {
    if (!population->stale)
        return true;
    ga_buffer_print(notes, "%s %s, so its rows were scored again\n", file,
                    population->altered ? "was edited" : "has other numerics");
    if (population->altered)
        population->header.edited = true;
    return ga_population_rescore(population, file, problem, notes, error);
}
