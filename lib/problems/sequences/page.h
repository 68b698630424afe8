/* Clusters in report.html. */
#ifndef GA_CLUSTER_PAGE_H
#define GA_CLUSTER_PAGE_H

#include "lib/io/html/html.h"
#include "lib/problems/sequences/clusters.h"
#include "lib/problems/sequences/rule.h"

void ga_add_cluster_page(const struct ga_clusters *clusters, struct ga_cluster_rule rule,
                         struct ga_page *page);

#endif
