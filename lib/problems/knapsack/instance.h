/* A knapsack as it was given: items in their own order, in whole units. */
#ifndef GA_KNAPSACK_INSTANCE_H
#define GA_KNAPSACK_INSTANCE_H

#include "kernels/ops/knapsack.h"
#include "lib/io/binary.h"
#include "lib/problems/knapsack/amounts.h"

/* Starts as {0}; free `items`. Weights sum to at most GA_LARGEST_AMOUNT, and values to at most
 * GA_LARGEST_COST. */
struct ga_knapsack_instance {
    int count;
    int weight_decimals, value_decimals;
    int64_t capacity;
    struct ga_load *items;
};

/* Counts an item into `total`. False, and `total` unchanged, if a sum would pass its limit. */
GA_CHECKED bool ga_add_within_limits(struct ga_load *total, struct ga_load item);

void ga_knapsack_encode(const struct ga_knapsack_instance *instance, struct ga_buffer *out);

/* Fails if the payload is malformed, which sets in->failed, or if memory runs out. */
GA_CHECKED bool ga_knapsack_decode(struct ga_knapsack_instance *instance, struct ga_fields *in);

/* In the user's units. */
struct ga_numeral ga_weight_text(const struct ga_knapsack_instance *instance, int64_t weight);
struct ga_numeral ga_value_text(const struct ga_knapsack_instance *instance, int64_t value);

#endif
