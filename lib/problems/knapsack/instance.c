#include "lib/problems/knapsack/instance.h"

#include <stdlib.h>

#include "lib/engine/problem/problem.h"

bool ga_add_within_limits(struct ga_load *total, struct ga_load item) {
    if (item.weight < 0 || item.weight > GA_LARGEST_AMOUNT - total->weight || item.value < 0 ||
        item.value > GA_LARGEST_COST - total->value)
        return false;
    *total = ga_load_with(*total, item, true);
    return true;
}

static void put_amount(struct ga_buffer *out, int64_t units) {
    uint32_t words[2];
    ga_store_count(words, units);
    ga_put_u32(out, words[0]);
    ga_put_u32(out, words[1]);
}

static int64_t get_amount(struct ga_fields *in) {
    uint32_t words[2];
    words[0] = ga_get_u32(in);
    words[1] = (uint32_t)ga_get_count(in, 0, GA_LARGEST_AMOUNT >> 32);
    return ga_load_count(words);
}

void ga_knapsack_encode(const struct ga_knapsack_instance *instance, struct ga_buffer *out) {
    ga_put_count(out, instance->count);
    ga_put_count(out, instance->weight_decimals);
    ga_put_count(out, instance->value_decimals);
    put_amount(out, instance->capacity);
    for (int i = 0; i < instance->count; i++) {
        put_amount(out, instance->items[i].weight);
        put_amount(out, instance->items[i].value);
    }
}

bool ga_knapsack_decode(struct ga_knapsack_instance *instance, struct ga_fields *in) {
    instance->count = ga_get_count(in, 1, GA_MOST_GENES);
    instance->weight_decimals = ga_get_count(in, 0, GA_MOST_DECIMALS);
    instance->value_decimals = ga_get_count(in, 0, GA_MOST_DECIMALS);
    instance->capacity = get_amount(in);
    instance->items = calloc((size_t)instance->count, sizeof *instance->items);
    struct ga_load total = {0};
    for (int i = 0; instance->items && i < instance->count; i++) {
        instance->items[i].weight = get_amount(in);
        instance->items[i].value = get_amount(in);
        in->failed = in->failed || !ga_add_within_limits(&total, instance->items[i]);
    }
    return instance->items && !in->failed;
}

struct ga_numeral ga_weight_text(const struct ga_knapsack_instance *instance, int64_t weight) {
    return ga_amount_text(weight, instance->weight_decimals);
}

struct ga_numeral ga_value_text(const struct ga_knapsack_instance *instance, int64_t value) {
    return ga_amount_text(value, instance->value_decimals);
}
