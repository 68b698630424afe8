/* The model Hessian H = sum of k b b' over the internal coordinates, where b is a coordinate's
 * gradient and k a fixed stiffness, and its sparse factors in blocks of 3 x 3. It knows that bonds
 * are a thousand times stiffer than torsions, and so saves nine steps in ten: Mones, Ortner and
 * Csanyi, Sci. Rep. 8, 13991 (2018). */
#ifndef GA_OPS_MM_PRECONDITIONER_H
#define GA_OPS_MM_PRECONDITIONER_H

#include "kernels/ops/mm/workspace.h"

/* m v */
GA_MM_OP struct ga_vec ga_apply(const struct ga_matrix *m, struct ga_vec v) {
    return ga_vec_of(ga_inner(m->rows[0], v), ga_inner(m->rows[1], v), ga_inner(m->rows[2], v));
}

/* m v + w */
GA_MM_OP struct ga_vec ga_apply_plus(const struct ga_matrix *m, struct ga_vec v, struct ga_vec w) {
    return ga_vec_of(ga_dot_plus(m->rows[0], v, w.x), ga_dot_plus(m->rows[1], v, w.y),
                     ga_dot_plus(m->rows[2], v, w.z));
}

/* m' v + w */
GA_MM_OP struct ga_vec ga_transposed_plus(const struct ga_matrix *m, struct ga_vec v,
                                          struct ga_vec w) {
    return ga_times_plus(v.z, m->rows[2],
                         ga_times_plus(v.y, m->rows[1], ga_times_plus(v.x, m->rows[0], w)));
}

GA_MM_OP void ga_assemble(const struct ga_mm_model *model, const struct ga_workspace *work) {
    GA_SHARE(i, 0, model->block_count) {
        struct ga_block_row row = model->blocks[i];
        struct ga_matrix block = {{ga_zero_vec(), ga_zero_vec(), ga_zero_vec()}};
        block.rows[0].x = block.rows[1].y = block.rows[2].z = GA_REAL(row.diagonal);
        GA_UNROLL_BY(2)
        for (int k = row.first_spring; k < row.end_spring; k++) {
            struct ga_spring spring = model->springs[k];
            struct ga_vec left = ga_times(GA_REAL(spring.stiffness), work->arms[spring.left]);
            struct ga_vec right = work->arms[spring.right];
            block.rows[0] = ga_times_plus(left.x, right, block.rows[0]);
            block.rows[1] = ga_times_plus(left.y, right, block.rows[1]);
            block.rows[2] = ga_times_plus(left.z, right, block.rows[2]);
        }
        work->blocks[row.target] = block;
    }
}

/* No exact pivot is below GA_SOFTEST, so one that rounding took there is put back. */
GA_MM_OP ga_real ga_inverse_pivot(ga_real pivot) {
    return ga_inverse_root(ga_larger(pivot, GA_REAL(GA_SOFTEST)));
}

/* Replaces a diagonal block L L' by the inverse of L. */
GA_MM_OP void ga_pivot(struct ga_matrix *block) {
    const ga_real zero = GA_REAL(0.0F);
    ga_real a = ga_inverse_pivot(block->rows[0].x);
    ga_real yx = block->rows[1].x * a;
    ga_real zx = block->rows[2].x * a;
    ga_real b = ga_inverse_pivot(ga_fused(-yx, yx, block->rows[1].y));
    ga_real zy = ga_fused(-zx, yx, block->rows[2].y) * b;
    ga_real c = ga_inverse_pivot(ga_fused(-zy, zy, ga_fused(-zx, zx, block->rows[2].z)));
    ga_real below = -yx * a * b;
    block->rows[0] = ga_vec_of(a, zero, zero);
    block->rows[1] = ga_vec_of(below, b, zero);
    block->rows[2] = ga_vec_of(-ga_fused(zy, below, zx * a) * c, -zy * b * c, c);
}

