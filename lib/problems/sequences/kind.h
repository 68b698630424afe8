/* problem: cluster, a stage of one batch. */
#ifndef GA_CLUSTER_KIND_H
#define GA_CLUSTER_KIND_H

#include "lib/engine/problem/problem.h"

extern const struct ga_problem_kind ga_cluster_kind;

#endif
