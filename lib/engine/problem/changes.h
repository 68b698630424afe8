/* Telling a user what changed between two problems. */
#ifndef GA_PROBLEMS_CHANGES_H
#define GA_PROBLEMS_CHANGES_H

#include "lib/engine/problem/problem.h"

/* Appends the first difference to the message, as in "dataset 2 has 73 rows, not 72". */
void ga_describe_change(const struct ga_problem *before, const struct ga_problem *now,
                        struct ga_error *message);

#endif
