/* What the two halves of building the minimiser's model share. */
#ifndef GA_CHEM_RELAX_INTERNAL_H
#define GA_CHEM_RELAX_INTERNAL_H

#include "lib/chem/relax/relax.h"

/* Adds the model Hessian and the schedules of its factorisation to a model that has its terms.
 * `stiffnesses` has d2E/dq2 for each coordinate, or 0 to leave it out. False if out of memory, or
 * if there are more blocks than 16 bits can number. */
GA_CHECKED bool ga_plan_hessian(struct ga_mm_model *model, const float *stiffnesses);

/* The atoms of the i-th coordinate of a group. */
static inline const uint16_t *ga_coordinate_atoms(const struct ga_mm_model *model,
                                                  struct ga_coordinate_group group, int i) {
    if (group.size == 4)
        return model->dihedrals[i].atoms;
    return (group.size == 2 ? model->bonds : model->angles)[i].atoms;
}

/* Past 160 degrees an angle is taken for a straight one, such as a nitrile's. */
#define GA_STRAIGHT_RADIANS 2.79

#endif
