/* A merge sort without unpredictable branches: qsort would cost more than scoring a small fit. */
#include "kernels/cpu/ranking.h"

#include "kernels/ops/op.h"

static void merge(const struct ga_ranked *from, int start, int middle, int end,
                  struct ga_ranked *to) {
    int left = start;
    int right = middle;
    to += start;
    while (left < middle && right < end) {
        int right_wins = from[right].cost < from[left].cost;
        *to++ = from[left + ((right - left) & -right_wins)];
        right += right_wins;
        left += 1 - right_wins;
    }
    while (left < middle)
        *to++ = from[left++];
    while (right < end)
        *to++ = from[right++];
}

struct ga_ranked *ga_rank(struct ga_ranked *entries, struct ga_ranked *spare, int count) {
    for (int run = 1; run < count; run *= 2) {
        for (int start = 0; start < count; start += 2 * run)
            merge(entries, start, ga_min(start + run, count), ga_min(start + 2 * run, count),
                  spare);
        struct ga_ranked *merged = spare;
        spare = entries;
        entries = merged;
    }
    return entries;
}
