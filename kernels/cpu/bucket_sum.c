/* One genome's keys are dealt into buckets of equal width. Neighbouring buckets, whose
 * sizes are alike, lie side by side in the vector lanes, where a small network sorts them. A bucket
 * needs only its ranks to give its share of the sum, so the sorted array is never assembled.
 * A bucket that is too large is dealt again over its own range, into 16 or more, so there are at
 * most ten levels, whatever the distribution. Shares are added modulo 2^64. */
#include "kernels/cpu/bucket_sum.h"

#include "kernels/cpu/lane_sort.h"
#include "kernels/cpu/ramps.h"

enum {
    MEAN_BUCKET = 64,
    MOST_GROUPS = 512 / GA_LANES, /* so that the lines being filled fit the first cache */
    AT_ONCE = 8,
    BIAS = 1 << 30 /* makes keys positive, and changes no difference */
};

struct range {
    int32_t low, high;
};

/* Neighbouring buckets, one in each lane. */
struct group {
    ga_ints *start;
    int sizes[GA_LANES];
    int height;
};

struct work {
    int rows;
    int largest;      /* the most keys in a bucket that is not dealt again */
    int32_t *keys;    /* a part that is yet to be dealt lies at its ranks */
    ga_ints *lanes;   /* room for the groups */
    uint16_t *labels; /* each key's bucket */
};

static struct range whole_range(const int32_t *keys, int count) {
    struct range range = {keys[0], keys[0]};
    for (int i = 0; i < count; i++)
        range = (struct range){ga_min(range.low, keys[i]), ga_max(range.high, keys[i])};
    return range;
}

/* From a sample less its extremes, so that outliers do not crowd the rest into one bucket. */
static struct range usual_range(const struct work *work) {
    enum { SAMPLES = 128, TRIMMED = 4 };
    for (int64_t i = 0; i < SAMPLES; i++)
        work->lanes[i] = (ga_ints){0} + work->keys[work->rows * i / SAMPLES];
    GA_FOR_THIS_SET(ga_sort_lanes)(work->lanes, SAMPLES, GA_NARROW_KEYS);
    int32_t low = work->lanes[TRIMMED][0];
    int32_t high = work->lanes[SAMPLES - 1 - TRIMMED][0];
    int32_t margin = (high - low) / 3 + 2;
    return (struct range){ga_max(low - margin, -BIAS + 1), ga_min(high + margin, BIAS - 1)};
}

/* Rounding may move a boundary, but a larger key never gets a smaller label. */
static void label(const int32_t *keys, int count, struct range range, int buckets,
                  uint16_t *labels) {
    float scale = ((float)buckets - 0.5F) / (float)(range.high - range.low);
    for (int i = 0; i < count; i++) {
        int32_t offset = ga_min(ga_max(keys[i], range.low), range.high) - range.low;
        labels[i] = (uint16_t)((float)offset * scale);
    }
}

/* Loads go first: where store bypass is disabled, each waits for every earlier store's address. */
GA_OP void deal_few(const int32_t *keys, const uint16_t *labels, int count, int32_t **next) {
    size_t buckets[AT_ONCE];
    int32_t *places[AT_ONCE];
    GA_UNROLL
    for (int i = 0; i < count; i++)
        buckets[i] = labels[i];
    __asm__ volatile("" ::: "memory");
    GA_UNROLL
    for (int i = 0; i < count; i++) {
        places[i] = next[buckets[i]];
        next[buckets[i]] += GA_LANES;
    }
    GA_UNROLL
    for (int i = 0; i < count; i++)
        *places[i] = keys[i];
}

/* Fills groups from their starts and finds their sizes. False if one ran into the next. */
static bool deal(const int32_t *keys, const uint16_t *labels, int count, struct group *groups,
                 int group_count) {
    int32_t *next[MOST_GROUPS * GA_LANES];
    for (int g = 0; g < group_count; g++)
        for (int lane = 0; lane < GA_LANES; lane++)
            next[g * GA_LANES + lane] = (int32_t *)groups[g].start + lane;
    int i = 0;
    for (; i + AT_ONCE <= count; i += AT_ONCE)
        deal_few(keys + i, labels + i, AT_ONCE, next);
    for (; i < count; i++)
        deal_few(keys + i, labels + i, 1, next);
    bool apart = true;
    for (int g = 0; g < group_count; g++) {
        struct group *group = &groups[g];
        group->height = 0;
        for (int lane = 0; lane < GA_LANES; lane++) {
            ptrdiff_t cells = next[g * GA_LANES + lane] - (int32_t *)group->start;
            group->sizes[lane] = (int)(cells / GA_LANES);
            group->height = ga_max(group->height, group->sizes[lane]);
        }
        apart = apart && (g == 0 || group[-1].start + group[-1].height <= group->start);
    }
    return apart;
}

