/* Finished clusters as text, all in input order. */
#ifndef GA_CLUSTER_WRITERS_H
#define GA_CLUSTER_WRITERS_H

#include "lib/problems/sequences/clusters.h"

/* In the input's format. With `label`, FASTA headers carry each total as ;size=. */
void ga_print_centres(const struct ga_clusters *clusters, bool label, struct ga_buffer *out);

/* In the form of the input's count table, which there must be. */
void ga_print_count_table(const struct ga_clusters *clusters, struct ga_buffer *out);

/* Each centre's line and total count. */
void ga_print_cluster_table(const struct ga_clusters *clusters, struct ga_buffer *out);

/* Each sequence's line and count, its centre's line and the differences; for FASTA, both names. */
void ga_print_members(const struct ga_clusters *clusters, struct ga_buffer *out);

#endif
