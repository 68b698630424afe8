/* Strongly correlated instances: weights are uniform, and a value is its weight plus a constant. */
#ifndef GA_KNAPSACK_GENERATOR_H
#define GA_KNAPSACK_GENERATOR_H

#include "lib/io/yaml_tree.h"
#include "lib/problems/knapsack/instance.h"

/* `recipe` is the job's `generate`. Free the items even if this fails. */
GA_CHECKED bool ga_knapsack_generate(struct ga_knapsack_instance *instance,
                                     const struct ga_yaml *recipe, struct ga_error *error);

#endif
