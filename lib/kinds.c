/* The problems that gapipe knows. The layers below reach them through these tables alone. */
#include "lib/engine/problem/problem.h"
#include "lib/problems/knapsack/knapsack.h"
#include "lib/problems/sequences/sequences.h"
#include "lib/problems/spots/spots.h"
#include "lib/problems/tsp/tsp.h"
#include "lib/torsion/torsion.h"

const char *const ga_problem_names[] = {
    "torsion", "tsp", "spots", "cluster", "knapsack", NULL,
};

const struct ga_problem_kind *const ga_problem_kinds[] = {
    &ga_torsion_kind, &ga_tsp_kind, &ga_spots_kind, &ga_cluster_kind, &ga_knapsack_kind, NULL,
};
