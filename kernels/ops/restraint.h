/* The cost of a genome's distance from a centre. */
#ifndef GA_OPS_RESTRAINT_H
#define GA_OPS_RESTRAINT_H

#include "kernels/ops/op.h"

/* A stiff restraint spans more decades than a cost has digits. So past the knee, where no genome
 * can be the best, the cost bends: it still rises with distance, but never reaches twice the knee.
 */
struct ga_restraint {
    double *centre;     /* by gene; NULL if there is no restraint */
    double *stiffness;  /* by gene; NULL if each is 1 */
    double cost_factor; /* from a squared distance to cost */
    double knee;
};

GA_OP double ga_squared_distance(const struct ga_restraint *restraint, const float *genome,
                                 int genes) {
    double sum = 0;
    for (int g = 0; g < genes; g++) {
        double offset = genome[g] - restraint->centre[g];
        sum += offset * offset * (restraint->stiffness ? restraint->stiffness[g] : 1);
    }
    return sum;
}

GA_OP int64_t ga_restrain(const struct ga_restraint *restraint, const float *genome, int genes) {
    double cost = restraint->cost_factor * ga_squared_distance(restraint, genome, genes);
    double knee = restraint->knee;
    return llrint(cost <= knee ? cost : knee * (2 - knee / cost));
}

#endif
