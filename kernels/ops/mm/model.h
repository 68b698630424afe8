/* A molecule as the minimiser takes it: flat tables in single precision, in kcal/mol, angstroms and
 * radians. lib/chem/relax builds it from a topology. */
#ifndef GA_OPS_MM_MODEL_H
#define GA_OPS_MM_MODEL_H

#include "kernels/ops/op.h"

/* A GPU fetches such a row with one instruction. */
#define GA_ROW_OF(bytes) __attribute__((aligned(bytes)))

/* Of the spring k (1 - cos(angle - target)) that holds a dihedral, in kcal/mol. A torque of
 * 10 kcal/mol/rad moves it by 0.06 degrees. */
#define GA_HOLD_STIFFNESS 1e4F

/* On the model Hessian's diagonal, in kcal/mol/A^2. It stands for the non-bonded terms, and keeps
 * the whole molecule from drifting. */
#define GA_SOFTEST 1.0F

/* stiffness x (r - rest)^2 for two atoms, or stiffness x (theta - rest)^2 for three. */
struct GA_ROW_OF(16) ga_harmonic_row {
    uint16_t atoms[4];
    float stiffness, rest;
};

/* The sum, for n from 1 to `top`, of a cos(n phi) + b sin(n phi). Its a and b are the coefficients
 * first + 2 (n - 1) and the next. */
struct GA_ROW_OF(16) ga_dihedral_row {
    uint16_t atoms[4];
    int32_t first, top;
};

/* Its value is base + the conformer's amplitude of that number, if that is not negative. */
struct GA_ROW_OF(8) ga_coefficient {
    float base;
    int32_t amplitude;
};

/* Each cell of a correction map has 16 numbers c, for the sum of c[4 i + j] u^i v^j, where u and v
 * run from 0 to 1 along phi and psi. */
struct ga_map_row {
    int32_t first_cell, resolution;
};

/* repulsion / r^12 - dispersion / r^6 + coulomb / r, with exclusions and 1-4 scaling applied. */
struct GA_ROW_OF(16) ga_pair_row {
    float repulsion, dispersion, coulomb;
    float solvation; /* -(1 - 1 / dielectric) q q', for every pair */
};

struct GA_ROW_OF(16) ga_born_row {
    float radius, offset_radius, scaled_radius;
    float solvation; /* as for a pair of the atom with itself, halved */
};

/* Each bond, angle and dihedral is an internal coordinate q. An arm is dq/dx for one of its atoms:
 * three numbers of Wilson's B matrix. */
struct GA_ROW_OF(4) ga_arm_use {
    uint16_t arm, coordinate;
};

/* One 3 x 3 block of the model Hessian: `diagonal` times the identity, plus its springs. */
struct GA_ROW_OF(16) ga_block_row {
    int32_t first_spring, end_spring;
    float diagonal;
    uint16_t target; /* the block that this row fills; rows of like length are neighbours */
    uint16_t column; /* the first blocks are the atoms' diagonal ones */
};

/* stiffness x left right', of two arms. */
struct GA_ROW_OF(8) ga_spring {
    uint16_t left, right;
    float stiffness;
};

enum ga_step_kind { GA_NO_STEP, GA_UPDATE, GA_PIVOT, GA_SCALE };

/* A step of Cholesky's method, or of a triangular solve, where all are updates. */
struct GA_ROW_OF(8) ga_block_step {
    uint16_t kind, target, left, right;
};

enum { GA_WARP = 32 };

/* A round is up to GA_WARP independent steps of one kind, padded with GA_NO_STEP. An empty round
 * follows the last. */
struct ga_schedule {
    int round_count;
    const struct ga_block_step *rounds;
};

struct ga_mm_model {
    int atom_count, bond_count, angle_count;
    int series_count, held_count, map_count; /* `dihedrals` has these in turn, and two for a map */
    int coefficient_count, cell_count, block_count, spring_count;
    const struct ga_harmonic_row *bonds, *angles;
    const struct ga_dihedral_row *dihedrals;
    const struct ga_coefficient *coefficients;
    const struct ga_map_row *maps;
    const float *cells;
    const struct ga_pair_row *pairs; /* atoms x atoms, symmetric */
    const struct ga_born_row *born;  /* by atom; NULL in vacuum */
    float obc[3];                    /* alpha, beta and gamma */

    const int32_t *first_uses;     /* by atom, and one more */
    const struct ga_arm_use *uses; /* each atom's arms, in the order of their coordinates */
    const struct ga_block_row *blocks;
    const struct ga_spring *springs;
    struct ga_schedule factor, forward, backward;
};

GA_OP int ga_dihedral_count(const struct ga_mm_model *model) {
    return model->series_count + model->held_count + 2 * model->map_count;
}

GA_OP int ga_coordinate_count(const struct ga_mm_model *model) {
    return model->bond_count + model->angle_count + ga_dihedral_count(model);
}

GA_OP int ga_arm_count(const struct ga_mm_model *model) {
    return 2 * model->bond_count + 3 * model->angle_count + 4 * ga_dihedral_count(model);
}

/* The coordinates that have `size` atoms. */
struct ga_coordinate_group {
    int size, count, first, first_arm;
};

GA_OP struct ga_coordinate_group ga_coordinates_of_size(const struct ga_mm_model *model, int size) {
    int bonds = model->bond_count;
    int angles = model->angle_count;
    struct ga_coordinate_group groups[] = {
        {2, bonds, 0, 0},
        {3, angles, bonds, 2 * bonds},
        {4, ga_dihedral_count(model), bonds + angles, 2 * bonds + 3 * angles}};
    return groups[size - 2];
}

/* The number of arm k of its i-th coordinate. Neighbouring GPU threads write neighbouring arms. */
GA_OP int ga_arm_of(struct ga_coordinate_group group, int i, int k) {
    return group.first_arm + k * group.count + i;
}

/* A pose is x, y and z of each atom, and then the cosine and sine of each held dihedral's target.
 */
GA_OP int ga_pose_size(const struct ga_mm_model *model) {
    return 3 * model->atom_count + 2 * model->held_count;
}

#endif
