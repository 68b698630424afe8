/* solution.txt: the instance and a packing, in the lines of Kaminsky's WalkSackGpu. */
#ifndef GA_KNAPSACK_SOLUTION_FILE_H
#define GA_KNAPSACK_SOLUTION_FILE_H

#include "lib/problems/knapsack/results.h"

#define GA_PACKING_FILE "solution.txt"

void ga_print_packing_file(const struct ga_packing_review *review, struct ga_buffer *out);

/* The problem's `is_result` and `read_result`. Only the `k` line is read. */
bool ga_is_packing_file(const char *text);
bool ga_read_packing_file(const struct ga_problem *problem, struct ga_input *input, double *values,
                          struct ga_buffer *notes, struct ga_error *error);

#endif
