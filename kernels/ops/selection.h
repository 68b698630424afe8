/* Choosing parents. An island is sorted best first, so an index is also a rank. */
#ifndef GA_OPS_SELECTION_H
#define GA_OPS_SELECTION_H

#include "kernels/ops/random.h"

enum ga_selection { GA_SELECT_TOURNAMENT, GA_SELECT_ROULETTE };
enum ga_mating_weight { GA_WEIGHT_RELATIVE, GA_WEIGHT_INVERSE, GA_WEIGHT_BOLTZMANN };

struct ga_parents {
    int first, second;
};

/* An individual's share of the roulette wheel: whole, so that sums are exact, and never zero.
 * `unit` is the cost of 1 in 1 / (1 + s), or of kT in exp(-s / kT). */
GA_OP uint64_t ga_mating_share(int weight, int64_t cost, int64_t best, float unit) {
    float behind = (float)(cost - best);
    float share = 0;
    if (weight == GA_WEIGHT_INVERSE)
        share = (unit + (float)best) / (unit + (float)cost);
    else if (weight == GA_WEIGHT_BOLTZMANN)
        share = ga_exp(-behind / unit);
    else
        share = ga_exp(-behind / (best > 0 ? (float)best : 1.0F));
    return 1 + (uint64_t)(share * 16777216.0F);
}

/* The individual whose share holds `point`. `wheel` has count + 1 running totals. */
GA_OP int ga_wheel_owner(const uint64_t *wheel, int count, uint64_t point) {
    int low = 0;
    while (count > 1) {
        int half = count / 2;
        low += wheel[low + half] <= point ? half : 0;
        count -= half;
    }
    return low;
}

GA_OP uint64_t ga_draw_wheel_point(struct ga_stream *stream, uint64_t span) {
    uint64_t high = ga_draw(stream);
    return (high << 32 | ga_draw(stream)) % span;
}

/* The second spin leaves out the first parent's share, so the two differ without retries. */
GA_OP struct ga_parents ga_spin_roulette(struct ga_stream *stream, const uint64_t *wheel,
                                         int count) {
    uint64_t span = wheel[count] - wheel[0];
    int first = ga_wheel_owner(wheel, count, wheel[0] + ga_draw_wheel_point(stream, span));
    uint64_t taken = wheel[first + 1] - wheel[first];
    uint64_t point = wheel[0] + ga_draw_wheel_point(stream, span - taken);
    struct ga_parents parents = {
        first, ga_wheel_owner(wheel, count, point + (point >= wheel[first] ? taken : 0))};
    return parents;
}

/* The first parent stays out of the second tournament. */
GA_OP struct ga_parents ga_hold_tournaments(struct ga_stream *stream, int entrants, int count) {
    struct ga_parents parents = {count, count};
    for (int i = 0; i < entrants; i++)
        parents.first = ga_min(parents.first, ga_draw_below(stream, count));
    for (int i = 0; i < entrants; i++)
        parents.second = ga_min(parents.second, ga_draw_other(stream, count, parents.first));
    return parents;
}

#endif
