/* Fits a batch of patches, and keeps their centres (see schemas/batch.md). A particle swarm
 * (Kennedy and Eberhart, 1995) for each patch finds the (x, y), in pixels within +-1, that
 * minimises
 *
 *     sum over i, j from -1 to 1 of (pixel_ij - exp(-((i - x)^2 + (j - y)^2) / 2) / (2 pi))^2. */
#include "lib/problems/spots/internal.h"

#include <stdlib.h>

#include "kernels/cpu/pool.h"
#include "kernels/cpu/simd.h"

enum { CENTRE_BYTES = 12, LEAST_PIECE = 32 };

/* Rough times for one evaluation, from tests/bench_swarm.py. */
static const double core_seconds = 6e-9;
static const double gpu_seconds = 2.5e-11;

/* How long a pause may have to wait. */
static const double piece_seconds = 0.25;

struct fitter {
    struct ga_spot_search search;
    const struct ga_simd_kernels *simd;
    struct ga_pool *pool; /* NULL on a GPU */
    int piece;            /* patches between pauses */
};

struct ga_spot_search ga_spot_search_of(const struct ga_settings *settings) {
    return (struct ga_spot_search){ga_swarm_rule_of(&settings->swarm, 1), (uint64_t)settings->seed,
                                   settings->population, settings->generations, settings->target};
}

static bool check_at_most(int value, int most, const char *key, const struct ga_yaml *job,
                          struct ga_error *error) {
    const struct ga_yaml *item = job ? ga_yaml_find(job, key) : NULL;
    return value <= most ||
           GA_FAIL_AT(error, item ? item->place : (struct ga_place){0},
                      "%s must be at most %d for problem spots, not %d; it counts for each patch",
                      key, most, value);
}

bool ga_check_spot_settings(const struct ga_settings *settings, const struct ga_yaml *job,
                            struct ga_error *error) {
    return check_at_most(settings->population, GA_MOST_SPOT_PARTICLES, "population", job, error) &&
           check_at_most(settings->generations, GA_MOST_SPOT_GENERATIONS, "generations", job,
                         error);
}

/* The choice is made for a shard's whole work, so that all its batches make the same one. */
static bool open_fitter(struct fitter *fitter, const struct ga_patches *patches,
                        const struct ga_settings *settings, const struct ga_batch *batch,
                        struct ga_error *reason, struct ga_error *error) {
    double evaluations = settings->population * (settings->generations + 1.0);
    double share = fmax(ga_patches_in_batch(patches, 0), (double)patches->count / settings->shards);
    struct ga_effort effort = {share * evaluations * core_seconds,
                               share * evaluations * gpu_seconds, 0};
    struct ga_hardware hardware = {.threads = batch->threads, .simd = batch->simd};
    *fitter = (struct fitter){ga_spot_search_of(settings), ga_simd_find(batch->simd), NULL, 0};
    if (!ga_choose_device_for(batch->device, effort, batch->shard, &hardware, reason, error))
        return false;
    double piece = fmax(LEAST_PIECE, piece_seconds / (evaluations * gpu_seconds));
    if (hardware.backend == &ga_cpu_backend) {
        if (!fitter->simd)
            return GA_FAIL(error, "this processor lacks that instruction set; use auto");
        fitter->pool = ga_pool_open(batch->threads);
        if (!fitter->pool)
            return GA_NO_MEMORY(error);
        piece = fmax(LEAST_PIECE, piece_seconds / (evaluations * core_seconds)) *
                ga_pool_threads(fitter->pool);
    }
    fitter->piece = (int)fmin(piece, ga_patches_in_batch(patches, batch->number));
    return true;
}

static bool fit_piece(const struct fitter *fitter, const struct ga_spot_work *work,
                      struct ga_error *error) {
    if (fitter->pool)
        return ga_cpu_fit_spots(work, fitter->simd, fitter->pool) || GA_NO_MEMORY(error);
    char fault[GA_FAULT_SIZE];
    return ga_cuda_fit_spots(work, fault) || GA_FAIL(error, "gpu: %s", fault);
}

