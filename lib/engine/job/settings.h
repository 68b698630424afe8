/* The defaults of a job's settings, and reading, printing and comparing them. */
#ifndef GA_JOB_SETTINGS_H
#define GA_JOB_SETTINGS_H

#include "lib/engine/problem/settings.h"
#include "lib/io/yaml_tree.h"

enum {
    GA_MOST_GENERATIONS = 999999999, /* these two fit a checkpoint's name */
    GA_MOST_SHARDS = 10000,
    GA_MOST_ISLANDS = 1 << 16,
    GA_LARGEST_ISLAND = 1 << 24,
    GA_MOST_INDIVIDUALS = 1 << 26, /* in a shard */
};

struct ga_problem;

/* Population files hold only the settings that shape the search, and not how long it runs. */
enum ga_settings_scope { GA_ALL_SETTINGS, GA_SEARCH_SETTINGS };

struct ga_settings ga_preset_settings(enum ga_preset preset);
struct ga_settings ga_default_settings(void);

/* Reads a map of settings over the defaults, and leaves the problem's data keys to the caller.
 * `problem` is NULL until the data has been read; some defaults depend on it. */
GA_CHECKED bool ga_settings_read(struct ga_settings *settings, const struct ga_yaml *map,
                                 const struct ga_problem *problem, struct ga_error *error);

/* Gives a population's settings the defaults of those that its file does not hold. */
void ga_settings_complete(struct ga_settings *settings, const struct ga_problem *problem);

/* YAML, with `indent` before each line. */
void ga_settings_print(const struct ga_settings *settings, enum ga_settings_scope scope,
                       const char *indent, struct ga_buffer *out);

/* Whether two jobs search alike. If not, `difference` reads "seed is 1, not 2". */
bool ga_settings_agree(const struct ga_settings *found, const struct ga_settings *wanted,
                       struct ga_error *difference);

#endif
