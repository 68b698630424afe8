/* Which genes each of the solver's states has flipped. A state carries its last 32 stages as bits.
 * Earlier ones go to an archive that states share, at a cost of at most two bits for each state and
 * stage, and of nothing for a state that has flipped none. */
#ifndef GA_KNAPSACK_TRAILS_H
#define GA_KNAPSACK_TRAILS_H

#include <stdint.h>

#include "lib/base/base.h"

/* Starts as {0}. */
struct ga_trail {
    uint32_t flips;   /* in one window of stages */
    uint32_t earlier; /* an entry of the archive, counted from 1; 0 for none */
};

struct ga_trails {
    int stages;
    int *genes;            /* by stage */
    uint32_t *window_ends; /* by window: the archive's size once that window was in it */
    struct ga_buffer archive;
};

/* False if out of memory. Close them even so. */
GA_CHECKED bool ga_trails_open(struct ga_trails *trails, int most_stages);
void ga_trails_close(struct ga_trails *trails);

/* If so, every live trail must be archived before the next stage. False if out of memory. */
bool ga_trails_are_full(const struct ga_trails *trails);
GA_CHECKED bool ga_trails_archive(struct ga_trails *trails, struct ga_trail *trail);

void ga_trails_begin_stage(struct ga_trails *trails, int gene);

/* The bit of the current stage. */
uint32_t ga_trails_flip(const struct ga_trails *trails);

/* Makes in `row` the flips of a trail as it stood at `stage`. */
void ga_trails_replay(const struct ga_trails *trails, struct ga_trail trail, int stage,
                      uint32_t *row);

#endif
