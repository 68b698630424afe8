/* Migration between shards. Island i of a shard trades with island i of the others, by the rule
 * that islands follow within a shard (kernels/ops/migration.h). */
#include "lib/engine/population/internal.h"

#include <stdlib.h>

/* The individuals that may leave a shard: the best `migrants` of each island. */
struct emigrants {
    uint32_t *rows;
    double *scores;
};

static bool sends_to(const struct ga_header *sender, int receiver) {
    const struct ga_settings *settings = &sender->settings;
    if (sender->shard == receiver || !ga_migration_happens(&settings->migration, settings->shards))
        return false;
    return settings->migration.topology != GA_TOPOLOGY_RING ||
           (sender->shard + 1) % settings->shards == receiver;
}

static bool take_emigrants(struct emigrants *emigrants, const struct ga_population *population,
                           struct ga_error *error) {
    const struct ga_settings *settings = &population->header.settings;
    int each = settings->migration.migrants;
    int words = population->layout.words;
    emigrants->rows = calloc(ga_row(settings->islands * each, words), sizeof(uint32_t));
    emigrants->scores = calloc(ga_row(settings->islands, each), sizeof(double));
    if (!emigrants->rows || !emigrants->scores)
        return GA_NO_MEMORY(error);
    for (int island = 0; island < settings->islands; island++) {
        int first = island * settings->population;
        memcpy(emigrants->rows + ga_row(island * each, words),
               population->rows + ga_row(first, words), ga_row(each, words) * sizeof(uint32_t));
        memcpy(emigrants->scores + ga_row(island, each), population->scores + first,
               (size_t)each * sizeof(double));
    }
    return true;
}

static int compare_arrivals(const void *left, const void *right) {
    const struct ga_arrival *a = left;
    const struct ga_arrival *b = right;
    if (a->score != b->score)
        return a->score < b->score ? -1 : 1;
    return a->index - b->index;
}

/* Shards that do not send go last, which changes nothing: the receiver skips itself. */
static void order_shards(const struct ga_settings *settings, const struct emigrants *by_shard,
                         int island, struct ga_arrival *scratch, int *order) {
    size_t best = ga_row(island, settings->migration.migrants);
    for (int shard = 0; shard < settings->shards; shard++) {
        const double *scores = by_shard[shard].scores;
        scratch[shard] = (struct ga_arrival){scores ? scores[best] : HUGE_VAL, shard, NULL};
    }
    qsort(scratch, (size_t)settings->shards, sizeof *scratch, compare_arrivals);
    for (int place = 0; place < settings->shards; place++)
        order[place] = scratch[place].index;
}

/* Merges from the worst end, in place. */
void ga_population_settle(struct ga_population *population, int island,
                          const struct ga_arrival *arrivals, int count) {
    int size = population->header.settings.population;
    int words = population->layout.words;
    double *scores = population->scores + ga_row(island, size);
    uint32_t *rows = population->rows + ga_row(island * size, words);
    for (int residents = size - count; count > 0;) {
        int row = residents + count - 1;
        struct ga_arrival worst = arrivals[count - 1];
        if (residents > 0 && scores[residents - 1] > worst.score) {
            residents--;
            worst = (struct ga_arrival){scores[residents], 0, rows + ga_row(residents, words)};
        } else {
            count--;
        }
        scores[row] = worst.score;
        memcpy(rows + ga_row(row, words), worst.row, ga_row_bytes(population));
    }
}

