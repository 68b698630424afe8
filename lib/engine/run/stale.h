/* Results that a changed job leaves behind in its run directory. */
#ifndef GA_RUN_STALE_H
#define GA_RUN_STALE_H

#include "lib/engine/job/job.h"

/* Call before `image` replaces the directory's problem file. If that holds another problem, its
 * results are removed; so is the solver's file, then and on a change to `solve: false`. A solution
 * that was edited is renamed instead, with a note. A file that the job names stays. */
GA_CHECKED bool ga_remove_stale_results(const char *directory, const struct ga_buffer *image,
                                        const struct ga_job *job, struct ga_buffer *notes,
                                        struct ga_error *error);

#endif
