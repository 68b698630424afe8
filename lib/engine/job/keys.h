/* The table of a job's keys, which reading, printing and comparing all follow. */
#ifndef GA_JOB_KEYS_H
#define GA_JOB_KEYS_H

#include "lib/engine/job/settings.h"

enum ga_key_type { GA_KEY_INT, GA_KEY_INT64, GA_KEY_REAL, GA_KEY_CHOICE };

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that the table reads best
struct ga_key {
    const char *section; /* "" at the top level */
    const char *name;    /* NULL ends the table */
    size_t offset;       /* in struct ga_settings */
    enum ga_key_type type;
    double least, most;
    const char *const *choices;
    enum ga_settings_scope scope;
};

/* The keys of a section are adjacent. */
extern const struct ga_key ga_keys[];

/* NULL if there is none. A NULL name matches any key of the section. */
const struct ga_key *ga_find_key(const char *section, const char *name);

GA_CHECKED bool ga_key_read(const struct ga_key *key, const struct ga_yaml *value,
                            struct ga_settings *settings, struct ga_error *error);

/* False for a key that the problem and algorithm do not take, and for an optional key that was left
 * out, which holds a value below its range. */
bool ga_key_is_set(const struct ga_key *key, const struct ga_settings *settings);
void ga_key_print(const struct ga_key *key, const struct ga_settings *settings,
                  struct ga_buffer *out);

/* What goes between the section and the name in a message. */
const char *ga_key_dot(const struct ga_key *key);

#endif
