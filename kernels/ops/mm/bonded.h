/* Bonds, angles, dihedrals and correction maps. Each is a function E(q) of an internal coordinate,
 * so an atom's gradient is the sum of dE/dq dq/dx over its coordinates. */
#ifndef GA_OPS_MM_BONDED_H
#define GA_OPS_MM_BONDED_H

#include "kernels/ops/mm/workspace.h"

/* A CPU adds to the gradient at once, and stores arms only for the preconditioner. GPU threads
 * would collide, so there each atom fetches its shares afterwards, in the same order. */
GA_MM_OP void ga_add_coordinate(const struct ga_workspace *work, struct ga_coordinate_group group,
                                int i, const uint16_t *atoms, const struct ga_vec *arms,
                                ga_real slope, bool keep_arms) {
    if (GA_TEAM > 1)
        work->slopes[group.first + i] = slope;
    GA_UNROLL
    for (int k = 0; k < group.size; k++) {
        if (GA_TEAM > 1 || keep_arms)
            work->arms[ga_arm_of(group, i, k)] = arms[k];
        if (GA_TEAM == 1)
            work->gradient[atoms[k]] = ga_times_plus(slope, arms[k], work->gradient[atoms[k]]);
    }
}

GA_MM_OP void ga_fetch_shares(const struct ga_mm_model *model, const struct ga_workspace *work) {
    ga_meet();
    GA_SHARE(atom, 0, GA_TEAM > 1 ? model->atom_count : 0) {
        struct ga_vec sum = work->gradient[atom];
        int end = model->first_uses[atom + 1];
        GA_UNROLL_BY(4)
        for (int i = model->first_uses[atom]; i < end; i++) {
            struct ga_arm_use use = model->uses[i];
            sum = ga_times_plus(work->slopes[use.coordinate], work->arms[use.arm], sum);
        }
        work->gradient[atom] = sum;
    }
}

GA_MM_PHASE void ga_add_bonds(const struct ga_mm_model *model, const struct ga_workspace *work,
                              struct ga_sum *energy, bool keep_arms) {
    struct ga_coordinate_group group = ga_coordinates_of_size(model, 2);
    GA_SHARE(i, 0, group.count) {
        struct ga_harmonic_row bond = model->bonds[i];
        struct ga_vec d = ga_minus(work->x[bond.atoms[0]], work->x[bond.atoms[1]]);
        ga_real squared = ga_inner(d, d);
        ga_real inverse = ga_inverse_root(squared);
        ga_real stretch = GA_FMA(squared, inverse, -bond.rest);
        ga_real half_slope = bond.stiffness * stretch;
        *ga_part(energy, i) = ga_fused(half_slope, stretch, *ga_part(energy, i));
        struct ga_vec along = ga_times(inverse, d);
        struct ga_vec arms[] = {along, ga_opposite(along)};
        ga_add_coordinate(work, group, i, bond.atoms, arms, 2 * half_slope, keep_arms);
    }
}

/* With unit vectors u and v along the bonds, dtheta/dx = (u cos - v) / (r sin) at the end of u.
 * sander keeps the cosine within 0.999, and beyond that keeps dE/dcos. The energy here goes on with
 * that slope too, so that a nitrile bends as in sander, and the forces are a true gradient. */
GA_MM_PHASE void ga_add_angles(const struct ga_mm_model *model, const struct ga_workspace *work,
                               struct ga_sum *energy, bool keep_arms) {
    struct ga_coordinate_group group = ga_coordinates_of_size(model, 3);
    GA_SHARE(i, 0, group.count) {
        struct ga_harmonic_row angle = model->angles[i];
        struct ga_vec u = ga_minus(work->x[angle.atoms[0]], work->x[angle.atoms[1]]);
        struct ga_vec v = ga_minus(work->x[angle.atoms[2]], work->x[angle.atoms[1]]);
        ga_real over_u = ga_inverse_root(ga_inner(u, u));
        ga_real over_v = ga_inverse_root(ga_inner(v, v));
        u = ga_times(over_u, u);
        v = ga_times(over_v, v);
        ga_real cosine = ga_inner(u, v);
        ga_real kept = ga_smaller(ga_larger(cosine, GA_REAL(-0.999F)), GA_REAL(0.999F));
        ga_real sine_2 = GA_FMA(-kept, kept, 1.0F);
        ga_real over_sine = ga_inverse_root(sine_2);
        ga_real bend = ga_angle_of(kept, sine_2 * over_sine) - angle.rest;
        ga_real half_slope = angle.stiffness * bend;
        *ga_part(energy, i) =
            ga_fused(half_slope, ga_fused(kept - cosine, 2 * over_sine, bend), *ga_part(energy, i));
        struct ga_vec first =
            ga_times(over_u * over_sine, ga_times_plus(cosine, u, ga_opposite(v)));
        struct ga_vec last = ga_times(over_v * over_sine, ga_times_plus(cosine, v, ga_opposite(u)));
        struct ga_vec arms[] = {first, ga_minus(ga_opposite(first), last), last};
        ga_add_coordinate(work, group, i, angle.atoms, arms, 2 * half_slope, keep_arms);
    }
}

