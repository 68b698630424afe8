/* The saved state of an unfinished epoch. Its name holds a digest of where the epoch started, so
 * it is found only by the very same work. */
#ifndef GA_RUN_PARTIAL_H
#define GA_RUN_PARTIAL_H

#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"

struct ga_partial {
    const char *folder;
    char path[PATH_MAX];
    bool in_use; /* read or written by this process */
};

/* `population` is at the start of its epoch. If a save of that epoch exists, it takes its place. */
GA_CHECKED bool ga_partial_resume(struct ga_partial *partial, const char *folder,
                                  const struct ga_problem *problem,
                                  struct ga_population *population, struct ga_buffer *notes,
                                  struct ga_error *error);

GA_CHECKED bool ga_partial_save(struct ga_partial *partial, const struct ga_problem *problem,
                                const struct ga_population *population, int threads,
                                struct ga_buffer *notes, struct ga_error *error);

/* Call once the epoch's checkpoint is safely written. */
GA_CHECKED bool ga_partial_discard(const struct ga_partial *partial,
                                   const struct ga_problem *problem, struct ga_buffer *notes,
                                   struct ga_error *error);

/* Call before replacing or removing a save: one that was edited is renamed instead of lost. */
GA_CHECKED bool ga_partial_spare_edit(const char *path, const struct ga_problem *problem,
                                      struct ga_buffer *notes, struct ga_error *error);

#endif
