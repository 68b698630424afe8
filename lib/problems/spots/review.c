#include "lib/problems/spots/review.h"

#include <stdlib.h>

#include "kernels/cpu/pool.h"
#include "kernels/cpu/simd.h"
#include "lib/problems/spots/fitting.h"

/* The model's own pixels have an rms of 0.07 to 0.09, so a worse fit is no fit. */
static const double largest_sane_rms = 0.07;

static double rms_at(const double *pixels, struct ga_centre centre) {
    double across[3];
    double down[3];
    for (int i = 0; i < 3; i++) {
        double x = i - 1.0 - centre.x;
        double y = i - 1.0 - centre.y;
        across[i] = exp(-x * x / 2) / (2 * M_PI);
        down[i] = exp(-y * y / 2);
    }
    double squares = 0;
    for (int i = 0; i < GA_PATCH_PIXELS; i++) {
        double difference = pixels[i] - across[i % 3] * down[i / 3];
        squares += difference * difference;
    }
    return sqrt(squares / (double)GA_PATCH_PIXELS);
}

/* A step that a wall would cut short is taken only if it is still longer than the tolerance. */
static bool is_settled(const double *pixels, struct ga_centre centre) {
    double cost = ga_spot_cost(pixels, 1, centre.x, centre.y);
    for (int way = 0; way < 4; way++) {
        double to[2] = {centre.x, centre.y};
        double from = to[way / 2];
        to[way / 2] = fmax(-1, fmin(1, from + (way % 2 ? 2 : -2) * GA_SPOT_TOLERANCE));
        if (fabs(to[way / 2] - from) > GA_SPOT_TOLERANCE &&
            ga_spot_cost(pixels, 1, to[0], to[1]) < cost)
            return false;
    }
    return true;
}

static void tally(struct ga_patch_tally *patches, bool belongs, int line) {
    if (belongs && patches->count++ == 0)
        patches->first_line = line;
}

static void judge(struct ga_spot_review *review) {
    const struct ga_patches *patches = review->patches;
    for (int i = 0; i < patches->count; i++) {
        struct ga_centre centre = review->centres[i];
        const double *pixels = ga_patch(patches, i);
        double rms = review->rms[i] = rms_at(pixels, centre);
        review->mean_rms += rms / patches->count;
        review->worst_rms = fmax(review->worst_rms, rms);
        review->generations = ga_max(review->generations, centre.generations);
        review->evaluations += (centre.generations + INT64_C(1)) * review->search.particles;
        bool on_target =
            ga_spot_cost(pixels, 1, centre.x, centre.y) <= ga_spot_goal(&review->search, pixels);
        review->on_target += on_target;
        int line = patches->lines[i];
        tally(&review->on_edge, fabsf(centre.x) == 1 || fabsf(centre.y) == 1, line);
        tally(&review->unsettled, !on_target && !is_settled(pixels, centre), line);
        tally(&review->misfits, rms > largest_sane_rms, line);
    }
}

int ga_traced_patch(const struct ga_spot_review *review, int trace) {
    return (int)((int64_t)trace * review->patches->count / review->traced);
}

double ga_traced_rms(const struct ga_spot_review *review, int trace, int generation) {
    return review->history[ga_row(trace, review->search.generations + 1) + (size_t)generation];
}

static bool trace_swarms(struct ga_spot_review *review) {
    double pixels[GA_MOST_TRACED_PATCHES][GA_PATCH_PIXELS];
    struct ga_centre ends[GA_MOST_TRACED_PATCHES];
    review->traced = ga_min(review->patches->count, GA_MOST_TRACED_PATCHES);
    for (int i = 0; i < review->traced; i++)
        memcpy(pixels[i], ga_patch(review->patches, ga_traced_patch(review, i)), sizeof pixels[i]);
    int width = review->search.generations + 1;
    size_t records = ga_row(review->traced, width);
    struct ga_spot_work work = {review->search, review->traced, (const double *)pixels, ends,
                                calloc(records, sizeof *work.trails)};
    review->history = calloc(records, sizeof *review->history);
    struct ga_pool *pool = ga_pool_open(1);
    bool ok = work.trails && review->history && pool &&
              ga_cpu_fit_spots(&work, ga_simd_find(GA_SIMD_AUTO), pool);
    for (int i = 0; ok && i < review->traced; i++)
        for (int g = 0; g < width; g++)
            review->history[i * width + g] =
                rms_at(pixels[i], work.trails[i * width + ga_min(g, ends[i].generations)]);
    ga_pool_close(pool);
    free(work.trails);
    return ok;
}

bool ga_review_spots(struct ga_spot_review *review, const struct ga_patches *patches,
                     const struct ga_settings *settings, const struct ga_buffer *states,
                     struct ga_error *error) {
    size_t count = (size_t)patches->count;
    *review = (struct ga_spot_review){.patches = patches,
                                      .search = ga_spot_search_of(settings),
                                      .centres = calloc(count, sizeof *review->centres),
                                      .rms = calloc(count, sizeof *review->rms)};
    if (!review->centres || !review->rms)
        return GA_NO_MEMORY(error);
    if (!ga_check_spot_settings(settings, NULL, error) ||
        !ga_gather_centres(patches, states, review->centres, error))
        return false;
    judge(review);
    return trace_swarms(review) || GA_NO_MEMORY(error);
}

void ga_spot_review_free(struct ga_spot_review *review) {
    free(review->centres);
    free(review->rms);
    free(review->history);
    *review = (struct ga_spot_review){0};
}
