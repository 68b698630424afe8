#include "kernels/matcher.h"

#include "kernels/cpu/pool.h"

#ifdef __x86_64__
#define WITH_POPCNT __attribute__((target_clones("popcnt", "default")))
#else
#define WITH_POPCNT
#endif

enum { SEQUENCES_PER_ITEM = 32 };

/* The first of the candidates from `next` on that is near, or their count. */
WITH_POPCNT static int scan(const struct ga_centre_index *index, int rank,
                            const struct ga_candidates *candidates, int next) {
    struct ga_sketch sketch = index->sketches[rank];
    const struct ga_sketch *sketches = candidates->sketches;
    int threshold = index->threshold;
    int count = candidates->count;
#pragma GCC unroll 4
    for (; next < count; next++)
        if (__builtin_expect(ga_least_differences(sketch, sketches[next]) <= threshold, 0) &&
            ga_differences(index, rank, candidates->ranks[next]) <= threshold)
            break;
    return next;
}

int ga_cpu_find_centre(const struct ga_centre_index *index, int rank, int from) {
    int found = rank;
    int limit = index->rivals[rank];
    for (int table = 0; table < index->tables && from < limit; table++) {
        struct ga_candidates candidates = ga_find_candidates(index, rank, table, limit);
        int skipped = from > 0 ? ga_count_below(candidates.ranks, candidates.count, from) : 0;
        int hit = scan(index, rank, &candidates, skipped);
        if (hit < candidates.count)
            found = limit = candidates.ranks[hit];
    }
    return found;
}

struct block {
    const struct ga_centre_index *index;
    int first, count;
    int *found;
};

static void match_some(void *context, int item, int thread) {
    (void)thread;
    const struct block *block = context;
    int end = ga_min(block->count, (item + 1) * SEQUENCES_PER_ITEM);
    for (int i = item * SEQUENCES_PER_ITEM; i < end; i++)
        block->found[i] = ga_cpu_find_centre(block->index, block->first + i, 0);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the threads write through the block
void ga_cpu_match(const struct ga_centre_index *index, struct ga_pool *pool, int first, int count,
                  int *found) {
    struct block block = {index, first, count, found};
    ga_pool_run(pool, match_some, &block, ga_divide_up(count, SEQUENCES_PER_ITEM));
}
