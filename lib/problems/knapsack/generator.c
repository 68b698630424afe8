#include "lib/problems/knapsack/generator.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/engine/job/job.h"
#include "lib/engine/problem/problem.h"

enum { CAPACITY, ITEMS, MAX_WEIGHT, DELTA, SEED, KEYS };

static const char *const names[KEYS + 1] = {"capacity", "items", "max_weight", "delta", "seed"};

/* The most items, each of the largest weight plus delta, stay within GA_LARGEST_COST. */
#define LARGEST_TERM INT64_C(50000000000)

static const struct rule {
    int64_t least, most;
    bool required;
} rules[KEYS] = {
    [CAPACITY] = {0, GA_LARGEST_COST - 1, true}, [ITEMS] = {1, GA_MOST_GENES, true},
    [MAX_WEIGHT] = {1, LARGEST_TERM, true},      [DELTA] = {0, LARGEST_TERM, true},
    [SEED] = {0, GA_LARGEST_COST - 1, false},
};

static bool read_number(const struct ga_yaml *item, int64_t numbers[KEYS], struct ga_error *error) {
    int key = ga_find_word(names, item->key);
    if (key < 0) {
        ga_error_set(error, item->place, "unknown key 'generate.%.60s'; use ", item->key);
        ga_error_add_choices(error, names);
        ga_error_add_guess(error, ga_nearest_word(names, item->key));
        return false;
    }
    if (item->kind == GA_YAML_SCALAR && !item->quoted &&
        ga_parse_integer(item->text, &numbers[key]) && numbers[key] >= rules[key].least &&
        numbers[key] <= rules[key].most)
        return true;
    ga_error_set(error, item->place,
                 "generate.%s must be a whole number, in digits, from %" PRId64 " to %" PRId64,
                 item->key, rules[key].least, rules[key].most);
    return ga_fail_on_value(item, error);
}

static bool read_recipe(const struct ga_yaml *recipe, int64_t numbers[KEYS],
                        struct ga_error *error) {
    for (int i = 0; recipe->kind == GA_YAML_MAP && i < recipe->count; i++)
        if (!read_number(&recipe->items[i], numbers, error))
            return false;
    for (int key = 0; key < KEYS; key++)
        if (rules[key].required && !ga_yaml_find(recipe, names[key]))
            return GA_FAIL_AT(error, recipe->place,
                              "generate needs '%s', as in {capacity: 25000, items: 100, "
                              "max_weight: 1000, delta: 100}",
                              names[key]);
    return true;
}

bool ga_knapsack_generate(struct ga_knapsack_instance *instance, const struct ga_yaml *recipe,
                          struct ga_error *error) {
    int64_t numbers[KEYS] = {[ITEMS] = 1, [MAX_WEIGHT] = 1, [SEED] = 1};
    if (!read_recipe(recipe, numbers, error))
        return false;
    *instance = (struct ga_knapsack_instance){
        .count = (int)numbers[ITEMS],
        .capacity = numbers[CAPACITY],
        .items = calloc((size_t)numbers[ITEMS], sizeof *instance->items)};
    if (!instance->items)
        return GA_NO_MEMORY(error);
    /* No search has this island, so one with the same seed makes other draws. */
    struct ga_occasion at = {.seed = (uint64_t)numbers[SEED], .island = -1};
    struct ga_stream stream = ga_stream_at(at, GA_FOR_SPAWNING, 0, 0);
    for (int i = 0; i < instance->count; i++) {
        int64_t weight = 1 + (int64_t)ga_draw_wheel_point(&stream, (uint64_t)numbers[MAX_WEIGHT]);
        instance->items[i] = (struct ga_load){weight, weight + numbers[DELTA]};
    }
    return true;
}