static void put_centres(const struct ga_spot_work *work, struct ga_buffer *state) {
    for (int i = 0; i < work->count; i++) {
        ga_put_u32(state, ga_bits_of_float(work->centres[i].x));
        ga_put_u32(state, ga_bits_of_float(work->centres[i].y));
        ga_put_count(state, work->centres[i].generations);
    }
}

static void describe(const struct fitter *fitter, double rate, const char *reason,
                     struct ga_error *text) {
    const struct ga_place nowhere = {0};
    int threads = fitter->pool ? ga_pool_threads(fitter->pool) : 0;
    if (fitter->pool)
        ga_error_set(text, nowhere, "cpu (%s, %s)", fitter->simd->name,
                     ga_counted(threads, "thread").text);
    else
        ga_error_set(text, nowhere, "gpu");
    ga_error_add(text, "%s%s; the last at %.0f patches a second", *reason ? ": " : "", reason,
                 rate);
}

static bool fail_on_state(int batch, struct ga_error *error) {
    return GA_FAIL(error, "batch %d does not hold its patches' centres; delete it and run again",
                   batch);
}

static bool fit_pieces(const struct fitter *fitter, const struct ga_patches *patches,
                       struct ga_batch *batch, struct ga_error *error) {
    int count = ga_patches_in_batch(patches, batch->number);
    if (batch->state.size % CENTRE_BYTES != 0 || batch->state.size >= ga_row(count, CENTRE_BYTES))
        return fail_on_state(batch->number, error);
    int done = (int)(batch->state.size / CENTRE_BYTES);
    struct ga_spot_work work = {.search = fitter->search,
                                .centres = malloc((size_t)fitter->piece * sizeof *work.centres)};
    bool ok = work.centres || GA_NO_MEMORY(error);
    for (bool paused = false; ok && done < count && !paused; done += work.count) {
        work.count = ga_min(fitter->piece, count - done);
        work.pixels = ga_patch(patches, batch->number * patches->batch_size + done);
        ok = fit_piece(fitter, &work, error);
        if (ok)
            put_centres(&work, &batch->state);
        paused = batch->pause && batch->pause();
    }
    free(work.centres);
    batch->finished = ok && done == count;
    return ok;
}

bool ga_fit_batch(const struct ga_problem *problem, const struct ga_settings *settings,
                  struct ga_batch *batch, struct ga_error *error) {
    struct fitter fitter;
    struct ga_error reason;
    if (!ga_check_spot_settings(settings, NULL, error) ||
        !open_fitter(&fitter, problem->data, settings, batch, &reason, error))
        return false;
    size_t before = batch->state.size;
    double start = ga_seconds();
    bool ok = fit_pieces(&fitter, problem->data, batch, error);
    double fitted = (double)(batch->state.size - before) / (double)CENTRE_BYTES;
    describe(&fitter, fitted / (ga_seconds() - start), reason.message, &batch->hardware);
    ga_pool_close(fitter.pool);
    return ok;
}

bool ga_gather_centres(const struct ga_patches *patches, const struct ga_buffer *states,
                       struct ga_centre *centres, struct ga_error *error) {
    for (int batch = 0; batch < ga_divide_up(patches->count, patches->batch_size); batch++) {
        struct ga_fields in = {(const unsigned char *)states[batch].data, states[batch].size,
                               false};
        for (int i = 0; i < ga_patches_in_batch(patches, batch); i++, centres++) {
            centres->x = ga_float_from_bits(ga_get_u32(&in));
            centres->y = ga_float_from_bits(ga_get_u32(&in));
            centres->generations = ga_get_count(&in, 0, GA_MOST_SPOT_GENERATIONS);
            in.failed = in.failed || !(fabsf(centres->x) <= 1 && fabsf(centres->y) <= 1);
        }
        if (in.failed || in.left > 0)
            return fail_on_state(batch, error);
    }
    return true;
}