struct ga_twist {
    ga_real cosine, sine;
    struct ga_vec arms[4];
};

/* The arms are those of Blondel and Karplus, J. Comput. Chem. 17, 1132 (1996), which have no pole
 * at 0 or 180 degrees. Three atoms in line give a zero normal, and so no energy, as in sander. */
GA_MM_OP struct ga_twist ga_twist_of(const struct ga_vec *x, const uint16_t atoms[4]) {
    struct ga_vec near = ga_minus(x[atoms[1]], x[atoms[0]]);
    struct ga_vec axis = ga_minus(x[atoms[2]], x[atoms[1]]);
    struct ga_vec far = ga_minus(x[atoms[3]], x[atoms[2]]);
    struct ga_vec m = ga_vec_cross(near, axis);
    struct ga_vec n = ga_vec_cross(axis, far);
    ga_real squared = ga_inner(axis, axis);
    ga_real over_axis = ga_inverse_root(squared);
    ga_real over_m = ga_inverse_root(ga_larger(ga_inner(m, m), GA_REAL(1e-6F)));
    ga_real over_n = ga_inverse_root(ga_larger(ga_inner(n, n), GA_REAL(1e-6F)));
    ga_real length = squared * over_axis;
    ga_real scale = over_m * over_n;
    struct ga_vec first = ga_times(-length * (over_m * over_m), m);
    struct ga_vec last = ga_times(length * (over_n * over_n), n);
    ga_real over_squared = over_axis * over_axis;
    struct ga_vec shift = ga_times_plus(ga_inner(near, axis) * over_squared, first,
                                        ga_times(-ga_inner(far, axis) * over_squared, last));
    struct ga_twist twist = {
        ga_inner(m, n) * scale,
        ga_inner(near, n) * (length * scale),
        {first, ga_minus(ga_opposite(first), shift), ga_minus(shift, last), last}};
    return twist;
}

/* Adds the energy, and gives dE/dphi. */
GA_MM_OP ga_real ga_series_slope(const ga_real *coefficients, int top, const struct ga_twist *twist,
                                 ga_real *energy) {
    ga_real cosine = twist->cosine; /* of n phi */
    ga_real sine = twist->sine;
    ga_real slope = GA_REAL(0.0F);
    ga_real sum = *energy;
    GA_UNROLL_BY(1)
    for (int n = 1; n <= top; n++, coefficients += 2) {
        sum = ga_fused(coefficients[1], sine, ga_fused(coefficients[0], cosine, sum));
        slope =
            GA_FMA((float)n, ga_fused(coefficients[1], cosine, -(coefficients[0] * sine)), slope);
        ga_real turned = ga_fused(cosine, twist->cosine, -(sine * twist->sine));
        sine = ga_fused(sine, twist->cosine, cosine * twist->sine);
        cosine = turned;
    }
    *energy = sum;
    return slope;
}

/* The same for a hold. 1 - cos is half the squared chord, which loses no digits near the target. */
GA_MM_OP ga_real ga_hold_slope(const ga_real *target, const struct ga_twist *twist,
                               ga_real *energy) {
    ga_real across = twist->cosine - target[0];
    ga_real up = twist->sine - target[1];
    *energy = GA_FMA(GA_HOLD_STIFFNESS / 2, ga_fused(across, across, up * up), *energy);
    return GA_HOLD_STIFFNESS * ga_fused(up, target[0], -(across * target[1]));
}

