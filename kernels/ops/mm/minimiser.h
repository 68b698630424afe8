/* L-BFGS (Nocedal, Math. Comp. 35, 773, 1980) with the model Hessian as its first guess. Each pass
 * costs one gradient: there is no line search, and a trial that goes uphill only shortens the next.
 * Choices are masks, so that the lanes of a CPU can differ. */
#ifndef GA_OPS_MM_MINIMISER_H
#define GA_OPS_MM_MINIMISER_H

#include "kernels/ops/mm/bonded.h"
#include "kernels/ops/mm/nonbonded.h"
#include "kernels/ops/mm/preconditioner.h"
#include "kernels/relax.h"

/* The Hessian is factored in every such pass, and only then can a lane take a new conformer. */
enum { GA_PASSES_PER_FACTOR = 6 };

/* How far an atom may move in one pass, in angstroms. Longer steps can cross into another basin. */
#define GA_LONGEST_MOVE 0.3F

/* Every member of a team has the same copy. */
struct ga_descent {
    ga_real energy, holding; /* at best_x; infinite before the first pass */
    ga_real squared_gradient;
    ga_real goal;     /* for that */
    ga_real reach;    /* of the next move */
    ga_real moved;    /* the farthest that an atom went in the last */
    ga_real slope;    /* the gradient times that move */
    ga_real fraction; /* of the whole step that it was */
    ga_real trust;    /* scales the inverse of the model Hessian */
    ga_real passes, most_passes;
};

/* Sets the gradient at x, and gives the energy without the holds, and theirs. */
GA_MM_OP ga_real ga_evaluate(const struct ga_mm_model *model, const struct ga_workspace *work,
                             bool keep_arms, ga_real *holding) {
    struct ga_sum energy;
    struct ga_sum holds;
    ga_clear(&energy);
    ga_clear(&holds);
    ga_meet();
    ga_add_pairs(model, work, &energy);
    ga_add_bonds(model, work, &energy, keep_arms);
    ga_add_angles(model, work, &energy, keep_arms);
    ga_add_dihedrals(model, work, &energy, &holds, keep_arms);
    ga_add_maps(model, work, &energy, keep_arms);
    ga_fetch_shares(model, work);
    *holding = ga_total(&holds);
    return ga_total(&energy);
}

GA_MM_OP ga_real ga_dot_product(const struct ga_vec *a, const struct ga_vec *b, int atoms) {
    struct ga_sum sum;
    ga_clear(&sum);
    GA_SHARE(i, 0, atoms)
        *ga_part(&sum, i) = ga_dot_plus(a[i], b[i], *ga_part(&sum, i));
    return ga_total(&sum);
}

/* Puts a conformer into one lane. */
GA_MM_OP void ga_begin(const struct ga_mm_model *model, const struct ga_workspace *work,
                       const struct ga_relax_batch *batch, const struct ga_relax_task *task,
                       __attribute__((unused)) int lane, struct ga_descent *descent) {
    const float *pose = batch->starts + task->start;
    int numbers = 3 * model->atom_count;
    GA_SHARE(i, 0, numbers) {
        GA_LANE(((ga_real *)work->x)[i], lane) = pose[i];
        GA_LANE(((ga_real *)work->best_x)[i], lane) = pose[i];
        GA_LANE(((ga_real *)work->best_gradient)[i], lane) = 0;
    }
    GA_SHARE(i, 0, 2 * model->held_count)
        GA_LANE(work->targets[i], lane) = pose[numbers + i];
    GA_SHARE(i, 0, model->coefficient_count) {
        struct ga_coefficient c = model->coefficients[i];
        GA_LANE(work->coefficients[i], lane) =
            c.amplitude < 0 ? c.base : c.base + batch->amplitudes[task->amplitudes + c.amplitude];
    }
    GA_SHARE(i, 0, GA_HISTORY)
        GA_LANE(work->inverse_curvatures[i], lane) = 0;
    GA_LANE(descent->energy, lane) = GA_LANE(descent->squared_gradient, lane) = INFINITY;
    GA_LANE(descent->holding, lane) = GA_LANE(descent->passes, lane) = 0;
    GA_LANE(descent->reach, lane) = GA_LANE(descent->moved, lane) = GA_LONGEST_MOVE;
    GA_LANE(descent->slope, lane) = 0;
    GA_LANE(descent->trust, lane) = GA_LANE(descent->fraction, lane) = 1;
    GA_LANE(descent->goal, lane) = task->tolerance * task->tolerance * (float)numbers;
    GA_LANE(descent->most_passes, lane) = (float)task->most_passes;
}

