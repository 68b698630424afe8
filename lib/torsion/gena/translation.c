#include "lib/torsion/gena/translation.h"

/* In genA's dialect, each label is a group of its own. */
static int count_groups(const struct ga_labels *labels) {
    int groups = 0;
    for (int i = 0; i < labels->count; i++) {
        int first = 0;
        while (labels->items[first].group != labels->items[i].group)
            first++;
        groups += first == i || labels->items[i].group == GA_UNGROUPED;
    }
    return groups;
}

static bool derive(struct ga_parmfile *parmfile, enum ga_parm parm, const char *key, int count,
                   const struct ga_labels *labels, struct ga_error *error) {
    if (parmfile->places[parm].line > 0 && ga_parm_count(parmfile, parm) != count)
        return GA_FAIL_AT(error, parmfile->places[parm],
                          "%s is %d, but %s declares %d; correct it, or remove the line", key,
                          ga_parm_count(parmfile, parm), labels->items[0].place.file, count);
    parmfile->values[parm] = count;
    return true;
}

/* One island has no migrations, so, as in the single-GPU genA, iTime and nEx change nothing. */
static bool settle_islands(struct ga_parmfile *parmfile, struct ga_buffer *notes,
                           struct ga_error *error) {
    int islands = ga_parm_count(parmfile, GA_PARM_ISLANDS);
    int size = ga_parm_count(parmfile, GA_PARM_POPULATION);
    int migrants = ga_parm_count(parmfile, GA_PARM_MIGRANTS);
    if (islands == 1)
        return true;
    if (ga_row(islands, size) > GA_MOST_INDIVIDUALS)
        return GA_FAIL_AT(error, parmfile->places[GA_PARM_ISLANDS],
                          "nIslands x pSize must be at most %d; lower one", GA_MOST_INDIVIDUALS);
    if (migrants >= size)
        return GA_FAIL_AT(error, parmfile->places[GA_PARM_MIGRANTS],
                          "nEx (%d) must be less than pSize (%d)", migrants, size);
    int generations = ga_parm_count(parmfile, GA_PARM_GENERATIONS);
    int spare = generations % ga_parm_count(parmfile, GA_PARM_MIGRATE_EVERY);
    parmfile->values[GA_PARM_GENERATIONS] -= spare;
    if (spare > 0)
        ga_parm_warn(notes, parmfile->places[GA_PARM_GENERATIONS],
                     "nGen is rounded down to %d, a multiple of iTime", generations - spare);
    return true;
}

static void settle_listing(struct ga_parmfile *parmfile, struct ga_buffer *notes) {
    int size = ga_parm_count(parmfile, GA_PARM_POPULATION);
    if (ga_parm_count(parmfile, GA_PARM_LISTED) <= size)
        return;
    parmfile->values[GA_PARM_LISTED] = size;
    ga_parm_warn(notes, parmfile->places[GA_PARM_LISTED], "ncp is lowered to pSize, %d", size);
}

static void set_operators(const struct ga_parmfile *parmfile, struct ga_genetic_settings *genetic) {
    static const int weights[] = {GA_WEIGHT_RELATIVE, GA_WEIGHT_INVERSE, GA_WEIGHT_BOLTZMANN};
    genetic->mutation_rate = parmfile->values[GA_PARM_MUTATION_RATE];
    genetic->mutation_step = parmfile->values[GA_PARM_MUTATION_STEP];
    genetic->crossover_rate = parmfile->values[GA_PARM_CROSSOVER_RATE];
    if (parmfile->convention == GA_GENA) {
        int size = ga_parm_count(parmfile, GA_PARM_POPULATION);
        int survivors = size / ga_parm_count(parmfile, GA_PARM_ELITE_DIVISOR);
        genetic->elite = (double)survivors / size;
    } else {
        genetic->elite = parmfile->values[GA_PARM_ELITE_SHARE];
        genetic->mating_weight = weights[ga_parm_count(parmfile, GA_PARM_MATING_WEIGHT) - 1];
        genetic->temperature = parmfile->values[GA_PARM_TEMPERATURE];
    }
}

bool ga_parmfile_translate(struct ga_parmfile *parmfile, const struct ga_labels *labels,
                           struct ga_settings *settings, struct ga_buffer *notes,
                           struct ga_error *error) {
    if (parmfile->convention == GA_RAGTAG &&
        !(derive(parmfile, GA_PARM_LABELS, "nDih", labels->count, labels, error) &&
          derive(parmfile, GA_PARM_GROUPS, "nFg", count_groups(labels), labels, error)))
        return false;
    if (!settle_islands(parmfile, notes, error))
        return false;
    settle_listing(parmfile, notes);
    *settings =
        ga_preset_settings(parmfile->convention == GA_GENA ? GA_PRESET_GENA : GA_PRESET_RAGTAG);

    /* The legacy seed is a signed 32-bit integer, where ours is never negative. */
    double seed = parmfile->values[GA_PARM_SEED];
    settings->seed = (int64_t)(seed < 0 ? seed + 0x1p32 : seed);
    settings->population = ga_parm_count(parmfile, GA_PARM_POPULATION);
    settings->islands = ga_parm_count(parmfile, GA_PARM_ISLANDS);
    settings->generations = ga_parm_count(parmfile, GA_PARM_GENERATIONS);
    settings->epoch = GA_MOST_GENERATIONS;
    settings->migration.every = ga_parm_count(parmfile, GA_PARM_MIGRATE_EVERY);
    settings->migration.migrants =
        settings->islands > 1 ? ga_parm_count(parmfile, GA_PARM_MIGRANTS) : 0;
    set_operators(parmfile, &settings->genetic);
    return true;
}
