/* Random numbers are most of the cost of a child, so they are drawn ahead, one individual to a
 * vector lane. The operators then run as they are. */
#include "kernels/cpu/lane_breed.h"

enum { GROUP = 16, MOST_BLOCKS = 8, WIDE_LANES = GA_LANES / 2 };

/* The first words of one purpose's streams, each in the low half of a 64-bit lane. */
struct draws {
    ga_longs words[MOST_BLOCKS][4][GROUP / WIDE_LANES];
    int blocks;
};

/* ga_philox on a counter in each lane. High halves hold rubbish, which no product reads. */
GA_OP void philox_lanes(ga_longs counter[4], uint64_t seed) {
    uint64_t key_low = seed;
    uint64_t key_high = seed >> 32;
    GA_UNROLL
    for (int round = 0; round < GA_PHILOX_ROUNDS; round++) {
        ga_longs first = ga_multiply_low_halves(counter[0], GA_PHILOX_FIRST_FACTOR);
        ga_longs second = ga_multiply_low_halves(counter[2], GA_PHILOX_SECOND_FACTOR);
        counter[0] = (second >> 32) ^ (counter[1] ^ key_low);
        counter[1] = second;
        counter[2] = (first >> 32) ^ (counter[3] ^ key_high);
        counter[3] = first;
        key_low += GA_PHILOX_LOW_STEP;
        key_high += GA_PHILOX_HIGH_STEP;
    }
}

/* For `count` individuals, from the one whose stream is given. */
static void draw_ahead(struct draws *draws, int words, struct ga_stream stream, int count) {
    const ga_longs zero = {0};
    ga_longs individuals = zero + stream.counter.y;
    for (int lane = 0; lane < WIDE_LANES; lane++)
        individuals[lane] += (uint64_t)lane;
    int blocks = draws->blocks = ga_min(ga_divide_up(words, 4), MOST_BLOCKS);
    for (int vector = 0; vector < count / WIDE_LANES; vector++, individuals += WIDE_LANES) {
        for (int block = 0; block < blocks; block++) {
            ga_longs counter[4] = {zero + (stream.counter.x + (uint32_t)block), individuals,
                                   zero + stream.counter.z, zero + stream.counter.w};
            philox_lanes(counter, stream.seed);
            GA_UNROLL
            for (int word = 0; word < 4; word++)
                draws->words[block][word][vector] = counter[word];
        }
    }
}

GA_OP struct ga_head_start head_start(const struct draws *draws, int individual) {
    return (struct ga_head_start){(const uint32_t *)draws->words + ga_row(individual, 2), 2 * GROUP,
                                  4 * draws->blocks};
}

/* How many words are drawn ahead affects speed alone. */
void GA_FOR_THIS_SET(ga_breed_lanes)(const struct ga_operators *ops, const struct ga_island *island,
                                     int first, int end, float *children) {
    int choosing = ops->selection == GA_SELECT_ROULETTE ? 4 : 2 * ops->tournament;
    int crossing = ops->crossover == GA_CROSS_UNIFORM ? ga_divide_up(island->genes, 32) : 1;
    struct draws mating, mutation, differences;
    struct ga_island prepared = *island;
    for (int start = first - first % 2; start < end; start += GROUP) {
        draw_ahead(&mating, 2 + choosing + crossing,
                   ga_stream_at(island->at, GA_FOR_MATING, start / 2, 0), GROUP / 2);
        draw_ahead(&mutation, 4, ga_stream_at(island->at, GA_FOR_MUTATION, start, 0), GROUP);
        draw_ahead(&differences, ops->difference_rate > 0 ? 12 : 0,
                   ga_stream_at(island->at, GA_FOR_DIFFERENCES, start, 0), GROUP);
        for (int i = ga_max(start, first); i < ga_min(start + GROUP, end); i++) {
            prepared.ahead = (struct ga_breeding_draws){head_start(&mating, (i - start) / 2),
                                                        head_start(&mutation, i - start),
                                                        head_start(&differences, i - start)};
            ga_breed(ops, &prepared, i, (struct ga_team){0, 1},
                     children + ga_row(i, island->genes));
        }
    }
}
