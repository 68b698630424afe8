/* Entries are dealt into about as many buckets of equal width, crowded buckets are dealt again, and
 * insertion finishes. A comparison sort would cost as much as scoring a small fit. */
#include "kernels/cpu/ranking.h"

#include "kernels/ops/op.h"

enum { FEW = 12, MOST_BUCKET_BITS = 11 };

static void insert_each(struct ga_ranked *entries, int count) {
    for (int i = 1; i < count; i++) {
        struct ga_ranked entry = entries[i];
        int place = i;
        for (; place > 0 && entries[place - 1].cost > entry.cost; place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
}

static int bit_length(uint64_t value) {
    return 64 - __builtin_clzll(value);
}

/* Leaves every entry within FEW places of its own. */
// NOLINTNEXTLINE(misc-no-recursion): each level takes five bits or more off the range of costs
static void distribute(struct ga_ranked *entries, struct ga_ranked *spare, int count) {
    int64_t least = entries[0].cost;
    int64_t most = least;
    for (int i = 0; i < count; i++) {
        spare[i] = entries[i];
        least = entries[i].cost < least ? entries[i].cost : least;
        most = entries[i].cost > most ? entries[i].cost : most;
    }
    if (least == most)
        return;
    int bits = ga_min(bit_length((uint64_t)count) + 1, MOST_BUCKET_BITS);
    int shift = ga_max(bit_length((uint64_t)(most - least)) - bits, 0);
    int buckets = (int)((most - least) >> shift) + 1;

    int places[1 << MOST_BUCKET_BITS];
    memset(places, 0, (size_t)buckets * sizeof *places);
    for (int i = 0; i < count; i++)
        places[(spare[i].cost - least) >> shift]++;
    int fullest = 0;
    for (int bucket = 0, start = 0; bucket < buckets; bucket++) {
        int size = places[bucket];
        places[bucket] = start;
        start += size;
        fullest = ga_max(fullest, size);
    }
    for (int i = 0; i < count; i++)
        entries[places[(spare[i].cost - least) >> shift]++] = spare[i];
    for (int bucket = 0, start = 0; fullest > FEW && bucket < buckets; start = places[bucket++])
        if (places[bucket] - start > FEW)
            distribute(entries + start, spare, places[bucket] - start);
}

void ga_rank(struct ga_ranked *entries, struct ga_ranked *spare, int count) {
    if (count > FEW)
        distribute(entries, spare, count);
    insert_each(entries, count);
}
