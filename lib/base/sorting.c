/* A merge sort. The solver sorts its residuals at every step, and this is 2 to 3 times as fast as
 * qsort, which is not promised to be stable either. */
#include "lib/base/maths.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_RUN = 16 };

static void sort_by_insertion(struct ga_row_value *items, int count) {
    for (int i = 1; i < count; i++) {
        struct ga_row_value item = items[i];
        int at = i;
        for (; at > 0 && items[at - 1].value > item.value; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Moves only the items where the two runs overlap. */
static void merge(struct ga_row_value *items, int middle, int count, struct ga_row_value *spare) {
    int first = middle;
    while (first > 0 && items[first - 1].value > items[middle].value)
        first--;
    memcpy(spare, items + first, (size_t)(middle - first) * sizeof *items);
    const struct ga_row_value *low = spare;
    const struct ga_row_value *low_end = spare + (middle - first);
    const struct ga_row_value *high = items + middle;
    struct ga_row_value *out = items + first;
    while (low < low_end && high < items + count) {
        bool from_high = high->value < low->value;
        *out++ = *(from_high ? high : low);
        high += from_high;
        low += !from_high;
    }
    memcpy(out, low, (size_t)(low_end - low) * sizeof *items);
}

void ga_sort_values(struct ga_row_value *items, struct ga_row_value *spare, int count) {
    for (int at = 0; at < count; at += SHORT_RUN)
        sort_by_insertion(items + at, count - at < SHORT_RUN ? count - at : SHORT_RUN);
    for (int run = SHORT_RUN; run < count; run *= 2)
        for (int at = 0; at + run < count; at += 2 * run)
            merge(items + at, run, count - at < 2 * run ? count - at : 2 * run, spare);
}

struct ga_row_value *ga_sorted_values(const double *values, int count) {
    struct ga_row_value *items = calloc(2 * (size_t)count + 1, sizeof *items);
    if (!items)
        return NULL;
    for (int i = 0; i < count; i++)
        items[i] = (struct ga_row_value){values[i], i};
    ga_sort_values(items, items + count, count);
    return items;
}
