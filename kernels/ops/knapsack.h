/* The 0/1 knapsack as an objective. A genome has a bit for each item, and items are in order of
 * falling value per weight, so greedy repair is a scan from one end of the row or the other. */
#ifndef GA_OPS_KNAPSACK_H
#define GA_OPS_KNAPSACK_H

#include "kernels/ops/row.h"

/* An item, or the sum of several. */
struct ga_load {
    int64_t weight, value;
};

struct ga_knapsack {
    int count;
    int useful;     /* items from here on are worthless, or too heavy even alone */
    int break_item; /* the first that does not fit with all before it; `useful` if all fit */
    int64_t capacity;
    struct ga_load break_load; /* of the items before the break item */
    struct ga_load *items;
    int64_t *lightest; /* for each word of a row: the least weight of its useful items */
    int *doubtful;     /* the useful items, by how little the linear relaxation cares about each */
};

enum { GA_MOST_HELD = 8 };

/* Items that a repair must leave as they are. */
struct ga_held {
    int count;
    int items[GA_MOST_HELD];
};

/* Neither takes a word of zero. */
GA_OP int ga_lowest_bit(uint32_t word) {
#ifdef __CUDA_ARCH__
    return __ffs((int)word) - 1;
#else
    return __builtin_ctz(word);
#endif
}

GA_OP int ga_highest_bit(uint32_t word) {
#ifdef __CUDA_ARCH__
    return 31 - __clz((int)word);
#else
    return 31 - __builtin_clz(word);
#endif
}

/* One word of the row that holds the first `count` items. */
GA_OP uint32_t ga_prefix_word(int count, int word) {
    int bits = count - 32 * word;
    if (bits <= 0)
        return 0;
    return bits < 32 ? (1U << bits) - 1 : UINT32_MAX;
}

GA_OP struct ga_load ga_load_with(struct ga_load load, struct ga_load item, bool adding) {
    load.weight += adding ? item.weight : -item.weight;
    load.value += adding ? item.value : -item.value;
    return load;
}

GA_OP void ga_flip_item(const struct ga_knapsack *sack, int item, uint32_t *row,
                        struct ga_load *load) {
    row[item >> 5] ^= 1U << (item & 31);
    *load = ga_load_with(*load, sack->items[item], ga_bit(row, item));
}

/* A good row differs from the break solution in a few items, so only those are read. */
GA_OP struct ga_load ga_weigh(const struct ga_knapsack *sack, const uint32_t *row) {
    struct ga_load load = sack->break_load;
    for (int word = 0; word < ga_words_for_bits(sack->count); word++) {
        uint32_t changed = row[word] ^ ga_prefix_word(sack->break_item, word);
        for (; changed; changed &= changed - 1) {
            int item = 32 * word + ga_lowest_bit(changed);
            load = ga_load_with(load, sack->items[item], item >= sack->break_item);
        }
    }
    return load;
}

GA_OP bool ga_is_held(const struct ga_held *held, int item) {
    for (int i = 0; held && i < held->count; i++)
        if (held->items[i] == item)
            return true;
    return false;
}

/* Takes out the worst items until the rest fit. `held` may be NULL, here and below. */
GA_OP void ga_shed(const struct ga_knapsack *sack, const struct ga_held *held, uint32_t *row,
                   struct ga_load *load) {
    for (int word = ga_words_for_bits(sack->count) - 1; word >= 0 && load->weight > sack->capacity;
         word--) {
        for (uint32_t inside = row[word]; inside && load->weight > sack->capacity;) {
            int bit = ga_highest_bit(inside);
            inside ^= 1U << bit;
            if (!ga_is_held(held, 32 * word + bit))
                ga_flip_item(sack, 32 * word + bit, row, load);
        }
    }
}

/* Puts in every useful item that still fits, the best first. */
GA_OP void ga_top_up(const struct ga_knapsack *sack, const struct ga_held *held, uint32_t *row,
                     struct ga_load *load) {
    for (int word = 0; word < ga_words_for_bits(sack->useful); word++) {
        if (sack->lightest[word] > sack->capacity - load->weight)
            continue;
        uint32_t outside = ~row[word] & ga_prefix_word(sack->useful, word);
        for (; outside; outside &= outside - 1) {
            int item = 32 * word + ga_lowest_bit(outside);
            if (sack->items[item].weight <= sack->capacity - load->weight &&
                !ga_is_held(held, item))
                ga_flip_item(sack, item, row, load);
        }
    }
}

/* The cost of any row. One that is too heavy is first made to fit; no other is changed. */
GA_OP int64_t ga_knapsack_cost(const struct ga_knapsack *sack, uint32_t *row) {
    struct ga_load load = ga_weigh(sack, row);
    ga_shed(sack, NULL, row, &load);
    return -load.value;
}

#endif
