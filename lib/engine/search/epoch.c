#include "lib/engine/search/search.h"

#include <stdlib.h>

#include "lib/base/base.h"

struct epoch {
    struct ga_engine *engine;
    const struct ga_observer *observer;
    struct ga_pause *pause;
    struct ga_header *header;
    struct ga_progress progress;
    int first_generation;
    int64_t first_evaluations;
    double start_time;
    double last_wait;        /* in seconds from the start */
    int queued, most_queued; /* generations */
    double *best;            /* per island */
};

int ga_epoch_end(const struct ga_settings *settings, int generation) {
    int last =
        settings->generations == GA_UNTIL_STALLED ? GA_MOST_GENERATIONS : settings->generations;
    int boundary = generation - generation % settings->epoch + settings->epoch;
    return ga_max(generation, ga_min(boundary, last));
}

static enum ga_epoch_state reason_for_end(const struct ga_history *history,
                                          const struct ga_settings *settings) {
    if (settings->generations == GA_UNTIL_STALLED && ga_history_stalled(history, settings->stall))
        return GA_EPOCH_STALLED;
    return settings->stop_on_agreement && ga_history_agreed(history) ? GA_EPOCH_AGREED
                                                                     : GA_EPOCH_ON_TARGET;
}

/* Several shards are judged together, between epochs. */
static enum ga_epoch_state state_of(const struct epoch *epoch) {
    const struct ga_header *header = epoch->header;
    const struct ga_settings *settings = &header->settings;
    if (settings->shards == 1 && ga_history_ends_run(&header->history, settings))
        return reason_for_end(&header->history, settings);
    return header->generation < epoch->progress.end ? GA_EPOCH_RUNNING : GA_EPOCH_DONE;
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
    progress->seconds = ga_seconds() - epoch->start_time;
    progress->seconds_per_generation =
        progress->seconds / ga_max(1, progress->generation - epoch->first_generation);
    double best = epoch->best[0];
    for (int i = 1; i < epoch->header->settings.islands; i++)
        best = fmin(best, epoch->best[i]);
    progress->best = ga_orient(&epoch->header->settings, best);
    epoch->observer->hear(epoch->observer->context, progress);
    return true;
}

/* Waits for the back end, so that start-up stays out of the rate. */
static bool begin(struct epoch *epoch, struct ga_error *error) {
    if (epoch->header->history.records == 0) {
        ga_engine_start(epoch->engine);
        return ga_engine_seed(epoch->engine, error) && record(epoch, error);
    }
    if (epoch->header->edited)
        epoch->header->history.judged_from = epoch->header->generation + 1;
    ga_engine_load(epoch->engine);
    return ga_engine_wait(epoch->engine, error);
}

/* A GPU takes hundreds of generations into its queue, and a pause would wait for them all. So wait
 * for it about every tenth of a second. */
static bool limit_queue(struct epoch *epoch, struct ga_error *error) {
    if (++epoch->queued < epoch->most_queued)
        return true;
    if (!ga_engine_wait(epoch->engine, error))
        return false;
    double seconds = ga_seconds() - epoch->start_time;
    if (seconds - epoch->last_wait < 0.05 && epoch->most_queued < 1024)
        epoch->most_queued *= 2;
    epoch->last_wait = seconds;
    epoch->queued = 0;
    return true;
}

static bool run_generations(struct epoch *epoch, struct ga_error *error) {
    struct ga_header *header = epoch->header;
    epoch->first_generation = header->generation;
    epoch->first_evaluations = header->evaluations;
    epoch->progress.end = ga_epoch_end(&header->settings, header->generation);
    epoch->start_time = ga_seconds();

    int next_record = ga_recorded_generation(header->history.records);
    enum ga_epoch_state state = state_of(epoch);
    while (state == GA_EPOCH_RUNNING) {
        ga_engine_step(epoch->engine);
        if (!limit_queue(epoch, error))
            return false;
        if (header->generation == next_record) {
            if (!record(epoch, error))
                return false;
            next_record = ga_recorded_generation(header->history.records);
            state = state_of(epoch);
        } else if (header->generation == epoch->progress.end) {
            state = GA_EPOCH_DONE;
        }
        double seconds = ga_seconds() - epoch->start_time;
        if (state != GA_EPOCH_RUNNING)
            break;
        if (epoch->pause->requested() || seconds >= epoch->pause->after_seconds)
            state = GA_EPOCH_PAUSED;
        else if (seconds >= epoch->progress.seconds + epoch->observer->interval &&
                 !tell(epoch, state, error))
            return false;
    }
    epoch->pause->happened = state == GA_EPOCH_PAUSED;
    return tell(epoch, state, error);
}

bool ga_run_epoch(struct ga_engine *engine, const struct ga_observer *observer,
                  struct ga_pause *pause, struct ga_error *error) {
    struct ga_header *header = &engine->population->header;
    struct epoch epoch = {.engine = engine,
                          .observer = observer,
                          .pause = pause,
                          .header = header,
                          .most_queued = 1,
                          .best = calloc((size_t)header->settings.islands, sizeof(double))};
    bool ok = (epoch.best || GA_NO_MEMORY(error)) && begin(&epoch, error) &&
              run_generations(&epoch, error) && ga_engine_store(engine, error);
    free(epoch.best);
    return ok;
}
