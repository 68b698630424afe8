/* Sorting reals while keeping track of where each came from. */
#ifndef GA_BASE_SORTING_H
#define GA_BASE_SORTING_H

struct ga_row_value {
    double value;
    int row;
};

/* Ascending and stable, and quickest on items that are nearly in order. `spare` has room for
 * `count` more. */
void ga_sort_values(struct ga_row_value *items, struct ga_row_value *spare, int count);

/* The values in ascending order, for the caller to free. NULL if out of memory. */
struct ga_row_value *ga_sorted_values(const double *values, int count);

#endif