/* Stores the last move s and its change of gradient y, and gives s . y. A pair that is not
 * `usable`, or shows no upward curvature, counts for nothing. */
GA_MM_PHASE ga_real ga_remember(const struct ga_workspace *work, int atoms, int slot,
                                ga_mask usable) {
    struct ga_vec *moves = work->moves + ga_row(slot, atoms);
    struct ga_vec *changes = work->changes + ga_row(slot, atoms);
    GA_SHARE(i, 0, atoms) {
        moves[i] = ga_choose_vec(usable, ga_minus(work->x[i], work->best_x[i]), ga_zero_vec());
        changes[i] = ga_choose_vec(usable, ga_minus(work->gradient[i], work->best_gradient[i]),
                                   ga_zero_vec());
    }
    ga_real curvature = ga_dot_product(moves, changes, atoms);
    if (GA_MEMBER == 0)
        work->inverse_curvatures[slot] = GA_CHOOSE(curvature > 1e-20F, 1 / curvature, 0.0F);
    return curvature;
}

/* Leaves best_gradient in `gradient` too. */
GA_MM_PHASE void ga_accept(const struct ga_workspace *work, int atoms, ga_mask accepted) {
    GA_SHARE(i, 0, atoms) {
        work->best_x[i] = ga_choose_vec(accepted, work->x[i], work->best_x[i]);
        work->gradient[i] = work->best_gradient[i] =
            ga_choose_vec(accepted, work->gradient[i], work->best_gradient[i]);
    }
    ga_meet();
}

/* The two-loop recursion, which turns the gradient into minus the step. */
GA_MM_PHASE void ga_find_direction(const struct ga_mm_model *model, const struct ga_workspace *work,
                                   int newest, ga_real trust) {
    const int atoms = model->atom_count;
    struct ga_vec *v = work->gradient;
    GA_UNROLL_BY(1)
    for (int age = 0; age < GA_HISTORY; age++) {
        int slot = (newest + GA_HISTORY - age) % GA_HISTORY;
        ga_real rho = work->inverse_curvatures[slot];
        if (!ga_any(rho > 0))
            continue;
        const struct ga_vec *change = work->changes + ga_row(slot, atoms);
        ga_real weight = GA_CHOOSE(
            rho > 0, rho * ga_dot_product(work->moves + ga_row(slot, atoms), v, atoms), 0.0F);
        if (GA_MEMBER == 0)
            work->weights[slot] = weight;
        GA_SHARE(i, 0, atoms)
            v[i] = ga_times_plus(-weight, change[i], v[i]);
    }
    ga_precondition(model, work, trust, v);
    GA_UNROLL_BY(1)
    for (int age = GA_HISTORY - 1; age >= 0; age--) {
        int slot = (newest + GA_HISTORY - age) % GA_HISTORY;
        ga_real rho = work->inverse_curvatures[slot];
        if (!ga_any(rho > 0))
            continue;
        const struct ga_vec *move = work->moves + ga_row(slot, atoms);
        ga_real excess = rho * ga_dot_product(work->changes + ga_row(slot, atoms), v, atoms);
        ga_real weight = GA_CHOOSE(rho > 0, work->weights[slot] - excess, 0.0F);
        GA_SHARE(i, 0, atoms)
            v[i] = ga_times_plus(weight, move[i], v[i]);
    }
}

/* Sets the next trial. A direction that has overflowed gives way to no move, until it is mended by
 * fresh factors. */
GA_MM_PHASE void ga_move_on(const struct ga_workspace *work, int atoms,
                            struct ga_descent *descent) {
    const struct ga_vec *v = work->gradient;
    ga_real largest = GA_REAL(1e-30F);
    GA_SHARE(i, 0, atoms) {
        ga_real squared = ga_inner(v[i], v[i]);
        largest = ga_larger(largest, ga_smaller(squared, GA_REAL(1e30F)));
    }
    largest = ga_team_largest(largest);
    ga_real inverse = ga_inverse_root(largest);
    ga_real scale = ga_smaller(descent->reach * inverse, GA_REAL(1.0F));
    descent->moved = scale * largest * inverse;
    descent->fraction = scale;
    descent->slope = -scale * ga_dot_product(v, work->best_gradient, atoms);
    GA_SHARE(i, 0, atoms)
        work->x[i] = ga_choose_vec(largest < 1e30F, ga_times_plus(-scale, v[i], work->best_x[i]),
                                   work->best_x[i]);
}

