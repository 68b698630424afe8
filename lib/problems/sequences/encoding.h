/* Sequences in problem.bin, and clusters in a batch file (see schemas/). */
#ifndef GA_CLUSTER_ENCODING_H
#define GA_CLUSTER_ENCODING_H

#include "lib/io/binary.h"
#include "lib/problems/sequences/clusters.h"

void ga_sequences_encode(const struct ga_sequences *sequences, struct ga_buffer *out);

/* Fails if they are malformed, which sets in->failed, or if memory runs out. Free them even so. */
GA_CHECKED bool ga_sequences_decode(struct ga_sequences *sequences, struct ga_fields *in);

void ga_clusters_encode(const struct ga_clusters *clusters, struct ga_buffer *out);

/* Places sequences in clusters that were just started. An empty state places none. */
GA_CHECKED bool ga_clusters_decode(struct ga_clusters *clusters, int threshold,
                                   const struct ga_buffer *state, struct ga_error *error);

#endif
