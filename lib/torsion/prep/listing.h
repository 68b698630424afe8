/* The text of ga-prep --list: rotatable bonds, types, present terms and sampled angles. */
#ifndef GA_PREP_LISTING_H
#define GA_PREP_LISTING_H

#include "lib/chem/amber/amber.h"
#include "lib/chem/conformers/conformers.h"
#include "lib/io/yaml_tree.h"

/* `coordinates` may be empty. */
GA_CHECKED bool ga_list_topology(const char *path, struct ga_patterns coordinates,
                                 struct ga_buffer *out, struct ga_error *error);

/* Each molecule of a job, with the frames of all its datasets. */
GA_CHECKED bool ga_list_job(const struct ga_yaml *job, struct ga_buffer *out,
                            struct ga_error *error);

#endif