/* Contacts and hydrogen bonds are not in the model Hessian, and steps overshoot where they count.
 * So its inverse is scaled a quarter of the way to the ratio of expected to found curvature. */
GA_MM_OP ga_real ga_next_trust(const struct ga_descent *descent, ga_real curvature) {
    ga_real ratio = GA_CHOOSE(curvature > 0, -descent->slope * descent->fraction / curvature, 1.0F);
    ga_real factor = GA_FMA(0.25F, ga_smaller(ratio, GA_REAL(4.0F)), 0.75F);
    return ga_smaller(ga_larger(descent->trust * factor, GA_REAL(1e-3F)), GA_REAL(1.0F));
}

/* Judges the trial, and gives the lanes that are finished. */
GA_MM_OP ga_mask ga_try(const struct ga_mm_model *model, const struct ga_workspace *work, int pass,
                        struct ga_descent *descent) {
    const int atoms = model->atom_count;
    ga_real holding;
    ga_real energy = ga_evaluate(model, work, pass % GA_PASSES_PER_FACTOR == 0, &holding);
    ga_real squared = ga_dot_product(work->gradient, work->gradient, atoms);
    ga_mask finite = ga_is_finite(energy + holding + squared);
    ga_real curvature = ga_remember(work, atoms, pass % GA_HISTORY, finite & (descent->passes > 0));
    /* Near the minimum the rise is lost in rounding, and the mean gradient along the move tells. */
    ga_real noise = GA_FMA(1e-6F, ga_magnitude(energy), 1e-5F * (float)atoms);
    ga_real rise = (energy - descent->energy) + (holding - descent->holding);
    ga_mask accepted = finite & ((rise < -noise) |
                                 ((rise < noise) & (GA_FMA(0.5F, curvature, descent->slope) <= 0)));
    ga_accept(work, atoms, accepted);
    descent->trust = ga_next_trust(descent, curvature);
    descent->energy = ga_choose(accepted, energy, descent->energy);
    descent->holding = ga_choose(accepted, holding, descent->holding);
    descent->squared_gradient = ga_choose(accepted, squared, descent->squared_gradient);
    descent->reach = ga_choose(accepted, ga_smaller(2 * descent->reach, GA_REAL(GA_LONGEST_MOVE)),
                               ga_larger(0.3F * descent->moved, GA_REAL(1e-5F)));
    descent->passes += 1;
    return (descent->squared_gradient < descent->goal) | (descent->passes >= descent->most_passes) |
           ga_not(ga_is_finite(descent->energy));
}

GA_MM_OP void ga_step_on(const struct ga_mm_model *model, const struct ga_workspace *work, int pass,
                         struct ga_descent *descent) {
    if (pass % GA_PASSES_PER_FACTOR == 0)
        ga_factor(model, work);
    ga_find_direction(model, work, pass % GA_HISTORY, descent->trust);
    ga_move_on(work, model->atom_count, descent);
}

/* Writes one lane's result. Adding 0 clears the sign of a zero, in which devices may differ. */
GA_MM_OP void ga_finish(const struct ga_mm_model *model, const struct ga_workspace *work,
                        const struct ga_relax_batch *batch, int number,
                        __attribute__((unused)) int lane, const struct ga_descent *descent) {
    const struct ga_relax_task *task = &batch->tasks[number];
    int numbers = 3 * model->atom_count;
    GA_SHARE(i, 0, batch->ends ? ga_pose_size(model) : 0) {
        const ga_real *value =
            i < numbers ? (ga_real *)work->best_x + i : work->targets + i - numbers;
        batch->ends[task->end + i] = GA_LANE(*value, lane) + 0.0F;
    }
    GA_SHARE(i, 0, batch->gradients ? ga_pose_size(model) : 0)
        batch->gradients[task->end + i] =
            i < numbers ? GA_LANE(((ga_real *)work->best_gradient)[i], lane) + 0.0F : 0;
    struct ga_minimum minimum = {
        GA_LANE(descent->energy, lane) + 0.0F, GA_LANE(descent->holding, lane),
        (int32_t)GA_LANE(descent->passes, lane),
        GA_LANE(descent->squared_gradient, lane) < GA_LANE(descent->goal, lane)};
    if (GA_MEMBER == 0)
        batch->minima[number] = minimum;
    ga_meet();
}

#endif
