#include "lib/engine/job/job.h"

#include "lib/engine/problem/problem.h"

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
        .search = true,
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

static bool read_item(struct ga_settings *settings, const char *section, const struct ga_yaml *item,
                      struct ga_error *error) {
    const struct ga_key *key = ga_find_key(section, item->key);
    bool is_data = !key && !*section && !strchr(item->key, '.');
    if (!(key || is_data) || !ga_job_takes(settings, section, item->key))
        return ga_fail_on_key(settings, section, item, error);
    return is_data || ga_key_read(key, item, settings, error);
}

static bool read_section(struct ga_settings *settings, const struct ga_yaml *section,
                         struct ga_error *error) {
    if (!ga_job_takes(settings, section->key, NULL))
        return ga_fail_on_key(settings, "", section, error);
    if (section->kind != GA_YAML_MAP)
        return GA_FAIL_AT(error, section->place, "%s must be a map, such as {%s: ...}",
                          section->key, ga_find_key(section->key, NULL)->name);
    for (int i = 0; i < section->count; i++)
        if (!read_item(settings, section->key, &section->items[i], error))
            return false;
    return true;
}

static bool read_all(struct ga_settings *settings, const struct ga_yaml *map,
                     struct ga_error *error) {
    for (int i = 0; i < map->count; i++) {
        const struct ga_yaml *item = &map->items[i];
        bool is_section = *item->key && ga_find_key(item->key, NULL);
        if (!(is_section ? read_section(settings, item, error)
                         : read_item(settings, "", item, error)))
            return false;
    }
    return true;
}

/* Some keys choose the defaults of others. */
static struct ga_settings defaults_after(const struct ga_settings *asked, int genes) {
    struct ga_settings settings = ga_preset_settings((enum ga_preset)asked->genetic.preset);
    settings.problem = asked->problem;
    settings.algorithm = asked->algorithm;
    if (asked->genetic.mutation >= 0)
        set_mutation(&settings.genetic, asked->genetic.mutation);
    const struct ga_algorithm *algorithm = ga_algorithm_of(&settings);
    if (algorithm && algorithm->set_defaults)
        algorithm->set_defaults(&settings, asked, genes);
    return settings;
}

static size_t size_of(const struct ga_key *key) {
    return key->type == GA_KEY_INT64 || key->type == GA_KEY_REAL ? 8 : sizeof(int);
}

void ga_settings_complete(struct ga_settings *settings, const struct ga_problem *problem) {
    struct ga_settings defaults = defaults_after(settings, problem->genes);
    for (const struct ga_key *key = ga_keys; key->name; key++)
        if (key->scope != GA_SEARCH_SETTINGS)
            memcpy((char *)settings + key->offset, (char *)&defaults + key->offset, size_of(key));
}

static struct ga_place place_of(const struct ga_yaml *map, const char *key) {
    const struct ga_yaml *item = ga_yaml_find(map, key);
    return item ? item->place : map->place;
}

bool ga_settings_read(struct ga_settings *settings, const struct ga_yaml *map,
                      const struct ga_problem *problem, struct ga_error *error) {
    if (map->kind != GA_YAML_MAP)
        return GA_FAIL_AT(
            error, map->place,
            "not a job: expected lines of 'key: value', with a blank after the colon. A "
            "parmfile is no job, and a training file goes to INPUT= or --input");
    /* A key chooses defaults wherever it stands, so read twice. */
    struct ga_settings asked = ga_default_settings();
    asked.genetic.mutation = -1;
    if (!ga_read_pairing(&asked, map, problem, error) || !read_all(&asked, map, error))
        return false;
    *settings = defaults_after(&asked, problem ? problem->genes : 0);
    int size = ga_yaml_find(map, "population") ? asked.population : settings->population;
    settings->migration.migrants = ga_min(settings->migration.migrants, size / 2);
    if (!read_all(settings, map, error))
        return false;
    settings->solve = settings->solve && ga_problem_kind_of(settings)->solve;

    /* Other jobs keep their starters at generation 0, which scripts may have come for. */
    if (settings->generations == 0 && settings->solve && ga_yaml_find(map, "fit") &&
        !ga_yaml_find(map, "search"))
        settings->search = false;

    if (!settings->search && !ga_problem_kind_of(settings)->solve)
        return GA_FAIL_AT(error, place_of(map, "search"),
                          "problem %s has no solver, so it needs the search; remove 'search'",
                          ga_problem_names[settings->problem]);
    if (!settings->search && !settings->solve)
        return GA_FAIL_AT(
            error, place_of(map, "search"),
            "with neither search nor solver there is no result; leave one of them on");
    if (settings->migration.migrants >= settings->population)
        return GA_FAIL_AT(error, place_of(map, "migration"),
                          "migration.migrants (%d) must be less than population (%d)",
                          settings->migration.migrants, settings->population);
    if (settings->stop_on_agreement && settings->islands * settings->shards == 1)
        return GA_FAIL_AT(error, place_of(map, "stop_on_agreement"),
                          "stop_on_agreement needs several islands; set islands, or remove it");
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
        if (key->scope != GA_SEARCH_SETTINGS || !ga_job_takes(wanted, key->section, key->name) ||
            memcmp((const char *)found + key->offset, (const char *)wanted + key->offset,
                   size_of(key)) == 0)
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
