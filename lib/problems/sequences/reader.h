/* Reads `SEQ count` lines or aligned FASTA, told apart by their contents. */
#ifndef GA_CLUSTER_READER_H
#define GA_CLUSTER_READER_H

#include "lib/problems/sequences/sequences.h"

/* `table` is a mothur count table, or NULL. Free the sequences even if this fails. */
GA_CHECKED bool ga_sequences_read(struct ga_sequences *sequences, const char *path,
                                  const char *table, struct ga_buffer *notes,
                                  struct ga_error *error);

#endif