/* Replaces each island's worst. `by_shard` needs entries for the shards that send to this one. */
static bool receive(struct ga_population *population, const struct emigrants *by_shard,
                    struct ga_error *error) {
    const struct ga_header *header = &population->header;
    const struct ga_settings *settings = &header->settings;
    const struct ga_migration *rule = &settings->migration;
    if (!ga_migration_happens(rule, settings->shards))
        return true;
    struct ga_arrival *arrivals =
        calloc((size_t)ga_max(rule->migrants, settings->shards), sizeof *arrivals);
    int *order = calloc((size_t)settings->shards, sizeof *order);
    bool ok = (arrivals && order) || GA_NO_MEMORY(error);

    for (int island = 0; ok && island < settings->islands; island++) {
        order_shards(settings, by_shard, island, arrivals, order);
        struct ga_peers peers = {settings->shards, header->shard, order};
        struct ga_occasion at = {(uint64_t)settings->seed, header->generation,
                                 header->shard * settings->islands + island};
        for (int slot = 0; slot < rule->migrants; slot++) {
            struct ga_migrant migrant =
                ga_pick_migrant(rule, peers, slot, at, GA_FOR_SHARD_MIGRATION);
            const struct emigrants *source = &by_shard[migrant.peer];
            int row = island * rule->migrants + migrant.rank;
            arrivals[slot] = (struct ga_arrival){
                source->scores[row], slot, source->rows + ga_row(row, population->layout.words)};
        }
        qsort(arrivals, (size_t)rule->migrants, sizeof *arrivals, compare_arrivals);
        ga_population_settle(population, island, arrivals, rule->migrants);
    }
    free(arrivals);
    free(order);
    return ok;
}

struct migration {
    const struct ga_problem *problem;
    int shard;
    struct ga_shard_set given;
    struct emigrants *emigrants; /* by shard */
    struct ga_population *result;
    struct ga_buffer *notes;
};

static bool take_from(struct migration *migration, struct ga_population_reader *reader,
                      struct ga_population *population, struct ga_error *error) {
    const struct ga_problem *problem = migration->problem;
    const struct ga_header *header = &population->header;
    const char *file = reader->input.place.file;
    if (!ga_header_check_problem(header, file, problem->hash, error) ||
        !ga_shard_set_add(&migration->given, header, file, error))
        return false;
    bool receives = header->shard == migration->shard;
    if (!receives && !sends_to(header, migration->shard))
        return true;
    if (!ga_population_read_rows(reader, problem, population, error) ||
        !ga_population_refresh(population, file, problem, migration->notes, error))
        return false;
    if (!receives)
        return take_emigrants(&migration->emigrants[header->shard], population, error);
    *migration->result = *population;
    *population = (struct ga_population){0};
    return true;
}

static bool check_all_present(const struct migration *migration, struct ga_error *error) {
    const struct ga_shard_set *given = &migration->given;
    for (int shard = 0; shard < given->settings.shards; shard++)
        if (!given->files[shard])
            return GA_FAIL_IN(
                error, given->first_file,
                "shard %d of this run is missing; give all %d shards of generation %d", shard,
                given->settings.shards, given->generation);
    return migration->result->rows ||
           GA_FAIL_IN(error, given->first_file, "this run has no shard %d; its shards are 0 to %d",
                      migration->shard, given->settings.shards - 1);
}

bool ga_migrate(const struct ga_problem *problem, char *const *paths, int count, int shard,
                struct ga_population *result, struct ga_buffer *notes, struct ga_error *error) {
    *result = (struct ga_population){0};
    struct migration migration = {.problem = problem,
                                  .shard = shard,
                                  .emigrants = calloc(GA_MOST_SHARDS, sizeof(struct emigrants)),
                                  .result = result,
                                  .notes = notes};
    bool ok = migration.emigrants || GA_NO_MEMORY(error);
    for (int i = 0; ok && i < count; i++) {
        struct ga_population_reader reader;
        struct ga_population population;
        ok = ga_population_open(&reader, paths[i], &population, error) &&
             take_from(&migration, &reader, &population, error);
        ga_input_close(&reader.input);
        ga_population_free(&population);
    }
    ok = ok && check_all_present(&migration, error) && receive(result, migration.emigrants, error);
    for (int i = 0; migration.emigrants && i < migration.given.settings.shards; i++) {
        free(migration.emigrants[i].rows);
        free(migration.emigrants[i].scores);
    }
    free(migration.emigrants);
    free(migration.given.files);
    return ok;
}
