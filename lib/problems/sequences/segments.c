#include "lib/problems/sequences/segments.h"

#include <stdlib.h>

#include "lib/base/maths.h"

enum { MOST_PAIRS = 1024 };

/* Pairs of sequences from all over the input. */
struct sample {
    const struct ga_sequences *sequences;
    struct ga_cluster_rule rule;
    int pairs;
    char *room; /* for two */
};

struct pair {
    const char *first, *second;
};

static struct pair draw_pair(const struct sample *sample, int number) {
    const struct ga_sequences *sequences = sample->sequences;
    /* Steps of the golden ratio fall in with no order that the input may have. */
    uint32_t scattered = (uint32_t)number * 0x9E3779B9U;
    int first = (int)((int64_t)number * sequences->count / sample->pairs);
    int second = (int)((uint64_t)scattered * (uint64_t)sequences->count >> 32);
    return (struct pair){
        ga_rule_spell(sample->rule, sequences, first, sample->room),
        ga_rule_spell(sample->rule, sequences, second, sample->room + sequences->length)};
}

static bool order_columns(struct ga_segments *segments, const struct sample *sample,
                          const unsigned char *marks) {
    int length = sample->sequences->length;
    double *agreements = calloc((size_t)length, sizeof *agreements);
    if (!agreements)
        return false;
    for (int number = 0; number < sample->pairs; number++) {
        struct pair pair = draw_pair(sample, number);
        for (int column = 0; column < length; column++)
            agreements[column] += pair.first[column] == pair.second[column];
    }
    struct ga_row_value *order = ga_sorted_values(agreements, length);
    bool ok = order != NULL;
    for (int i = 0; ok && i < length; i++)
        if (marks[order[i].row])
            segments->columns[segments->column_count++] = order[i].row;
    free(order);
    free(agreements);
    return ok;
}

static bool agree_on_segment(const struct ga_segments *segments, struct pair pair, int segment) {
    for (int i = segment; i < segments->column_count; i += segments->count)
        if (pair.first[segments->columns[i]] != pair.second[segments->columns[i]])
            return false;
    return true;
}

/* A pair is compared once for each segment that it agrees on. */
static bool index_saves_work(const struct ga_segments *segments, const struct sample *sample) {
    int comparisons = 0;
    for (int number = 0; number < sample->pairs && comparisons < sample->pairs; number++) {
        struct pair pair = draw_pair(sample, number);
        for (int segment = 0; segment < segments->count; segment++)
            comparisons += agree_on_segment(segments, pair, segment);
    }
    return comparisons < sample->pairs;
}

bool ga_choose_segments(struct ga_segments *segments, const struct ga_sequences *sequences,
                        struct ga_cluster_rule rule) {
    size_t length = (size_t)sequences->length;
    *segments = (struct ga_segments){rule.threshold + 1, .columns = malloc(length * sizeof(int))};
    struct sample sample = {sequences, rule, ga_min(sequences->count, MOST_PAIRS),
                            malloc(2 * length)};
    unsigned char *marks = malloc(length);
    bool ok = segments->columns && sample.room && marks &&
              ga_rule_mark_columns(rule, sequences, marks) &&
              order_columns(segments, &sample, marks);
    segments->indexed = ok && index_saves_work(segments, &sample);
    if (!segments->indexed)
        segments->count = 1;
    free(marks);
    free(sample.room);
    return ok;
}
