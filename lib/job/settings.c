#include "lib/job/settings.h"

#include "lib/base/words.h"
#include "lib/job/keys.h"

static void set_mutation(struct ga_genetic_settings *genetic, int mutation) {
    bool per_gene = mutation == GA_MUTATE_UNIFORM;
    genetic->mutation = mutation;
    genetic->mutation_rate = per_gene ? 0.01 : 1;
    genetic->mutation_step = per_gene ? 0.5 : 1;
}

struct ga_settings ga_preset_settings(enum ga_preset preset) {
    struct ga_settings settings = {
        .seed = 1,
        .population = 2000,
        .islands = 1,
        .shards = 1,
        .generations = GA_UNTIL_STALLED,
        .epoch = 1000,
        .target = GA_NO_TARGET,
        .keep = GA_KEEP_ALL,
        .solve = true,
        .held_out = true,
        .effort = 1,
        .gap = GA_NO_TARGET,
        .migration = {.every = 100, .migrants = 10, .topology = GA_TOPOLOGY_RING},
        .stall = {.generations = 100, .tolerance = 1e-6},
        .genetic = {.preset = (int)preset,
                    .selection = GA_SELECT_TOURNAMENT,
                    .tournament = 4,
                    .mating_weight = GA_WEIGHT_RELATIVE,
                    .temperature = 298,
                    .crossover = GA_CROSS_UNIFORM,
                    .crossover_rate = 1,
                    .difference_rate = 0.5,
                    .survival = GA_SURVIVE_BEST,
                    .elite = preset == GA_PRESET_RAGTAG ? 0.2 : 0.1},
    };
    struct ga_genetic_settings *genetic = &settings.genetic;
    set_mutation(genetic, preset == GA_PRESET_DEFAULT ? GA_MUTATE_LOG_UNIFORM : GA_MUTATE_UNIFORM);
    if (preset != GA_PRESET_DEFAULT) {
        genetic->selection = GA_SELECT_ROULETTE;
        genetic->crossover = GA_CROSS_ONE_POINT;
        genetic->crossover_rate = 0.8;
        genetic->difference_rate = 0;
        genetic->survival = GA_SURVIVE_ELITIST;
    }
    if (preset == GA_PRESET_GENA) {
        genetic->mutation_growth = 0.1;
        settings.migration.topology = GA_TOPOLOGY_RANDOM;
    }
    return settings;
}

struct ga_settings ga_default_settings(void) {
    return ga_preset_settings(GA_PRESET_DEFAULT);
}

/* A NULL name matches any key of the section. */
static const struct ga_key *find_key(const char *section, const char *name) {
    for (const struct ga_key *key = ga_keys; key->name; key++)
        if (strcmp(key->section, section) == 0 && (!name || strcmp(key->name, name) == 0))
            return key;
    return NULL;
}

static bool fail_on_unknown_key(const char *section, const struct ga_yaml *item,
                                struct ga_error *error) {
    ga_error_set(error, item->place, "unknown key '%s%s%.60s'; ", section, *section ? "." : "",
                 item->key);
    for (const struct ga_key *key = ga_keys; key->name; key++) {
        if (ga_is_near_word(item->key, key->name)) {
            ga_error_add(error, "did you mean '%s%s%s'?", key->section, ga_key_dot(key), key->name);
            return false;
        }
        if (*key->section && ga_is_near_word(item->key, key->section)) {
            ga_error_add(error, "did you mean '%s'?", key->section);
            return false;
        }
    }
    for (int i = 0; ga_data_keys[i]; i++) {
        if (ga_is_near_word(item->key, ga_data_keys[i])) {
            ga_error_add(error, "did you mean '%s'?", ga_data_keys[i]);
            return false;
        }
    }
    ga_error_add(error, "docs/job.md lists the keys");
    return false;
}

static bool read_item(struct ga_settings *settings, const char *section, const struct ga_yaml *item,
                      struct ga_error *error) {
    const struct ga_key *key = find_key(section, item->key);
    return key ? ga_key_read(key, item, settings, error)
               : fail_on_unknown_key(section, item, error);
}

