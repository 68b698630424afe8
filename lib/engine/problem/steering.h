/* A job's `fixed` and `start`: the part of problem.bin that follows the payload in version 2. */
#ifndef GA_PROBLEMS_STEERING_H
#define GA_PROBLEMS_STEERING_H

#include "lib/engine/problem/problem.h"

int ga_count_fixed_genes(const struct ga_problem *problem);

/* `start` has a value, or NAN, for each declared gene of each row. */
void ga_steering_encode(const struct ga_problem *problem, const double *start, int rows,
                        struct ga_buffer *out);

/* False if out of memory or malformed; the second sets in->failed. */
GA_CHECKED bool ga_steering_decode(struct ga_problem *problem, struct ga_fields *in);

#endif
