/* An island's survivors are a merge of its parents and its sorted children. To share one island
 * among threads, the merge is cut into parts by cost. Each part picks out its own children, sorts
 * them, and knows its place from the number below them, so no part waits for another. */
#include "kernels/cpu/survival.h"

enum {
    SAMPLES = 64,         /* of the children's costs, to place the cuts */
    WORDS_PER_RANK = 16,  /* ranking a row costs about as much as copying this many */
    WORDS_PER_PART = 2048 /* enough to repay a thread */
};

static const int64_t beyond_any_cost = 2 * GA_LARGEST_COST;

struct selection {
    struct ga_broods broods;
    struct ga_survival survival;
    int size, words;
    int parts; /* of each island */
};

struct island {
    struct ga_survival survival;
    const int64_t *parents, *children;
    int64_t hopeless; /* no child of this cost or more survives */
};

/* Before it in the merge come this many parents, and the children that cost less than `bound`. */
struct cut {
    int parents;
    int64_t bound;
};

/* The hopeful children among evenly spaced ones, sorted. Each stands for `spacing` children. */
struct sample {
    struct ga_ranked entries[SAMPLES];
    int count, spacing;
};

static struct island island_of(const struct selection *selection, int number) {
    size_t first = ga_row(number, selection->size);
    const int64_t *parents = selection->broods.parents.costs + first;
    bool full = selection->survival.parents == selection->size;
    return (struct island){selection->survival, parents, selection->broods.children.costs + first,
                           full ? parents[selection->size - 1] : beyond_any_cost};
}

static void take_sample(const struct island *island, struct sample *sample) {
    sample->spacing = island->survival.offered / SAMPLES + 1;
    sample->count = 0;
    for (int i = 0; i < island->survival.offered; i += sample->spacing) {
        sample->entries[sample->count] = (struct ga_ranked){island->children[i], i};
        sample->count += island->children[i] < island->hopeless;
    }
    struct ga_ranked spare[SAMPLES];
    ga_rank(sample->entries, spare, sample->count);
}

static int64_t guess_child(const struct island *island, const struct sample *sample, int rank) {
    int entry = rank / sample->spacing;
    return entry < sample->count ? sample->entries[entry].cost : island->hopeless;
}

/* The start of a part, were the sample true. A poor sample only makes the parts uneven. */
static struct cut find_cut(const struct island *island, const struct sample *sample, int part,
                           int parts) {
    int parents = island->survival.parents;
    if (part == 0)
        return (struct cut){0, -beyond_any_cost};
    if (part == parts)
        return (struct cut){parents, island->hopeless};
    int place = (int)((parents + (int64_t)sample->count * sample->spacing) * part / parts);
    int low = 0;
    for (int high = ga_min(place, parents); low < high;) {
        int middle = low + (high - low) / 2;
        if (island->parents[middle] <= guess_child(island, sample, place - middle - 1))
            low = middle + 1;
        else
            high = middle;
    }
    int64_t child = guess_child(island, sample, place - low);
    return (struct cut){low, low < parents && island->parents[low] < child ? island->parents[low]
                                                                           : child};
}

/* By sign bits, since the oldest vector instructions cannot compare 64 bits. */
static int count_below(const struct island *island, int64_t bound) {
    uint64_t count = 0;
    for (int i = 0; i < island->survival.offered; i++)
        count += (uint64_t)(island->children[i] - bound) >> 63;
    return (int)count;
}

static void pick_children(const struct island *island, int64_t least, int64_t bound, int count,
                          struct ga_ranked *picked) {
    const int64_t *costs = island->children;
    for (int i = 0, found = 0; found < count; i++) {
        picked[found].index = i;
        found += (uint64_t)(costs[i] - least) < (uint64_t)(bound - least);
    }
    for (int i = 0; i < count; i++)
        picked[i].cost = costs[picked[i].index];
}

/* What is left of one part's merge. Indices count from the island's first row. */
struct merge {
    int parent, parents_end;
    const struct ga_ranked *child, *children_end;
    int place;
};

static void write_survivors(const struct selection *selection, size_t first, struct merge merge) {
    const struct ga_broods broods = selection->broods;
    size_t words = (size_t)selection->words;
    int left = merge.parents_end - merge.parent + (int)(merge.children_end - merge.child);
    int end = merge.place + ga_min(left, selection->size - merge.place);
    const struct ga_ranked none = {beyond_any_cost, 0};
    for (size_t to = first + (size_t)merge.place; to < first + (size_t)end; to++) {
        size_t from = first + (size_t)merge.parent;
        struct ga_ranked child = merge.child < merge.children_end ? *merge.child : none;
        int64_t parent = merge.parent < merge.parents_end ? broods.parents.costs[from] : none.cost;
        /* Indexed, not branched on: the winner is unpredictable. */
        const uint32_t *rows[] = {broods.parents.words + from * words,
                                  broods.children.words + (first + (size_t)child.index) * words};
        bool child_wins = child.cost < parent;
        broods.survivors.costs[to] = child_wins ? child.cost : parent;
        memcpy(broods.survivors.words + to * words, rows[child_wins], words * sizeof(uint32_t));
        merge.child += child_wins;
        merge.parent += !child_wins;
    }
}

static void select_part(void *context, int item, int thread) {
    (void)thread;
    const struct selection *selection = context;
    int parts = selection->parts;
    struct island island = island_of(selection, item / parts);
    struct sample sample = {.spacing = 1};
    if (parts > 1)
        take_sample(&island, &sample);
    struct cut from = find_cut(&island, &sample, item % parts, parts);
    struct cut to = find_cut(&island, &sample, item % parts + 1, parts);

    int below = count_below(&island, from.bound);
    int taken_below = ga_min(below, island.survival.taken);
    if (from.parents >= selection->size - taken_below)
        return;
    int count = count_below(&island, to.bound) - below;
    size_t first = ga_row(item / parts, selection->size);
    struct ga_ranked *children = selection->broods.ranked + first + below;
    pick_children(&island, from.bound, to.bound, count, children);
    ga_rank(children, selection->broods.spare + first + below, count);
    int taken = ga_min(count, island.survival.taken - taken_below);
    write_survivors(selection, first,
                    (struct merge){from.parents, to.parents, children, children + taken,
                                   from.parents + taken_below});
}

static bool any_child_is_hopeful(const struct selection *selection, int islands) {
    for (int number = 0; number < islands; number++) {
        struct island island = island_of(selection, number);
        for (int i = 0; i < island.survival.offered; i++)
            if (island.children[i] < island.hopeless)
                return true;
    }
    return false;
}

void ga_cpu_select(struct ga_pool *pool, const struct ga_shard *shard, struct ga_survival survival,
                   struct ga_broods *broods) {
    size_t worthwhile = ga_row(shard->size, shard->words + WORDS_PER_RANK) / WORDS_PER_PART + 1;
    size_t wanted = (size_t)ga_divide_up(ga_pool_threads(pool), shard->islands);
    struct selection selection = {*broods, survival, shard->size, shard->words,
                                  (int)(wanted < worthwhile ? wanted : worthwhile)};
    if (survival.parents == shard->size && !any_child_is_hopeful(&selection, shard->islands))
        return;
    ga_pool_run(pool, select_part, &selection, shard->islands * selection.parts);
    broods->parents = selection.broods.survivors;
    broods->survivors = selection.broods.parents;
}
