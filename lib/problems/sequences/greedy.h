/* Greedy clustering by abundance. Taken in order of rank, a sequence joins the first centre that is
 * near enough and may absorb it, or else becomes a centre.
 *
 * That order makes the rule sequential, but only just. A whole block of sequences is matched at
 * once against the centres of earlier blocks, by threads or a GPU. Those that are left need only be
 * compared, in turn, with the centres of their own block. */
#ifndef GA_CLUSTER_GREEDY_H
#define GA_CLUSTER_GREEDY_H

#include "lib/engine/run/run.h"
#include "lib/problems/sequences/clusters.h"
#include "lib/problems/sequences/rule.h"

struct ga_cluster_means {
    enum ga_device_wish device;
    int threads;     /* 0 for every available core */
    ga_pause *pause; /* asked after each block */
};

/* Places the sequences that an earlier call has not, until all are placed or it is told to pause.
 * `hardware` then says what did the work. */
GA_CHECKED bool ga_cluster_greedily(struct ga_clusters *clusters, struct ga_cluster_rule rule,
                                    struct ga_cluster_means means, struct ga_error *hardware,
                                    struct ga_error *error);

#endif