GA_MM_PHASE void ga_add_dihedrals(const struct ga_mm_model *model, const struct ga_workspace *work,
                                  struct ga_sum *energy, struct ga_sum *holding, bool keep_arms) {
    struct ga_coordinate_group group = ga_coordinates_of_size(model, 4);
    GA_SHARE(i, 0, model->series_count + model->held_count) {
        struct ga_dihedral_row row = model->dihedrals[i];
        struct ga_twist twist = ga_twist_of(work->x, row.atoms);
        ga_real slope = i < model->series_count
                            ? ga_series_slope(work->coefficients + row.first, row.top, &twist,
                                              ga_part(energy, i))
                            : ga_hold_slope(work->targets + row.first, &twist, ga_part(holding, i));
        ga_add_coordinate(work, group, i, row.atoms, twist.arms, slope, keep_arms);
    }
}

/* Gives the place within a cell, from 0 to 1, and finds the cell's number along this angle. */
GA_MM_OP ga_real ga_place_on_map(const struct ga_twist *twist, int resolution, ga_whole *cell) {
    ga_real angle = ga_angle_of(twist->cosine, ga_magnitude(twist->sine));
    ga_real place =
        (ga_choose(twist->sine < 0, -angle, angle) + GA_PI_F) * ((float)resolution / (2 * GA_PI_F));
    ga_real within =
        ga_smaller(ga_larger(place - 0.5F, GA_REAL(0.0F)), GA_REAL((float)resolution - 1));
    ga_real rounded = within + GA_ROUNDER;
    *cell = GA_BITS_OF(rounded) & 0xFFFF;
    return place - (rounded - GA_ROUNDER);
}

/* Adds the energy, and finds its slopes by u and v. */
GA_MM_OP void ga_bicubic(const float *cells, ga_whole cell, ga_real u, ga_real v, ga_real *energy,
                         ga_real slopes[2]) {
    ga_real value = GA_REAL(0.0F);
    slopes[0] = slopes[1] = value;
    for (int i = 3; i >= 0; i--) {
        ga_real row = GA_REAL(0.0F);
        ga_real row_slope = row;
        for (int j = 3; j >= 0; j--) {
            ga_real c = GA_REAL(0.0F);
            for (int lane = 0; lane < GA_CONFORMERS; lane++)
                GA_LANE(c, lane) = cells[16 * GA_LANE(cell, lane) + 4 * i + j];
            row_slope = ga_fused(row_slope, v, row);
            row = ga_fused(row, v, c);
        }
        slopes[0] = ga_fused(slopes[0], u, value);
        slopes[1] = ga_fused(slopes[1], u, row_slope);
        value = ga_fused(value, u, row);
    }
    *energy += value;
}

GA_MM_PHASE void ga_add_maps(const struct ga_mm_model *model, const struct ga_workspace *work,
                             struct ga_sum *energy, bool keep_arms) {
    struct ga_coordinate_group group = ga_coordinates_of_size(model, 4);
    GA_SHARE(i, 0, model->map_count) {
        struct ga_map_row map = model->maps[i];
        int first = model->series_count + model->held_count + 2 * i;
        struct ga_dihedral_row rows[] = {model->dihedrals[first], model->dihedrals[first + 1]};
        struct ga_twist phi = ga_twist_of(work->x, rows[0].atoms);
        struct ga_twist psi = ga_twist_of(work->x, rows[1].atoms);
        ga_whole row;
        ga_whole column;
        ga_real u = ga_place_on_map(&phi, map.resolution, &row);
        ga_real v = ga_place_on_map(&psi, map.resolution, &column);
        ga_real slopes[2];
        ga_bicubic(model->cells, map.first_cell + row * map.resolution + column, u, v,
                   ga_part(energy, i), slopes);
        float per_radian = (float)map.resolution / (2 * GA_PI_F);
        ga_add_coordinate(work, group, first, rows[0].atoms, phi.arms, slopes[0] * per_radian,
                          keep_arms);
        ga_add_coordinate(work, group, first + 1, rows[1].atoms, psi.arms, slopes[1] * per_radian,
                          keep_arms);
    }
}

#endif
