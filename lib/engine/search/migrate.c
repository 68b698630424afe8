#include "lib/engine/search/search.h"

#include <stdlib.h>

#include "lib/engine/population/population.h"

struct migration {
    const struct ga_problem *problem;
    int shard;
    struct ga_roll_call roll;
    struct ga_emigrants *emigrants; /* by shard */
    struct ga_population *result;
    struct ga_buffer *notes;
};

static bool take_from(struct migration *migration, struct ga_population_reader *reader,
                      struct ga_population *population, struct ga_error *error) {
    const struct ga_problem *problem = migration->problem;
    const struct ga_header *header = &population->header;
    const char *file = reader->input.place.file;
    if (!ga_header_check_problem(header, file, problem->hash, error) ||
        !ga_roll_call_add(&migration->roll, header, file, error))
        return false;
    bool receives = header->shard == migration->shard;
    if (!receives && !ga_shard_sends_to(header, migration->shard))
        return true;
    if (!ga_population_read_rows(reader, problem, population, error) ||
        !ga_population_refresh(population, file, problem, migration->notes, error))
        return false;
    if (!receives)
        return ga_emigrants_take(&migration->emigrants[header->shard], population, error);
    *migration->result = *population;
    *population = (struct ga_population){0};
    return true;
}

static bool check_all_present(const struct migration *migration, struct ga_error *error) {
    const struct ga_roll_call *roll = &migration->roll;
    int missing = ga_roll_call_missing(roll);
    if (missing >= 0)
        return GA_FAIL_IN(error, roll->first_file,
                          "shard %d of this run is missing; give all %d shards of generation %d",
                          missing, roll->settings.shards, roll->generation);
    return migration->result->rows ||
           GA_FAIL_IN(error, roll->first_file, "this run has no shard %d; its shards are 0 to %d",
                      migration->shard, roll->settings.shards - 1);
}

bool ga_migrate(const struct ga_problem *problem, char *const *paths, int count, int shard,
                struct ga_population *result, struct ga_buffer *notes, struct ga_error *error) {
    *result = (struct ga_population){0};
    struct migration migration = {.problem = problem,
                                  .shard = shard,
                                  .emigrants = calloc(GA_MOST_SHARDS, sizeof(struct ga_emigrants)),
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
    ok = ok && check_all_present(&migration, error) &&
         ga_population_receive(result, migration.emigrants, error);
    for (int i = 0; migration.emigrants && i < migration.roll.settings.shards; i++)
        ga_emigrants_free(&migration.emigrants[i]);
    free(migration.emigrants);
    free(migration.roll.files);
    return ok;
}
