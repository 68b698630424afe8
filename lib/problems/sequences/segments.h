/* Divides the columns among the index's segments. A run of neighbouring columns would often be all
 * gaps or all conserved, so columns are dealt out like cards, the most variable first. Any division
 * gives the same clusters. */
#ifndef GA_CLUSTER_SEGMENTS_H
#define GA_CLUSTER_SEGMENTS_H

#include "lib/problems/sequences/rule.h"

struct ga_segments {
    int count; /* threshold + 1; or 1, where comparing with every centre is quicker */
    bool indexed;
    int column_count;
    int *columns; /* all that can differ. Item i is in segment i % count */
};

/* False if out of memory. Free the columns even then. */
GA_CHECKED bool ga_choose_segments(struct ga_segments *segments,
                                   const struct ga_sequences *sequences,
                                   struct ga_cluster_rule rule);

#endif
