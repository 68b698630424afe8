#include "lib/engine/population/population.h"

#include <stdlib.h>

bool ga_shard_sends_to(const struct ga_header *sender, int receiver) {
    const struct ga_settings *settings = &sender->settings;
    if (sender->shard == receiver || !ga_migration_happens(&settings->migration, settings->shards))
        return false;
    return settings->migration.topology != GA_TOPOLOGY_RING ||
           (sender->shard + 1) % settings->shards == receiver;
}

bool ga_emigrants_take(struct ga_emigrants *emigrants, const struct ga_population *population,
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

void ga_emigrants_free(struct ga_emigrants *emigrants) {
    free(emigrants->rows);
    free(emigrants->scores);
    *emigrants = (struct ga_emigrants){0};
}

static int compare_arrivals(const void *left, const void *right) {
    const struct ga_arrival *a = left;
    const struct ga_arrival *b = right;
    if (a->score != b->score)
        return a->score < b->score ? -1 : 1;
    return a->index - b->index;
}

/* Shards that do not send go last, which changes nothing: the receiver skips itself. */
static void order_shards(const struct ga_settings *settings, const struct ga_emigrants *by_shard,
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

bool ga_population_receive(struct ga_population *population, const struct ga_emigrants *by_shard,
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
            const struct ga_emigrants *source = &by_shard[migrant.peer];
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
