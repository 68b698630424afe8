#include "lib/engine/job/job.h"

#include <inttypes.h>

#include "kernels/ops/walk.h"
#include "lib/base/text.h"

/* Each in the order of its enum. */
static const char *const booleans[] = {"false", "true", NULL};
static const char *const topologies[] = {"ring", "random", "all", "none", NULL};
static const char *const presets[] = {"default", "gena", "ragtag", NULL};
static const char *const selections[] = {"tournament", "roulette", NULL};
static const char *const mating_weights[] = {"relative", "inverse", "boltzmann", NULL};
static const char *const crossovers[] = {"uniform", "one-point", NULL};
static const char *const mutations[] = {"log-uniform", "uniform", NULL};
static const char *const survivals[] = {"best", "elitist", NULL};
static const char *const updates[] = {"constriction", "original", NULL};

#define TOP(name) "", #name, offsetof(struct ga_settings, name)
// NOLINTNEXTLINE(bugprone-macro-parentheses): a member designator takes none
#define IN(section, name) #section, #name, offsetof(struct ga_settings, section.name)
#define INTEGER(least, most) GA_KEY_INT, least, most, NULL
#define REAL(least, most) GA_KEY_REAL, least, most, NULL
#define CHOICE(list) GA_KEY_CHOICE, 0, 0, list

const struct ga_key ga_keys[] = {
    {TOP(problem), CHOICE(ga_problem_names), GA_SEARCH_SETTINGS},
    {TOP(algorithm), CHOICE(ga_algorithm_names), GA_SEARCH_SETTINGS},
    /* Any JSON reader holds 2^53 - 1 exactly. */
    {TOP(seed), GA_KEY_INT64, 0, 9007199254740991.0, NULL, GA_SEARCH_SETTINGS},
    {TOP(population), INTEGER(2, GA_LARGEST_ISLAND), GA_SEARCH_SETTINGS},
    {TOP(islands), INTEGER(1, GA_MOST_ISLANDS), GA_SEARCH_SETTINGS},
    {TOP(shards), INTEGER(1, GA_MOST_SHARDS), GA_SEARCH_SETTINGS},
    {TOP(generations), INTEGER(0, GA_MOST_GENERATIONS), GA_ALL_SETTINGS},
    {TOP(epoch), INTEGER(1, GA_MOST_GENERATIONS), GA_ALL_SETTINGS},
    {TOP(target), REAL(0, 1e15), GA_ALL_SETTINGS},
    {TOP(keep), INTEGER(1, GA_MOST_GENERATIONS), GA_ALL_SETTINGS},
    {TOP(search), CHOICE(booleans), GA_ALL_SETTINGS},
    {TOP(solve), CHOICE(booleans), GA_ALL_SETTINGS},
    {TOP(held_out), CHOICE(booleans), GA_ALL_SETTINGS},
    {TOP(effort), INTEGER(1, 1000000), GA_ALL_SETTINGS},
    {TOP(gap), REAL(1e-6, 0.5), GA_ALL_SETTINGS},
    {TOP(stop_on_agreement), CHOICE(booleans), GA_ALL_SETTINGS},
    {IN(stall, generations), INTEGER(1, GA_MOST_GENERATIONS), GA_ALL_SETTINGS},
    {IN(stall, tolerance), REAL(0, 1), GA_ALL_SETTINGS},
    {IN(migration, every), INTEGER(1, GA_MOST_GENERATIONS), GA_SEARCH_SETTINGS},
    {IN(migration, migrants), INTEGER(0, 1 << 16), GA_SEARCH_SETTINGS},
    {IN(migration, topology), CHOICE(topologies), GA_SEARCH_SETTINGS},
    {IN(genetic, preset), CHOICE(presets), GA_ALL_SETTINGS},
    {IN(genetic, selection), CHOICE(selections), GA_SEARCH_SETTINGS},
    {IN(genetic, tournament), INTEGER(1, 1024), GA_SEARCH_SETTINGS},
    {IN(genetic, mating_weight), CHOICE(mating_weights), GA_SEARCH_SETTINGS},
    {IN(genetic, temperature), REAL(0.001, 1e6), GA_SEARCH_SETTINGS},
    {IN(genetic, crossover), CHOICE(crossovers), GA_SEARCH_SETTINGS},
    {IN(genetic, crossover_rate), REAL(0, 1), GA_SEARCH_SETTINGS},
    {IN(genetic, mutation), CHOICE(mutations), GA_SEARCH_SETTINGS},
    {IN(genetic, mutation_rate), REAL(0, 1), GA_SEARCH_SETTINGS},
    {IN(genetic, mutation_growth), REAL(0, 1000), GA_SEARCH_SETTINGS},
    {IN(genetic, mutation_step), REAL(0, 1e6), GA_SEARCH_SETTINGS},
    {IN(genetic, difference_rate), REAL(0, 1), GA_SEARCH_SETTINGS},
    {IN(genetic, survival), CHOICE(survivals), GA_SEARCH_SETTINGS},
    {IN(genetic, elite), REAL(0, 1), GA_SEARCH_SETTINGS},
    {IN(swarm, update), CHOICE(updates), GA_ALL_SETTINGS},
    {IN(swarm, inertia), REAL(0, 1), GA_SEARCH_SETTINGS},
    {IN(swarm, cognitive), REAL(0, 4), GA_SEARCH_SETTINGS},
    {IN(swarm, social), REAL(0, 4), GA_SEARCH_SETTINGS},
    {IN(walk, steps), INTEGER(1, GA_MOST_WALK_STEPS), GA_SEARCH_SETTINGS},
    {0},
};

