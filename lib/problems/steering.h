/* A job's `fixed` and `start`: the part of problem.bin that follows the payload in version 2. */
#ifndef GA_PROBLEMS_STEERING_H
#define GA_PROBLEMS_STEERING_H

#include "lib/problems/problem.h"

/* `problem` has nothing fixed yet; this marks the genes that the job fixes. */
GA_CHECKED bool ga_steering_compile(struct ga_problem *problem, const struct ga_job *job,
                                    struct ga_buffer *out, struct ga_buffer *notes,
                                    struct ga_error *error);

/* False if out of memory or malformed; the second sets in->failed. */
GA_CHECKED bool ga_steering_decode(struct ga_problem *problem, struct ga_fields *in);

#endif
