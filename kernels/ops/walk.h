/* A blind random walk over a knapsack, by the rule of Kaminsky's WalkSackGpu: add a random outside
 * item while there is room, otherwise remove a random inside one, and remember the best. */
#ifndef GA_OPS_WALK_H
#define GA_OPS_WALK_H

#include "kernels/ops/knapsack.h"
#include "kernels/ops/random.h"

/* A stream has 2^24 blocks of four draws. */
enum { GA_MOST_WALK_STEPS = 1 << 26 };

/* The counts that follow a row's bits say where it was found. These are their offsets in words. */
enum { GA_FIND_WALKER = 0, GA_FIND_REPETITION = 2, GA_FIND_STEP = 4, GA_FIND_WORDS = 6 };

/* The list holds every item, those inside first. Either kind of step is then one draw and one swap
 * across the boundary, however full the knapsack is. */
struct ga_walker {
    uint16_t *list; /* entry i is at list[i * stride] */
    int stride;
    int inside;
    struct ga_load load;
    int64_t best;
    int step, best_step;
};

GA_OP uint16_t *ga_walker_entry(const struct ga_walker *walker, int index) {
    return walker->list + (size_t)(uint32_t)(index * walker->stride);
}

GA_OP void ga_walk_step(const struct ga_knapsack *sack, struct ga_walker *walker, uint32_t draw) {
    int inside = walker->inside;
    /* Even a capacity of zero has room for weightless items, so an empty knapsack always adds. */
    int64_t full = sack->capacity > 0 ? sack->capacity : 1;
    /* Masks, because no branch predictor can guess this. */
    int adding = (walker->load.weight < full) & (inside < sack->count);
    int choices = inside + (-adding & (sack->count - 2 * inside));
    int pick = (-adding & inside) + (int)((uint64_t)draw * (uint32_t)choices >> 32);
    uint16_t *picked = ga_walker_entry(walker, pick);
    uint16_t *boundary = ga_walker_entry(walker, inside - 1 + adding);
    uint16_t item = *picked;
    *picked = *boundary;
    *boundary = item;

    int64_t removing = adding - 1;
    walker->load.weight += (sack->items[item].weight ^ removing) - removing;
    walker->load.value += (sack->items[item].value ^ removing) - removing;
    walker->inside += 2 * adding - 1;
    walker->step++;

    int64_t worth = walker->load.value & -(int64_t)(walker->load.weight <= sack->capacity);
    walker->best_step = worth > walker->best ? walker->step : walker->best_step;
    walker->best = worth > walker->best ? worth : walker->best;
}

/* One row's part in one repetition, which is the generation. */
struct ga_walk {
    struct ga_occasion at;
    int index, island_size;
    int steps;
    uint16_t *list; /* scratch: an entry for each item, `stride` apart */
    int stride;
};

/* Walks from an empty knapsack, and notes when it was worth most, if ever more than `to_beat`. */
GA_OP struct ga_walker ga_take_steps(const struct ga_knapsack *sack, struct ga_walk walk, int steps,
                                     int64_t to_beat) {
    struct ga_walker walker = {walk.list, walk.stride, 0, {0, 0}, to_beat, 0, 0};
    for (int i = 0; i < sack->count; i++)
        *ga_walker_entry(&walker, i) = (uint16_t)i;
    struct ga_stream stream = ga_stream_at(walk.at, GA_FOR_MUTATION, walk.index, 0);
    while (walker.step + 4 <= steps) { /* a block at a time, so that no draw is queued */
        ga_walk_step(sack, &walker, ga_draw(&stream));
        ga_walk_step(sack, &walker, ga_draw(&stream));
        ga_walk_step(sack, &walker, ga_draw(&stream));
        ga_walk_step(sack, &walker, ga_draw(&stream));
    }
    while (walker.step < steps)
        ga_walk_step(sack, &walker, ga_draw(&stream));
    return walker;
}

/* `row` takes the best packing of one walk if that beats `record`, and otherwise becomes a copy of
 * it. Returns the row's cost. The packing is found by walking to its step again: to copy out each
 * new best on the way costs far more once there are many items. */
GA_OP int64_t ga_run_walk(const struct ga_knapsack *sack, struct ga_walk walk,
                          const uint32_t *record, int64_t record_cost, uint32_t *row) {
    int words = ga_words_for_bits(sack->count);
    int best_step = ga_take_steps(sack, walk, walk.steps, -record_cost).best_step;
    for (int word = 0; word < words + GA_FIND_WORDS; word++)
        row[word] = best_step > 0 ? 0 : record[word];
    if (best_step == 0)
        return record_cost;

    struct ga_walker walker = ga_take_steps(sack, walk, best_step, 0);
    for (int i = 0; i < walker.inside; i++)
        ga_set_bit(row, *ga_walker_entry(&walker, i), true);
    ga_store_count(row + words + GA_FIND_WALKER,
                   (int64_t)walk.at.island * walk.island_size + walk.index);
    ga_store_count(row + words + GA_FIND_REPETITION, walk.at.generation);
    ga_store_count(row + words + GA_FIND_STEP, best_step);
    return -walker.load.value;
}

#endif
