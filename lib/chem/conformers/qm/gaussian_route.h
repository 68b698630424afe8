/* What the route section of a Gaussian job asks for. */
#ifndef GA_CONFORMERS_QM_GAUSSIAN_ROUTE_H
#define GA_CONFORMERS_QM_GAUSSIAN_ROUTE_H

#include "lib/io/input.h"

/* In the order in which a job prints them. */
enum ga_gaussian_level {
    GA_GAUSSIAN_SCF,
    GA_GAUSSIAN_DOUBLE_HYBRID,
    GA_GAUSSIAN_MP2,
    GA_GAUSSIAN_MP3,
    GA_GAUSSIAN_MP4,
    GA_GAUSSIAN_MP5,
    GA_GAUSSIAN_CLUSTER, /* CCD, CCSD, QCISD */
    GA_GAUSSIAN_TRIPLES,
};

struct ga_gaussian_route {
    enum ga_gaussian_level level; /* a double hybrid passes for SCF: only its output tells */
    bool optimises;
    bool scans;        /* rigidly */
    bool only_repeats; /* a frequency step that Gaussian added, on the geometry of the last */
};

/* Reads from the current line, which starts with #, to the rule below it. Fails if the route names
 * a method or a kind of job whose final energy is not read. */
GA_CHECKED bool ga_read_gaussian_route(struct ga_input *input, struct ga_gaussian_route *route,
                                       struct ga_error *error);

#endif
