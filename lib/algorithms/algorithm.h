/* A search algorithm, written once as phases queued on any back end. */
#ifndef GA_ALGORITHMS_ALGORITHM_H
#define GA_ALGORITHMS_ALGORITHM_H

#include "lib/job/settings.h"

/* An open back end. */
struct ga_device {
    const struct ga_backend *backend;
    void *state;
};

struct ga_algorithm {
    struct ga_operators (*operators)(const struct ga_settings *settings,
                                     const struct ga_dispersion *objective);
    /* These two return the number of genomes that they score. */
    int64_t (*start)(struct ga_device device, const struct ga_settings *settings);
    int64_t (*step)(struct ga_device device, const struct ga_settings *settings, int generation);
};

extern const struct ga_algorithm ga_genetic_algorithm;

#endif
