#include "kernels/cpu/method.h"

/* Words bred or copied per item: enough to dwarf the cost of claiming it. */
enum { WORDS_PER_ITEM = 2048 };

struct slicing {
    int island_size, slice_size, per_island;
    ga_slice_task *task;
    void *context;
};

static void run_slice(void *context, int item, int thread) {
    const struct slicing *slicing = context;
    int first = item % slicing->per_island * slicing->slice_size;
    struct ga_slice slice = {item / slicing->per_island, first,
                             ga_min(first + slicing->slice_size, slicing->island_size)};
    slicing->task(slicing->context, slice, thread);
}

void ga_run_slices(struct ga_pool *pool, const struct ga_shard *shard, ga_slice_task *task,
                   void *context) {
    int size = ga_min(ga_divide_up(WORDS_PER_ITEM, shard->words), 128);
    struct slicing slicing = {shard->size, size, ga_divide_up(shard->size, size), task, context};
    ga_pool_run(pool, run_slice, &slicing, shard->islands * slicing.per_island);
}