/* Counting first would add a third to the dealing. So each group gets GA_LANES times the mean
 * height, and the first more, for its tail. If that proves too little, the sizes are then known. */
static void fill_groups(const struct work *work, const int32_t *keys, int count,
                        struct group *groups, int group_count) {
    for (int g = 0; g < group_count; g++)
        groups[g].start = work->lanes + (g > 0 ? count / 8 + g * (count / group_count) : 0);
    if (deal(keys, work->labels, count, groups, group_count))
        return;
    for (int g = 1; g < group_count; g++)
        groups[g].start = groups[g - 1].start + groups[g - 1].height;
    deal(keys, work->labels, count, groups, group_count);
}

/* The shares of a group of buckets, whose ranks end at *rank; it is moved to their start. Those
 * too large are copied out, and add nothing. The network's padding overwrites later groups. */
static uint64_t sum_group(const struct work *work, const struct group *group, int *rank) {
    ga_ints *x = group->start;
    int64_t ends[GA_LANES];
    ga_ints left = {0};
    int rows = 0;
    for (int lane = GA_LANES - 1; lane >= 0; lane--) {
        int size = group->sizes[lane];
        ends[lane] = *rank;
        *rank -= size;
        left[lane] = size > work->largest ? 0 : size;
        rows = ga_max(rows, left[lane]);
        for (int k = left[lane]; k < size; k++)
            work->keys[*rank + k] = x[k][lane];
    }
    /* Empty places sort first and count as zero, so every bucket ends on the last row. */
    for (int k = 0; k < rows; k++, left -= 1)
        x[k] = (x[k] & (left > 0)) | (-BIAS & (left <= 0));
    GA_FOR_THIS_SET(ga_sort_lanes)(x, rows, GA_NARROW_KEYS);
    struct ga_ramps sums = {0};
    for (int k = 0; k < rows; k++)
        ga_ramps_add(&sums, x[k] + BIAS);
    ga_ramps_finish(&sums);
    uint64_t total = 0;
    for (int lane = 0; lane < GA_LANES; lane++)
        total += (uint64_t)(2 * ends[lane] - work->rows + 1) * sums.plain[lane % 2][lane / 2] -
                 2 * sums.ramped[lane % 2][lane / 2];
    return total;
}

/* The share of `count` keys whose ranks start at `first`. Keys outside `range` go to its ends. */
// NOLINTNEXTLINE(misc-no-recursion): at most ten levels
static uint64_t sum_part(const struct work *work, int first, int count, struct range range) {
    const int32_t *keys = work->keys + first;
    if (range.low == range.high)
        return (uint64_t)(keys[0] + BIAS) *
               (uint64_t)(count * (2 * (int64_t)first + count - work->rows));
    struct group groups[MOST_GROUPS] = {0};
    int group_count = ga_min(ga_divide_up(count, MEAN_BUCKET * GA_LANES), MOST_GROUPS);
    label(keys, count, range, group_count * GA_LANES, work->labels);
    fill_groups(work, keys, count, groups, group_count);
    uint64_t total = 0;
    int rank = first + count;
    for (int g = group_count - 1; g >= 0; g--)
        total += sum_group(work, &groups[g], &rank);
    for (int b = 0; b < group_count * GA_LANES; b++) {
        int size = groups[b / GA_LANES].sizes[b % GA_LANES];
        if (size > work->largest)
            total += sum_part(work, rank, size, whole_range(work->keys + rank, size));
        rank += size;
    }
    return total;
}

int64_t GA_FOR_THIS_SET(ga_bucket_sum)(int32_t *keys, int rows, ga_ints *scratch) {
    struct work work = {.rows = rows, .largest = ga_max(1024, rows / 128), .lanes = scratch};
    work.keys = keys;
    work.labels = (uint16_t *)(scratch + ga_row(rows, 9) / 4);
    return (int64_t)sum_part(&work, 0, rows, usual_range(&work));
}
