/* Setting a run directory up for a job. */
#ifndef GA_RUN_PREPARE_H
#define GA_RUN_PREPARE_H

#include "lib/engine/job/job.h"
#include "lib/engine/population/population.h"

/* Fails if a run in `directory` would write over the job or a file that it names. */
GA_CHECKED bool ga_check_run_spares(const char *directory, const struct ga_job *job,
                                    struct ga_error *error);

/* Puts the problem and the settings into a run directory, unless its checkpoints come from others.
 * Files that would not change keep their times, and stale results are removed. */
GA_CHECKED bool ga_prepare_directory(const char *directory, const struct ga_buffer *problem_image,
                                     const struct ga_job *job, struct ga_buffer *notes,
                                     struct ga_error *error);

/* Saves the run from solving its problem a second time. A current solution there stays. */
GA_CHECKED bool ga_offer_solution(const char *directory, const struct ga_buffer *problem_image,
                                  const struct ga_population *solution,
                                  const struct ga_settings *settings, struct ga_error *error);

#endif
