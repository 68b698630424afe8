/* Finding a centre near a sequence. With d differences allowed, two near sequences agree on one of
 * d + 1 segments, so each segment has a hash table of the centres. Sequences are numbered by rank,
 * most abundant first, and a bucket lists its centres in that order. */
#ifndef GA_OPS_HAMMING_H
#define GA_OPS_HAMMING_H

#include "kernels/ops/op.h"

/* A row holds ASCII bytes, eight to a word, in whole chunks. */
enum { GA_CHUNK_WORDS = 8 };

#define GA_EACH_BYTE UINT64_C(0x0101010101010101)

/* Two bits for each of 64 groups of columns. Rows differ in at least as many columns as their
 * sketches do in groups. */
struct ga_sketch {
    uint64_t low, high;
};

/* It has room for every sequence that hashes to it. */
struct ga_bucket {
    int start;
    int filled;
};

struct ga_centre_index {
    int count; /* sequences */
    int words; /* in a row */
    int threshold;
    int tables;
    int table_size;             /* buckets in each */
    uint64_t *rows;             /* count x words */
    struct ga_sketch *sketches; /* by rank */
    int *rivals;                /* by rank: only the ranks below this may absorb it */
    int *homes;                 /* count x tables: its bucket in each */
    struct ga_bucket *buckets;  /* tables x table_size */
    /* Both tables x count. The sketches are copied here so that a scan reads memory in order. */
    int *centres;
    struct ga_sketch *centre_sketches;
};

/* A new centre's place in its bucket of one table. */
struct ga_filing {
    int rank, table, position;
};

/* A bucket's centres. */
struct ga_candidates {
    const int *ranks;
    const struct ga_sketch *sketches;
    int count;
};

/* Bits 1 and 2 tell A, C, G and T apart, in either case. */
GA_OP struct ga_sketch ga_sketch_row(const uint64_t *row, int words) {
    struct ga_sketch sketch = {0, 0};
    for (int lane = 0; lane < GA_CHUNK_WORDS; lane++) {
        uint64_t folded = 0;
        for (int word = lane; word < words; word += GA_CHUNK_WORDS)
            folded ^= row[word];
        sketch.low |= (folded >> 1 & GA_EACH_BYTE) << lane;
        sketch.high |= (folded >> 2 & GA_EACH_BYTE) << lane;
    }
    return sketch;
}

GA_OP int ga_least_differences(struct ga_sketch a, struct ga_sketch b) {
    uint64_t groups = (a.low ^ b.low) | (a.high ^ b.high);
#ifdef __CUDA_ARCH__
    return __popcll(groups);
#else
    return __builtin_popcountll(groups);
#endif
}

/* Exact up to the threshold; past it, counting stops. */
GA_OP int ga_differences(const struct ga_centre_index *index, int rank, int other) {
    const uint64_t *a = index->rows + ga_row(rank, index->words);
    const uint64_t *b = index->rows + ga_row(other, index->words);
    int differences = 0;
    for (const uint64_t *end = a + index->words; a < end && differences <= index->threshold;
         a += GA_CHUNK_WORDS, b += GA_CHUNK_WORDS) {
        uint64_t per_byte = 0;
        for (int word = 0; word < GA_CHUNK_WORDS; word++) /* all but 0 carry into the top bit */
            per_byte += ((a[word] ^ b[word]) + 0x7F * GA_EACH_BYTE) >> 7 & GA_EACH_BYTE;
        differences += (int)(per_byte * GA_EACH_BYTE >> 56);
    }
    return differences;
}

GA_OP struct ga_bucket *ga_home_bucket(const struct ga_centre_index *index, int rank, int table) {
    return index->buckets + ga_row(table, index->table_size) +
           index->homes[ga_row(rank, index->tables) + (size_t)table];
}

GA_OP size_t ga_first_slot(const struct ga_centre_index *index, const struct ga_bucket *bucket,
                           int table) {
    return ga_row(table, index->count) + (size_t)bucket->start;
}

/* The caller raises the bucket's `filled`. */
GA_OP void ga_place_centre(const struct ga_centre_index *index, struct ga_filing filing) {
    const struct ga_bucket *bucket = ga_home_bucket(index, filing.rank, filing.table);
    size_t slot = ga_first_slot(index, bucket, filing.table) + (size_t)filing.position;
    index->centres[slot] = filing.rank;
    index->centre_sketches[slot] = index->sketches[filing.rank];
}

GA_OP int ga_count_below(const int *ranks, int count, int limit) {
    int low = count > 0 && ranks[count - 1] < limit ? count : 0;
    while (low < count) {
        int middle = low + (count - low) / 2;
        if (ranks[middle] < limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The centres of rank below `limit` that share a bucket with a sequence. */
GA_OP struct ga_candidates ga_find_candidates(const struct ga_centre_index *index, int rank,
                                              int table, int limit) {
    const struct ga_bucket *bucket = ga_home_bucket(index, rank, table);
    size_t slot = ga_first_slot(index, bucket, table);
    struct ga_candidates candidates = {index->centres + slot, index->centre_sketches + slot, 0};
    candidates.count = ga_count_below(candidates.ranks, bucket->filled, limit);
    return candidates;
}

#endif
