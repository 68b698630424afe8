/* The values of a job's data keys. A NULL item is a key left out, and leaves the value alone. */
#ifndef GA_JOB_VALUES_H
#define GA_JOB_VALUES_H

#include <limits.h>

#include "lib/io/yaml_tree.h"

GA_CHECKED bool ga_read_real_value(const struct ga_yaml *item, double least, double most,
                                   double *value, struct ga_error *error);
GA_CHECKED bool ga_read_count_value(const struct ga_yaml *item, int least, int most, int *value,
                                    struct ga_error *error);

/* Whether an item is a bare true or false, in any case. */
GA_CHECKED bool ga_parse_flag(const struct ga_yaml *item, bool *value);

/* The index in `choices`, a list that NULL ends. */
GA_CHECKED bool ga_read_choice_value(const struct ga_yaml *item, const char *const *choices,
                                     int *value, struct ga_error *error);

/* A file, named relative to the job, as seen from the working directory. */
GA_CHECKED bool ga_read_path_value(const struct ga_yaml *item, char path[PATH_MAX],
                                   struct ga_error *error);

/* Ends a message of the form "KEY must be ..." with what was found, and gives false. */
bool ga_fail_on_value(const struct ga_yaml *item, struct ga_error *error);

/* The same, and names the nearest of the words that it could have been. */
bool ga_fail_on_choice(const struct ga_yaml *item, const char *const *choices,
                       struct ga_error *error);

#endif