static bool read_section(struct ga_settings *settings, const struct ga_yaml *section,
                         struct ga_error *error) {
    if (section->kind != GA_YAML_MAP)
        return GA_FAIL_AT(error, section->place, "%s must be a map, such as {%s: ...}",
                          section->key, find_key(section->key, NULL)->name);
    for (int i = 0; i < section->count; i++)
        if (!read_item(settings, section->key, &section->items[i], error))
            return false;
    return true;
}

static bool read_all(struct ga_settings *settings, const struct ga_yaml *map,
                     const char *const *foreign_keys, struct ga_error *error) {
    for (int i = 0; i < map->count; i++) {
        const struct ga_yaml *item = &map->items[i];
        if (foreign_keys && ga_find_word(foreign_keys, item->key) >= 0)
            continue;
        bool is_section = *item->key && find_key(item->key, NULL);
        if (!(is_section ? read_section(settings, item, error)
                         : read_item(settings, "", item, error)))
            return false;
    }
    return true;
}

static struct ga_place place_of(const struct ga_yaml *map, const char *key) {
    const struct ga_yaml *item = ga_yaml_find(map, key);
    return item ? item->place : map->place;
}

bool ga_settings_read(struct ga_settings *settings, const struct ga_yaml *map,
                      const char *const *foreign_keys, struct ga_error *error) {
    if (map->kind != GA_YAML_MAP)
        return GA_FAIL_AT(
            error, map->place,
            "not a job: expected lines of 'key: value', with a blank after the colon. A "
            "parmfile is no job, and a training file goes to INPUT= or --input");
    /* Some keys choose the defaults of others, wherever they stand, so read twice. */
    struct ga_settings asked = ga_default_settings();
    asked.genetic.mutation = -1;
    if (!read_all(&asked, map, foreign_keys, error))
        return false;
    *settings = ga_preset_settings((enum ga_preset)asked.genetic.preset);
    if (asked.genetic.mutation >= 0)
        set_mutation(&settings->genetic, asked.genetic.mutation);
    settings->migration.migrants = ga_min(settings->migration.migrants, asked.population / 2);
    if (!read_all(settings, map, foreign_keys, error))
        return false;

    if (settings->migration.migrants >= settings->population)
        return GA_FAIL_AT(error, place_of(map, "migration"),
                          "migration.migrants (%d) must be less than population (%d)",
                          settings->migration.migrants, settings->population);
    if (ga_row(settings->islands, settings->population) > GA_MOST_INDIVIDUALS)
        return GA_FAIL_AT(error, place_of(map, "islands"),
                          "islands x population must be at most %d; use more shards instead",
                          GA_MOST_INDIVIDUALS);
    return true;
}

void ga_settings_print(const struct ga_settings *settings, enum ga_settings_scope scope,
                       const char *indent, struct ga_buffer *out) {
    const char *section = "";
    for (const struct ga_key *key = ga_keys; key->name; key++) {
        if (!ga_key_is_set(key, settings) || (scope == GA_SEARCH_SETTINGS && key->scope != scope))
            continue;
        if (strcmp(section, key->section) != 0)
            ga_buffer_print(out, "%s%s:\n", indent, key->section);
        section = key->section;
        ga_buffer_print(out, "%s%s%s: ", indent, *section ? "  " : "", key->name);
        ga_key_print(key, settings, out);
        ga_buffer_print(out, "\n");
    }
}

bool ga_settings_agree(const struct ga_settings *found, const struct ga_settings *wanted,
                       struct ga_error *difference) {
    for (const struct ga_key *key = ga_keys; key->name; key++) {
        size_t size = key->type == GA_KEY_INT64 || key->type == GA_KEY_REAL ? 8 : sizeof(int);
        if (key->scope != GA_SEARCH_SETTINGS ||
            memcmp((const char *)found + key->offset, (const char *)wanted + key->offset, size) ==
                0)
            continue;
        struct ga_buffer values = {0};
        ga_key_print(key, found, &values);
        ga_buffer_print(&values, ", not ");
        ga_key_print(key, wanted, &values);
        ga_error_set(difference, (struct ga_place){0}, "%s%s%s is %s", key->section,
                     ga_key_dot(key), key->name, values.failed ? "different" : values.data);
        ga_buffer_free(&values);
        return false;
    }
    return true;
}
