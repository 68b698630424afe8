/* Checks a job's `fixed` and `start`, and compiles them for problem.bin. */
#ifndef GA_RUN_STEER_H
#define GA_RUN_STEER_H

#include "lib/engine/job/job.h"
#include "lib/engine/problem/problem.h"

/* `problem` has nothing fixed yet; this marks the genes that the job fixes. */
GA_CHECKED bool ga_steering_compile(struct ga_problem *problem, const struct ga_job *job,
                                    struct ga_buffer *out, struct ga_buffer *notes,
                                    struct ga_error *error);

#endif
