/* How two populations of one problem differ. */
#ifndef GA_INSPECT_DIFF_H
#define GA_INSPECT_DIFF_H

#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"

/* Prints nothing for equal populations. Rows are matched by their genes, within an island; of
 * those with no match, each island shows its `top` best on either side. Running out of memory sets
 * out->failed. */
void ga_print_diff(const struct ga_population *before, const struct ga_population *after,
                   const struct ga_problem *problem, int top, struct ga_buffer *out);

#endif
