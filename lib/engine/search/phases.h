/* Phases that several algorithms share. */
#ifndef GA_ALGORITHMS_PHASES_H
#define GA_ALGORITHMS_PHASES_H

#include "lib/engine/problem/algorithm.h"

/* The children take the parents' places, ranked. Children that tie keep their order. */
void ga_replace_parents(struct ga_device device, const struct ga_settings *settings);

/* A `start` that scores one starter for each row. */
int64_t ga_start_plainly(struct ga_device device, const struct ga_settings *settings);

#endif
