/* The time that the dispersion objective takes, under any algorithm. */
#ifndef GA_ALGORITHMS_EFFORT_H
#define GA_ALGORITHMS_EFFORT_H

#include "lib/engine/problem/problem.h"

/* For making and scoring one genome in each row. */
struct ga_effort ga_dispersion_effort(const struct ga_problem *problem,
                                      const struct ga_settings *settings);

#endif
