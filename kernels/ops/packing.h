/* The genetic algorithm on a knapsack's bits. Nearly every item of an optimum is as the greedy
 * solution has it, so variation is spent on the few that are in doubt. */
#ifndef GA_OPS_PACKING_H
#define GA_OPS_PACKING_H

#include "kernels/ops/breeding.h"
#include "kernels/ops/knapsack.h"

/* One island's parents, best first. */
struct ga_packings {
    struct ga_occasion at;
    int size;
    const uint32_t *rows;
    const int64_t *costs;
};

/* 0 .. count - 1, with about the same chance for each doubling of the range. */
GA_OP int ga_draw_near(struct ga_stream *stream, int count) {
    int reach = 2 << ga_draw_below(stream, ga_highest_bit((uint32_t)count) + 1);
    return ga_draw_below(stream, ga_min(reach, count));
}

/* Near the break item, in one of two senses. By value per weight, the two sides get equal shares.
 * By reduced cost, light items count as near wherever they stand in the order. */
GA_OP int ga_draw_item(const struct ga_knapsack *sack, struct ga_stream *stream) {
    int way = ga_draw_below(stream, 4);
    if (way == 0 && sack->break_item > 0)
        return sack->break_item - 1 - ga_draw_near(stream, sack->break_item);
    if (way == 1 && sack->break_item < sack->useful)
        return sack->break_item + ga_draw_near(stream, sack->useful - sack->break_item);
    return sack->doubtful[ga_draw_near(stream, sack->useful)];
}

/* Flips up to `flips` items, and repairs the row greedily round them: a repair that was free to
 * undo the flips would nearly always do so. Returns the cost. */
GA_OP int64_t ga_vary_packing(const struct ga_knapsack *sack, int flips, struct ga_stream *stream,
                              uint32_t *row) {
    struct ga_load load = ga_weigh(sack, row);
    struct ga_held held = {0, {0}};
    for (int i = 0; i < flips && sack->useful > 0; i++) {
        int item = ga_draw_item(sack, stream);
        if (!ga_is_held(&held, item)) {
            held.items[held.count++] = item;
            ga_flip_item(sack, item, row, &load);
        }
    }
    ga_shed(sack, &held, row, &load);
    ga_shed(sack, NULL, row, &load);
    ga_top_up(sack, &held, row, &load);
    return -load.value;
}

/* Starter 0 is the greedy solution, which draws nothing. */
GA_OP int64_t ga_spawn_packing(const struct ga_knapsack *sack, struct ga_occasion at, int starter,
                               uint32_t *row) {
    struct ga_stream stream = ga_stream_at(at, GA_FOR_SPAWNING, starter, 0);
    for (int word = 0; word < ga_words_for_bits(sack->count); word++)
        row[word] = ga_prefix_word(sack->break_item, word);
    return ga_vary_packing(sack, starter > 0 ? GA_MOST_HELD : 0, &stream, row);
}

GA_OP bool ga_some_parent_costs(const struct ga_packings *parents, int64_t cost) {
    int low = 0;
    for (int count = parents->size; count > 1; count -= count / 2)
        low += parents->costs[low + count / 2] <= cost ? count / 2 : 0;
    return parents->costs[low] == cost;
}

/* Writes child `index`, and returns its cost. A child with a parent's value is left empty, and so
 * dies: copies of the best would otherwise fill the island within a few generations. */
GA_OP int64_t ga_breed_packing(const struct ga_knapsack *sack, const struct ga_operators *ops,
                               const struct ga_packings *parents, int index, uint32_t *child) {
    int words = ga_words_for_bits(sack->count);
    struct ga_stream stream = ga_stream_at(parents->at, GA_FOR_MATING, index, 0);
    struct ga_parents pair = ga_hold_tournaments(&stream, ops->tournament, parents->size);
    if (ga_draw_unit(&stream) >= ops->crossover_rate)
        pair.second = pair.first;
    const uint32_t *first = parents->rows + ga_row(pair.first, words);
    const uint32_t *second = parents->rows + ga_row(pair.second, words);
    for (int word = 0; word < words; word++) {
        uint32_t differing = first[word] ^ second[word];
        child[word] = first[word] ^ (differing ? differing & ga_draw(&stream) : 0);
    }
    /* Each further flip is half as likely as the last. */
    int flips = 1 + ga_lowest_bit(ga_draw(&stream) | 1U << (GA_MOST_HELD - 1));
    bool mutates = ga_draw_unit(&stream) < ops->mutation_rate;
    int64_t cost = ga_vary_packing(sack, mutates ? flips : 0, &stream, child);
    if (!ga_some_parent_costs(parents, cost))
        return cost;
    for (int word = 0; word < words; word++)
        child[word] = 0;
    return 0;
}

#endif
