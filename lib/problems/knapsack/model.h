/* A knapsack as it is searched: gene g stands for the item of rank g by value per weight. */
#ifndef GA_KNAPSACK_MODEL_H
#define GA_KNAPSACK_MODEL_H

#include "lib/problems/knapsack/instance.h"

/* Holds a weight times a value. */
__extension__ typedef __int128 ga_product;

/* Starts as {0}. */
struct ga_knapsack_model {
    struct ga_knapsack_instance instance;
    struct ga_knapsack sack;
    int *item_of;          /* by gene */
    int *gene_of;          /* by item */
    struct ga_load greedy; /* what taking each item that fits, best first, comes to */
};

/* Fills in the rest from `instance`. False if out of memory. */
GA_CHECKED bool ga_knapsack_model_build(struct ga_knapsack_model *model);
void ga_knapsack_model_free(struct ga_knapsack_model *model);

/* What the linear relaxation loses by treating a gene against its rank, times the break item's
 * weight. There must be a break item. */
ga_product ga_reduced_cost(const struct ga_knapsack *sack, int gene);

#endif
