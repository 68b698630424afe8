/* Reads mothur's count tables, in full or compressed form. */
#ifndef GA_CLUSTER_COUNT_TABLE_H
#define GA_CLUSTER_COUNT_TABLE_H

#include "lib/problems/sequences/sequences.h"

/* Gives each sequence its count. The table must name each of them once, and no other. `fasta` is
 * their file, for messages. */
GA_CHECKED bool ga_count_table_read(struct ga_sequences *sequences, const char *fasta,
                                    const char *path, struct ga_error *error);

/* From `least` to GA_MOST_READS. */
GA_CHECKED bool ga_parse_count(const char *text, int least, int64_t *count, struct ga_place place,
                               struct ga_error *error);

#endif
