#include "lib/problems/sequences/index.h"

#include <stdlib.h>

#include "lib/base/maths.h"
#include "lib/problems/sequences/segments.h"

enum { ROWS_PER_ITEM = 256 };

/* A row holds one segment after another, each padded with zeros to whole words. */
struct layout {
    struct ga_ranked_sequences *ranked;
    const struct ga_sequences *sequences;
    struct ga_cluster_rule rule;
    struct ga_segments segments;
    int segment_words;
    char *room; /* a sequence for each thread */
};

static bool rank_by_count(const struct layout *layout) {
    struct ga_ranked_sequences *ranked = layout->ranked;
    int count = layout->sequences->count;
    struct ga_row_value *items = malloc(2 * (size_t)count * sizeof *items);
    if (!items)
        return false;
    for (int i = 0; i < count; i++)
        items[i] = (struct ga_row_value){-(double)layout->sequences->items[i].count, i};
    ga_sort_values(items, items + count, count);
    for (int rank = 0, rivals = 0; rank < count; rank++) {
        if (layout->rule.name != GA_RULE_MOTHUR || items[rank].value != items[rivals].value)
            rivals = rank;
        ranked->order[rank] = items[rank].row;
        ranked->index.rivals[rank] = rivals;
    }
    free(items);
    return true;
}

static int hash_segment(const uint64_t *words, int count, int table_size) {
    uint64_t hash = 0;
    for (int i = 0; i <= count; i++) { /* one more round, to spread the last word's top byte */
        hash = (hash ^ (i < count ? words[i] : 0)) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 32;
    }
    return (int)(hash & (uint64_t)(table_size - 1));
}

static void fill_row(const struct layout *layout, int rank, char *room) {
    struct ga_centre_index *index = &layout->ranked->index;
    struct ga_segments segments = layout->segments;
    const char *letters =
        ga_rule_spell(layout->rule, layout->sequences, layout->ranked->order[rank], room);
    uint64_t *row = index->rows + ga_row(rank, index->words);
    for (int segment = 0; segment < segments.count; segment++) {
        uint64_t *words = row + ga_row(segment, layout->segment_words);
        char *next = (char *)words;
        for (int i = segment; i < segments.column_count; i += segments.count)
            *next++ = letters[segments.columns[i]];
        index->homes[ga_row(rank, index->tables) + (size_t)segment] =
            hash_segment(words, layout->segment_words, index->table_size);
    }
    index->sketches[rank] = ga_sketch_row(row, index->words);
}

static void fill_rows(void *context, int item, int thread) {
    const struct layout *layout = context;
    int end = ga_min(layout->sequences->count, (item + 1) * ROWS_PER_ITEM);
    for (int rank = item * ROWS_PER_ITEM; rank < end; rank++)
        fill_row(layout, rank, layout->room + ga_row(thread, layout->sequences->length));
}

static void place_buckets(const struct ga_centre_index *index) {
    for (int table = 0; table < index->tables; table++) {
        for (int rank = 0; rank < index->count; rank++)
            ga_home_bucket(index, rank, table)->start++;
        struct ga_bucket *buckets = index->buckets + ga_row(table, index->table_size);
        for (int i = 0, start = 0; i < index->table_size; i++) {
            int room = buckets[i].start;
            buckets[i].start = start;
            start += room;
        }
    }
}

static bool allocate(struct layout *layout, int threads) {
    const struct ga_segments *segments = &layout->segments;
    int count = layout->sequences->count;
    int widest = ga_max(1, ga_divide_up(segments->column_count, segments->count));
    layout->segment_words = ga_divide_up(widest, sizeof(uint64_t));
    int words =
        GA_CHUNK_WORDS * ga_divide_up(segments->count * layout->segment_words, GA_CHUNK_WORDS);
    int table_size = segments->indexed ? ga_power_of_two(count) : 1;
    size_t slots = ga_row(count, segments->count);
    struct ga_centre_index *index = &layout->ranked->index;
    *index = (struct ga_centre_index){
        .count = count,
        .words = words,
        .threshold = layout->rule.threshold,
        .tables = segments->count,
        .table_size = table_size,
        .rows = calloc(ga_row(count, words), sizeof(uint64_t)),
        .sketches = calloc((size_t)count, sizeof(struct ga_sketch)),
        .rivals = calloc((size_t)count, sizeof(int)),
        .homes = calloc(slots, sizeof(int)),
        .buckets = calloc(ga_row(segments->count, table_size), sizeof(struct ga_bucket)),
        .centres = calloc(slots, sizeof(int)),
        .centre_sketches = calloc(slots, sizeof(struct ga_sketch)),
    };
    layout->ranked->order = calloc((size_t)count, sizeof(int));
    layout->room = malloc(ga_row(threads, layout->sequences->length));
    return index->rows && index->sketches && index->rivals && index->homes && index->buckets &&
           index->centres && index->centre_sketches && layout->ranked->order && layout->room;
}

bool ga_rank_sequences(struct ga_ranked_sequences *ranked, const struct ga_sequences *sequences,
                       struct ga_cluster_rule rule, struct ga_pool *pool) {
    *ranked = (struct ga_ranked_sequences){0};
    struct layout layout = {.ranked = ranked, .sequences = sequences, .rule = rule};
    bool ok = ga_choose_segments(&layout.segments, sequences, rule) &&
              allocate(&layout, ga_pool_threads(pool)) && rank_by_count(&layout);
    if (ok) {
        ga_pool_run(pool, fill_rows, &layout, ga_divide_up(sequences->count, ROWS_PER_ITEM));
        place_buckets(&ranked->index);
    }
    free(layout.segments.columns);
    free(layout.room);
    return ok;
}

void ga_ranked_sequences_free(struct ga_ranked_sequences *ranked) {
    struct ga_centre_index *index = &ranked->index;
    free(index->rows);
    free(index->sketches);
    free(index->rivals);
    free(index->homes);
    free(index->buckets);
    free(index->centres);
    free(index->centre_sketches);
    free(ranked->order);
    *ranked = (struct ga_ranked_sequences){0};
}
