/* Aligned sequences with their counts. */
#ifndef GA_CLUSTER_SEQUENCES_H
#define GA_CLUSTER_SEQUENCES_H

#include "kernels/ops/op.h"
#include "lib/base/base.h"

enum { GA_MOST_SEQUENCES = 1 << 30, GA_MOST_COLUMNS = 1 << 24 };

/* In all. Any JSON reader holds this many exactly. */
#define GA_MOST_READS ((INT64_C(1) << 53) - 1)

enum ga_sequence_format {
    GA_COUNTED_LINES,   /* SEQ count */
    GA_LABELLED_FASTA,  /* with ;size= labels, or none at all */
    GA_FASTA_AND_TABLE, /* with a mothur count table */
    GA_FASTA_AND_COMPRESSED_TABLE,
};

struct ga_sequence {
    int64_t line; /* in FASTA, its header's */
    int64_t count;
    size_t header; /* where that starts in `headers` */
};

/* The reads of one sequence in one of a count table's groups. */
struct ga_share {
    int sequence, group;
    int64_t count;
};

/* Starts as {0}. */
struct ga_sequences {
    enum ga_sequence_format format;
    int count, length;
    struct ga_sequence *items;
    struct ga_buffer letters; /* count x length, printable ASCII */
    struct ga_buffer headers; /* FASTA's, each without its > and ending in a NUL */

    struct ga_buffer table_heading; /* the count table's lines before its first row */
    int groups, share_count;
    struct ga_share *shares;
};

void ga_sequences_free(struct ga_sequences *sequences);

const char *ga_sequence_letters(const struct ga_sequences *sequences, int sequence);

/* Its name is the first word of this. */
const char *ga_sequence_header(const struct ga_sequences *sequences, int sequence);
int ga_name_length(const char *header);

/* Where the number after ";size=" starts, or NULL. */
const char *ga_find_size_label(const char *header);

bool ga_has_count_table(const struct ga_sequences *sequences);

/* The sum of the counts, or -1 if that passes GA_MOST_READS. */
int64_t ga_count_reads(const struct ga_sequences *sequences);

/* Whether all the bytes may stand in a sequence. */
bool ga_are_letters(const char *text, size_t size);

#endif
