#include "lib/engine/search/pilot.h"

#include "lib/base/clock.h"

/* Long enough to average out the scheduler, and short beside the start of a GPU. */
static const double trial_seconds = 0.03;

static bool is_on_gpu(const struct ga_engine *engine) {
    return engine->device.backend != &ga_cpu_backend;
}

/* False, with the cause, if there is no GPU or it cannot take the job. */
static bool open_gpu(struct ga_pilot *pilot, struct ga_engine *engine, struct ga_error *cause) {
    char fault[GA_FAULT_SIZE];
    struct ga_hardware hardware = pilot->hardware;
    hardware.backend = pilot->find_gpu(engine->population->header.shard, fault);
    if (!hardware.backend)
        return GA_FAIL(cause, "no usable GPU: %s", fault);
    pilot->outlook.gpu_started = true;
    return ga_engine_change_device(engine, hardware, cause);
}

static void start_timing(struct ga_pilot *pilot) {
    pilot->timed_seconds = 0;
    pilot->timed_generations = 0;
    pilot->last_look = NAN;
    pilot->span = 1;
}

bool ga_pilot_open(struct ga_pilot *pilot, struct ga_engine *engine,
                   const struct ga_problem *problem, struct ga_population *population,
                   struct ga_error *error) {
    const struct ga_header *header = &population->header;
    if (pilot->wish != GA_DEVICE_AUTO)
        return ga_choose_device_for(pilot->wish, (struct ga_effort){0}, header->shard,
                                    &pilot->hardware, &pilot->reason, error) &&
               ga_engine_open(engine, pilot->hardware, problem, population, error);
    if (!ga_engine_prepare(engine, problem, population, error))
        return false;
    pilot->clock = pilot->clock ? pilot->clock : ga_seconds;
    pilot->find_gpu = pilot->find_gpu ? pilot->find_gpu : ga_find_cuda_backend;
    pilot->hardware.backend = &ga_cpu_backend;
    pilot->outlook = ga_estimate_outlook(problem, header, &pilot->hardware);
    pilot->usual_generations = engine->algorithm->estimate(problem, &header->settings).generations;
    start_timing(pilot);
    engine->pilot = pilot;

    static const char *const reasons[] = {[GA_OPEN_ON_CPU] = GA_TOO_LITTLE_WORK,
                                          [GA_TIME_THE_CPU] = "timing it before starting a GPU",
                                          [GA_OPEN_ON_GPU] = GA_EXPECTED_FASTER};
    enum ga_opening opening = ga_choose_opening(pilot->outlook);
    ga_error_set(&pilot->reason, (struct ga_place){0}, "%s", reasons[opening]);
    if (opening == GA_OPEN_ON_GPU) {
        if (open_gpu(pilot, engine, &pilot->reason))
            return true;
        engine->pilot = NULL;
    }
    return ga_engine_change_device(engine, pilot->hardware, error);
}

void ga_pilot_resume(const struct ga_engine *engine) {
    if (engine->pilot)
        engine->pilot->last_look = NAN;
}

/* A device that cannot be opened is no failure: the search stays where it is, for good. */
static bool move(struct ga_pilot *pilot, struct ga_engine *engine, struct ga_error *error) {
    if (!ga_engine_store(engine, error))
        return false;
    struct ga_error cause;
    bool moved = is_on_gpu(engine) ? ga_engine_change_device(engine, pilot->hardware, &cause)
                                   : open_gpu(pilot, engine, &cause);
    if (moved) {
        ga_engine_load(engine);
        start_timing(pilot);
    } else {
        engine->pilot = NULL;
    }
    if (pilot->tell)
        pilot->tell("%s %s at generation %d: %s", moved ? "moved to" : "staying on",
                    ga_engine_describe(engine), engine->population->header.generation,
                    moved ? GA_EXPECTED_FASTER : cause.message);
    return true;
}

/* The first generation on a device goes untimed, since it loads code and fills caches. */
static void take_time(struct ga_pilot *pilot, int generation) {
    double now = pilot->clock();
    if (!isnan(pilot->last_look)) {
        pilot->timed_seconds += now - pilot->last_look;
        pilot->timed_generations += generation - pilot->last_generation;
        if (now - pilot->last_look < trial_seconds / 4 && pilot->span < GA_MOST_GENERATIONS / 2)
            pilot->span *= 2;
    }
    pilot->last_look = now;
    pilot->last_generation = generation;
}

bool ga_pilot_steer(struct ga_engine *engine, struct ga_error *error) {
    struct ga_pilot *pilot = engine->pilot;
    const struct ga_header *header = &engine->population->header;
    if (!pilot ||
        (!isnan(pilot->last_look) && header->generation - pilot->last_generation < pilot->span))
        return true;
    if (!ga_engine_wait(engine, error))
        return false;
    take_time(pilot, header->generation);
    if (pilot->timed_seconds < trial_seconds)
        return true;
    struct ga_outlook *outlook = &pilot->outlook;
    *(is_on_gpu(engine) ? &outlook->gpu_seconds : &outlook->cpu_seconds) =
        pilot->timed_seconds / pilot->timed_generations;
    outlook->generations =
        ga_expected_generations(&header->settings, header->generation, pilot->usual_generations);
    return !ga_move_pays(*outlook, is_on_gpu(engine)) || move(pilot, engine, error);
}
