/* Which cluster each sequence is in. */
#ifndef GA_CLUSTER_CLUSTERS_H
#define GA_CLUSTER_CLUSTERS_H

#include "lib/problems/sequences/sequences.h"

enum { GA_UNPLACED = -1 };

struct ga_cluster_member {
    int centre;      /* a sequence, which may be itself; or GA_UNPLACED */
    int differences; /* from it */
    /* Of a centre's whole cluster; otherwise 0. */
    int sequences;
    int64_t reads;
};

struct ga_clusters {
    const struct ga_sequences *sequences; /* borrowed */
    struct ga_cluster_member *members;    /* by sequence; the caller frees them */
    int placed;                           /* all the sequences, once it is finished */
    int count;                            /* of centres */
};

/* With no sequence placed. */
GA_CHECKED bool ga_clusters_start(struct ga_clusters *clusters,
                                  const struct ga_sequences *sequences, struct ga_error *error);

void ga_clusters_place(struct ga_clusters *clusters, int sequence, int centre, int differences);

/* The clusters of a single read. */
int ga_count_singletons(const struct ga_clusters *clusters);

#endif
