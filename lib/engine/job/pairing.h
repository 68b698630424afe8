/* Which algorithms go with a problem, and which keys go with the pair. */
#ifndef GA_JOB_PAIRING_H
#define GA_JOB_PAIRING_H

#include "lib/engine/job/settings.h"

/* Reads `problem` and `algorithm` alone. `problem`, if not NULL, is what the map must be for. */
GA_CHECKED bool ga_read_pairing(struct ga_settings *settings, const struct ga_yaml *map,
                                const struct ga_problem *problem, struct ga_error *error);

/* For the settings' problem and algorithm. `section` is "" at the top level, and a NULL name
 * matches any key of the section. */
bool ga_job_takes(const struct ga_settings *settings, const char *section, const char *name);

/* Explains a key that the job does not take, and gives false. */
bool ga_fail_on_key(const struct ga_settings *settings, const char *section,
                    const struct ga_yaml *item, struct ga_error *error);

#endif