/* GA_SCALE makes target left' of a block, and GA_UPDATE target - left right'. */
GA_MM_OP void ga_eliminate(struct ga_matrix *blocks, struct ga_block_step step) {
    if (step.kind == GA_PIVOT) {
        ga_pivot(&blocks[step.target]);
        return;
    }
    struct ga_matrix target = blocks[step.target];
    struct ga_matrix left = blocks[step.left];
    if (step.kind == GA_SCALE) {
        GA_UNROLL
        for (int r = 0; r < 3; r++)
            target.rows[r] = ga_apply(&left, target.rows[r]);
    } else {
        struct ga_matrix right = blocks[step.right];
        GA_UNROLL
        for (int r = 0; r < 3; r++)
            target.rows[r] = ga_apply_plus(&right, ga_opposite(left.rows[r]), target.rows[r]);
    }
    blocks[step.target] = target;
}

enum ga_elimination { GA_FACTORING, GA_FORWARD, GA_BACKWARD };

/* In a solve, a step takes block `left`, or its transpose, times atom `right` from atom `target`.
 */
GA_MM_OP void ga_take_step(enum ga_elimination task, struct ga_block_step step,
                           struct ga_matrix *blocks, struct ga_vec *v) {
    if (task == GA_FACTORING)
        ga_eliminate(blocks, step);
    else if (task == GA_FORWARD)
        v[step.target] =
            ga_apply_plus(&blocks[step.left], ga_opposite(v[step.right]), v[step.target]);
    else
        v[step.target] =
            ga_transposed_plus(&blocks[step.left], ga_opposite(v[step.right]), v[step.target]);
}

/* A warp's rounds wait for each other, so it fetches each one's steps during the round before. */
GA_MM_OP void ga_follow(const struct ga_schedule *schedule, enum ga_elimination task,
                        struct ga_matrix *blocks, struct ga_vec *v) {
#ifdef __CUDACC__
    const ga_block_step *steps = schedule->rounds + GA_MEMBER;
    ga_block_step next = *steps;
    __syncwarp();
    GA_UNROLL_BY(2)
    for (int left = schedule->round_count; left > 0; left--) {
        ga_block_step step = next;
        next = *(steps += GA_WARP);
        if (step.kind != GA_NO_STEP)
            ga_take_step(task, step, blocks, v);
        __syncwarp();
    }
#else
    for (int round = 0; round < schedule->round_count; round++) {
        const struct ga_block_step *steps = schedule->rounds + ga_row(round, GA_WARP);
        for (int i = 0; i < GA_WARP && steps[i].kind != GA_NO_STEP; i++)
            ga_take_step(task, steps[i], blocks, v);
    }
#endif
}

/* From the arms of the last gradient. H = U D U' with a unit triangle U: the diagonal blocks are
 * left holding the inverse of D's own factor, and the others U. */
GA_MM_PHASE void ga_factor(const struct ga_mm_model *model, const struct ga_workspace *work) {
    ga_assemble(model, work);
    ga_follow(&model->factor, GA_FACTORING, work->blocks, NULL);
    GA_SHARE(i, 0, model->block_count) {
        struct ga_block_row row = model->blocks[i];
        if (row.target < model->atom_count)
            continue;
        struct ga_matrix pivot = work->blocks[row.column];
        struct ga_vec *rows = work->blocks[row.target].rows;
        GA_UNROLL
        for (int r = 0; r < 3; r++)
            rows[r] = ga_transposed_plus(&pivot, rows[r], ga_zero_vec());
    }
    ga_meet();
}

/* Replaces v by factor H^-1 v. */
GA_MM_PHASE void ga_precondition(const struct ga_mm_model *model, const struct ga_workspace *work,
                                 ga_real factor, struct ga_vec *v) {
    ga_follow(&model->forward, GA_FORWARD, work->blocks, v);
    GA_SHARE(atom, 0, model->atom_count) {
        const struct ga_matrix *pivot = &work->blocks[atom];
        v[atom] =
            ga_transposed_plus(pivot, ga_apply(pivot, ga_times(factor, v[atom])), ga_zero_vec());
    }
    ga_follow(&model->backward, GA_BACKWARD, work->blocks, v);
}

#endif
