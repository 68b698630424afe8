/* The entries of a job's `fit` and `datasets`. A NULL item is a key left out. */
#ifndef GA_PREP_ENTRIES_H
#define GA_PREP_ENTRIES_H

#include "lib/io/yaml_tree.h"

/* A value that may be a list, or stand alone for a list of one. */
int ga_item_count(const struct ga_yaml *item);
const struct ga_yaml *ga_item_at(const struct ga_yaml *item, int index);

/* What an entry of one list may hold. */
struct ga_entry_form {
    const char *list;
    const char *const *keys; /* NULL ends them */
    const char *example;
};

/* That the list has entries, and that each is a map of known keys. */
GA_CHECKED bool ga_check_entries(const struct ga_yaml *list, const struct ga_entry_form *form,
                                 struct ga_error *error);

/* Both leave the value alone if the key is left out. The text is borrowed, and never empty. */
GA_CHECKED bool ga_read_flag_value(const struct ga_yaml *item, bool *value, struct ga_error *error);
GA_CHECKED bool ga_read_text_value(const struct ga_yaml *item, const char **text,
                                   struct ga_error *error);

#endif