const struct ga_key *ga_find_key(const char *section, const char *name) {
    for (const struct ga_key *key = ga_keys; key->name; key++)
        if (strcmp(key->section, section) == 0 && (!name || strcmp(key->name, name) == 0))
            return key;
    return NULL;
}

const char *ga_key_dot(const struct ga_key *key) {
    return *key->section ? "." : "";
}

static bool store(const struct ga_key *key, const struct ga_yaml *value, void *field) {
    if (key->choices == booleans) {
        bool flag = false;
        bool valid = ga_parse_flag(value, &flag);
        *(int *)field = flag;
        return valid;
    }
    if (key->type == GA_KEY_CHOICE) {
        *(int *)field = ga_find_word(key->choices, value->text);
        return *(int *)field >= 0;
    }
    double real = 0;
    if (value->quoted || !ga_parse_real(value->text, &real) || real < key->least ||
        real > key->most)
        return false;
    if (key->type == GA_KEY_REAL) {
        *(double *)field = real + 0.0; /* never -0 */
        return true;
    }
    int64_t integer = 0;
    if (!ga_parse_integer(value->text, &integer))
        return false;
    if (key->type == GA_KEY_INT64)
        *(int64_t *)field = integer;
    else
        *(int *)field = (int)integer;
    return true;
}

bool ga_key_read(const struct ga_key *key, const struct ga_yaml *value,
                 struct ga_settings *settings, struct ga_error *error) {
    if (value->kind == GA_YAML_SCALAR && store(key, value, (char *)settings + key->offset))
        return true;

    ga_error_set(error, value->place, "%s%s%s must be ", key->section, ga_key_dot(key), key->name);
    if (key->type == GA_KEY_CHOICE) {
        ga_error_add_choices(error, key->choices);
        return ga_fail_on_choice(value, key->choices, error);
    }
    ga_error_add(error, "a %s from %.16g to %.16g",
                 key->type == GA_KEY_REAL ? "number" : "whole number, in digits,", key->least,
                 key->most);
    return ga_fail_on_value(value, error);
}

bool ga_key_is_set(const struct ga_key *key, const struct ga_settings *settings) {
    const void *field = (const char *)settings + key->offset;
    if (!ga_job_takes(settings, key->section, key->name))
        return false;
    if (key->type == GA_KEY_REAL)
        return *(const double *)field >= key->least;
    return key->type != GA_KEY_INT || *(const int *)field >= key->least;
}

void ga_key_print(const struct ga_key *key, const struct ga_settings *settings,
                  struct ga_buffer *out) {
    const void *field = (const char *)settings + key->offset;
    switch (key->type) {
    case GA_KEY_INT:
        ga_buffer_print(out, "%d", *(const int *)field);
        break;
    case GA_KEY_INT64:
        ga_buffer_print(out, "%" PRId64, *(const int64_t *)field);
        break;
    case GA_KEY_REAL:
        ga_print_real(out, *(const double *)field);
        break;
    case GA_KEY_CHOICE:
        ga_buffer_print(out, "%s", key->choices[*(const int *)field]);
        break;
    }
}
