/* The memory of one team. */
#ifndef GA_OPS_MM_WORKSPACE_H
#define GA_OPS_MM_WORKSPACE_H

#include "kernels/ops/mm/functions.h"

/* The pairs of moves and changes of gradient that L-BFGS keeps. More save no passes. */
enum { GA_HISTORY = 4 };

struct ga_matrix {
    struct ga_vec rows[3];
};

struct ga_workspace {
    /* By atom. */
    struct ga_vec *x;        /* the geometry on trial */
    struct ga_vec *gradient; /* there; it is then turned into the next step */
    struct ga_vec *best_x, *best_gradient;
    struct ga_vec *moves, *changes;    /* GA_HISTORY x atoms */
    ga_real *born_radii, *born_slopes; /* dB/dI, and then dE/dI */
    ga_real *totals;

    ga_real *inverse_curvatures, *weights; /* GA_HISTORY of each: rho and alpha */
    ga_real *targets;                      /* as in a pose */
    ga_real *coefficients;
    ga_real *slopes; /* dE/dq by coordinate */
    struct ga_vec *arms;
    struct ga_matrix *blocks;
};

GA_OP size_t ga_workspace_reals(const struct ga_mm_model *model) {
    int per_atom = 3 * (4 + 2 * GA_HISTORY) + 3;
    int count = per_atom * model->atom_count + 2 * GA_HISTORY + 2 * model->held_count +
                model->coefficient_count + ga_coordinate_count(model) + 3 * ga_arm_count(model) +
                9 * model->block_count;
    return (size_t)count;
}

GA_MM_OP struct ga_workspace ga_workspace_in(ga_real *memory, const struct ga_mm_model *model) {
    int atoms = model->atom_count;
    int remembered = GA_HISTORY * atoms;
    struct ga_workspace work;
    work.x = (struct ga_vec *)memory;
    /* A GPU's wide loads of x can run past its end, so what follows is not written meanwhile. */
    work.best_x = work.x + atoms;
    work.gradient = work.best_x + atoms;
    work.best_gradient = work.gradient + atoms;
    work.moves = work.best_gradient + atoms;
    work.changes = work.moves + remembered;
    work.born_radii = (ga_real *)(work.changes + remembered);
    work.born_slopes = work.born_radii + atoms;
    work.totals = work.born_slopes + atoms;
    work.inverse_curvatures = work.totals + atoms;
    work.weights = work.inverse_curvatures + GA_HISTORY;
    work.targets = work.weights + GA_HISTORY;
    work.coefficients = work.targets + ga_row(model->held_count, 2);
    work.slopes = work.coefficients + model->coefficient_count;
    work.arms = (struct ga_vec *)(work.slopes + ga_coordinate_count(model));
    work.blocks = (struct ga_matrix *)(work.arms + ga_arm_count(model));
    return work;
}

#endif
