#include "lib/run/epoch.h"

#include <stdlib.h>
#include <time.h>

struct epoch {
    struct ga_engine *engine;
    const struct ga_observer *observer;
    struct ga_header *header;
    struct ga_progress progress;
    int first_generation;
    int64_t first_evaluations;
    double start_time;
    double *best; /* per island */
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int ga_epoch_end(const struct ga_settings *settings, int generation) {
    int last =
        settings->generations == GA_UNTIL_STALLED ? GA_MOST_GENERATIONS : settings->generations;
    int boundary = generation - generation % settings->epoch + settings->epoch;
    return ga_max(generation, ga_min(boundary, last));
}

/* Several shards are judged together, between epochs. */
static bool has_stalled(const struct ga_header *header) {
    const struct ga_settings *settings = &header->settings;
    return settings->generations == GA_UNTIL_STALLED && settings->shards == 1 &&
           ga_history_stalled(&header->history, settings->stall);
}

static bool record(struct epoch *epoch, struct ga_error *error) {
    double *best = ga_history_append(&epoch->header->history);
    return best ? ga_engine_best(epoch->engine, best, error) : GA_NO_MEMORY(error);
}

static bool tell(struct epoch *epoch, enum ga_epoch_state state, struct ga_error *error) {
    if (!ga_engine_best(epoch->engine, epoch->best, error))
        return false;
    struct ga_progress *progress = &epoch->progress;
    progress->state = state;
    progress->generation = epoch->header->generation;
    progress->evaluations = epoch->header->evaluations - epoch->first_evaluations;
    progress->seconds = now() - epoch->start_time;
    progress->seconds_per_generation =
        progress->seconds / ga_max(1, progress->generation - epoch->first_generation);
    progress->best = epoch->best[0];
    for (int i = 1; i < epoch->header->settings.islands; i++)
        progress->best = fmin(progress->best, epoch->best[i]);
    epoch->observer->hear(epoch->observer->context, progress);
    return true;
}

/* Waits for the back end, so that start-up stays out of the rate. */
static bool begin(struct epoch *epoch, struct ga_error *error) {
    if (epoch->header->history.records == 0) {
        ga_engine_start(epoch->engine);
        return record(epoch, error);
    }
    ga_engine_load(epoch->engine);
    return ga_engine_best(epoch->engine, epoch->best, error);
}

static bool run_generations(struct epoch *epoch, struct ga_error *error) {
    struct ga_header *header = epoch->header;
    epoch->first_generation = header->generation;
    epoch->first_evaluations = header->evaluations;
    epoch->progress.end = ga_epoch_end(&header->settings, header->generation);
    epoch->start_time = now();

    int next_record = ga_recorded_generation(header->history.records);
    bool stalled = has_stalled(header);
    while (!stalled && header->generation < epoch->progress.end) {
        ga_engine_step(epoch->engine);
        if (header->generation == next_record) {
            if (!record(epoch, error))
                return false;
            next_record = ga_recorded_generation(header->history.records);
            stalled = has_stalled(header);
        }
        bool due = now() - epoch->start_time >= epoch->progress.seconds + epoch->observer->interval;
        if (due && !tell(epoch, GA_EPOCH_RUNNING, error))
            return false;
    }
    return tell(epoch, stalled ? GA_EPOCH_STALLED : GA_EPOCH_DONE, error);
}

bool ga_run_epoch(struct ga_engine *engine, const struct ga_observer *observer,
                  struct ga_error *error) {
    struct ga_header *header = &engine->population->header;
    struct epoch epoch = {.engine = engine,
                          .observer = observer,
                          .header = header,
                          .best = calloc((size_t)header->settings.islands, sizeof(double))};
    bool ok = (epoch.best || GA_NO_MEMORY(error)) && begin(&epoch, error) &&
              run_generations(&epoch, error) && ga_engine_store(engine, error);
    free(epoch.best);
    return ok;
}
